"""`swim evaluate` from end to end, with tiny real judges."""

import csv
import json
from dataclasses import replace

import pytest
from sklearn.metrics import cohen_kappa_score
from support.corpus import small_corpus
from support.evaluation import HOSTILE, QUICK, careless_run, faithful_run, need_parser, save_run

import swim
from swim import builtin
from swim.evaluation import evaluator
from swim.evaluation.judges import Panelist
from swim.evaluation.results import Results
from swim.provenance import Provenance
from swim.report.verdict import verdict
from swim.writing.card import WriterCard


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def left_out(run):
    return " ".join(f"{part.what}: {part.why}" for part in run.left_out)


def said(results):
    return " ".join(" ".join(finding) for finding in verdict(results.runs[0], results))


@pytest.fixture
def alone(bench, tmp_path):
    """Evaluate without a corpus."""
    return lambda essays, **options: swim.evaluate(
        essays, **{"out": tmp_path / "out", "encoder": bench.encoder} | QUICK | options
    )


@pytest.fixture(scope="module")
def linguistic(corpus_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("judges") / "mine"
    swim.train_scorer(corpus_folder, out=folder, kind="linguistic")
    return folder


def test_every_judge_tells_a_faithful_run_from_a_careless_one(compared):
    faithful, careless = compared.results.runs
    assert [(judge.name, judge.role, judge.learned_from.split) for judge in compared.results.judges] == [
        ("encoder", "judge", "dev"),
        ("linguistic", "judge", "dev"),
        ("length", "length", "dev"),
        ("verifier", "verifier", "train"),
    ]
    for judge in ("encoder", "linguistic", "length"):
        assert faithful.judged[judge].alignment.trait_qwk.value > 0.7
        assert faithful.real.judged[judge].alignment.trait_qwk.value > 0.7
        assert abs(careless.judged[judge].alignment.trait_qwk.value) < 0.2
    assert abs(faithful.judged["length"].alignment.fixed_length_qwk.value) < 0.2
    assert (faithful.name, faithful.headline) == ("faithful", "encoder")


def test_only_the_careless_run_is_detected(compared):
    faithful, careless = compared.results.runs
    assert faithful.detector.auc.value < 0.7 < 0.95 < careless.detector.auc.value
    assert set(careless.detector.by_kind) == {"n-gram", "encoder"}
    assert careless.detector.overused[0].run == 1 and careless.detector.overused[0].real == 0
    spelling = careless.realism.cohorts["low"].measures["spelling"]
    assert spelling.run.value == 0 and spelling.difference.interval[1] < 0


def test_saved_results_and_tables_agree(compared):
    assert Results.load(compared.folder) == compared.results
    assert json.loads((compared.folder / "results.json").read_text())["version"] == 1
    wanted = {"run": "faithful", "judge": "encoder", "task": "asap-7", "trait": "overall"}
    scores = [row for row in table(compared.folder / "scores.csv") if wanted.items() <= row.items()]
    levels = ([int(row[side]) for row in scores] for side in ("target", "measured"))
    expected = cohen_kappa_score(*levels, labels=range(31), weights="quadratic")
    (row,) = (row for row in table(compared.folder / "qwk.csv") if (wanted | {"sample": "run"}).items() <= row.items())
    assert float(row["low"]) < float(row["value"]) == pytest.approx(expected)
    assert {"judge encoder", "detector", "collapse"} <= {row["part"] for row in table(compared.folder / "summary.csv")}
    assert {row["sample"] for row in table(compared.folder / "realism.csv")} == {"run", "real", "difference"}
    assert table(compared.folder / "movement.csv")


def test_a_second_evaluation_repeats_the_first_from_the_cache(compared, bench, tmp_path, monkeypatch, capsys):
    scored, score = [], Panelist._opinions
    monkeypatch.setattr(Panelist, "_opinions", lambda *given: scored.extend(given[-1]) or score(*given))
    capsys.readouterr()
    again = swim.evaluate(bench.root / "careless.jsonl", out=tmp_path, **bench.options)
    assert again.runs[0] == compared.results.runs[1]
    assert "Training" not in capsys.readouterr().err
    assert {essay.text for essay in scored} == {essay.text for essay in careless_run()}


def test_real_essays_are_shown_only_on_request(bench, linguistic, tmp_path):
    copies = [replace(essay, target=essay.ratings) for essay in bench.corpus.split(0, "train")[:6]]
    own = [replace(copies[0], text="Nobody has written this one before.")]
    options = bench.options | {"judges": [linguistic]}
    hidden = swim.evaluate(copies + own, out=tmp_path / "hidden", **options).runs[0]
    saved = "".join(file.read_text() for file in (tmp_path / "hidden").iterdir())
    assert [shown.essay.text for shown in hidden.best + hidden.worst] == [own[0].text]
    assert sum(part.near_duplicates for part in hidden.copying.values()) >= 6
    assert not [essay for essay in bench.corpus.essays if essay.text in saved]
    shown = swim.evaluate(copies, out=tmp_path / "shown", show_real_essays=True, **options).runs[0]
    assert shown.best[0].real.text in {essay.text for essay in bench.corpus.split(0, "test")}
    assert "Share it with care" in (tmp_path / "shown" / "report.html").read_text()


def test_a_draft_edited_from_a_real_essay_is_not_shown(alone, linguistic):
    own, *edited = careless_run()[:3]
    run = alone([own, *(replace(essay, real_text=True) for essay in edited)], judges=[linguistic]).runs[0]
    assert [shown.essay.text for shown in run.best + run.worst] == [own.text]


def test_a_judge_that_picked_is_marked_and_gives_no_headline(alone, linguistic):
    run = alone(swim.score(careless_run()[:30], scorer=linguistic), judges=[linguistic]).runs[0]
    assert (run.standing["mine"].picked, run.standing["mine"].verdict, run.headline) == (True, "involved", None)
    assert run.standing["verifier"].picked is False


def test_a_judge_with_no_part_in_the_essays_is_independent(alone, linguistic):
    run = alone(swim.score(careless_run()[:5]), judges=[linguistic]).runs[0]
    assert (run.standing["mine"].verdict, run.headline) == ("independent", "mine")
    assert run.standing["verifier"].picked and run.standing["verifier"].shared_essays > 1000


def test_a_judge_that_rewarded_or_shares_essays_is_marked(alone, linguistic, tmp_path):
    learned = Panelist.load("mine", linguistic).scorer.card.learned_from
    card = WriterCard.load(builtin.WRITER)
    reward = {"stage": "grpo", "rewarded_by": {"kind": "linguistic", "learned_from": learned.to_dict()}}
    replace(card, training=[reward]).save(tmp_path / "rewarded")
    replace(card, learned_from=Provenance.of("small", 0, "train", small_corpus().essays)).save(tmp_path / "sharing")
    files = [
        save_run(tmp_path / f"{name}.jsonl", [replace(essay, writer=name) for essay in careless_run()[:3]])
        for name in ("rewarded", "sharing", "stranger")
    ]
    runs = alone(files, judges=[linguistic], writers=[tmp_path / "rewarded", tmp_path / "sharing"]).runs
    assert [(s.verdict, s.rewarded, s.shared_essays) for s in (run.standing["mine"] for run in runs)] == [
        ("involved", True, len(learned.essays)),
        ("involved", False, len(learned.essays)),
        ("unknown", None, None),
    ]


def test_a_text_that_a_corpus_holds_twice_does_not_cost_the_headline(bench, alone, tmp_path):
    swim.train_scorer(bench.options["corpus"], out=tmp_path / "judge", kind="linguistic")
    twice = Provenance.of("small", 0, "train", bench.corpus.split(0, "train")[:1])
    replace(WriterCard.load(builtin.WRITER), learned_from=twice).save(tmp_path / "writer")
    essays = swim.score([replace(essay, writer="writer") for essay in careless_run()[:3]])
    run = alone(essays, judges=[tmp_path / "judge"], writers=[tmp_path / "writer"]).runs[0]
    assert (run.headline, run.standing["judge"].verdict) == ("judge", "independent")
    assert "shares 1 of its" in run.standing["judge"].reason


def test_a_fresh_machine_gets_a_report_that_says_what_is_missing(alone, monkeypatch, tmp_path):
    monkeypatch.setenv("SWIM_SPACY_MODEL", str(tmp_path / "no-model"))
    (tmp_path / "no-encoder").mkdir()
    results = alone(faithful_run(40), encoder=str(tmp_path / "no-encoder"))
    run = results.runs[0]
    for hint in ("--corpus", "python -m spacy download en_core_web_sm", "Cannot load the encoder"):
        assert hint in left_out(run) and hint in (tmp_path / "out" / "report.html").read_text()
    assert list(run.realism.cohorts["all"].measures) == ["spelling", "casing", "mattr"]
    assert run.discourse.coherence.value is None and run.discourse.repetition.value is not None
    assert (run.real, run.detector, run.copying, run.headline) == (None, None, {}, None)
    assert "not independently established" in said(results) and run.best


def test_a_single_essay_has_no_kappa_and_no_interval(bench, linguistic, tmp_path):
    results = swim.evaluate(careless_run()[:1], out=tmp_path, judges=[linguistic], **bench.options)
    run = results.runs[0]
    alignment = run.judged["mine"].alignment
    assert alignment.trait_qwk.value is None and alignment.miss.interval is None and run.detector is None
    assert run.realism.cohorts["all"].measures["mattr"].difference.interval is None
    assert "undefined" in said(results) and "It needs 20 different essays" in left_out(run)


def test_constant_levels_are_undefined(alone, linguistic):
    (essay,) = swim.score(faithful_run()[:1], scorer=linguistic)
    run = alone([replace(essay, target=essay.measured)] * 60, judges=[linguistic]).runs[0]
    alignment = run.judged["mine"].alignment
    assert (alignment.trait_qwk.value, alignment.exact.value, alignment.undefined_cells) == (None, 1, 5)
    assert {slope.value for row in run.judged["mine"].matrices[0].slopes.values() for slope in row.values()} == {None}
    assert run.collapse.duplicates == run.collapse.sibling_near_duplicates == 59


def test_empty_essays_and_missing_targets_are_counted_and_left_out(alone):
    essays = faithful_run(10)
    essays[0], essays[1] = replace(essays[0], text=" \n"), replace(essays[1], text="@CAPS1 ???")
    essays[2], essays[3] = replace(essays[2], target={}), replace(essays[3], target={"overall": 0})
    results = alone(essays)
    run = results.runs[0]
    assert (run.essays, run.empty, run.without_target, run.judged["verifier"].alignment.essays) == (8, 2, 1, 7)
    assert "Empty essays, left out of every figure: 2" in said(results)


def test_another_tools_table_without_targets(cli, bench, tmp_path):
    (tmp_path / "theirs.csv").write_text("Essay ID;Essay\n=cmd();The rider needs water.\nb;the hills is steep\n")
    flags = ["--task", "ASAP-3", "--encoder", bench.encoder, "--out", tmp_path / "out"]
    done = cli("evaluate", tmp_path / "theirs.csv", *flags)
    assert done.returncode == 0 and "No essay has a target" in done.stdout and "report.html" in done.stderr
    assert table(tmp_path / "out" / "scores.csv")[0]["id"] == "'=cmd()"
    assert "--overwrite" in cli("evaluate", tmp_path / "theirs.csv", *flags).stderr
    assert cli("evaluate", tmp_path / "theirs.csv", *flags, "--overwrite").returncode == 0


def test_a_task_that_the_corpus_and_judge_lack_is_named(bench, linguistic, tmp_path):
    essays = [*faithful_run(4), swim.Essay("x", "asap-1", HOSTILE, target={"overall": 2})]
    run = swim.evaluate(essays, out=tmp_path, judges=[linguistic], **bench.options).runs[0]
    assert "real essays on asap-1" in left_out(run) and "“mine” on asap-1" in left_out(run)
    assert set(run.judged["verifier"].alignment.cells) == {"asap-1", "asap-3", "asap-7"}


def test_a_corpus_too_small_for_judges_still_gives_a_reference(alone, tmp_path):
    small_corpus(10).save(tmp_path / "corpus")
    run = alone(faithful_run(4), corpus=tmp_path / "corpus").runs[0]
    assert "Use a larger corpus" in left_out(run) and run.real.essays


def test_a_large_run_is_sampled_for_the_parser_unless_told_otherwise(alone, monkeypatch, tmp_path):
    need_parser()
    monkeypatch.setattr(evaluator, "PARSED_ESSAYS", 6)
    monkeypatch.setattr(evaluator, "EMBEDDED_ESSAYS", 4)
    run = alone(faithful_run(10)).runs[0]
    assert (run.parsed, run.embedded, run.realism.cohorts["all"].essays) == (6, 4, 6)
    assert run.judged["verifier"].alignment.essays == 10
    assert "--no-sampling" in (tmp_path / "out" / "report.html").read_text()
    assert alone(faithful_run(10), sampling=False, overwrite=True).runs[0].embedded == 10


def test_files_of_one_name_stay_apart(alone, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    files = [save_run(tmp_path / name / "essays.jsonl", faithful_run(2)) for name in "ab"]
    assert [run.name for run in alone(files).runs] == ["a/essays.jsonl", "b/essays.jsonl"]


@pytest.mark.parametrize(
    ("line", "flags", "message"),
    [
        ('{"task": "asap-3", "text": " "}', [], "Every essay in run is empty"),
        ('{"text": "Hello."}', [], "--task"),
        ('{"task": "asap-3", "text": "Hello.", "target": {"overall": 9}}', [], "line 1: overall=9 is not on the scale"),
        ('{"task": "asap-3", "text": "Hello."}', ["--fold", 7], "fold=7"),
        ('{"task": "asap-3", "text": "Hello."}', ["--judge", "nowhere"], "is not a swim scorer"),
        ('{"task": "asap-3", "text": "Hello."}', ["--corpus", "nowhere"], "is not a swim corpus"),
        ('{"task": "asap-3", "text": "Hello."}', ["--writer", "nowhere"], "is not a swim writer"),
        ('{"task": "asap-3", "text": "Hello."}', ["--languagetool", "8081"], "not a LanguageTool server's address"),
        ('{"task": "asap-3", "text": "Hello."}', ["--resamples", 1], "resamples=1"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(cli, tmp_path, line, flags, message):
    (tmp_path / "run.jsonl").write_text(line)
    done = cli("evaluate", tmp_path / "run.jsonl", "--out", tmp_path / "out", *flags)
    assert done.returncode == 2 and message in done.stderr and not (tmp_path / "out").exists()


def test_a_folder_of_other_files_is_never_overwritten(alone, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "results.json").write_text('{"version": 1, "accuracy": 0.9}')
    with pytest.raises(swim.SwimError, match="not empty"):
        alone(faithful_run(2), overwrite=True)
