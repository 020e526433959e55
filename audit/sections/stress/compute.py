"""Runs the declared scenarios, and the sensitivity of the important features."""

from audit.results.absence import Absence
from audit.sections.importance.leading import important_features
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.stress.result import StressResult
from audit.sections.stress.scenarios import scenario
from audit.sections.stress.sensitivity import sensitivity
from audit.sections.subject import ModelSubject, weighted_rows

_MOST_ROWS = 10_000


def compute(subject: ModelSubject, results: Results) -> Computed | Absence:
    config, rows = subject.config, weighted_rows(subject.test.data)
    if len(rows) < config.report.min_group:
        reason = f"Stress tests would tell of fewer than {config.report.min_group} rows (report.min_group)."
        return Absence(part="stress", cause="withheld", reason=reason)
    scenarios = [scenario(name, subject, results) for name in config.scenarios]
    if features := important_features(results):
        rows = subject.capped("Sensitivity", rows, min(_MOST_ROWS, subject.model.default_rows("importance")))
        return Computed(StressResult(scenarios=scenarios, sensitivity=sensitivity(subject, features, rows)))
    reason = "No feature is known to be important, so none is tested for sensitivity."
    if not scenarios:
        return Absence(part="stress", cause="not_applicable", reason=reason)
    absence = Absence(part="stress.sensitivity", cause="not_applicable", reason=reason)
    return Computed(StressResult(scenarios=scenarios), [absence])
