import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import swim
from swim.essay import Essay
from swim.essay_files import read_essays, save_essays

TRAITS = {"target": ["overall", "content"], "measured": ["overall"]}
SLIP = {"kind": "spelling", "start": 0, "end": 2, "correction": "it"}


def essay(text, name="e1"):
    levels = {"target": {"overall": 0, "content": 2}, "measured": {"overall": 1}}
    return Essay(name, "asap-3", text, **levels, seed=0, writer="w", synthetic=True, errors=[SLIP])


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".xlsx"])
def test_awkward_text_comes_back_as_it_was(tmp_path, suffix):
    texts = [
        "=SUM(A1:A9)",
        "'=quoted",
        "- a list",
        "<script>{x}</script>",
        'two\n\nparagraphs; "a", b',
        "é ’ 漢 \u2028.",
    ]
    essays = [essay(text, f"e{number}") for number, text in enumerate(texts)]
    save_essays(essays, tmp_path / f"out{suffix}", TRAITS, overwrite=False)
    assert read_essays(tmp_path / f"out{suffix}", swim.tasks()) == essays


@given(
    st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from("\n\"',;=\t"), min_size=1).filter(
        str.strip
    )
)
def test_any_text_survives_csv(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    save_essays([essay(text)], path, TRAITS, overwrite=True)
    assert read_essays(path, swim.tasks())[0].text.strip() == text.strip()


def test_a_formula_stays_text_in_a_spreadsheet(tmp_path):
    for name in ("out.csv", "out.xlsx"):
        save_essays([essay("=1+1")], tmp_path / name, TRAITS, overwrite=False)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["text"], row["target_overall"]) == ("'=1+1", "0")
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["C2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize(
    "content",
    [
        'task,text,target_overall\nasap-3,"Hot, dry.",0\n',
        "\ufeffTask;TEXT;Target Overall\r\nasap-3;Hot, dry.;0,0\r\n",
        "task\ttext\ttarget_overall\rasap-3\tHot, dry.\t0\r",
        'Period 3, spring\n\ntask;text;target_overall;;\n;;;;\nasap-3;"Hot, dry.";0;;\n\n',
        "Period 3, spring\ntext|task|target_overall\nHot, dry.|asap-3|0",
        'task, text, target_overall\n asap-3, "Hot, dry.", 0\n',
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, content):
    (tmp_path / "in.csv").write_bytes(content.encode())
    assert read_essays(tmp_path / "in.csv", swim.tasks()) == [Essay("1", "asap-3", "Hot, dry.", {"overall": 0})]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", b"task,text\nasap-3,Hot, dry.\n", "row 2: 'dry.' is in a column without a name"),
        ("in.csv", b'task,text\nasap-3,"Never closed\nasap-3,Next essay\n', "row 2: a quote"),
        ("in.csv", b"task,answer\nasap-3,Hot\n", "no header row with a 'text' column"),
        ("in.csv", b"task,text,Text\nasap-3,a,b\n", "two columns named 'text'"),
        ("in.jsonl", b'{"task": "asap-3", "text": "a"}\n{"task"', "line 2: not JSON"),
        ("in.jsonl", b'{"task": "asap-3", "text": "a", "target": {"contnet": 1}}', "line 1: .*Did you mean 'content'"),
        ("in.xlsx", b"not a workbook", "not an XLSX workbook"),
    ],
)
def test_an_unclear_file_names_the_place_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(swim.SwimError, match=message):
        read_essays(tmp_path / name, swim.tasks())


def test_a_failure_leaves_the_old_file_and_no_litter(tmp_path):
    def failing():
        yield essay("new")
        raise OSError("disk full")

    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(OSError, match="disk full"):
        save_essays(failing(), tmp_path / "out.csv", TRAITS, overwrite=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "old")]


def test_a_file_that_appears_during_the_run_is_kept_too(tmp_path):
    def racing():
        (tmp_path / "out.jsonl").write_text("theirs")
        yield essay("ours")

    with pytest.raises(swim.SwimError, match="appeared"):
        save_essays(racing(), tmp_path / "out.jsonl", TRAITS, overwrite=False)
    assert (tmp_path / "out.jsonl").read_text() == "theirs"
    assert sum("ours" in path.read_text() for path in tmp_path.glob("*.jsonl")) == 1


@pytest.mark.parametrize(("between", "limit"), [(b"\n", "lines"), (b"\r", "lines"), (b",", "16,384 columns")])
def test_a_small_file_of_too_many_cells_is_refused(tmp_path, between, limit):
    (tmp_path / "cells.csv").write_bytes(b"text" + between * 10_000_001)
    with pytest.raises(swim.SwimError, match=limit):
        read_essays(tmp_path / "cells.csv", {})
