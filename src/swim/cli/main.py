"""The `swim` command."""

import io
import os
import sys

import typer

from swim.cli import audit, augment, corpora, evaluate, merge, packet, revise, score, serve, tasks, train, write
from swim.cli import run as study
from swim.errors import SwimError
from swim.progress import say

app = typer.Typer(
    help="Write the essay that a student with a given proficiency profile would write.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(tasks.app, name="tasks")
app.command()(write.write)
app.command()(merge.merge)
app.command()(score.score)
app.command()(evaluate.evaluate)
app.command()(audit.audit)
app.command()(augment.augment)
app.command()(revise.revise)
app.command()(packet.packet)
app.command()(packet.mark)
app.command()(serve.serve)
app.command()(study.run)
app.add_typer(corpora.app, name="import")
app.add_typer(train.app, name="train")


def run() -> None:
    # Matrices here are small, and idle BLAS threads would spin on the cores that write.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows would otherwise refuse an essay's quotes
    try:
        app(prog_name="swim")
    except SwimError as error:
        say(f"swim: {error}")
        sys.exit(error.exit_code)
    except MemoryError:
        say("swim: There is not enough memory. Split the input into smaller files, or close other programs.")
        sys.exit(2)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        say(f"swim: {error.strerror or error}{place}. Check the path, its permissions and the free space.")
        sys.exit(2)
