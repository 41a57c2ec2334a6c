"""The JSON API of a real server."""

import csv
import io
import json
import socket
import subprocess
import sys
from signal import SIGINT

import httpx
import pytest
from openpyxl import load_workbook
from support.web import OWN_TASK, tiny_site, until

import swim
from swim.web.limits import LIMITS

PROMPT = "Tell a story about a long wait."


@pytest.fixture(scope="module")
def site(tiny_writer, tmp_path_factory):
    with tiny_site(tiny_writer, tmp_path_factory.mktemp("tasks")) as client:
        yield client


def finished(site, **body):
    place = site.post("/api/jobs", json=body).headers["location"]
    until(lambda: site.get(place).json()["state"] not in ("waiting", "running"))
    return place


@pytest.mark.parametrize(
    "asked",
    [
        {"task": "ASAP-3", "profile": [{"overall": 0}, {"Overall": 3, "language": 1}]},
        {"prompt": PROMPT, "words": 30, "profile": {"overall": 2}, "n": 2},
    ],
)
def test_a_seed_gives_the_essays_of_swim_write(site, tiny_writer, asked):
    written = [essay.to_dict() for essay in swim.write(model=tiny_writer, seed=5, **asked)]
    answer = site.post("/api/write", json=asked | {"seed": 5})
    assert json.dumps(answer.json()) == json.dumps({"essays": written, "error": None})


def test_a_class_downloads_as_swim_write_saves_it(site, tiny_writer, tmp_path):
    place = finished(site, task="asap-7", class_size=5, seed=2)
    for name in ("essays.csv", "essays.jsonl"):
        swim.write("asap-7", class_size=5, seed=2, model=tiny_writer, out=tmp_path / name)
        assert site.get(f"{place}/{name}").content == (tmp_path / name).read_bytes()
    whole, rest = (site.get(place, params={"after": after}).json() for after in (0, 3))
    assert (rest["state"], rest["written"], rest["essays"]) == ("done", 5, whole["essays"][3:])


def test_a_task_from_the_start_is_offered_first_and_its_cells_stay_text(site):
    own, *others = site.get("/api/tasks").json()
    assert [task["id"] for task in others] == ["asap-3", "asap-7"]
    assert [level["name"] for level in own["traits"][1]["levels"]] == ["Messy", "Fair", "Tidy"]
    place = finished(site, task="=waiting", profile={"neatness": "Tidy"}, seed=1)
    (row,) = csv.DictReader(io.StringIO(site.get(f"{place}/essays.csv").text))
    assert (row["task"], row["target_neatness"], row["synthetic"]) == ("'=waiting", "3", "true")
    cell = load_workbook(io.BytesIO(site.get(f"{place}/essays.xlsx").content)).active["B2"]
    assert (cell.value, cell.data_type) == ("=waiting", "s")


def test_traits_left_out_follow_as_they_do_in_writing(site):
    asked = {"task": "asap-3", "profile": {"overall": 3}}
    (essay,) = site.post("/api/write", json=asked | {"seed": 1}).json()["essays"]
    assert site.post("/api/profile", json=asked).json()["profile"] == essay["target"]


@pytest.mark.parametrize("task", [{"task": "asap-7"}, {"prompt": PROMPT}])
def test_scores_are_those_of_swim_score(site, task):
    texts = ["My brother waited in line until dinner. He stayed patient with a friend.", ""]
    answer = site.post("/api/score", json=task | {"texts": texts}).json()
    assert answer["essays"] == [essay.to_dict() for essay in swim.score(texts, **task)]


def test_a_request_reaches_no_file(site, tmp_path):
    file = tmp_path / "private.toml"
    file.write_text(OWN_TASK, "utf-8")
    for path, more in (("write", {}), ("jobs", {}), ("profile", {}), ("score", {"texts": ["Hello."]})):
        answer = site.post(f"/api/{path}", json={"task": str(file)} | more)
        assert answer.status_code == 400 and answer.json()["error"].startswith("Unknown task")
    place = finished(site, prompt=PROMPT, passage=str(file), seed=1)
    assert site.get(f"{place}/task").json()["passage"] == str(file)
    assert site.get("/%2e%2e/server.py").status_code == 404


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        *(({"task": "asap-3", name: "x"}, f"no field '{name}'") for name in ("model", "scorer", "errors", "profiles")),
        ({}, "Give either"),
        ({"task": "asap-3", "passage": "A reading."}, "Give either"),
        ({"task": "asap3"}, "Did you mean 'asap-3'?"),
        ({"prompt": " "}, "prompt is empty"),
        ({"prompt": "a" * 4001}, "at most 4000"),
        ({"prompt": "\ud800"}, "prompt cannot be used"),
        ({"task": "asap-3", "\ud800": 1}, ""),
        ({"prompt": PROMPT, "words": 10**9}, "10 to 2,000"),
        ({"task": "asap-3", "profile": {"overall": 9}}, "Use 0 to 3"),
        ({"task": "asap-3", "profile": {"overall": float("nan")}}, "finite"),
        ({"task": "asap-3", "profile": [{}] * 501}, "at most 500"),
        ({"task": "asap-3", "class_size": 500, "n": 2}, "at most 500"),
        ({"task": "asap-3", "class_size": 2, "profile": {}}, "only one of"),
        ([], "no JSON object"),
    ],
)
def test_a_mistake_is_named_at_once(site, body, cause):
    answer = site.post("/api/jobs", content=json.dumps(body), headers={"content-type": "application/json"})
    assert answer.status_code == 400 and cause in answer.json()["error"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_the_limit_is_refused(site, chunked):
    body = b" " * (LIMITS.body_bytes + 1)
    answer = site.post("/api/score", content=iter([body]) if chunked else body)
    assert answer.status_code == 413 and "2,000,000 bytes" in answer.json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:9000", "origin": "http://localhost:9000"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_only_its_own_host_and_origin_are_answered(site, headers, status):
    for answer in site.get("/", headers=headers), site.post("/api/profile", json={"task": "asap-3"}, headers=headers):
        assert answer.status_code == status
        assert answer.headers["content-security-policy"].startswith("default-src 'none'")


def test_the_description_has_every_verb_and_an_example_that_works(site):
    described = site.get("/openapi.json").json()
    assert {f"/api/{verb}" for verb in ("write", "score", "tasks", "jobs")} <= described["paths"].keys()
    schemas = described["components"]["schemas"]
    (essay,) = site.post("/api/write", json=schemas["WriteRequest"]["examples"][0] | {"seed": 1}).json()["essays"]
    assert set(schemas["Essay"]["required"]) <= essay.keys() <= schemas["Essay"]["properties"].keys()


def test_a_port_in_use_and_a_bad_task_file_are_named(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = cli("serve", "--port", port)
    assert refused.returncode == 2 and f"Port {port} is in use" in refused.stderr
    refused = cli("serve", "--port", 0, "--task", tmp_path / "lost.toml")
    assert refused.returncode == 2 and "lost.toml" in refused.stderr


def test_the_command_prints_its_address_and_stops_at_an_interrupt(tiny_writer):
    command = [sys.executable, "-m", "swim", "serve", "--port", "0", "--model", tiny_writer]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            order = {"task": "asap-7", "class_size": 500}
            assert httpx.post(f"{url}/api/jobs", json=order, timeout=60, trust_env=False).status_code == 202
            process.send_signal(SIGINT)
            assert process.wait(60) == 0 and "Traceback" not in process.stderr.read()
        finally:
            process.kill()
