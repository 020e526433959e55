"""From results to a verdict: integrity checks, gates and findings, less what is waived."""

from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.sections.comparison.compare import with_verdict
from audit.sections.drift.checks import IN_SAMPLE_NOTE, score_shift_is_doubtful
from audit.sections.figures import readings
from audit.sections.reconciliation.checks import integrity_checks
from audit.sections.results import Results
from audit.sections.segments.limits import gate_code
from audit.sections.segments.problems import segment_problems
from audit.verdict import frameworks, validation
from audit.verdict.findings import find
from audit.verdict.gates import check_gate
from audit.verdict.waivers import waive


def preflight(config: Config, test: Dataset | None) -> list[tuple[str, str]]:
    """Each problem's key in the config, and its message."""
    return [
        *segment_problems(config, test),
        *validation.gate_problems(config),
        *validation.waiver_problems(config),
        *validation.framework_problems(config),
    ]


def judge(results: Results, config: Config) -> Results:
    """The results with their checks, status and frameworks filled in."""
    levels, today = readings(results), results.provenance.created.date()
    waivable = [*(check_gate(gate, results, levels) for gate in config.gates), *find(results, config)]
    gates = {gate_code(gate): gate for gate in config.gates}
    checks = [
        *integrity_checks(results),
        *(waive(check, config.waivers, gates.get(check.code), today) for check in waivable),
    ]
    comparison = results.comparison
    if comparison:
        comparison = with_verdict(comparison, checks)
    status = "fail" if any(check.fails_run for check in checks) else "pass"
    gaps = results.gaps | ({"drift.score": IN_SAMPLE_NOTE} if score_shift_is_doubtful(results) else {})
    judged = results.model_copy(
        update={"checks": checks, "status": status, "comparison": comparison, "gaps": gaps}
    )
    indexes = [frameworks.index(name, judged) for name in dict.fromkeys(config.report.frameworks)]
    return judged.model_copy(update={"frameworks": indexes})
