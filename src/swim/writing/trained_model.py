"""The engine that runs a trained writer."""

from functools import partial
from pathlib import Path

from tokenizers import Tokenizer

from swim.errors import require_extra
from swim.models.chat import ChatModel, chat_tokenizer
from swim.models.decoding import Vocabulary
from swim.models.diction import load_dictions
from swim.models.hub import model_folder
from swim.models.local_engine import LocalEngine
from swim.models.machine import has_gpu, may_have_gpu
from swim.models.onnx_cache import converted, convertible
from swim.models.pacing import Pacer
from swim.models.protocol import LanguageModel
from swim.models.two_engines import TwoEngines
from swim.storage import reading_saved
from swim.writing.card import WriterCard

_SMALL_HIDDEN_SIZE = 1024


def trained_model(folder: Path, card: WriterCard) -> LanguageModel:
    if card.prompting is None:
        return _engine(folder, card)
    require_extra("train", "transformers", "jinja2")
    tokenizer = chat_tokenizer(model_folder(card.base, card.revision), card.base)
    return ChatModel(_engine(folder, card), tokenizer)


def _engine(folder: Path, card: WriterCard) -> LocalEngine:
    """On a CPU, the int8 engine where it knows the architecture. Transformers does the rest."""
    if not convertible(card.architecture) or (card.architecture["hidden_size"] > _SMALL_HIDDEN_SIZE and has_gpu()):
        return _on_transformers(folder, card)
    from swim.models.onnx_engine import OnnxEngine

    cached = converted(card.base, card.revision, folder)
    on_cpu = OnnxEngine(cached, _vocabulary(Tokenizer.from_file(str(cached / "tokenizer.json")), folder, card))
    return TwoEngines(on_cpu, partial(_on_transformers, folder, card)) if may_have_gpu() else on_cpu


def _on_transformers(folder: Path, card: WriterCard) -> LocalEngine:
    require_extra("train", "torch", "transformers", "peft")
    from transformers import AutoTokenizer

    from swim.models.torch_weights import merged_model
    from swim.models.transformers_engine import TransformersEngine

    source = model_folder(card.base, card.revision)
    vocabulary = _vocabulary(AutoTokenizer.from_pretrained(source).backend_tokenizer, folder, card)
    with reading_saved("writer", folder):
        return TransformersEngine(merged_model(source, folder), vocabulary)


def _vocabulary(tokenizer: Tokenizer, folder: Path, card: WriterCard) -> Vocabulary:
    pacer = Pacer(card.cues, card.end_token) if card.cues else None
    with reading_saved("writer", folder):
        return Vocabulary(tokenizer, frozenset([card.end_token]), pacer, load_dictions(folder))
