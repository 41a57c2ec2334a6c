import json
import unicodedata
from collections import Counter
from dataclasses import replace

import pytest
from docx import Document
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from support.corpus import small_corpus
from support.own_data import FLAGS, HEADER, rows, save_table

import swim
from swim.corpus import documents
from swim.corpus.scales import inferred_scale
from swim.corpus.store import FOLDS, SPLITS, Corpus
from swim.rubric import Scale
from swim.tables import Row

OPTIONS = {"text": "Essay", "task_column": "Prompt", "traits": "Ideas,Word Choice"}


def imported(source, **options):
    return swim.import_table(source, out=source.with_name(f"{source.name}-corpus"), **OPTIONS | options)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return imported(save_table(tmp_path_factory.mktemp("clean") / "clean.csv", [HEADER, *rows()]))


def test_the_command_shows_scales_and_keeps_only_what_was_named(cli, tmp_path):
    done = cli("import", "table", save_table(tmp_path / "in.csv", [HEADER, *rows()]), *FLAGS, "--out", tmp_path / "c")
    assert "Imported 60 essays on 2 tasks" in done.stdout
    assert "ideas: 1 to 5 in steps of 0.5" in done.stderr and "word_choice: 0 to 3," in done.stderr
    assert not any("undisclosed" in path.read_text("utf-8") for path in (tmp_path / "c").iterdir())
    corpus, (name, prompt, text, _, ideas, choice) = Corpus.load(tmp_path / "c"), rows()[1]
    essay = corpus.essays[1]
    assert (essay.id, corpus.tasks[essay.task].prompt, essay.text) == (name, prompt, text)
    assert essay.ratings == {"ideas": ideas, "word_choice": choice}
    assert json.loads((tmp_path / "c" / "corpus.json").read_text("utf-8"))["version"] == 2


def as_german_excel(path):
    lines = [
        [*row[:2], row[2].replace("\n", "\xa0\r\n"), row[3], str(row[4]).replace(".", ","), row[5]] for row in rows()
    ]
    title = [["Class 8b, spring"], [""] * 6]
    return save_table(path / "in.csv", [*title, HEADER, *lines[:9], [""] * 6, *lines[9:]], "cp1252", delimiter=";")


def as_unicode_text(path):
    return save_table(path / "in.txt", [HEADER, *rows()], "utf-16", delimiter="\t")


def as_pandas_with_a_mark(path):
    header = ["", *map(str.upper, HEADER), "gender"]
    return save_table(path / "in.csv", [header, *([n, *row, "x"] for n, row in enumerate(rows()))], "utf-8-sig")


def as_workbook(path):
    book = Workbook()
    for row in [["Spring"], HEADER, *([*row[:2], row[2].replace("\n", "_x000D_\n"), *row[3:]] for row in rows())]:
        book.active.append(row)
    book.create_sheet("Remarks").append(["None"])
    book.save(path / "in.xlsx")
    return path / "in.xlsx"


def as_json_lines_with_loose_accents(path):
    lines = (json.dumps(dict(zip(HEADER, row, strict=True)), ensure_ascii=False) for row in rows())
    (path / "in.jsonl").write_text(unicodedata.normalize("NFD", "\r\n\r\n".join(lines)), "utf-8")
    return path / "in.jsonl"


def as_folder(path):
    (folder := path / "class").mkdir()
    for number, (name, _, text, *_) in enumerate(rows()):
        if number < 3:
            document = Document()
            for paragraph in text.split("\n"):
                document.add_paragraph(paragraph)
            document.save(folder / f"{name}.docx")
        else:
            (folder / f"{name}.TXT").write_text(text, ("utf-8-sig", "cp1252", "utf-16")[number % 3], newline="\r\n")
    (folder / "~$s0.docx").write_text("Word's lock")
    save_table(folder / "scores.csv", [HEADER, *([*row[:2], row[0].upper(), *row[3:]] for row in rows())])
    return folder


