import numpy as np
import pytest

from swim.models.decoding import Step
from swim.models.diction import ANY_TASK, BOUNDS, USED_BOUND, bounded, load_dictions, rebalanced, save_dictions
from swim.models.quoting import Quoting
from swim.training.diction_fit import Sample, Usage, fit_dictions

WORDS = np.arange(1, 6)
PLIANCY = np.array([0, 1, 1, 1, 1, 1, 1, 0], np.float32)
MODEL = np.log(np.array([0.6, 0.2, 0.1, 0.07, 0.03], np.float32))
WEAK, STRONG = np.array([0.4, 0.3, 0.15, 0.1, 0.05]), np.array([0.2, 0.3, 0.15, 0.1, 0.25])


@pytest.fixture(scope="module")
def dictions():
    rng = np.random.default_rng(0)
    standings = np.resize([-1.0, 1.0], 200)
    tokens = np.concatenate([rng.choice(WORDS, 100, p=STRONG if standing > 0 else WEAK) for standing in standings])
    tokens[:50] = 6  # one student's own word
    students = np.repeat(np.arange(200), 100)
    usage = Usage(tokens, np.ones_like(tokens), students, standings[students], np.zeros(3))
    step = Step(1, WORDS, MODEL - MODEL[0], np.zeros(5, np.float32), np.zeros((5, 3), bool))
    samples = [Sample(standing, [step] * 100) for standing in standings[:20]]
    return fit_dictions({"task": usage}, {"task": samples}, PLIANCY, min_p=0.02)


@pytest.mark.parametrize(("standing", "real"), [(-1, WEAK), (1, STRONG)])
def test_a_fitted_diction_gives_words_the_rates_of_students_at_that_level(dictions, standing, real):
    weights = np.exp(MODEL + bounded(dictions["task"].bias(1, WORDS, standing), np.zeros(5, bool)))
    assert weights / weights.sum() == pytest.approx(real, abs=0.03)


def test_a_writer_that_repeats_more_than_students_is_held_back():
    tokens = np.resize(WORDS[:2], 2000)
    usage = Usage(tokens, np.ones_like(tokens), np.arange(2000) // 20, np.zeros(2000), np.array([0.2, 0, 0]))
    flat = np.zeros(2, np.float32)
    steps = [Step(1, WORDS[:2], flat, flat, np.array([[first, 0, 0], [not first, 0, 0]], bool)) for first in (0, 1)]
    fitted = fit_dictions({"task": usage}, {"task": [Sample(0, steps * 500)]}, PLIANCY, min_p=0.02)["task"]
    assert fitted.repeat_bias == pytest.approx([np.log(0.2 / 0.8), 0, 0], abs=0.15)


def test_a_word_that_one_student_used_is_not_stored(dictions):
    assert all(6 not in diction.tokens and 6 not in diction.pairs & 0xFFFF for diction in dictions.values())


def test_dictions_come_back_from_their_file_and_a_writer_may_have_none(dictions, tmp_path):
    assert load_dictions(tmp_path) == {}
    save_dictions(dictions, tmp_path)
    loaded = load_dictions(tmp_path)
    assert loaded.keys() == {"task", ANY_TASK}
    assert (loaded["task"].bias(1, WORDS, 0.5) == dictions["task"].bias(1, WORDS, 0.5)).all()


def test_a_bias_never_changes_the_chance_of_a_pace_cue():
    rng = np.random.default_rng(1)
    for _ in range(50):
        logits, bias = rng.normal(0, 2, (2, len(PLIANCY))).astype(np.float32)
        before, after = (row / row.sum() for row in (np.exp(logits), rebalanced(np.exp(logits), PLIANCY, bias)))
        assert after[PLIANCY == 0] == pytest.approx(before[PLIANCY == 0], rel=1e-4)
        assert not np.allclose(after, before)


def test_a_word_already_used_is_hardly_lifted():
    lifted = bounded(np.array([9, 9, -9]), np.array([False, True, True]))
    assert lifted == pytest.approx([BOUNDS[1], USED_BOUND, BOUNDS[0]])


def test_a_quotation_keeps_to_its_passage():
    quoting = Quoting("Fog lay on the harbor. “No boat moved,” she said.")
    quoting.record("It says")
    assert not quoting.is_open
    quoting.record(' "')
    assert [quoting.allows(piece) for piece in ("fog", "Rain", "arbor", '"', "")] == [True, False, False, False, False]
    quoting.record("no bo")
    assert [quoting.allows(piece) for piece in ("at", "dy", '"')] == [True, False, False]
    quoting.record("at")
    assert [quoting.allows(piece) for piece in (" moved", " sank", '."', "”")] == [True, False, True, True]
    quoting.record('."')
    assert not quoting.is_open
