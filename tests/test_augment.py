"""Synthetic essays fill rare levels, stay marked, and reach no split but one fold's training split."""

from collections import Counter
from dataclasses import replace

import pytest
from support.corpus import small_corpus

import swim
from swim.corpus.store import FOLDS, SPLITS, Corpus
from swim.rubric import Rubric, Scale, Trait
from swim.writing.slips.edits import corrected


def levels(essays):
    return Counter((essay.task, essay.ratings["overall"]) for essay in essays)


def test_rare_levels_fill_from_the_training_split_alone(cli, corpus_folder, tmp_path):
    result = cli("augment", corpus_folder, "--fold", 2, "--out", tmp_path / "more")
    assert result.returncode == 0 and "added" in result.stdout and "students' words" in result.stderr
    real, more = Corpus.load(corpus_folder), Corpus.load(tmp_path / "more")
    added, train = [one for one in more.essays if one.synthetic], {one.id: one for one in real.split(2, "train")}
    assert added and more.real().essays == real.essays and len({one.id for one in more.essays}) == len(more.essays)
    for fold in range(FOLDS):
        for name in SPLITS:
            assert more.split(fold, name) == real.split(fold, name) + added * ((fold, name) == (2, "train"))
    before, after = levels(train.values()), levels(more.split(2, "train"))
    for task in real.tasks:
        commonest = [max(count for (own, _), count in some.items() if own == task) for some in (before, after)]
        assert commonest[0] == commonest[1]
    for essay in added:
        source = train[essay.edited_from]
        assert essay.real_text and essay.text != source.text
        assert (essay.ratings["overall"] > source.ratings["overall"]) == essay.id.endswith("up")
    assert any(corrected(one.text, one.errors) != one.text for one in added if one.id.endswith("down"))
    assert "already has synthetic" in cli("augment", tmp_path / "more", "--fold", 2, "--out", tmp_path / "again").stderr


def test_held_out_essays_change_nothing(tmp_path):
    corpus, made = small_corpus(20), []
    other = [one if one.fold in (1, 2, 3) else replace(one, text="Zebras gallop.", ratings={}) for one in corpus.essays]
    for name, essays in (("a", corpus.essays), ("b", other)):
        replace(corpus, essays=essays).save(tmp_path / name)
        made.append(swim.augment(tmp_path / name, out=tmp_path / f"{name}2", n=6).split(0, "train"))
    assert made[0] == made[1] and 0 < sum(essay.synthetic for essay in made[0]) <= 6


def test_a_rubric_without_overall_and_a_language_without_edits(tmp_path):
    corpus = small_corpus(20)
    task = swim.Task("own", "Tell about waiting.", Rubric((Trait("mechanics", Scale(0, 6)),)))
    essays = [
        replace(one, task="own", ratings={"mechanics": 3 + (place % 4 == 0)}) for place, one in enumerate(corpus.essays)
    ]
    replace(corpus, tasks={"own": task}, essays=essays).save(tmp_path / "en")
    added = [one for one in swim.augment(tmp_path / "en", out=tmp_path / "more").essays if one.synthetic]
    assert {2, 4} <= {one.ratings["mechanics"] for one in added} <= {2, 4, 5}
    replace(corpus, tasks={"own": replace(task, language="pt")}, essays=essays).save(tmp_path / "pt")
    with pytest.raises(swim.SwimError, match="the edits do not know"):
        swim.augment(tmp_path / "pt", out=tmp_path / "none")
    assert not (tmp_path / "none").exists()


def test_a_writer_adds_new_essays_unless_it_has_read_the_test_split(corpus_folder, tiny_writer, tmp_path):
    made = swim.augment(corpus_folder, out=tmp_path / "more", method="write", model=tiny_writer, n=3)
    added = [essay for essay in made.essays if essay.synthetic]
    assert added and all(one.ratings == one.target and not one.real_text and one.made_for_fold == 0 for one in added)
    with pytest.raises(swim.SwimError, match="Use --fold 0"):
        swim.augment(corpus_folder, out=tmp_path / "leaky", fold=2, method="write", model=tiny_writer)
