"""Guidance, on a model that finds a few words equally likely whatever came before."""

import numpy as np
import pytest
from tokenizers import Tokenizer, decoders, models

from swim.models.decoding import Draft, Vocabulary
from swim.models.protocol import Request, Sampling
from swim.text.style import measure_style

COMMON = "people water house money school world music family night game book road time life work year day man home city"
RARE = "zeal arid quaint morsel vex"
PIECES = ["</s>", ".", *(f"Ġ{word}" for word in f"{COMMON} {RARE} however in conclusion".split())]
EVERY_WORD = range(1, len(PIECES))
STYLE = {"rarity": 15, "linking": 3, "sentence": 25, "variety": 0.5}


@pytest.fixture(scope="module")
def vocabulary():
    tokenizer = Tokenizer(models.WordLevel({piece: token for token, piece in enumerate(PIECES)}, "</s>"))
    tokenizer.decoder = decoders.ByteLevel()
    return Vocabulary(tokenizer, frozenset([0]))


def written(vocabulary, style, words=None, logits=None, candidates=EVERY_WORD):
    draft = Draft(Request("", "", 1, 2000, Sampling(1), words, style), vocabulary)
    for _ in range(1200):
        draft.choose(np.array(candidates), np.zeros(len(candidates), np.float32) if logits is None else logits)
    return vocabulary.tokenizer.decode(draft.tokens)


@pytest.mark.parametrize(("measure", "planned"), [("rarity", (13, 35)), ("linking", (1.5, 8)), ("sentence", (14, 40))])
def test_a_draft_keeps_to_its_planned_style(vocabulary, measure, planned):
    for value in planned:
        assert measure_style(written(vocabulary, STYLE | {measure: value}))[measure] == pytest.approx(value, rel=0.2)


def test_planned_variety_moves_variety(vocabulary):
    low, high = (measure_style(written(vocabulary, STYLE | {"variety": value}))["variety"] for value in (0.3, 0.9))
    assert high > low + 0.03


def test_an_implausible_token_is_never_bought(vocabulary):
    logits = np.where(np.arange(len(PIECES) - 1) <= len(COMMON.split()), 0, -4.5).astype(np.float32)
    assert measure_style(written(vocabulary, STYLE | {"rarity": 90}, logits=logits))["rarity"] == 0


def test_a_draft_does_not_conclude_long_before_its_end(vocabulary):
    few = range(len(PIECES) - 5, len(PIECES))
    near_the_end, early = (
        written(vocabulary, STYLE, words, candidates=few).count("in conclusion") for words in (50, 5000)
    )
    assert near_the_end > 5 * (early + 1)  # the ban on loops sometimes leaves no other word
