"""Downloads that break off, caches that are damaged, and work without the hub, which a local server stands in for."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support.corpus import small_corpus
from support.saved import SAVED, TASK, unpacked

import swim
from swim.evaluation import judges
from swim.evaluation.options import EvaluateOptions
from swim.models.onnx_cache import converted

COMMIT = "a" * 40
FILES = {path.name: path.read_bytes() for path in (SAVED / "base").iterdir()}
FETCH = """
import sys
from swim.errors import SwimError
from swim.models.hub import model_folder
try:
    print(model_folder("made/up", *sys.argv[1:]))
except SwimError as error:
    sys.exit(f"refused: {error}")
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        name = self.path.rpartition("/")[2]
        if "/tree/" in self.path:
            listed = [{"type": "file", "path": name, "size": len(FILES[name]), "oid": name} for name in FILES]
            body = json.dumps(listed).encode()
        else:
            body = FILES.get(name) or json.dumps({"id": "made/up", "sha": COMMIT}).encode()
        self.send_response(403 if name == self.server.withheld and self.command == "GET" else 200)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    def fetch(*revision):
        server.asked = []
        place = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "hf")}
        env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | place
        command = [sys.executable, "-c", FETCH, *revision]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.fetch, server.withheld = fetch, None
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def fetched(result):
    assert result.returncode == 0, result.stderr
    return {path.name: path.read_bytes() for path in Path(result.stdout.strip()).iterdir()}


def test_a_download_that_broke_off_is_finished_and_the_hub_is_then_left_alone(hub):
    hub.withheld = "model.safetensors"
    assert "refused: Cannot get 'made/up'" in hub.fetch().stderr
    hub.withheld = None
    assert fetched(hub.fetch()) == FILES
    for revision in ([], [COMMIT]):
        assert (fetched(hub.fetch(*revision)), hub.asked) == (FILES, [])


def test_a_damaged_download_is_fetched_again(hub):
    weights = Path(hub.fetch(COMMIT).stdout.strip(), "model.safetensors")
    weights.write_bytes(FILES[weights.name][:-9])
    again = hub.fetch(COMMIT)
    assert "is damaged" in again.stderr and fetched(again) == FILES


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("weights.bin", lambda path: path.write_bytes(bytes(path.stat().st_size))),
        ("embeddings.npy", Path.unlink),
        ("checksums.json", lambda path: path.write_text("{")),
    ],
)
def test_a_damaged_converted_writer_is_made_again(tmp_path, monkeypatch, name, damage):
    monkeypatch.setenv("SWIM_CACHE", str(tmp_path / "cache"))
    source = str(SAVED / "base"), None, unpacked(2, tmp_path) / "writer"
    folder = converted(*source)
    whole = {path: path.read_bytes() for path in folder.iterdir()}
    damage(folder / name)
    (left_by_a_kill := folder.with_name(f".{folder.name}.half")).mkdir()
    assert {path: path.read_bytes() for path in converted(*source).iterdir()} == whole
    assert not left_by_a_kill.exists()


def test_a_converted_writer_needs_its_base_model_no_more(tmp_path):
    writer = unpacked(2, tmp_path) / "writer"
    converted(str(tmp_path / "base"), None, writer)
    (tmp_path / "base" / "model.safetensors").unlink()
    assert swim.write(TASK, model=writer, seed=1)[0].text


def test_a_damaged_judge_is_trained_again(tmp_path, monkeypatch):
    monkeypatch.setenv("SWIM_CACHE", str(tmp_path))
    monkeypatch.setattr(judges, "DEFAULT_KINDS", ["linguistic"])
    corpus = small_corpus()
    [first], _ = judges.default_judges(corpus, EvaluateOptions())
    whole = (weights := first.folder / "weights.safetensors").read_bytes()
    weights.write_bytes(whole[:-9])
    again, left_out = judges.default_judges(corpus, EvaluateOptions())
    assert (len(again), left_out, len(weights.read_bytes())) == (1, [], len(whole))
