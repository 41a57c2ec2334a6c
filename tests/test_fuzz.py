"""Whatever a user's flag or file holds, a parser gives a result or a SwimError."""

import csv
import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import swim
from swim import tables
from swim.errors import SwimError
from swim.essay_files import read_essays, save_essays
from swim.rubric_grid import read_grid
from swim.tables import write_table
from swim.task_files import read_task
from swim.writing.orders import given_profile, orders_from_file, shard_places

TASKS = swim.tasks()
LONG_NUMBER = "9" * 5000
ODD = ["", " ", "nan", "inf", "-1", "0", "1", "2,5", "1e308", "1e-320", "9" * 400, LONG_NUMBER, "²", "٣", "\0"]
ODD += ['"', "\n", "[]", "{}", "[" * 2000, "=1", "a\0.toml", "x" * 300 + ".toml", "overall", "asap-3"]
NAMES = ["task", "text", "id", "student", "overall", "content", "target", "target_overall", "ratings", "measured"]
NAMES += ["seed", "errors", "flags", "candidates", "writer", "edited_from"]
HEADINGS = ["Criteria", "Ideas", "Style", "4 - Good", "1-2", "3", "0.0001", "0.0002", "Poor", "Excellent", "Weight"]
HEADINGS += ["has clear ideas", "lacks them", "1" + "0" * 307]

words = st.sampled_from(ODD) | st.text(max_size=6)
numbers = st.sampled_from([0, 1, 2, 4, -1, 0.5, 1e308, -1e308, 1e-9, 1e-320, 10**400]) | st.floats()
values = st.recursive(
    words | numbers | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES) | words, inner, max_size=2),
    max_leaves=3,
)
edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), st.binary(max_size=3)), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def edited(content, changes):
    for share, cut, added in changes:
        place = int(share * len(content))
        content = content[:place] + added + content[place + cut :]
    return content


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def read_in_every_way(path):
    with suppress(SwimError):
        essays = read_essays(path, TASKS, "asap-3")
        for ending in ("jsonl", "csv"):
            save_essays(essays, path.with_name(f"again.{ending}"), {}, overwrite=True)
    with suppress(SwimError):
        orders_from_file(path, TASKS, TASKS["asap-3"])
    with suppress(SwimError):
        read_grid(path)


@given(st.lists(st.sampled_from([*"=,;/", "overall=", "content", "2"]) | words, max_size=6).map("".join))
def test_profiles_and_shards(text):
    with suppress(SwimError):
        assert all(0 <= level <= 3 for level in given_profile(TASKS["asap-3"], text).values())
    with suppress(SwimError):
        assert shard_places(text, 5)


@given(st.dictionaries(st.sampled_from(NAMES) | words, values, max_size=3), st.sampled_from(["text", "overall"]))
@example({"seed": LONG_NUMBER}, "text")
@example({"id": "\ud800", "flags": ["\ud800"], "writer": "\ud800", "edited_from": "\ud800"}, "text")
@example({"errors": [{"kind": "\ud800", "start": 0, "end": 1, "correction": "\ud800"}]}, "text")
@example({"task": "a\0.toml"}, "overall")
@example({"task": "x" * 300 + ".toml"}, "overall")
def test_rows(folder, cells, usual):
    row = {usual: "1"} | cells
    (folder / "in.jsonl").write_text(json.dumps(row))
    read_in_every_way(folder / "in.jsonl")
    (folder / "in.csv").write_bytes(as_csv([[ascii(cell).strip("'") for cell in line] for line in (row, row.values())]))
    read_in_every_way(folder / "in.csv")