@pytest.mark.parametrize(
    "saved",
    [as_german_excel, as_unicode_text, as_pandas_with_a_mark, as_workbook, as_json_lines_with_loose_accents, as_folder],
)
def test_files_as_people_save_them_give_the_same_corpus(clean, tmp_path, saved):
    corpus = imported(saved(tmp_path))
    assert (corpus.essays, corpus.tasks, corpus.notes) == (clean.essays, clean.tasks, clean.notes)


def test_a_folder_names_what_it_cannot_match(tmp_path):
    folder = as_folder(tmp_path)
    (folder / "s5.TXT").rename(folder / "late.txt")
    with pytest.raises(swim.SwimError, match="file for row 7, such as 'S5'"):
        imported(folder)
    (folder / "s5.docx").write_text("not Word")
    with pytest.raises(swim.SwimError, match=r"row 7: .*s5\.docx is not a Word document"):
        imported(folder)
    (folder / "s5.docx").rename(folder / "s5.txt")
    assert "Left out 1 files that no rated row names: late.txt." in imported(folder).notes


def test_folds_are_seeded_even_and_alike_in_level(clean, tmp_path):
    assert set(Counter((essay.task, essay.fold) for essay in clean.essays).values()) == {6}
    means = [sum(essay.ratings["ideas"] for essay in clean.split(fold, "test")) / 12 for fold in range(FOLDS)]
    assert max(means) - min(means) < 0.7
    other = imported(save_table(tmp_path / "in.csv", [HEADER, *rows()]), seed=1)
    assert [essay.fold for essay in other.essays] != [essay.fold for essay in clean.essays]


def test_what_would_spoil_training_is_named_with_its_rows(tmp_path):
    lines = [[*row[:5], 2] for row in rows(30)]
    lines[7][2] = lines[20][2] = lines[0][2].upper()
    lines[3][2], lines[4][4:], lines[5][1], lines[6][0] = "", ["N/A", ""], "A rare prompt", "s0"
    corpus = imported(save_table(tmp_path / "in.csv", [HEADER, *lines]))
    notes = " ".join(corpus.notes)
    for said in (
        "Left out row 5: no essay.",
        "Left out row 6: no rating.",
        "28 essays (rows 2, 3, 4, 7,",
        "word_choice, which is constant: 2 in rows 2, 3,",
        "Duplicates: rows 2, 9 and 22 have the same text.",
        "on a-rare-prompt (row 7)",
    ):
        assert said in notes
    assert len({essay.fold for essay in corpus.essays if essay.id in ("s0", "s7", "s20")}) == 1
    assert len({essay.id for essay in corpus.essays}) == 28


