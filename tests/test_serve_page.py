"""The page, in Chromium, against real servers."""

import json

import pytest
from support.browser import browser  # noqa: F401
from support.services import completion
from support.web import held_site, tiny_site

import swim

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def site(tiny_writer, tmp_path_factory):
    with tiny_site(tiny_writer, tmp_path_factory.mktemp("tasks")) as client:
        yield client


@pytest.fixture
def page(browser):  # noqa: F811
    """It may ask nothing of another server, break no rule of its policy and raise no error."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert not faults


def visit(page, client):
    page.goto(str(client.base_url))
    expect(page.get_by_role("slider").first).to_be_visible()


def tab_to(page, target):
    for _ in range(30):
        if target.evaluate("one => one === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def shown(card):
    """A card's text as the student wrote it, and each trait's asked and measured levels."""
    text = card.locator(".text").evaluate(
        "text => [...text.childNodes].filter(node => node.nodeName !== 'INS').map(node => node.textContent).join('')"
    )
    return text, [card.locator(f"td:nth-child({column})").all_inner_texts() for column in (2, 3)]


def as_shown(essay):
    return essay.text, [
        [str(levels.get(name, "none")) for name in essay.target] for levels in (essay.target, essay.measured)
    ]


def test_two_profiles_are_compared_by_keyboard_alone(page, site, tiny_writer):
    visit(page, site)
    tab_to(page, page.get_by_label("Task", exact=True))
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("slider")).to_have_count(5)
    expect(page.locator("[inert]")).to_have_count(0)
    tab_to(page, page.get_by_role("radio", name="One"))
    page.keyboard.press("ArrowRight")
    for student, key, level in (("Student A", "Home", "0"), ("Student B", "End", "3")):
        sliders = page.get_by_role("group", name=student)
        tab_to(page, sliders.get_by_label("Overall"))
        page.keyboard.press(key)
        expect(sliders.get_by_label("Content")).to_have_value(level)
        assert sliders.get_by_label("Overall").get_attribute("aria-valuetext").startswith(f"{level} of 3: ")
    tab_to(page, page.get_by_text("Repeat an earlier run"))
    for key in ("Enter", "Tab", "7", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_have_text("Wrote 2 synthetic essays. Seed 7.")
    expect(page.get_by_role("button", name="Write both essays")).to_be_focused()

    essays = swim.write("asap-3", [{"overall": 0}, {"overall": 3}], seed=7, model=tiny_writer)
    cards = page.get_by_role("article").all()
    assert list(map(shown, cards)) == list(map(as_shown, essays))
    assert all(card.get_by_text("Synthetic").is_visible() for card in cards)
    for width, side_by_side in ((1280, True), (320, False)):
        page.set_viewport_size({"width": width, "height": 800})
        assert (cards[0].bounding_box()["y"] == cards[1].bounding_box()["y"]) == side_by_side
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_pasted_task_gives_a_class_that_outlives_a_reload_and_downloads(page, site):
    visit(page, site)
    assert "<img src=x" in page.inner_text("#listed") and page.locator("main img").count() == 0
    page.get_by_label("Task", exact=True).select_option(label="Your own task…")
    page.get_by_label("Prompt").fill("Escreva uma história sobre o dia em que você teve de esperar muito por um amigo.")
    page.get_by_label("Reading passage").focus()
    expect(page.locator("#order-problem")).to_contain_text("writes only English")
    page.get_by_label("Prompt").fill("What does the <i>rider</i> need?")
    page.get_by_label("Reading passage").fill("The desert is dry, and the rider has no water.")
    page.get_by_label("Typical words").fill("30")
    page.get_by_label("A class", exact=True).check()
    page.get_by_label("Number of students").fill("5")
    page.get_by_text("Repeat an earlier run").click()
    page.get_by_label("Seed").fill("1")
    page.get_by_role("button", name="Write the class").click()
    expect(page.get_by_role("heading", level=2)).to_have_text("What does the <i>rider</i> need?")
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Wrote 5 synthetic essays. Seed 1.")
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON Lines").click()
    saved = [swim.Essay(**json.loads(line)) for line in download.value.path().read_text("utf-8").splitlines()]
    page.get_by_text("Student 4").click()
    assert len(saved) == 5 and shown(page.get_by_role("article")) == as_shown(saved[3])


def test_waiting_cancelling_and_marks_after_an_emoji(page):
    text = (
        "The cyclist 🚲🚲 needs <b>water</b> because the desert is dry. He believes that his friend will finally come. "
        "It is really different there, and he is probably tired. They are definitely surprised until they find him."
    )
    with held_site(small_jobs=2) as held:
        visit(page, held.client)
        assert "Your task is sent" in page.inner_text("footer")
        page.get_by_label("Task", exact=True).select_option("asap-7")
        expect(page.get_by_role("slider")).to_have_count(4)
        page.get_by_label("Conventions").first.fill("0")
        page.get_by_text("Repeat an earlier run").click()
        page.get_by_label("Seed").fill("3")
        write, cancel = (page.get_by_role("button", name=name) for name in ("Write the essay", "Cancel"))
        status = page.get_by_role("status")

        others = [held.start().json() for _ in range(2)]
        for expected, other in zip(("The server is busy.", "Waiting for a turn."), reversed(others), strict=True):
            write.click()
            expect(status).to_have_text(expected)
            expect(page.get_by_role("progressbar")).to_be_visible()
            cancel.click()
            expect(status).to_contain_text("Cancelled.")
            expect(page.get_by_role("heading", level=2)).to_be_focused()
            held.client.post(f"/api/jobs/{other['id']}/cancel")

        held.service.script = lambda body: completion(text)
        held.gate.set()
        write.click()
        expect(status).to_contain_text("Wrote 1 synthetic essay")
        (essay,) = held.client.get(f"/api/jobs/{page.url.rpartition('/')[2]}").json()["essays"]
        assert essay["errors"][-1]["start"] > essay["text"].index("🚲")
        assert page.locator("mark").all_text_contents() == [
            essay["text"][e["start"] : e["end"]] for e in essay["errors"]
        ]
        fixes = page.locator("ins").all_text_contents()
        assert all(error["correction"].strip() in fix for error, fix in zip(essay["errors"], fixes, strict=True))
        page.get_by_label("Mark errors and corrections").uncheck()
        assert page.inner_text(".text") == essay["text"]
    write.click()
    expect(page.locator("#problem")).to_contain_text("The server does not answer")
