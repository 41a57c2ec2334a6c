"""Each measure of an evaluation, on input whose answer is known."""

import random
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from support.evaluation import faithful_run

import swim
from swim import Essay
from swim.evaluation.alignment import summarise
from swim.evaluation.bootstrap import Bootstrap
from swim.evaluation.cache import remembered
from swim.evaluation.copying import TrainingEssays, collapse, repetition
from swim.evaluation.detector import matched
from swim.evaluation.discourse import discourse
from swim.evaluation.embedding import Reader, Reading
from swim.evaluation.grams import word_hashes
from swim.evaluation.movement import trait_matrices
from swim.evaluation.realism import compare
from swim.evaluation.tells import auc
from swim.text.analysis import Analyser, Analysis
from swim.text.plain import blind

TASKS, BOOTSTRAP = swim.tasks(), Bootstrap(100, 0)
TRAITS = TASKS["asap-1"].rubric.names


def essay(text="", task="asap-3", **fields):
    return Essay("e", task, text, **fields)


def nonsense(count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices("bcdfghjklm", k=6)) for _ in range(count)]


def asked_and_measured(respond, count=200):
    rng = random.Random(0)
    targets = [{trait.name: rng.choice(trait.scale.levels) for trait in TASKS["asap-1"].rubric} for _ in range(count)]
    return [essay(task="asap-1", target=target, measured=respond(target)) for target in targets]


def test_content_and_form_are_averaged_apart():
    found = summarise(asked_and_measured(lambda t: dict.fromkeys(t, 3) | {"content": t["content"]}), TASKS, BOOTSTRAP)
    assert (found.alignment.content_qwk.value, found.alignment.form_qwk.value) == pytest.approx((1, 0))
    confusion = np.array(found.alignment.cells["asap-1"]["conventions"].confusion)
    assert confusion.sum(0).tolist() == found.levels["asap-1"]["conventions"] == [0, 0, 200, 0, 0, 0]


def test_the_matrix_shows_which_asked_trait_moves_which():
    essays = asked_and_measured(lambda target: target | {"organization": target["content"]})
    (matrix,) = trait_matrices(essays, TASKS, BOOTSTRAP)
    for asked in TRAITS:
        for measured in TRAITS:
            cause = "content" if measured == "organization" else measured
            assert matrix.slopes[asked][measured].value == pytest.approx(float(asked == cause), abs=1e-6)


def test_traits_that_are_only_asked_together_have_no_slopes():
    essays = [replace(e, target=e.target | {"organization": e.target["content"]}) for e in asked_and_measured(dict)]
    slopes = trait_matrices(essays, TASKS, BOOTSTRAP)[0].slopes
    assert [name for name in TRAITS if slopes[name][name].value is None] == ["content", "organization"]


def test_real_essays_are_weighted_to_the_runs_tasks_and_thirds_are_inclusive():
    analyser = Analyser()

    def analysed(task, level, rate):
        measures = dict.fromkeys(analyser.measures, rate)
        return essay(task=task, target={"overall": level}), Analysis(words=9, measures=measures, mistakes=[])

    run = [analysed("asap-3", 1, 1)] * 3 + [analysed("asap-4", 1, 1), analysed("asap-5", 0, 99)]
    real = [analysed("asap-3", 0, 4), *[analysed("asap-4", 1, 8)] * 9, analysed("asap-3", 2, 50)]
    cohorts = compare(run, real, TASKS, analyser, BOOTSTRAP).cohorts
    spelling = cohorts["low"].measures["spelling"]
    assert (spelling.run.value, spelling.real.value, spelling.difference.value) == pytest.approx((1, 5, -4))
    assert (cohorts["low"].unmatched, cohorts["high"].measures) == (1, {})


few_words = st.lists(st.sampled_from(["a"] * 5 + ["b"]), max_size=40)


@given(few_words, st.lists(few_words, max_size=4))
def test_the_longest_run_and_the_overlap_are_those_of_a_plain_search(own, others):
    found = TrainingEssays([essay(" ".join(other)) for other in others]).check(essay(" ".join(own)))
    longest = max((SequenceMatcher(None, own, o, autojunk=False).find_longest_match().size for o in others), default=0)
    assert found.longest_run == (longest if longest >= 8 else 0)
    runs = ["".join(own[start : start + 8]) for start in range(len(own) - 7)]
    known = "|".join(map("".join, others))
    assert found.overlap == (sum(run in known for run in runs) / len(runs) if runs else None)


