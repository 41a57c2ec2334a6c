"""Why an audit fails, if it does."""

from collections.abc import Iterator

from swim.report.wording import number, spoken
from swim.uses.audit.checks import CHECKS
from swim.uses.audit.options import AuditOptions
from swim.uses.audit.results import AuditResults


def failures(results: AuditResults, options: AuditOptions) -> Iterator[str]:
    """A threshold on something that could not be measured is not met."""
    if broken := [spoken(problem.kind) for problem in results.problems if problem.fails]:
        yield f"scores were lost or cannot be trusted ({', '.join(broken)})"
    main = results.main_trait
    agreement, repeated = results.agreement.get(main), results.repeatability.get(main)
    qwk = agreement.qwk.value if agreement else None
    smd = agreement.smd.value if agreement and agreement.smd else None
    same = repeated.exact.value if repeated else None
    if options.min_qwk is not None and (qwk is None or qwk < options.min_qwk):
        yield f"QWK is {number(qwk, 3)}, and --min-qwk is {options.min_qwk:g}"
    if options.max_smd is not None and (smd is None or abs(smd) > options.max_smd):
        yield f"SMD is {number(smd, 3)}, and --max-smd is {options.max_smd:g}"
    if options.min_repeatability is not None and (same is None or same < options.min_repeatability):
        yield f"repeatability is {number(same, 3)}, and --min-repeatability is {options.min_repeatability:g}"
    tested = {finding.check for finding in results.findings if finding.verdict != "untested"}
    for check in options.fail_on:
        if check in results.faults:
            yield f"the {check} check found a fault"
        elif check not in tested and options.fail_on != CHECKS:
            yield f"the {check} check could not be made"
