"""The report, in Chromium without a network."""

# ruff: noqa: F811

from dataclasses import replace

import pytest
from support.browser import browser, opened  # noqa: F401
from support.evaluation import HOSTILE, QUICK, faithful_run, save_run

import swim
from swim.evaluation.results import Figure
from swim.report.verdict import verdict

PHONE, DESKTOP = 360, 1200


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_verdicts_come_first_then_plots_then_essays(browser, compared, width):
    page = opened(browser, compared.folder, width)
    faithful, careless = page.locator(".verdict").all_inner_texts()
    assert "follow their profiles well" in faithful and "hardly follow their profiles" in careless
    assert "A detector easily tells" in careless and "fewer spelling errors" in careless
    tops = [page.locator(part).first.bounding_box()["y"] for part in (".verdict", "svg.confusion", "article")]
    assert tops == sorted(tops)
    best, worst = (side.bounding_box() for side in page.locator(".sides").first.locator("article").all())
    assert (best["y"] == worst["y"]) == (width == DESKTOP)
    assert not {"None", "nan", "inf"} & set(page.inner_text("body").split())


def test_essay_text_stays_text_with_its_errors_marked(browser, bench, tmp_path):
    text = f"My freind waited. {HOSTILE}"
    essays = [replace(faithful_run(2)[0], id=HOSTILE, text=text, writer=HOSTILE)]
    swim.evaluate(save_run(tmp_path / "a&amp;b.jsonl", essays), out=tmp_path / "out", encoder=bench.encoder, **QUICK)
    page = opened(browser, tmp_path / "out", PHONE)
    assert page.title() == "swim: a&amp;b" and page.locator("script, img").count() == 0
    assert page.locator("p.essay").text_content() == text
    assert page.locator("p.essay mark.spelling").first.text_content() == "freind"


def test_a_wide_interval_earns_no_word_of_judgement(compared):
    run = compared.results.runs[0].model_copy(deep=True)
    run.judged[run.headline].alignment.trait_qwk = Figure(value=0.7, interval=(0.3, 0.9))
    assert verdict(run, compared.results)[0][0] == "There are too few essays to judge their agreement."
