"""Users' tasks: trait mapping, bare prompts and task files."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import swim
from swim.general import general_task
from swim.known_traits import GENERAL_TRAITS
from swim.rubric import Rubric, Scale, Trait
from swim.task import KINDS, Task
from swim.task_files import read_task
from swim.task_lookup import find_task, tasks_with
from swim.writing.brief import Brief, student_header


def trait(name, *descriptors, like=""):
    return Trait(name, Scale(1, 4), descriptors=descriptors, like=like)


def saved(folder, text, name="mine.toml"):
    (folder / name).write_text(text, "utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("known", "names"),
    [
        ("overall", "total holistic_score score"),
        ("content", "evidence ideas ideas_and_support development thesis"),
        ("organization", "organisation cohesion text_structure overall_organization coesão"),
        ("word_choice", "vocabulary phraseology language_and_word_choice style"),
        ("sentence_fluency", "syntax sentence_structure"),
        ("conventions", "grammar mechanics language_conventions spelling_score"),
        ("prompt_adherence", "focus task_response"),
        (None, "voice handwriting humour historical_accuracy"),
    ],
)
def test_traits_map_by_name(known, names):
    assert {trait(name).known for name in names.split()} == {known}


def test_descriptors_map_a_trait_only_where_they_point_one_way_and_like_overrules():
    polish = ("Spelling and punctuation hide the ideas.", "Grammar is right.")
    assert trait("polish", *polish).known == "conventions"
    assert trait("polish", "Weak ideas and spelling.", "Strong evidence and grammar.").known is None
    assert trait("voice", *polish).known is None
    assert (trait("voice", like="word_choice").known, trait("grammar", like="none").known) == ("word_choice", None)


def test_any_rubric_is_told_as_six_known_traits():
    rubric = Rubric(tuple(map(trait, ["grammar", "voice", "evidence", "claim"])))
    task, profile = Task("t", "Why?", rubric), {"grammar": 1, "voice": 1, "evidence": 4, "claim": 2}
    assert rubric.as_known(profile) == pytest.approx({"content": 2 / 3, "conventions": 0})
    assert student_header(Brief(task, profile)) == (
        "Student overall2 content6 organization2 vocabulary2 fluency2 conventions0\nEssay"
    )
    assert rubric.general_level(profile | {"voice": 4}) == pytest.approx(rubric.general_level(profile) + 1 / 4)


@pytest.mark.parametrize(
    ("task", "header"),
    [
        ("asap-3", "overall9 content9 focus9 language9 narrativity9"),
        ("asap-7", "overall9 content9 organization9 conventions9"),
    ],
)
def test_built_in_tasks_keep_their_own_headers(task, header):
    best = {each.name: each.scale.high for each in swim.tasks()[task].rubric}
    assert student_header(Brief(swim.tasks()[task], best)) == f"Student {header}\nEssay"


@pytest.mark.parametrize(
    ("kind", "prompt"),
    [
        ("argument", "Should school start later?"),
        ("argument", "Is it fair to grade effort? Explain your answer."),
        ("argument", "Some say that failure teaches most. Do you agree?"),
        ("explanation", "Explain how a bicycle works. Your essay should name its parts."),
        ("explanation", "What causes the seasons?"),
        ("story", "Write a short story about a key that opens nothing."),
        ("story", "Describe a time when you were lost."),
        ("story", "Imagine that you woke up as a cat."),
    ],
)
def test_a_prompt_shows_its_kind(kind, prompt):
    assert general_task(prompt).kind == kind
    assert general_task(prompt, "A reading.").kind == "passage"


def test_the_general_rubric_is_worded_for_each_kind():
    rubrics = [general_task("Why?", kind=kind).rubric for kind in KINDS]
    assert {tuple(rubric.names) for rubric in rubrics} == {GENERAL_TRAITS}
    assert {(str(each.scale), len(each.descriptors)) for rubric in rubrics for each in rubric} == {("1 to 6", 6)}
    assert len({rubric["content"].descriptors for rubric in rubrics}) == len(KINDS)


def test_a_prompts_id_is_readable_and_stable():
    assert general_task(" Should school\nstart later?", grade=5).id == "should-school-start-later-42c994"
    assert general_task("Should school start later on Mondays?").id != "should-school-start-later-42c994"


def test_a_namesake_is_not_taken_for_the_known_task():
    letter = swim.tasks()["asap-1"]
    assert find_task(replace(letter, id="ASAP-1", words=100)).id == "asap-1"
    for other in (replace(letter, prompt="Cats or dogs?"), replace(letter, rubric=general_task("Why?").rubric)):
        assert re.fullmatch(r"asap-1-\w{6}", find_task(other).id)
    mine = general_task("Why?")
    renamed = find_task(mine, {mine.id: replace(mine, prompt="How?")})
    assert renamed.id != mine.id
    assert tasks_with({}, mine)[renamed.id] == mine


def test_the_template_is_a_task_with_every_remark_taken_up(tmp_path, cli):
    path = tmp_path / "music.toml"
    assert cli("tasks", "new", path).returncode == 0
    assert cli("tasks", "new").stdout == path.read_text()
    assert "already exists" in cli("tasks", "new", path).stderr
    shown = cli("tasks", "show", path).stdout
    assert "music (argument)" in shown
    assert "evidence: 1 to 4, like content\n  1 Beginning: Gives an opinion and no reason." in shown
    task = read_task(saved(tmp_path, re.sub(r"(?m)^# (?!rubric|passage_file)(\w+ = )", r"\1", path.read_text())))
    assert (task.id, task.grade, task.words, task.passage) == ("my-task", 8, 300, "A text that students read first.")
    assert task.rubric.profile({"Evidence": "proficient", "overall": "2,5"}) == {"overall": 2.5, "evidence": 3}
    assert Task.from_dict(task.to_dict()).rubric["evidence"].level("4 - Exemplary") == 4


def test_tasks_still_lists(cli):
    assert re.findall(r"(?m)^asap-\d", cli("tasks").stdout) == list(swim.tasks())
    assert "conventions: 0 to 6\n" in cli("tasks", "show", "ASAP-7").stdout


def test_a_task_file_names_files_beside_it(tmp_path):
    (tmp_path / "reading.txt").write_bytes("O café \u201cfechou\u201d.\r\nFim.".encode("cp1252"))
    saved(tmp_path, "Trait,1,3,5\nVoice,Flat.,Some life.,Vivid.\n", "grid.csv")
    text = (
        '\ufeffprompt = "Por quê?"\nlanguage = "pt-BR"\npassage_file = "reading.txt"\nrubric = "grid.csv"\n'
        '[traits.Voice]\nlike = "Word choice"\n'
        '[traits."Main Idea"]\nlow = 1\nhigh = 3\nstep = 0.5\nlevels = ["Low", "Mid", "Top"]\n'
        'descriptors = { Low = "Lost.", 3 = "Clear." }\n'
    )
    task = read_task(saved(tmp_path, text))
    assert (task.id, task.kind, task.language) == ("mine", "passage", "pt")
    assert task.passage == "O café \u201cfechou\u201d.\nFim."
    voice, idea = task.rubric
    assert (voice.known, voice.scale.levels) == ("word_choice", [1, 3, 5])
    assert (idea.name, idea.level("mid"), len(idea.scale.levels)) == ("main_idea", 2, 5)
    assert idea.descriptor(2) == 'Better than: "Lost." Weaker than: "Clear."'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grade = 7", "prompt is empty"),
        ("prompt = Why?", r"not TOML.*line 1"),
        ('promt = "Why?"', "Did you mean 'prompt'"),
        ('version = 2\nnew = "thing"', "newer swim"),
        (f'prompt = "{"x" * 4001}"', "limit is 4,000"),
        (f'P\npassage = "{"x" * 50_001}"', "limit is 50,000"),
        ('P\nkind = "poem"', "Choose from: argument"),
        ("P\nwords = 5000", "10 to 2,000"),
        ('P\nlanguage = "Portuguese"', "such as en, pt"),
        ('P\npassage_file = "gone.txt"', "There is no file"),
        ("P\n[traits.a]\nlow = 1", "trait 'a': it has no scale"),
        ("P\n[traits.a]\nlow = 4\nhigh = 1", "does not rise"),
        ("P\n[traits.a]\nhigh = 4\nstep = 0.7", "do not lead from 1 to 4"),
        ("P\n[traits.a]\nhigh = 1e9", "more than 1,001 levels"),
        ('P\n[traits.a]\nhigh = 4\nlike = "contents"', "Did you mean 'content'"),
        ('P\n[traits.a]\nhigh = 4\ndescriptors = ["x", "y", "z"]', "3 descriptors do not fit"),
        ('P\n[traits.a]\nlevels = ["Excellent", "Fair", "Poor"]', "from the best down"),
        ('P\n[traits.a]\nlevels = ["Low", "Low", "High"]\ndescriptors = { 7 = "x" }', "or one of: Low, High"),
        ('P\n[traits.word_choice]\nhigh = 4\n[traits."Word Choice"]\nhigh = 4', "two traits are named"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_task_file_names_the_fix(text, message, tmp_path):
    with pytest.raises(swim.SwimError, match=f"mine.toml: .*{message}"):
        read_task(saved(tmp_path, re.sub("^P", 'prompt = "Why?"', text)))


_VALUES = st.sampled_from(["0", "1", "4", "0.5", "-1", "1e-9", "nan", '""', '"x"', "[]", '["a", "b"]', "[1, 3]", "{}"])


@given(st.dictionaries(st.sampled_from(["low", "high", "step", "levels", "descriptors", "like"]), _VALUES))
def test_any_trait_table_gives_a_usable_scale_or_a_message(tmp_path_factory, fields):
    text = 'prompt = "Why?"\n[traits.a]\n' + "\n".join(f"{name} = {value}" for name, value in fields.items())
    try:
        (found,) = read_task(saved(tmp_path_factory.getbasetemp(), text)).rubric
    except swim.SwimError:
        return
    assert [found.level(level) for level in found.scale.levels] == found.scale.levels
    assert found.scale.levels[-1] == found.scale.high > found.scale.low
