"""Shared fixtures. Every test gets a cache of its own run, so the user's is never touched."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support.corpus import small_corpus
from support.models import tiny_model

import swim
from swim.cli.main import run

pytest_plugins = ["support.evaluation"]
settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SWIM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run `swim ARGS` through its real entry point, in this process."""

    def call(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["swim", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            run()
        return subprocess.CompletedProcess(sys.argv, stop.value.code or 0, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds asap/ and ellipse/."""
    if not os.environ.get("SWIM_DATA"):
        pytest.skip("SWIM_DATA does not name a folder with the real data")
    return Path(os.environ["SWIM_DATA"])


@pytest.fixture(scope="session")
def asap_corpus(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("asap") / "corpus"
    swim.import_asap(real_data / "asap", out=folder)
    return folder


@pytest.fixture(scope="session")
def corpus_folder(tmp_path_factory):
    """120 made-up essays on asap-3 and asap-7, whose length and spelling follow their ratings."""
    folder = tmp_path_factory.mktemp("small") / "corpus"
    small_corpus().save(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_llama(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("tiny-llama"), "llama")


@pytest.fixture(scope="session")
def tiny_writer(corpus_folder, tiny_llama, tmp_path_factory):
    """A writer that has learned just enough to write words and stop."""
    folder = tmp_path_factory.mktemp("trained") / "tiny-writer"
    return swim.train_sft(
        corpus_folder, out=folder, base=str(tiny_llama), max_steps=60, learning_rate=0.004, accumulation=1
    )
