"""What each version of swim saved, from tests/saved. Its writers need no training, so tests of files use them too."""

import json
import shutil
import tarfile
from pathlib import Path

SAVED = Path(__file__).parents[1] / "saved"
TASK = "asap-3"


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | changes), "utf-8")


def unpacked(version, folder):
    with tarfile.open(SAVED / f"v{version}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    edit_json(folder / "writer" / "writer.json", base=str(shutil.copytree(SAVED / "base", folder / "base")))
    return folder
