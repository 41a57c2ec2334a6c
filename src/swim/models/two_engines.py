"""A small model on the CPU for a few drafts, and on a GPU for many: starting the GPU takes longer than an essay."""

from collections.abc import Callable, Sequence
from functools import cache

from swim.models.decoding import Draft
from swim.models.local_engine import LocalEngine
from swim.models.machine import has_gpu
from swim.models.protocol import Advance

_MANY_DRAFTS = 64


class TwoEngines(LocalEngine):
    def __init__(self, on_cpu: LocalEngine, load_on_gpu: Callable[[], LocalEngine]) -> None:
        self._on_cpu, self._on_gpu = on_cpu, cache(load_on_gpu)
        self.vocabulary, self.window = on_cpu.vocabulary, on_cpu.window

    @property
    def spare_width(self) -> int:
        return self._on_cpu.spare_width

    def _complete(self, drafts: Sequence[Draft], advance: Advance) -> None:
        engine = self._on_gpu() if len(drafts) >= _MANY_DRAFTS and has_gpu() else self._on_cpu
        engine.complete(drafts, advance)