def test_a_light_edit_is_a_near_duplicate_and_a_quotation_is_not():
    source = nonsense(120, 0)
    training = TrainingEssays([essay(" ".join(nonsense(120, seed))) for seed in range(20)])
    edited = [word.upper() + "," if place % 15 else "other" for place, word in enumerate(source)]
    assert training.check(essay(" ".join(edited))).is_near_duplicate
    quoting = training.check(essay(" ".join(source[:30] + nonsense(90, 99))))
    assert (quoting.is_mostly_copied, quoting.longest_run) == (False, 30)
    pieced = training.check(essay(" ".join(word for seed in range(4) for word in nonsense(30, seed))))
    assert pieced.is_mostly_copied and not pieced.is_near_duplicate


def test_collapse_counts_essays_that_repeat_an_earlier_one():
    first = nonsense(47, 0)
    texts = [first, first, [*first[:-1], "other"], first[:8] + nonsense(39, 1), nonsense(47, 2)]
    essays = [essay(" ".join(t), target={"overall": level}) for t, level in zip(texts, (1, 2, 1, 1, 3), strict=True)]
    found = collapse(essays, [word_hashes(one.text) for one in essays], BOOTSTRAP)
    assert (found.duplicates, found.near_duplicates, found.same_opening) == (1, 2, 3)
    assert (found.with_a_sibling, found.sibling_near_duplicates) == (2, 1)
    assert found.sibling_overlap.value == pytest.approx((39 / 40 + 1 / 40) / 2)


def test_repetition():
    shares = [repetition(word_hashes(text)) for text in ("a b c", "a b c d e", "a b c d. A b c d")]
    assert shares == pytest.approx([None, 0, 0.2])


@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=20)] * 2)
def test_auc_is_scikit_learns(positive, negative):
    expected = roc_auc_score([1] * len(positive) + [0] * len(negative), positive + negative)
    assert auc(np.array(positive), np.array(negative)) == pytest.approx(expected)


def test_pairs_share_a_task_and_a_level_and_no_text_is_used_twice():
    def rated(text, level, task="asap-3"):
        return essay(text, task, target={} if level is None else {"overall": level})

    run = [rated("a", 0), rated("a", 0), rated("b", 3), rated("c", 0, "asap-4"), rated("d", None)]
    real = [rated("b", 3), rated("x", 1), rated("y", 0), rated("z", 0)]
    assert matched(run, real, TASKS) == [(0, 2), (4, 1)]


def test_detectors_see_no_placeholder_name_number_or_layout():
    anonymised = 'Dear @CAPS1 @CAPS2, I saw @PERSON1\'s dog @NUM1 times ,and it said "hi" - twice. ??? It ran.'
    natural = "**Dear Local Newspaper,**\n\nI saw Maria’s dog 12 times, and it said “hi”—twice.\n\nIt ran."
    assert blind(anonymised) == blind(natural) == 'Dear, I saw dog times, and it said "hi"-twice. It ran.'


def test_coherence_falls_when_sentences_on_one_topic_are_parted(bench):
    rider, mother = "The rider needs water. ", "My mother waited in line until dinner. "
    texts = [rider * 3 + mother * 3, (rider + mother) * 3, rider]
    together, parted, single = Reader(bench.encoder).essays(list(map(essay, texts)))
    assert together.coherence > parted.coherence and together.order > 0 > parted.order
    assert (single.coherence, single.order) == (None, None)


def test_off_task_is_further_from_the_task_than_nearly_all_real_essays():
    def read(angles):
        return [(essay(), Reading([0, 0, np.cos(angle), np.sin(angle)], None, None)) for angle in angles]

    run, task = read([0, 0.2, 0.4, 1.5]), {"asap-3": read([0])[0][1]}
    assert discourse([], run, read(np.linspace(0, 0.6, 100)), task, BOOTSTRAP).off_task.value == 0.25
    assert discourse([], run, read(np.linspace(0, 0.6, 30)), task, BOOTSTRAP).off_task.value is None


def test_the_cache_measures_each_text_once_and_keeps_none(tmp_path, monkeypatch):
    monkeypatch.setenv("SWIM_CACHE", str(tmp_path))
    essays, asked = faithful_run(6), []

    def lengths(some):
        asked.append(len(some))
        return [len(one.text) for one in some]

    for measure, some in (("a", essays[:4]), ("a", essays), ("a", essays[::-1]), ("b", essays[:1])):
        assert remembered(measure, int, some, lengths) == [len(one.text) for one in some]
    (file,) = tmp_path.iterdir()
    assert asked == [4, 2, 1] and essays[0].text[:20].encode() not in file.read_bytes()
    file.write_text("damaged" * 100)
    with pytest.raises(swim.SwimError, match="Delete it"):
        remembered("a", int, essays, lengths)
