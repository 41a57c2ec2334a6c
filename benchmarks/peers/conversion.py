"""The built-in writer's weights, with the adapter merged, in each peer's format."""

import runpy
from pathlib import Path

import ctranslate2
from transformers import AutoTokenizer

from swim import builtin
from swim.models.hub import model_folder
from swim.models.torch_weights import has_bf16, merged_model
from swim.writing.card import WriterCard

_TO_GGUF = Path(__file__).parents[2] / "tests" / "support" / "to_gguf.py"


def convert(scratch):
    card = WriterCard.load(builtin.WRITER)
    source = model_folder(card.base, card.revision)
    merged, ct2, gguf = (str(Path(scratch, name)) for name in ("merged", "merged-ct2", "merged.gguf"))
    merged_model(source, builtin.WRITER).save_pretrained(merged)
    AutoTokenizer.from_pretrained(source).save_pretrained(merged)
    ctranslate2.converters.TransformersConverter(merged).convert(ct2, quantization="int8", force=True)
    runpy.run_path(str(_TO_GGUF))["to_gguf"](str(source), gguf, builtin.WRITER)
    return {"merged": merged, "ct2": ct2, "gguf": gguf, "has_bf16": has_bf16()}
