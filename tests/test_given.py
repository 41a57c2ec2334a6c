"""Every verb reads its task and its essays the same way."""

from dataclasses import replace

import pytest
from support.graders import known_essays
from support.own_data import HEADER, rows, save_table

import swim
from swim.scoring.kinds import read_card

TEXT = "The cyclist ran out of water because the road was hot and hilly."
ESSAY = swim.Essay("a", "asap-3", TEXT, {"overall": 2}, synthetic=True)
VERBS = {
    "score": lambda essays, folder, **own: swim.score(essays, **own),
    "revise": lambda essays, folder, **own: swim.revise(essays, "overall=-1", **own),
    "packet": lambda essays, folder, **own: swim.packet(essays, out=folder / "p.html", **own),
    "audit": lambda essays, folder, **own: swim.audit(grader=len, essays=essays, **own),
}


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize(
    ("essay", "own", "said"),
    [
        (float("nan"), {"task": "asap-3"}, "Essay 2 of the list: it is no text"),
        (replace(ESSAY, text=None), {}, "Essay 2 of the list: it is no text"),
        (replace(ESSAY, target={"overall": 9}), {}, "Essay 2 of the list: overall=9 is not on the scale"),
        (replace(ESSAY, ratings={"voice": 1}), {}, "Unknown trait 'voice'"),
        (replace(ESSAY, task="mine"), {}, "Unknown task 'mine'.*give its task or prompt"),
        (ESSAY, {"prompt": "Why?", "passage": "the story.txt"}, "looks like a file's name"),
        (ESSAY, {"grader_": 1}, "Unknown setting 'grader_'"),
    ],
)
def test_a_list_is_checked_as_a_file_is(tmp_path, verb, essay, own, said):
    with pytest.raises(swim.SwimError, match=said):
        VERBS[verb]([ESSAY, essay], tmp_path, **own)


def test_a_corpus_brings_its_own_tasks(tmp_path):
    table = save_table(tmp_path / "in.csv", [HEADER, *rows(20)])
    corpus = swim.import_table(table, text="Essay", task_column="Prompt", traits="Ideas", out=tmp_path / "corpus")
    essays, task = tmp_path / "corpus" / "essays.jsonl", corpus.essays[0].task
    assert [essay.task for essay in swim.score(essays)] == [essay.task for essay in corpus.essays]
    assert swim.audit(task, lambda row: 3, essays=essays, checks="bias").prompt == corpus.tasks[task].prompt
    assert corpus.tasks[task].prompt in swim.packet(essays, out=tmp_path / "p.html").packet.read_text("utf-8")
    reworded = replace(corpus.tasks[task], prompt="Say it again.")
    assert swim.audit(reworded, lambda row: 3, essays=essays, checks="bias").prompt == "Say it again."


def test_half_of_a_surrogate_pair_can_be_saved(tmp_path):
    swim.score([f"{TEXT} \ud83d"], task="asap-3", out=tmp_path / "out.csv")
    assert f"{TEXT} ?" in (tmp_path / "out.csv").read_text("utf-8")


def test_an_audit_takes_a_short_prompt_in_another_script_for_foreign():
    prompt = "Ваш город"
    essays = [
        replace(essay, task=swim.general_task(prompt).id, target={"overall": 1 + n % 6})
        for n, essay in enumerate(known_essays()[:8])
    ]
    results = swim.audit(grader=lambda row: 3, prompt=prompt, essays=essays, checks="spelling")
    assert {one.figures for one in results.findings if one.check == "spelling"} == {"the check works in English only"}


def test_only_our_own_synopses_count_as_such(tmp_path):
    for tasks in (swim.tasks(), read_card(swim.builtin.SCORER).tasks):
        assert [task.has_synopsis for task in tasks.values()] == [bool(task.passage) for task in tasks.values()]
    assert not replace(swim.tasks()["asap-3"], passage=TEXT).has_synopsis
    files = swim.packet([ESSAY, replace(ESSAY, text=f"{TEXT} He rode on.")], out=tmp_path / "p.html")
    assert "A synopsis of the passage" in files.packet.read_text("utf-8")
