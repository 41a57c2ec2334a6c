"""`swim serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import swim
from swim.cli.common import ScorerFolder
from swim.web import DEFAULT_PORT


def serve(
    port: Annotated[int, Option(help="The port on 127.0.0.1; 0 takes a free one.")] = DEFAULT_PORT,
    task: Annotated[list[Path] | None, Option(help="A .toml task file to offer too. May be repeated.")] = None,
    model: Annotated[str | None, Option(help="The writer, as for `swim write`. The built-in one if left out.")] = None,
    scorer: ScorerFolder = None,
    candidates: Annotated[int | None, Option(help="As for `swim write`: the most drafts for an essay.")] = None,
    errors: Annotated[str | None, Option(help="As for `swim write`: whose errors to add.")] = None,
    base_url: Annotated[str | None, Option(help="As for `swim write`: a hosted model's server.")] = None,
    api_key_env: Annotated[str | None, Option(help="As for `swim write`: the variable with its key.")] = None,
) -> None:
    """Serve a web page and a JSON API on this machine."""
    task = task or []
    swim.serve(**locals())
