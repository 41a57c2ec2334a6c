"""An audit's report: one HTML file that needs no network and runs no script."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from swim.report import plots
from swim.report.page import render
from swim.report.wording import spoken
from swim.uses.audit.checks import RULES
from swim.uses.audit.results import ORIGINAL, AuditResults, Graded

COLOURS = {"fault": "#c0392b", "unclear": "#b7791f", "fine": "#2f7d4f", "untested": "#8a94a3"}
_WHOLLY_CHANGED = ("shuffled", "off_topic")
_MOST_TO_COMPARE = 20_000  # characters; comparing is quadratic


def changes(text: Graded, original: Graded) -> Iterator[tuple[str, bool]]:
    """The whole text in pieces, and whether each differs from the original."""
    if text.variant in _WHOLLY_CHANGED or len(text.text) > _MOST_TO_COMPARE:
        yield text.text, False
        return
    before, after = (re.findall(r"\s*\S+", some.text) for some in (original, text))
    matcher = SequenceMatcher(None, [word.strip() for word in before], [word.strip() for word in after], autojunk=False)
    for change, _, _, start, end in matcher.get_opcodes():
        if start < end:
            yield "".join(after[start:end]), change != "equal"


def _effect_groups(results: AuditResults) -> plots.Groups:
    """Each check's effects on the main trait, or on the one trait that it tests."""
    groups: dict[str, dict[tuple[str, str], plots.Dot]] = {}
    for rule in RULES:
        for effect in results.effects:
            if effect.rule == rule.name and (effect.trait == results.main_trait or rule.due_fall):
                dot = plots.Dot(spoken(effect.variant), COLOURS[effect.verdict], effect.size, spoken(effect.trait))
                groups.setdefault(spoken(rule.check), {}).setdefault((effect.variant, effect.trait), dot)
    return [(title, list(dots.values())) for title, dots in groups.items()]


def write_report(results: AuditResults, path: Path) -> None:
    render(
        "audit.html",
        path,
        "swim.uses.audit",
        results=results,
        colours=COLOURS,
        changes=changes,
        effect_groups=_effect_groups(results),
        texts={text.id: text for text in results.texts},
        originals={text.essay: text for text in results.texts if text.variant == ORIGINAL},
    )
