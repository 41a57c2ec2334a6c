"""Rubric grids, as teachers keep them."""

import csv
import io

import openpyxl
import pytest

import swim
from swim.rubric_grid import read_grid
from swim.task_files import read_task

NAMES = ("Beginning", "Developing", "Proficient", "Exemplary")
IDEAS = ("No claim.", "A claim, barely backed.", 'Backed; says "why".', "Weighs the other side\u2019s case.")
GRAMMAR = ("9 or more errors", "5-8 errors", "2-4 errors", "0-1 errors")
HEADS = [f"{number} - {name}" for number, name in enumerate(NAMES, 1)]
CLEAN = [["Criteria", *HEADS], ["Ideas & Content", *IDEAS], ["Grammar", *GRAMMAR]]


def headed(*headings):
    return [["", *headings], *CLEAN[1:]]


def across(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def saved(folder, rows, name="grid.csv", separator=",", encoding="utf-8"):
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        book.active.append(["How to use this rubric"])
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        book.save(folder / name)
    else:
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(rows)
        (folder / name).write_bytes(text.getvalue().encode(encoding))
    return folder / name


def summary(rubric):
    return [(trait.name, trait.scale.levels, trait.level_names, trait.descriptors) for trait in rubric]


EXPECTED = [("ideas_content", [1, 2, 3, 4], NAMES, IDEAS), ("grammar", [1, 2, 3, 4], NAMES, GRAMMAR)]
LAYOUTS = {
    "clean": CLEAN,
    "descending": [[row[0], *row[:0:-1]] for row in CLEAN],
    "names alone": headed(*NAMES),
    "names alone, descending": [[row[0], *row[:0:-1]] for row in headed(*NAMES)],
    "points in brackets": headed(*(f"{name}\n({number} pts)" for number, name in enumerate(NAMES, 1))),
    "numbers over names": [["", 1, 2, 3, 4], *headed(*NAMES)],
    "names over numbers": [["Criteria", *NAMES], *headed("Level 1", "Level 2", "Level 3", "Level 4")],
    "weights and scores": [
        ["#", "Criteria", "Weight", *HEADS, "Score (1-4)"],
        [1, "Ideas & Content", "x2", *IDEAS, ""],
        [2, "Grammar", "x1", *GRAMMAR, ""],
        ["", "Total", "", "", "", "", "", "__/12"],
    ],
    "numbered traits with glosses": [
        CLEAN[0],
        ["1. Ideas & Content (60%)\nThe heart of it", *IDEAS],
        ["2. Grammar: and usage", *GRAMMAR],
    ],
    "line breaks": [CLEAN[0], ["Ideas & Content", *(text.replace(" ", "\n", 1) for text in IDEAS)], CLEAN[2]],
    "header repeated": [*CLEAN[:2], CLEAN[0], CLEAN[2]],
    "merged names": [
        *CLEAN[:2],
        ["Grammar", "9 or more", "5-8 errors", "2-4 errors", "0-1 errors"],
        ["", "errors", "", "", ""],
    ],
}


@pytest.mark.parametrize("turn", [list, across])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_the_same(layout, turn, tmp_path):
    rows = turn(LAYOUTS[layout])
    titled = [["Grade 8 essay rubric"], [], ["Name:", "Unit 2", "Period 3"], [], *rows, [], ["Comments:"]]
    assert summary(read_grid(saved(tmp_path, rows))) == EXPECTED
    assert summary(read_grid(saved(tmp_path, titled))) == EXPECTED


@pytest.mark.parametrize(
    "form",
    [
        {"separator": ";", "encoding": "cp1252"},
        {"encoding": "utf-8-sig"},
        {"name": "grid.tsv", "separator": "\t", "encoding": "utf-16"},
        {"name": "grid.xlsx"},
    ],
)
def test_every_form_of_file_reads_the_same(form, tmp_path):
    assert summary(read_grid(saved(tmp_path, [["", "Rubric"], *(["", *row] for row in CLEAN)], **form))) == EXPECTED


def test_ranges_half_steps_and_gaps(tmp_path):
    ideas, _ = read_grid(saved(tmp_path, headed("Poor (0-2)", "Fair (3\u20135)", "Good (6-8)", "Best (9 to 10)")))
    assert (str(ideas.scale), ideas.level("good"), ideas.descriptor(5)) == ("0 to 10", 7, IDEAS[1])
    ideas, _ = read_grid(saved(tmp_path, headed("0", "0,5", "1", "2"), separator=";"))
    assert (ideas.scale.levels, ideas.descriptor(1)) == ([0, 0.5, 1, 1.5, 2], IDEAS[2])
    assert IDEAS[2] in ideas.descriptor(1.5)
    assert IDEAS[3] in ideas.descriptor(1.5)


def test_a_holistic_rubric_is_the_overall_trait(tmp_path):
    rows = [["Score", "Description"], *enumerate(IDEAS)]
    assert summary(read_grid(saved(tmp_path, rows))) == [("overall", [0, 1, 2, 3], (), IDEAS)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "found no rubric"),
        (headed("Seed", "Sprout", "Bud", "Bloom"), "Number the levels"),
        (headed("Seed", "Developing", "Proficient", "Exemplary"), "cannot tell which level 'Seed' is"),
        ([[*row[1:], row[0]] for row in CLEAN], "Put the traits' names first"),
        ([row[1:] for row in CLEAN], "no traits' names before them"),
        (headed(1, 2, 3, 3), "two headings give the level 3"),
        ([*CLEAN, CLEAN[2]], "two traits are named 'grammar'"),
        ([*CLEAN[:2], [*CLEAN[2], "and no more"]], "'and no more' is under no level"),
    ],
)
def test_a_grid_that_is_unclear_is_not_guessed_at(rows, message, tmp_path):
    with pytest.raises(swim.SwimError, match=f"grid.csv: .*{message}"):
        read_grid(saved(tmp_path, rows))


def test_accents_that_macos_splits_off_stay_in_a_name(tmp_path):
    rubric = read_grid(saved(tmp_path, [*CLEAN, ["Coesa\u0303o", *GRAMMAR]]))
    assert rubric.names[-1] == rubric["COESA\u0303O"].name == "coes\u00e3o"


def test_an_open_quote_does_not_swallow_traits(tmp_path):
    (tmp_path / "grid.csv").write_text(',1,2\nIdeas,Thin.,Rich.\nVoice,"Flat.,Vivid.\nGrammar,Poor.,Right.\n')
    with pytest.raises(swim.SwimError, match="quote is not closed"):
        read_grid(tmp_path / "grid.csv")


def test_a_new_task_file_holds_the_grid(tmp_path, cli):
    assert cli("tasks", "new", tmp_path / "new.toml", "--rubric", saved(tmp_path, CLEAN)).returncode == 0
    assert summary(read_task(tmp_path / "new.toml").rubric) == EXPECTED
