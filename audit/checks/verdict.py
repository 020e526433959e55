"""From results to a verdict: integrity checks, gates and findings, less what is waived."""

from datetime import date

from audit.checks import frameworks, validation
from audit.checks.findings import find
from audit.checks.gates import check_gate
from audit.checks.integrity import integrity_checks
from audit.checks.of_data import IN_SAMPLE_NOTE, score_shift_is_doubtful
from audit.config.schema import Config, Waiver
from audit.data.dataset import Dataset
from audit.methods.compare import check_changes
from audit.methods.readings import readings
from audit.results.checks import Check, WaiverNote
from audit.results.run import Results


def preflight(config: Config, test: Dataset | None) -> list[tuple[str, str]]:
    """Each problem's key in the config, and its message."""
    return [
        *validation.segment_problems(config, test),
        *validation.gate_problems(config),
        *validation.waiver_problems(config),
        *validation.framework_problems(config),
    ]


def judge(results: Results, config: Config) -> Results:
    """The results with their checks, status and frameworks filled in."""
    levels, today = readings(results), results.provenance.created.date()
    waivable = [*(check_gate(gate, results, levels) for gate in config.gates), *find(results, config)]
    checks = [*integrity_checks(results), *(_waived(check, config.waivers, today) for check in waivable)]
    comparison = results.comparison
    if comparison:
        comparison = comparison.model_copy(update={"checks": check_changes(comparison.old_checks, checks)})
    status = "fail" if any(check.fails_run for check in checks) else "pass"
    gaps = results.gaps | ({"drift.score": IN_SAMPLE_NOTE} if score_shift_is_doubtful(results) else {})
    judged = results.model_copy(
        update={"checks": checks, "status": status, "comparison": comparison, "gaps": gaps}
    )
    indexes = [frameworks.index(name, judged) for name in dict.fromkeys(config.report.frameworks)]
    return judged.model_copy(update={"frameworks": indexes})


def _waived(check: Check, waivers: list[Waiver], today: date) -> Check:
    waiver = max(
        (each for each in waivers if each.check == check.code), key=lambda w: w.expires, default=None
    )
    if waiver is None or check.status in ("pass", "not_applicable"):
        return check
    note = WaiverNote(
        reason=waiver.reason, owner=waiver.owner, expires=waiver.expires, expired=today > waiver.expires
    )
    return check.model_copy(
        update={"waiver": note} | ({} if note.expired else {"status": "waived", "fails_run": False})
    )
