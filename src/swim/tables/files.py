"""A user's file: its size, and its text in whichever encoding it was saved."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from swim.errors import SwimError
from swim.progress import say

MAX_FILE_BYTES = 1_000_000_000
MAX_LINES = 10_000_000
_CHUNK_BYTES = 1 << 22


def file_size(path: Path) -> int:
    with suppress(OSError):  # such as a whole text where its file's name should be
        if path.is_file():
            return path.stat().st_size
    raise SwimError(f"There is no file {path}. Check the path.")


def check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SwimError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**9} GB. Split it into smaller files.")


def check_lines(path: Path) -> None:
    """Before the file is in memory, where a short row takes a hundred times its size."""
    lines = 0
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, _CHUNK_BYTES), b""):
            lines += max(chunk.count(b"\n"), chunk.count(b"\r"))
            if lines > MAX_LINES:
                raise SwimError(f"{path} is over the limit of {MAX_LINES:,} lines. Split it into smaller files.")


def read_text(path: Path) -> str:
    """UTF-8 or UTF-16, or else the Western encoding in which Excel and Notepad save."""
    from ftfy import guess_bytes

    try:
        text, encoding = guess_bytes(path.read_bytes())
    except UnicodeDecodeError as error:
        raise SwimError(f"{path} is damaged UTF-16. Save it again as UTF-8.") from error
    if not encoding.startswith("utf"):
        say(f"{path} is not UTF-8, so it is read as Western text. If its accents come out wrong, save it as UTF-8.")
    return text.removeprefix("\ufeff")
