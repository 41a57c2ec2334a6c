"""Make the table of word vectors: a sentence encoder reads each common word alone."""

from itertools import groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer
from wordfreq import iter_wordlist

from swim.grouping import blocks
from swim.models.hub import model_folder
from swim.scoring.word_vectors import base_form, packed
from swim.text.words import dictionary, zipf

_WORDS, _WIDTH = 18_000, 160
_BATCH = 256
_OWN_ROW_ZIPF = 4.3  # a form as common as "building" or "news" may not mean what its base does


def _common_words() -> list[str]:
    chosen: dict[str, None] = {}
    for word in iter_wordlist("en", "large"):
        wanted = word.isalpha() and len(word) > 1 and (word in dictionary() or zipf(word) > 3.5)
        if wanted and (zipf(word) >= _OWN_ROW_ZIPF or base_form(word, chosen) is None):
            chosen[word] = None
        if len(chosen) == _WORDS:
            break
    return list(chosen)


@torch.inference_mode()
def distil(base: str) -> dict[str, NDArray[Any]]:
    folder, words = model_folder(base), _common_words()
    model, tokens = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)(words)["input_ids"]
    vectors = np.zeros((len(words), model.config.hidden_size), np.float32)
    by_length = sorted(range(len(words)), key=lambda row: len(tokens[row]))
    for _, group in groupby(by_length, key=lambda row: len(tokens[row])):
        rows = list(group)
        for batch in blocks(rows, _BATCH):
            vectors[batch] = model(torch.tensor([tokens[row] for row in batch])).last_hidden_state.mean(1).numpy()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(0)
    strengths, directions = np.linalg.eigh(vectors.T @ vectors)
    # Half-whitened, so that the strongest few directions do not decide every comparison.
    return packed(words, vectors @ directions[:, -_WIDTH:] / strengths[-_WIDTH:].clip(1e-3) ** 0.25)
