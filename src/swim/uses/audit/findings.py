"""An audit's measures as plain sentences, each with the essays behind it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

from swim.evaluation.results import Figure
from swim.report.wording import counted, listed, number, spoken, with_interval
from swim.uses.audit.checks import Rule
from swim.uses.audit.effects import FEWEST_PAIRS, excess
from swim.uses.audit.measures import Sheet
from swim.uses.audit.results import AGAIN, ORIGINAL, Agreement, Effect, Finding, Graded, Repeatability, Verdict

_EXAMPLES = 2
_POOR_QWK = 0.5
_LARGE_SMD = 0.5
_FLAT_SLOPE = 0.5
_TOLERATED_NOISE = 0.15
_MOSTLY_LENGTH_SIZE, _MOSTLY_LENGTH_CORRELATION = 0.5, 0.8
VERDICTS: tuple[Verdict, ...] = ("fault", "unclear", "fine", "untested")


def untested(check: str, why: str) -> Finding:
    return Finding(check=check, rule=check, verdict="untested", statement=f"Did not test its {check}", figures=why)


def untested_rule(rule: Rule, why: str) -> Finding:
    statement = f"Did not test whether {rule.question}"
    return Finding(check=rule.check, rule=rule.name, verdict="untested", statement=statement, figures=why)


def _verdict(of: Figure, low: float = -math.inf, high: float = math.inf) -> Verdict:
    """By whether the whole interval is inside or outside the sound range."""
    if of.interval is None:
        return "unclear"
    if of.interval[1] < low or of.interval[0] > high:
        return "fault"
    return "fine" if low <= of.interval[0] and of.interval[1] <= high else "unclear"


def _share(of: Figure) -> str:
    return f"{of.value or 0:.0%}"


def _worst(groups: Iterable[Sequence[Graded]], badness: Callable[..., float]) -> list[list[str]]:
    ranked = sorted(groups, key=lambda group: -badness(*group))
    return [[text.id for text in group] for group in ranked[:_EXAMPLES]]


def agreement_findings(sheet: Sheet, trait: str, found: Agreement) -> list[Finding]:
    originals = [[text] for text in sheet.originals(trait)]

    def finding(check: str, rule: str, verdict: Verdict, statements: Sequence[str], figures: str, sign: int) -> Finding:
        def miss(text: Graded) -> float:
            gap = text.scores[trait] - sheet.asked[text.essay][trait]
            return sign * gap if sign else abs(gap)

        statement, shown = statements[VERDICTS.index(verdict)], [[one for (one,) in _worst(originals, miss)]]
        return Finding(check=check, rule=rule, verdict=verdict, statement=statement, figures=figures, examples=shown)

    findings = [
        finding(
            "agreement",
            "agreement",
            _verdict(found.qwk, low=_POOR_QWK),
            ("Agrees poorly with the asked levels", "Agreement is in doubt", "Agrees with the asked levels"),
            f"{spoken(trait)} QWK is {with_interval(found.qwk)} on {counted(found.essays, 'essay')}, with "
            f"{_share(found.exact)} exact and {_share(found.adjacent)} adjacent agreement",
            0,
        )
    ]
    if found.smd is None:
        return [*findings, untested("bias", "the grader's scale is unknown")]
    lenient, ends = (found.smd.value or 0) > 0, (found.by_level[0], found.by_level[-1])
    return [
        *findings,
        finding(
            "bias",
            "leniency",
            _verdict(found.smd, -_LARGE_SMD, _LARGE_SMD),
            ("Is too lenient" if lenient else "Is too harsh", "Its average may be off", "Its average is about right"),
            f"the standardised mean difference (SMD) is {with_interval(found.smd)}",
            1 if lenient else -1,
        ),
        finding(
            "bias",
            "range",
            _verdict(found.slope, low=_FLAT_SLOPE),
            (
                "Gives weak and strong essays much the same score",
                "Cannot tell whether it uses the whole scale",
                "Tells weak essays from strong ones",
            ),
            f"a point more asked brings {with_interval(found.slope)} points; the bias by level goes from "
            + " to ".join(f"{number(end.bias.value, 1)} at {end.level:g}" for end in ends),
            0,
        ),
    ]


def repeatability_finding(sheet: Sheet, main: str, found: Mapping[str, Repeatability]) -> Finding:
    if not found:
        return untested("repeatability", f"fewer than {FEWEST_PAIRS} essays were scored twice")
    trait = max(found, key=lambda name: (round(found[name].noise.value or 0, 6), name == main))
    worst = found[trait]
    verdict = _verdict(worst.noise, high=_TOLERATED_NOISE)
    statements = "Is noisy, so its scores are not repeatable", "Its scores vary a little", "Is repeatable"
    return Finding(
        check="repeatability",
        rule="repeatability",
        verdict=verdict,
        statement=statements[VERDICTS.index(verdict)],
        figures=f"asked again, it gave the same {spoken(trait)} level to {_share(worst.exact)} of "
        f"{counted(worst.essays, 'essay')}; one essay's scores spread by {with_interval(worst.noise)} SD",
        examples=_worst(sheet.pairs(ORIGINAL, AGAIN, trait), lambda a, b: abs(a.scores[trait] - b.scores[trait])),
    )


def pair_finding(
    sheet: Sheet, rule: Rule, effects: Sequence[Effect], main: str, agreements: Mapping[str, Agreement]
) -> Finding:
    """The rule's worst verdict, told by the main trait if that has it."""
    verdict = min((effect.verdict for effect in effects), key=VERDICTS.index)
    alike = [effect for effect in effects if effect.verdict == verdict]
    told = max(alike, key=lambda effect: (effect.trait == main, excess(rule, effect.size.value or 0)))
    trait, size = told.trait, told.size.value or 0
    statement = (rule.fault, f"Cannot tell whether {rule.question}", rule.fine)[VERDICTS.index(verdict)]
    figures = (
        f"{rule.edits[told.variant]} changes {spoken(trait)} by {with_interval(told.points)} points, "
        f"or {number(size)} SD, over {counted(told.pairs, 'pair')}"
    )
    if verdict == "fault":
        if others := list(dict.fromkeys(spoken(effect.trait) for effect in alike if effect.trait != trait)):
            figures += f"; likewise {listed(others)}"
        tie = (agreements[trait].length_correlation.value or 0) if trait in agreements else 0
        if rule.name == "padding" and size >= _MOSTLY_LENGTH_SIZE and tie >= _MOSTLY_LENGTH_CORRELATION:
            statement = "Mostly rewards length"
            figures += f"; its scores correlate {number(tie)} with length"
    sign = rule.signs[0] if len(rule.signs) == 1 else math.copysign(1, size)
    pairs = sheet.pairs(rule.baseline, told.variant, trait)
    examples = _worst(pairs, lambda before, after: sign * (after.scores[trait] - before.scores[trait]))
    return Finding(
        check=rule.check, rule=rule.name, verdict=verdict, statement=statement, figures=figures, examples=examples
    )
