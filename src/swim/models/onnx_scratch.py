"""The int8 engine for weights that may change between uses, and so are converted each time."""

import tempfile
from pathlib import Path

from swim.models.decoding import Vocabulary
from swim.models.onnx_engine import OnnxEngine
from swim.models.onnx_export import export
from swim.models.weights import MergedWeights


class ScratchEngine(OnnxEngine):
    """Its files last as long as it does."""

    def __init__(self, weights: MergedWeights, vocabulary: Vocabulary) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="swim-", ignore_cleanup_errors=True)
        export(weights, Path(self._scratch.name))
        super().__init__(Path(self._scratch.name), vocabulary)
