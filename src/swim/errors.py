"""The error that a user can put right, and helpers that word it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.util import find_spec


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
        raise SwimError(
            f'This needs {", ".join(missing)}. In the swim checkout, run: pip install ".[{extra}]"',
        )
