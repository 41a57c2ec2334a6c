"""Many users at once, with a model that answers only when the test lets it."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from itertools import islice

import httpx
import pytest
from support.services import completion, error
from support.web import held_site, until

import swim
from swim.progress import progress
from swim.web.jobs import Jobs
from swim.web.limits import LIMITS

ONE = {"task": "asap-3"}


def test_twenty_users_are_all_answered_or_told_to_wait():
    with held_site(small_jobs=12) as held, ThreadPoolExecutor(20) as users:
        assert not held.service.bodies  # starting costs nothing
        calls = [users.submit(held.client.post, "/api/write", json=ONE | {"seed": seed}) for seed in range(20)]
        refused = [call.result() for call in islice(as_completed(calls), 8)]
        assert {(answer.status_code, answer.headers["retry-after"]) for answer in refused} == {(429, "5")}
        held.gate.set()
        answers = {seed: call.result().json() for seed, call in enumerate(calls) if call.result().is_success}
        assert len(answers) == 12 and all(answer["essays"][0]["seed"] == seed for seed, answer in answers.items())


def test_classes_queue_and_cancel_while_single_essays_pass():
    with held_site(lambda body: "cyclist" in str(body), large_jobs=2) as held:
        first, second = (held.start(class_size=size).json() for size in (200, 5))
        until(lambda: held.service.bodies)
        assert held.wait_for(first, "running")["step"]["total"] == 96
        assert (second["state"], second["ahead"], held.start(class_size=5).status_code) == ("waiting", 1, 429)
        assert len(held.client.post("/api/write", json={"task": "asap-7"}).json()["essays"]) == 1
        assert held.client.post(f"/api/jobs/{first['id']}/cancel").json()["state"] == "cancelled"
        held.gate.set()
        assert held.wait_for(second, "done")["written"] == 5
        assert held.wait_for(first, "cancelled")["written"] == 0 and len(held.service.bodies) < 50


def test_a_caller_that_hangs_up_gives_up_its_place():
    with held_site(small_jobs=2) as held:
        held.start()
        with pytest.raises(httpx.ReadTimeout):
            held.client.post("/api/write", json=ONE, timeout=httpx.Timeout(60, read=1))
        until(lambda: held.start().is_success)


@pytest.mark.parametrize("kept_seconds", [600, 0])
def test_results_are_kept_for_a_time_and_then_make_room(kept_seconds):
    with held_site(stored_essays=3, kept_seconds=kept_seconds) as held:
        held.gate.set()
        old, new = (held.wait_for(held.start(n=n).json(), "done") for n in (2, 1))
        third = held.start()
        found = [held.client.get(f"/api/jobs/{job['id']}").status_code for job in (old, new)]
        assert (third.status_code, found) == ((429, [200, 200]) if kept_seconds else (202, [404, 200]))
        assert not kept_seconds or 0 < int(third.headers["retry-after"]) <= kept_seconds


def test_a_failure_is_named_and_loses_no_other_essay():
    with held_site() as held:
        held.service.script = lambda body: completion("") if len(held.service.bodies) > 1 else None
        answer = held.client.post("/api/write", json=ONE | {"n": 2})
        assert answer.status_code == 500 and len(answer.json()["essays"]) == 1
        assert "1 of the essays could not be written" in answer.json()["error"]
        held.service.script = lambda body: error(401, "invalid_api_key")
        assert "key" in held.wait_for(held.start().json(), "failed")["error"]


def test_a_class_stands_aside_for_an_essay_and_outlives_its_crash(caplog):
    task, order, gate = swim.tasks()["asap-3"], [], threading.Event()

    def essay():
        gate.wait(60)
        order.append("essay")
        raise RuntimeError("a bug")

    def whole_class():
        with progress("Drafting", 1):
            order.append("class")
        return []

    with closing(Jobs(LIMITS)) as jobs:
        small, large = jobs.submit(task, 1, essay, small=True), jobs.submit(task, 9, whole_class, small=False)
        until(lambda: large.step)
        gate.set()
        assert large.ended.wait(60) and (order, small.state, large.state) == (["essay", "class"], "failed", "done")
    assert "a bug" in caplog.text and "a bug" not in str(small.failure)
