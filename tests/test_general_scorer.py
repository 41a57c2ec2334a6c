import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.evaluation import tiny_encoder

import swim
from swim import builtin
from swim.corpus.store import Corpus
from swim.general import general_task
from swim.provenance import Provenance
from swim.rubric import Rubric, Scale, Trait
from swim.scoring.kinds import load_scorer, read_card, scorer_for

PROMPT = "Should our town build a public swimming pool?"
POOL = (
    "Our town should build a swimming pool, because children have nowhere safe to cool off in July. The river is "
    "dirty, and the nearest lake is an hour away. Lessons would also teach everyone to swim, which prevents drowning. "
    "Although a pool is expensive, families would gladly pay a small fee, and teenagers could work as lifeguards."
)
WEAK = "i think we shud get a pool becuz swiming is fun and its hot and i like to swim with my frends its realy fun"
CHESS = (
    "Chess began in India and reached Europe through Persia. Each player commands sixteen pieces, and the bishop "
    "moves only along diagonals. Grandmasters memorise hundreds of openings, yet a single careless pawn can decide "
    "the endgame. Modern engines now calculate far deeper than any champion, so tournaments forbid electronic devices."
)
PORTUGUESE = "Eu acho que a nossa cidade precisa de uma piscina, porque as crianças não têm onde nadar no verão."


@pytest.fixture(scope="module")
def built_in():
    return load_scorer(builtin.SCORER)


@pytest.fixture(scope="module")
def score(built_in):
    def call(*texts, task=None, **changes):
        task = replace(task or general_task(PROMPT, words=60), **changes)
        return scorer_for(built_in, task).score(task.id, texts)

    return call


def test_a_scorer_keeps_only_the_very_task_that_it_learned(built_in):
    known = swim.tasks()["asap-1"]
    assert scorer_for(built_in, known) is built_in
    for other in (replace(known, prompt=PROMPT), replace(known, rubric=Rubric(known.rubric.traits[:2]))):
        assert scorer_for(built_in, other).card.kind == "general"


def test_better_writing_scores_higher_whatever_else_is_in_the_batch(score):
    strong, weak = score(POOL, WEAK)
    assert all(strong.levels[name] > weak.levels[name] for name in strong.levels)
    assert not strong.flags + weak.flags
    assert score(POOL) == [strong]


def test_length_counts_against_what_the_task_expects(score):
    at = {words: score(POOL, words=words)[0].estimates["content"] for words in (30, 60, 200, None)}
    assert at[30] > at[60] > at[200] > at[None]
    assert score(POOL, words=None, grade=4)[0].estimates["content"] > at[None]
    assert score(POOL, words=None, kind="passage")[0].estimates["content"] > at[None]


def test_spelling_moves_conventions_more_than_content(score):
    slips = POOL.replace("because", "becuase").replace("expensive", "expensiv").replace("families", "famlies")
    clean, slipped = score(POOL, slips.replace("everyone", "evryone").replace("nearest", "neerest"))
    drop = {name: clean.estimates[name] - slipped.estimates[name] for name in ("conventions", "content")}
    assert drop["conventions"] > max(drop["content"], 0)


def test_a_trait_that_it_cannot_judge_is_left_out_and_named(score, capsys):
    rubric = Rubric((Trait("grammar", Scale(0, 2, 0.5)), Trait("handwriting", Scale(1, 4))))
    (found,) = score(POOL, rubric=rubric)
    assert list(found.levels) == list(found.estimates) == ["grammar"]
    assert "cannot judge handwriting" in capsys.readouterr().err


def test_it_stands_aside_for_another_language(score, capsys):
    for changes in ({"language": "pt"}, {"prompt": "Você acha que a sua cidade precisa de uma piscina? Por quê?"}):
        (found,) = score(PORTUGUESE, **changes)
        assert (found.levels, found.flags, found.relevance) == ({}, [], None)
        assert "only English" in capsys.readouterr().err
    for asked in ({"prompt": PROMPT}, {"task": "asap-1"}):
        (essay,) = swim.score([PORTUGUESE], **asked)
        assert (essay.measured, essay.flags) == ({}, ["not_english"])