GRID = [["Criteria", "1 - Poor", "2", "3 - Good"], ["Ideas", "none", "some", "many"], ["Style", "flat", "fair", "fine"]]
TABLE = [["task", "text", "target_overall"], ["asap-3", 'He said, "Hot."\nIt was.', 2]]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4), st.sampled_from(HEADINGS) | words)), st.booleans())
@example([(0, 3, "1" + "0" * 307)], False)
def test_rubric_grids(folder, changes, turned):
    rows = [[*row, ""] for row in GRID] + [[""] * 5]
    for row, column, cell in changes:
        rows[row][column] = cell
    (folder / "grid.csv").write_bytes(as_csv(zip(*rows, strict=True) if turned else rows))
    with suppress(SwimError):
        assert_usable(read_grid(folder / "grid.csv"))


def assert_usable(rubric):
    for trait in rubric:
        assert 0 <= trait.scale.normalise(trait.scale.levels[1]) <= 1


@given(st.sampled_from([GRID, TABLE]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), edits)
def test_damaged_text_tables(folder, rows, encoding, changes):
    (folder / "in.csv").write_bytes(edited(as_csv(rows).decode().encode(encoding), changes))
    read_in_every_way(folder / "in.csv")


@given(st.sampled_from([None, "xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml"]), edits)
def test_damaged_workbooks(folder, part, changes):
    whole, path = folder / "whole.xlsx", folder / "in.xlsx"
    if not whole.exists():
        write_table(whole, TABLE[0], TABLE[1:])
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), edited(old.read(name), changes * (name == part)), zipfile.ZIP_DEFLATED)
    path.write_bytes(edited(path.read_bytes(), changes * (part is None)))
    with suppress(SwimError):
        read_essays(path, TASKS)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_toml(name)} = {as_toml(inner)}" for name, inner in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


TASK_FIELDS = ["version", "id", "prompt", "passage", "passage_file", "kind", "grade", "words", "language", "rubric"]
TASK_FIELDS += ["paraphrases", "traits", "cls"]
TRAIT_FIELDS = ["low", "high", "step", "levels", "descriptors", "like", "strong", "cls"]
fields = numbers | words | st.lists(numbers, max_size=3).map(sorted) | st.lists(words, max_size=4) | values


@given(
    st.dictionaries(st.sampled_from(TASK_FIELDS), fields, max_size=1),
    st.sampled_from([{}, {"low": 0, "high": 3}, {"levels": ["Poor", "Good"]}]),
    st.dictionaries(st.sampled_from(TRAIT_FIELDS), fields, max_size=2),
)
@example({"cls": 1}, {}, {})
@example({"passage_file": "x" * 300}, {}, {})
@example({"rubric": "x" * 300 + ".csv"}, {}, {})
@example({}, {}, {"low": 10**6 - 1, "levels": ["Poor", "Good"]})
@example({}, {"low": 0}, {"high": 2e-9, "step": 1e-9})
@example({}, {"low": 0}, {"high": 1, "step": 1e308})
@example({}, {}, {"levels": [-1e308, 1e308]})
def test_task_files(folder, own, usual, trait):
    content = {"prompt": "Why?", "traits": {"ideas": usual | trait}} | own
    lines = (f"{name} = {as_toml(value)}\n" for name, value in content.items())
    (folder / "task.toml").write_bytes("".join(lines).encode())
    with suppress(SwimError):
        assert_usable(read_task(folder / "task.toml").rubric)


def test_a_number_too_long_to_read_in_a_task_file(folder):
    (folder / "task.toml").write_text(f"grade = {LONG_NUMBER}")
    with pytest.raises(SwimError, match="not TOML"):
        read_task(folder / "task.toml")


@pytest.mark.parametrize(("limit", "message"), [("MAX_FILE_BYTES", "over the limit"), ("MAX_ROWS", "more than a")])
def test_a_small_workbook_that_unpacks_past_a_limit(folder, monkeypatch, limit, message):
    write_table(path := folder / "packed.xlsx", ["text"], [*[[None]] * 70, ["a" * 30_000]])
    module, value = {"MAX_FILE_BYTES": (tables.files, path.stat().st_size), "MAX_ROWS": (tables.xlsx, 60)}[limit]
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(SwimError, match=message):
        read_essays(path, TASKS, "asap-3")
