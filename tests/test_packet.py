"""Packets for raters: what is printed, what is kept back, and the marking of filled sheets."""

import html
import json
import re
from dataclasses import replace

import pytest
from openpyxl import Workbook
from support.browser import browser  # noqa: F401
from support.corpus import small_corpus

import swim
from swim.agreement import qwk
from swim.corpus.store import Corpus
from swim.essay import Essay
from swim.essay_files import save_essays
from swim.rubric import Rubric, Scale, Trait
from swim.uses.packet.key import Key

TEXT = "First, my freind waited in the scorching heat. <script>alert(1)</script> It took {} hours."
SLIP = {"kind": "spelling", "start": 10, "end": 16, "correction": "friend"}
LEVELS = [0, 1, 2, 3, *[2] * 16]


def synthetic(task="asap-3", levels=LEVELS):
    return [
        Essay(f"secret-{n}", task, TEXT.format(n), {"overall": one, "language": one}, errors=[SLIP], synthetic=True)
        for n, one in enumerate(levels)
    ]


def printed(files):
    found = re.findall(r'<p class="essay"[^>]*>(.*?)</p>', files.packet.read_text("utf-8"), re.DOTALL)
    return list(map(html.unescape, found))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return swim.packet(synthetic(), out=tmp_path_factory.mktemp("packet") / "packet.html", n=4, seed=1)


def sheet_rows(made, shift=0):
    answers = Key.load(made.answers).answers
    return [(n, min(one.levels["overall"] + shift, 3), one.levels["language"]) for n, one in enumerate(answers, 1)]


def saved(path, rows, header="essay,overall,language"):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]), "utf-8")
    return path


def test_rare_levels_are_chosen_and_shuffled(tmp_path):
    orders = set()
    for seed in range(4):
        files = swim.packet(synthetic(), out=tmp_path / "p.html", n=4, seed=seed, overwrite=True)
        orders.add(tuple(answer.levels["overall"] for answer in Key.load(files.answers).answers))
    assert len(orders) > 1 and all(sorted(order) == [0, 1, 2, 3] for order in orders)


def test_raters_see_a_stamp_and_the_key_shows_the_evidence(browser, made):  # noqa: F811
    page = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
    page.goto(made.packet.as_uri())
    texts = [TEXT.format(answer.id.removeprefix("secret-")) for answer in Key.load(made.answers).answers]
    assert page.locator("p.essay").all_text_contents() == texts
    assert page.locator("article .stamp").all_inner_texts() == ["Synthetic: no student wrote this"] * 4
    assert page.locator("script, mark").count() == 0 and "secret" not in page.content() + made.sheet.read_text("utf-8")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.goto(made.key.as_uri())
    essay = page.locator("p.essay").first
    assert essay.locator("mark.error").first.inner_text() == "freind" and "freind [friend]" in essay.inner_text()
    assert essay.locator("mark.signpost").all_inner_texts() == ["First"]
    assert "scorching" in essay.locator("mark.rare").all_inner_texts() and page.locator("script").count() == 0


def test_sheets_get_agreement_with_the_key_and_each_other(cli, made, tmp_path):
    right, kind = sheet_rows(made), sheet_rows(made, shift=2)
    marks = swim.mark(made.packet, [saved(tmp_path / "a.csv", right), saved(tmp_path / "b.csv", kind)])
    assert (marks.with_key["a"].qwk, marks.with_key["a"].exact) == (1, 1)
    overall = marks.by_trait["b"]["overall"]
    assert (overall.exact, overall.adjacent, overall.lean) == (0.25, 0.5, 1.25)
    assert overall.qwk == pytest.approx(qwk([0, 1, 2, 3], [2, 3, 3, 3]))
    assert marks.between[0][2].lean == -0.625
    shown = cli("mark", made.answers, tmp_path / "b.csv").stdout
    assert shown.count("To discuss") == 2 and "Key 0; b 2." in shown


def test_sheets_read_the_same_however_they_are_saved(made, tmp_path):
    rows = sheet_rows(made, shift=1)
    plain = swim.mark(made.answers, saved(tmp_path / "Zoë.csv", rows)).with_key
    lines = [f"{'Zoë' * (n == 4)};Essay {n};{a},0;{b};très bien" for n, a, b in reversed(rows)]
    european = tmp_path / "export.csv"
    european.write_bytes(
        "\r\n".join(["My scores", "", "Rater;Essay;Overall (0-3);LANGUAGE;Notes", *lines]).encode("cp1252")
    )
    book = Workbook()
    for row in [("essay", "overall", "language"), *((float(n), a, str(b)) for n, a, b in rows)]:
        book.active.append(row)
    book.save(tmp_path / "Zoë.xlsx")
    assert swim.mark(made.answers, european).with_key == swim.mark(made.key, tmp_path / "Zoë.xlsx").with_key == plain
    assert swim.mark(made.answers, saved(european, [(1, 0, ""), (2, "-", "")])).with_key["export"].scores == 1


