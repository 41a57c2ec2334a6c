"""One audit: send the texts, convert the scores, measure, and conclude."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

from swim.essay import Essay
from swim.evaluation.bootstrap import Bootstrap
from swim.models.journal import Journal
from swim.rubric import Scale
from swim.task import ENGLISH, Task
from swim.uses.audit import findings, measures
from swim.uses.audit.answers import main_trait
from swim.uses.audit.checks import ONLY_IN_ENGLISH, RULES
from swim.uses.audit.effects import FEWEST_PAIRS, effects, traits_for
from swim.uses.audit.essays import asked_of, digest
from swim.uses.audit.graders.protocol import Grader, Row
from swim.uses.audit.grading import Grading
from swim.uses.audit.options import AuditOptions
from swim.uses.audit.other_topics import stock
from swim.uses.audit.results import AGAIN, ORIGINAL, AuditResults, Finding, Graded, Problem
from swim.uses.audit.scales import convert
from swim.uses.audit.thresholds import failures
from swim.uses.audit.variants import texts_to_grade

_RESAMPLES = 1000
_TRIAL_ESSAYS = 4


@dataclass(frozen=True)
class Auditor:
    task: Task
    grader: Grader
    declared: dict[str, Scale]
    """The grader's own scales."""
    options: AuditOptions

    @cached_property
    def scales(self) -> dict[str, Scale]:
        return {trait.name: self.declared.get(trait.name, trait.scale) for trait in self.task.rubric}

    @cached_property
    def checks(self) -> list[str]:
        return [name for name in self.options.checks if self.task.language == ENGLISH or name not in ONLY_IN_ENGLISH]

    @property
    def job(self) -> str:
        """All that a score depends on, beside the text."""
        return digest(self.grader.identity, self._row("", ""))

    def _row(self, name: str, text: str) -> Row:
        task, scales = self.task, {trait: asdict(scale) for trait, scale in self.scales.items()}
        fields = {"task": task.id, "prompt": task.prompt, "passage": task.passage, "scales": scales}
        return {"id": name, **fields, "text": text}

    def try_out(self) -> None:
        rows = [self._row(digest(essay.text), essay.text) for essay in stock()[:_TRIAL_ESSAYS]]
        Grading(self.grader, self.task.rubric, self.options.timeout).try_out(rows)

    def audit(self, essays: Sequence[Essay], scores: Journal) -> AuditResults:
        rubric = self.task.rubric
        top = self.scales[main_trait(rubric, rubric.names)].high
        texts = texts_to_grade(essays, self.task, self.checks, top, self.options.seed)
        grading = Grading(self.grader, rubric, self.options.timeout, scores)
        # The repeats have a sitting of their own, so that a grader that remembers its answers does not seem steady.
        for label, again in (("Grading", False), ("Grading again", True)):
            grading.grade([self._row(text.id, text.text) for text in texts if (text.variant == AGAIN) == again], label)
        for text in texts:
            text.given = scores.entries.get(text.id, {})
        grading.require_scores(text.given for text in texts)
        traits = {name for text in texts for name in text.given}
        grading.log.note("partial", count=sum(0 < len(text.given) < len(traits) for text in texts))
        results = self._results(essays, texts, grading.log.problems())
        results.failures = list(failures(results, self.options))
        results.passed = not results.failures
        return results

    def _results(self, essays: Sequence[Essay], texts: list[Graded], problems: list[Problem]) -> AuditResults:
        rubric, bootstrap = self.task.rubric, Bootstrap(_RESAMPLES, self.options.seed)
        sheet = measures.Sheet({essay.id: asked_of(essay) for essay in essays}, texts)
        conversion = convert(texts, sheet.asked, rubric, self.declared)
        traits = [trait for trait in rubric if any(trait.name in text.scores for text in texts)]
        agreement = {
            trait.name: measures.agreement(sheet, trait, trait.name in conversion.rescaled, bootstrap)
            for trait in traits
            if len(sheet.originals(trait.name)) >= FEWEST_PAIRS
        }
        rules = [rule for rule in RULES if rule.check in self.checks]
        results = AuditResults(
            task=self.task.id,
            prompt=self.task.prompt,
            grader=self.grader.name,
            seed=self.options.seed,
            synthetic=all(essay.synthetic and not essay.real_text for essay in essays),
            scales={trait.name: str(trait.scale) for trait in traits},
            main_trait=main_trait(rubric, list(agreement) or [trait.name for trait in traits]),
            problems=problems + conversion.problems,
            agreement=agreement,
            repeatability={
                trait.name: measures.repeatability(sheet, trait, bootstrap)
                for trait in traits
                if len(sheet.pairs(ORIGINAL, AGAIN, trait.name)) >= FEWEST_PAIRS
            },
            effects=effects(sheet, rules, rubric, {trait.name: sheet.spread(trait) for trait in traits}, bootstrap),
            asked=dict(sheet.asked),
            texts=texts,
        )
        results.findings = sorted(self._findings(sheet, results), key=lambda f: findings.VERDICTS.index(f.verdict))
        return results

    def _findings(self, sheet: measures.Sheet, results: AuditResults) -> Iterator[Finding]:
        main = results.main_trait
        for rule in RULES:
            if own := [effect for effect in results.effects if effect.rule == rule.name]:
                yield findings.pair_finding(sheet, rule, own, main, results.agreement)
            elif rule.check in self.options.checks:
                why = f"fewer than {FEWEST_PAIRS} pairs could be made, were scored and had room to change"
                if rule.check not in self.checks:
                    why = "the check works in English only"
                elif not traits_for(rule, self.task.rubric, list(results.scales)):
                    why = f"the grader scores no trait like {' or '.join(rule.traits[:2])}"
                yield findings.untested_rule(rule, why)
        if "repeatability" in self.checks:
            yield findings.repeatability_finding(sheet, main, results.repeatability)
        if main in results.agreement:
            yield from findings.agreement_findings(sheet, main, results.agreement[main])
        else:
            yield findings.untested("agreement", f"fewer than {FEWEST_PAIRS} essays with a known level were scored")
