import csv
import json
from collections import Counter

import pytest

import swim
from swim.corpus.folds import leaks
from swim.corpus.store import Corpus

TRAIT_COLUMNS = [f"rater{rater}_trait{trait}" for rater in (1, 2, 3) for trait in range(1, 7)]
HEADER = "\t".join(["essay_id", "essay_set", "essay", "domain1_score", *TRAIT_COLUMNS])


def line(essay_id, essay_set, text, overall, traits="", encoding="cp1252"):
    cells = [*traits.replace("-", " ")][:18]
    cells += [""] * (18 - len(cells))
    return "\t".join([str(essay_id), str(essay_set), text, str(overall), *cells]).encode(encoding)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    lines = [
        HEADER.encode(),
        line(1, 3, '"He said “stop”, and it’s hot."', 0),
        line(2, 3, "She said “go” and left", 1, encoding="utf-8"),
        line(3, 3, '"An open quote, never closed', 2),
        line(4, 3, '"""Water,"" he said, ""now"""', 3),
        line(5, 3, "Rated twice", 1),
        line(6, 3, "Never rated", 1),
        line(7, 4, "Another set", 1),
        line(8, 7, "A story", 12, "1230--2130"),
        line(9, 8, "A long story", 40, "111111222222345612"),
    ]
    (folder / "training_set_rel3.tsv").write_bytes(b"\r\n".join(lines) + b"\r\n")
    rows = ["1,0,0,,1", "2,1,1,1,1", "3,2,2,2,2", "4,3,3,3,3", "5,1,1,1,1", "5,2,2,2,2"]
    (folder / "Prompt-3.csv").write_text("\n".join(["EssayID,Content,Prompt Adherence,Language,Narrativity", *rows]))
    (folder / "prompt-4.csv").write_text("Essay ID;Content;Prompt Adherence;Language;Narrativity\n7;1;1;1;1\n")
    return folder


def imported(folder):
    corpus = swim.import_asap(folder, out=folder.parent / "corpus")
    return corpus, {essay.id: essay for essay in corpus.essays}


def test_text_survives_mixed_encodings_and_quotes(folder):
    _, essays = imported(folder)
    assert [essays[name].text for name in "1234"] == [
        "He said “stop”, and it’s hot.",
        "She said “go” and left",
        "An open quote, never closed",
        '"Water," he said, "now"',
    ]


def test_ratings_keep_zero_skip_empty_cells_and_sum_raters(folder):
    _, essays = imported(folder)
    assert essays["1"].ratings == {"overall": 0, "content": 0, "prompt_adherence": 0, "narrativity": 1}
    assert essays["8"].ratings == {"overall": 12, "content": 3, "organization": 3, "conventions": 0}
    assert list(essays["9"].ratings.values()) == [40, 6, 8, 12, 2, 4]


def test_unclear_ratings_are_reported_and_left_out(folder, cli):
    result = cli("import", "asap", folder, "--out", folder.parent / "corpus")
    assert "essay 5: ASAP++ rates it 2 times" in result.stderr
    assert "essay 6: ASAP++ does not rate it" in result.stderr
    assert "7 essays" in result.stdout
    assert "seeded folds" in result.stdout
    first = json.loads((folder.parent / "corpus" / "essays.jsonl").read_text("utf-8").splitlines()[0])
    assert {"id", "task", "text", "ratings"} <= set(first)


def test_the_usual_fold_files_are_used(folder):
    for fold, ids in enumerate(["1 2", "3", "4", "7", "8"]):
        (folder / f"fold_{fold}").mkdir()
        (folder / f"fold_{fold}" / "test_ids.txt").write_text(ids.replace(" ", "\n"))
    corpus, _ = imported(folder)
    assert "published" in corpus.fold_source
    assert [[essay.id for essay in corpus.split(0, name)] for name in ("test", "dev")] == [["1", "2"], ["8"]]
    assert "Left out essay 9: it is in no fold." in corpus.notes


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "Prompt-3.csv").unlink(), "no Prompt-3.csv"),
        (lambda folder: (folder / "prompt-4.csv").write_text("Essay ID,Content\n7,9"), "row 2: content=9"),
        (lambda folder: (folder / "training_set_rel3.tsv").write_text(HEADER + "\n1\t3\tcut"), "line 2"),
        (lambda folder: (folder.parent / "corpus" / "mine").mkdir(parents=True), "already exists"),
    ],
)
def test_bad_input_exits_with_its_cause(folder, cli, damage, message):
    damage(folder)
    result = cli("import", "asap", folder, "--out", folder.parent / "corpus")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert not (folder.parent / "corpus" / "essays.jsonl").exists()


def test_a_corpus_from_a_newer_swim_is_refused(folder):
    imported(folder)
    manifest = folder.parent / "corpus" / "corpus.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text("utf-8")) | {"version": 99}))
    with pytest.raises(swim.SwimError, match="newer swim"):
        Corpus.load(manifest.parent)


def test_the_real_files_give_the_expected_ratings_and_folds(real_data, asap_corpus):
    corpus = Corpus.load(asap_corpus)
    with (real_data / "asap" / "expected_scores.csv").open() as file:
        expected = {
            row["essay_id"]: {name: float(cell) for name, cell in row.items() if cell and not name.startswith("essay_")}
            for row in csv.DictReader(file)
        }
    with (real_data / "asap" / "folds.csv").open() as file:
        folds = {row["essay_id"]: int(row["test_fold"]) for row in csv.DictReader(file)}
    assert {essay.id: essay.ratings for essay in corpus.essays} == expected
    assert {essay.id: essay.fold for essay in corpus.essays} == folds
    assert "Read 12,978 essays." in corpus.notes
    everything = " ".join(essay.text for essay in corpus.essays)
    assert not any(damage in everything for damage in ("\ufffd", "â€", "\x9d"))
    assert Counter(essay.text[0] for essay in corpus.essays)['"'] < 30
    assert len(leaks(corpus, 0)) == 2
