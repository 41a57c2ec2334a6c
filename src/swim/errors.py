"""The error that a user can put right, and helpers that word it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.util import find_spec

_DISTRIBUTION = "swim-essays"


class SwimError(Exception):
    """A user's mistake or a fault around the program. The message names the cause and the fix."""

    exit_code = 2


@contextmanager
def blamed(place: str) -> Iterator[None]:
    """Name this place in any error that the block raises."""
    try:
        yield
    except SwimError as error:
        raise SwimError(f"{place}: {error}") from error


def unknown(kind: str, name: str, known: Iterable[str]) -> SwimError:
    """An error for a name that does not exist, with the nearest one that does."""
    choices = list(known)
    nearest = get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return SwimError(f"Unknown {kind} '{name}'.{hint} Choose from: {', '.join(choices)}.")


def require_extra(extra: str, *modules: str) -> None:
    """Name the install command before any work that needs an optional library."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise SwimError(f"This needs {', '.join(missing)}. {_how_to_add(extra)}")


def _how_to_add(extra: str) -> str:
    """From where this swim came. Its name alone would ask PyPI, where it is not."""
    from importlib.metadata import distributions
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    installed = next(iter(distributions(name=_DISTRIBUTION)), None)
    if not installed or not (record := installed.read_text("direct_url.json")):
        return f'In a clone of swim, run: pip install ".[{extra}]"'
    origin = json.loads(record)
    url = origin["url"]
    if git := origin.get("vcs_info"):
        url = f"{git['vcs']}+{url}@{git['commit_id']}"
    installer = "uv pip" if (installed.read_text("INSTALLER") or "").strip() == "uv" else "pip"
    if origin.get("dir_info", {}).get("editable"):
        return f'Run: {installer} install -e "{url2pathname(urlsplit(url).path)}[{extra}]"'
    return f'Run: {installer} install "{_DISTRIBUTION}[{extra}] @ {url}"'
