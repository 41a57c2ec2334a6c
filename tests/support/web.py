"""Real servers: one with the tiny writer, and one whose model answers only when a test lets it."""

import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace

import httpx
import pytest

from support.services import Service
from swim.web.limits import LIMITS
from swim.web.server import serving

OWN_TASK = """
id = "=waiting"
prompt = "Tell about a time when you waited with a friend. <img src=x onerror=alert(1)>"
title = "<b>Waiting</b>"
words = 30
[traits.overall]
low = 1
high = 3
step = 0.5
[traits.neatness]
levels = ["Messy", "Fair", "Tidy"]
like = "none"
"""


@contextmanager
def client_of(**settings):
    with serving(**settings) as url, httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        yield client


def tiny_site(writer, folder):
    (file := folder / "waiting.toml").write_text(OWN_TASK, "utf-8")
    return client_of(model=writer, task=file)


@dataclass
class Held:
    client: httpx.Client
    service: Service
    gate: threading.Event

    def start(self, **body):
        return self.client.post("/api/jobs", json={"task": "asap-3"} | body)

    def wait_for(self, job, state):
        return until(lambda: (now := self.client.get(f"/api/jobs/{job['id']}").json())["state"] == state and now)


@contextmanager
def held_site(holds=lambda body: True, **limits):
    with Service() as service:
        gate = threading.Event()
        service.script = lambda body: None if not holds(body) or gate.wait(120) else pytest.fail("never let through")
        model = {"model": "openai:m", "base_url": service.url, "candidates": 1}
        with client_of(limits=replace(LIMITS, **limits), **model) as client:
            try:
                yield Held(client, service, gate)
            finally:
                gate.set()
        service.shutdown()


def until(condition):
    for _ in range(2000):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("it never came to that")
