"""The evaluation report: one HTML file that needs no network and runs no script."""

from pathlib import Path

from swim.errors import require_extra
from swim.evaluation.results import Results
from swim.report import plots, wording
from swim.report.series import Lineup
from swim.report.verdict import verdict
from swim.storage import staged


def write_report(results: Results, path: str | Path) -> Path:
    """Draw the results at `path`. To draw saved ones again: `write_report(Results.load(folder), path)`."""
    require_extra("evaluate", "jinja2")
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("swim.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(wording.FILTERS)
    templates.globals.update(plots=plots, wording=wording, verdict=verdict, results=results, lineup=Lineup(results))
    with staged(Path(path)) as scratch:
        scratch.write_text(templates.get_template("report.html").render(), "utf-8", errors="replace")
    return Path(path)
