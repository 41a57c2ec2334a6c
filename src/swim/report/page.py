"""The evaluation report: one HTML file that needs no network and runs no script."""

from pathlib import Path

from swim.evaluation.results import Results
from swim.report import plots, wording
from swim.report.series import Lineup
from swim.report.verdict import verdict
from swim.storage import staged


def write_report(results: Results, path: str | Path) -> Path:
    """Draw the results at `path`. To draw saved ones again: `write_report(Results.load(folder), path)`."""
    render("report.html", Path(path), verdict=verdict, results=results, lineup=Lineup(results))
    return Path(path)


def render(template: str, path: Path, package: str = "swim.report", **values: object) -> None:
    """Draw a template of `package`, which may use the report's own, at `path`."""
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("swim.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(wording.FILTERS)
    templates.globals.update(plots=plots, wording=wording, **values)
    with staged(path) as scratch:
        scratch.write_text(templates.get_template(template).render(), "utf-8", errors="replace")