@pytest.mark.parametrize(
    ("header", "rows", "said"),
    [
        ("essay,overall", [(1, 9)], "row 2: overall=9 is not on the scale"),
        ("essay,overall", [(5, 1)], "from 1 to 4"),
        ("essay,overall", [(1, 1), (1, 2)], "scores essay 1 twice"),
        ("essay,overal", [(1, 1)], "Did you mean 'overall'"),
        ("packet,essay,overall", [("AAAA", 1, 1)], "this sheet is for packet AAAA"),
        ("essay,overall", [(1, "")], "has no scores"),
    ],
)
def test_a_bad_sheet_is_named_with_its_fix(cli, made, tmp_path, header, rows, said):
    result = cli("mark", made.answers, saved(tmp_path / "sheet.csv", rows, header))
    assert result.returncode == 2 and said in result.stderr


def test_a_users_own_task_in_another_language(tmp_path):
    trait = Trait("voz", Scale(1, 2), level_names=("Fraco", "Bom"))
    task = swim.Task("ferias", "Conte as suas férias.", Rubric((trait,)), language="pt")
    essays = [Essay(str(n), "ferias", f"Eu fui à praia com os meus {n} primos.", ratings={"voz": n}) for n in (1, 2)]
    files = swim.packet(essays, task=task, out=tmp_path / "p.html")
    assert "Not marked as synthetic" in files.packet.read_text("utf-8")
    assert '<mark class="error">praia' not in files.key.read_text("utf-8")
    rows = [(n, trait.level_name(one.levels["voz"])) for n, one in enumerate(Key.load(files.answers).answers, 1)]
    assert swim.mark(files.answers, saved(tmp_path / "a.csv", rows, "essay,voz")).with_key["a"].exact == 1


def test_nothing_is_overwritten_and_essays_need_levels(cli, made, tmp_path):
    save_essays([Essay("1", "asap-3", "Some words.")], tmp_path / "bare.jsonl", {}, False)
    assert "already exists" in cli("packet", tmp_path / "bare.jsonl", "--out", made.packet).stderr
    assert "has levels" in cli("packet", tmp_path / "bare.jsonl", "--out", tmp_path / "p.html").stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bare.jsonl"]


def test_only_the_writing_tells_a_blind_packets_essays_apart(cli, tmp_path):
    corpus = small_corpus(12)
    real = [
        replace(one, text="My friend @PERSON1 , Generic_Name said 'go' @NUM1 times.    It was hot.")
        for one in corpus.essays
    ]
    real[0] = replace(real[0], text="It was ??? hot.")
    replace(corpus, essays=real).save(tmp_path / "corpus")
    own = [
        replace(one, text=f"My friend Maya, Luis said ‘go’ {one.id[7:]} times.\n\nIt was hot.", errors=[])
        for one in synthetic(levels=[0, 1, 2, 3, 2])
    ]
    files = swim.packet(own, blind=tmp_path / "corpus", out=tmp_path / "p.html", n=10, seed=0)
    assert set(printed(files)) == {"My friend ▒▒▒, ▒▒▒ said 'go' ▒▒▒ times. It was hot."}
    articles = re.findall("<article.*?</article>", files.packet.read_text("utf-8"), re.DOTALL)
    assert len(articles) == 10 and len({re.sub(r"Essay \d+", "", one) for one in articles}) == 1
    answers = Key.load(files.answers).answers
    assert sum(one.synthetic for one in answers) == 5 and {one.task for one in answers} == {"asap-3"}

    truth = [(n, "Synthetic" if one.synthetic else "R") for n, one in enumerate(answers, 1)]
    sheets = [
        saved(tmp_path / f"{name}.csv", rows, "Essay,Real or synthetic?")
        for name, rows in (("sharp", truth), ("trusting", [(n, "real") for n, _ in truth]))
    ]
    sharp, trusting = json.loads(cli("mark", files.answers, *sheets, "--json").stdout)["guessing"].values()
    assert sharp["p"] == 1 / 1024 and sharp["interval"] == pytest.approx([0.7225, 1], abs=1e-4)
    assert (trusting["right"], trusting["synthetic_passed"], trusting["real_accused"]) == (5, 5, 0)
    assert "guessing could do as well" in cli("mark", files.answers, sheets[1]).stdout


def test_a_blind_packet_writes_its_own_synthetic_half(corpus_folder, tiny_writer, tmp_path):
    files = swim.packet(blind=corpus_folder, model=tiny_writer, task="asap-7", n=4, seed=0, out=tmp_path / "p.html")
    answers, ids = Key.load(files.answers).answers, {essay.id for essay in Corpus.load(corpus_folder).essays}
    assert sorted((one.synthetic, one.id in ids) for one in answers) == [(False, True)] * 2 + [(True, False)] * 2