def test_text_that_is_no_answer_gets_the_lowest_level_and_a_flag(score):
    texts = {
        "": "empty",
        PROMPT: "copies_task",
        "We need a pool in our town. " * 30: "repetitive",
        "asdf qwer zxcv jkjk uiuo hjhj": "gibberish",
        CHESS: "off_topic",
    }
    for flag, found in zip(texts.values(), score(*texts), strict=True):
        assert flag in found.flags
        assert set(found.levels.values()) == {1}


def test_relevance_falls_when_the_end_drifts(score):
    whole, drifting, other = (found.relevance for found in score(POOL, f"{POOL} {CHESS}", CHESS))
    assert whole > 0.9 > 0.7 > drifting > 0.3 > other


def test_a_passage_is_part_of_the_subject(score):
    task = general_task("What is the main idea?", passage=CHESS)
    answer = "It is that chess is an old game from India, and computers now play it better than grandmasters do."
    on, off = score(answer, POOL, task=task)
    assert on.relevance > 0.9 > 0.2 > off.relevance


def test_an_open_prompt_flags_no_honest_answer(score):
    story = (
        "My knees shook as I climbed the ladder. My cousin was already at the top, and he waved at me. I wanted to "
        "go home, but I shut my eyes and jumped into the lake. Afterwards we ate sandwiches on the rocks."
    )
    assert not score(story, task=general_task("Write a story about courage."))[0].flags
    (titled,) = score(POOL, prompt="Community benefits")
    assert not titled.flags and score(CHESS, prompt="Should we build a pool")[0].flags
    (free,) = score(CHESS, task=general_task("Write about anything you like."))
    assert (free.flags, free.relevance) == ([], None)


@given(st.text(max_size=200), st.text(min_size=1, max_size=40))
def test_any_text_on_any_prompt_gets_levels_on_the_scale(score, text, prompt):
    (found,) = score(text, prompt=prompt)
    assert all(level in Scale(1, 6) for level in found.levels.values())
    assert found.relevance is None or 0 <= found.relevance <= 1


def test_the_command_takes_a_task_file_or_a_prompt_with_a_passage(tmp_path, cli):
    essays = tmp_path / "essays.jsonl"
    essays.write_text(json.dumps({"text": POOL}))
    (tmp_path / "pool.toml").write_text(f'prompt = "{PROMPT}"\nwords = 60\n[traits]\nideas = {{ low = 1, high = 4 }}')
    result = cli("score", essays, "--task", tmp_path / "pool.toml", "--json")
    assert list(json.loads(result.stdout)["measured"]) == ["ideas"]
    assert "general scorer" in result.stderr
    (tmp_path / "chess.txt").write_text(CHESS)
    assert "off_topic" in cli("score", essays, "--prompt", "Sum it up.", "--passage", tmp_path / "chess.txt").stdout


def test_a_general_scorer_can_be_trained_and_then_takes_new_tasks(corpus_folder, tmp_path):
    out, base = tmp_path / "general", tiny_encoder(tmp_path / "encoder")
    assert swim.train_scorer(corpus_folder, out=out, kind="general", base=str(base))["trait_qwk"] > 0.5
    (essay,) = swim.score([POOL], prompt=PROMPT, scorer=out)
    assert list(essay.measured) == ["overall", "content", "organization", "conventions"]  # all that it was taught


def test_the_shipped_one_is_small_and_learned_from_the_first_training_split_alone(asap_corpus):
    assert sum(file.stat().st_size for file in builtin.GENERAL_SCORER.iterdir()) < 2_000_000
    train = Provenance.of("asap", 0, "train", Corpus.load(asap_corpus).split(0, "train"))
    assert read_card(builtin.GENERAL_SCORER).learned_from == train