@pytest.mark.parametrize(
    ("cell", "flags", "said"),
    [
        (45, [], "In row 12, ideas is unlike the other ratings ('45')"),
        (3.2, [], "In row 12, ideas is unlike the other ratings ('3.2')"),
        ("absent", [], "In row 12, ideas is not a number ('absent')"),
        (5.5, ["--scale", "ideas=1-5/0,5"], "In row 12, ideas is not on the scale of 1 to 5 in steps of 0.5"),
        (3, ["--scale", "five"], "Cannot read the scale 'five'"),
        (3, ["--scale", "5-1"], "must rise"),
        (3, ["--scale", "idaes=1-5"], "Did you mean 'ideas'?"),
        (3, ["--traits", "Idea"], "Unknown column 'idea'. Did you mean 'ideas'?"),
        (3, ["--text", "full_text"], "Unknown column 'full_text'"),
        (3, ["--prompt", "Why?"], "--prompt is for essays on one task"),
        (3, ["--language", "Portuguese"], "not a language's code"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, tmp_path, cell, flags, said):
    lines = rows()
    lines[10][4] = cell
    done = cli(
        "import", "table", save_table(tmp_path / "in.csv", [HEADER, *lines]), *FLAGS, *flags, "--out", tmp_path / "c"
    )
    assert (done.returncode, said in done.stderr, (tmp_path / "c").exists()) == (2, True, False), done.stderr


def test_three_essays_are_too_few(tmp_path):
    with pytest.raises(swim.SwimError, match="Only rows 2, 3 and 4 can be used: too few"):
        imported(save_table(tmp_path / "in.csv", [HEADER, *rows(3)]))


def test_one_task_comes_from_a_prompt_or_a_file_with_named_levels(tmp_path):
    bare = imported(
        save_table(tmp_path / "a.csv", [HEADER, *rows()]), task_column=None, prompt="Why read?", scale="0-6/0.5"
    )
    assert [trait.scale for trait in bare.tasks["why-read"].rubric] == [Scale(0, 6, 0.5)] * 2
    names = ["Poor", "Fair", "Good", "Great"]
    (task := tmp_path / "week.toml").write_text(
        f'prompt = "Describe a week."\n[traits.word_choice]\nlevels = {names}\n'
    )
    sheet = save_table(tmp_path / "b.csv", [HEADER, *([*row[:5], names[row[5]]] for row in rows())])
    corpus = imported(sheet, task_column=None, traits=None, task=task)
    assert [(e.task, e.ratings) for e in corpus.essays] == [("week", {"word_choice": row[5] + 1}) for row in rows()]


@given(st.integers(-2, 3), st.integers(2, 12), st.sampled_from([1, 0.5, 0.25, 40]), st.integers(1, 4))
def test_a_scale_that_is_used_in_full_is_found(low, span, step, times):
    scale = Scale(low * max(step, 1), (low + span) * max(step, 1), step)
    column = [Row(f"row {number}", {"x": level}) for number, level in enumerate(scale.levels * times)]
    assert inferred_scale("x", column) == scale


def test_synthetic_essays_are_in_one_training_split_only(tmp_path):
    real = small_corpus(10)
    made = [replace(essay, id=f"made-{essay.id}", text=f"{essay.text} Again.") for essay in real.split(2, "train")]
    real.with_synthetic(made, 2).save(tmp_path / "c")
    corpus = Corpus.load(tmp_path / "c")
    found = Counter(
        (fold, name) for fold in range(FOLDS) for name in SPLITS for e in corpus.split(fold, name) if e.synthetic
    )
    assert found == {(2, "train"): len(made)}
    assert corpus.real().essays == real.essays
    assert json.loads((tmp_path / "c" / "corpus.json").read_text("utf-8"))["version"] == 2


def test_ellipse_has_its_prompts_as_tasks_and_no_demographics(real_data, tmp_path):
    source = real_data / "ellipse" / "ellipse.csv"
    corpus = swim.import_table(
        source, out=tmp_path / "c", text="full_text", task_column="prompt", traits="Overall,Grammar"
    )
    assert (len(corpus.essays), len(corpus.tasks)) == (1454, 29)
    assert {(task.language, trait.scale) for task in corpus.tasks.values() for trait in task.rubric} == {
        ("en", Scale(1, 5, 0.5))
    }
    assert set(corpus.essays[0].to_dict()) == {"id", "task", "text", "ratings", "synthetic", "fold"}
    assert "\n\n" in corpus.essays[0].text


@pytest.mark.parametrize("scale", [None, "0-1000"])
def test_a_top_mark_of_a_thousand_is_not_taken_for_one(tmp_path, scale):
    lines = [[*row[:4], 200 + 40 * (number % 20), row[5]] for number, row in enumerate(rows())]
    lines[10][4] = "1.000"
    with pytest.raises(swim.SwimError, match="In row 12, ideas may be in thousands"):
        imported(save_table(tmp_path / "in.csv", [HEADER, *lines]), scale=scale)


def test_a_document_is_measured_unpacked(tmp_path, monkeypatch):
    document = Document()
    document.add_paragraph("words " * 100_000)
    document.save(path := tmp_path / "long.docx")
    monkeypatch.setattr(documents, "MAX_DOCUMENT_BYTES", 2 * path.stat().st_size)
    with pytest.raises(swim.SwimError, match="over the limit"):
        documents.read_document(path)


def test_a_built_in_id_is_no_prompt(tmp_path):
    table = save_table(tmp_path / "in.csv", [HEADER, *([row[0], "ASAP-3", *row[2:]] for row in rows())])
    assert any(note.startswith("Tasks are named by codes (ASAP-3)") for note in imported(table).notes)
