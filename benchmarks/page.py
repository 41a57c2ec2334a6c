"""`swim serve` in a process of its own, and its page in Chromium."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from playwright.sync_api import Page, expect, sync_playwright

expect.set_options(timeout=300_000)


@contextmanager
def served() -> Iterator[str]:
    command = [sys.executable, "-m", "swim", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (url := server.stdout.readline().strip()):
                raise RuntimeError("swim serve did not start")
            yield url
        finally:
            server.terminate()


@contextmanager
def connected() -> Iterator[httpx.Client]:
    with served() as url, httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
        yield client


@contextmanager
def opened(url: str, task: str, seed: int, **settings: Any) -> Iterator[Page]:
    """The page, with the task and the seed filled in."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(**settings)
        page.goto(url)
        expect(page.get_by_role("slider").first).to_be_visible()
        page.get_by_label("Task", exact=True).select_option(task)
        expect(page.locator("#profiles")).not_to_have_attribute("inert", "")
        page.get_by_text("Repeat an earlier run").click()
        page.get_by_label("Seed").fill(str(seed))
        page.get_by_text("Repeat an earlier run").click()
        yield page
