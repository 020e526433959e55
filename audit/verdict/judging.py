"""From results to a verdict: integrity checks, gates and findings, less what is waived."""

from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.results.checks import Check
from audit.sections.comparison.compare import with_verdict
from audit.sections.figures import figures
from audit.sections.listed import SECTIONS
from audit.sections.readable import readable
from audit.sections.reconciliation.checks import CODES, integrity_checks
from audit.sections.results import Results
from audit.sections.segments.limits import gate_code
from audit.verdict import frameworks, validation
from audit.verdict.findings import find, findings_for
from audit.verdict.gates import check_gate
from audit.verdict.severity import rated
from audit.verdict.waivers import waive


def preflight(config: Config, test: Dataset | None, has_model: bool = True) -> list[tuple[str, str]]:
    """Each problem's key in the config, and its message."""
    of_sections = [section.module("problems") for section in SECTIONS if section.name not in config.skip]
    return [
        *(problem for module in of_sections if module for problem in module.problems(config, test)),
        *validation.skip_problems(config),
        *validation.gate_problems(config),
        *(() if has_model else validation.gates_needing_a_model(config)),
        *validation.waiver_problems(config),
        *validation.framework_problems(config),
    ]


def check_codes(config: Config) -> list[str]:
    """Of every check that a run of this config can have."""
    return [*CODES, *map(gate_code, config.gates), *findings_for(config)]


def _gates_and_findings(results: Results, config: Config) -> list[Check]:
    known = figures(results)
    return [*(check_gate(gate, results, known) for gate in config.gates), *find(results, config)]


def _worded_as(check: Check, named: Check) -> Check:
    """The verdict and the cases' names come from the raw values, and only the words from the readable ones."""
    cases = []
    for case, other in zip(check.cases, named.cases, strict=True):
        name = None if other.shown_name == case.name else other.shown_name
        cases.append(case.model_copy(update={"message": other.message, "readable_name": name}))
    return check.model_copy(update={"message": named.message, "cases": cases})


def judge(results: Results, config: Config) -> Results:
    """The results with their checks, status and frameworks filled in."""
    waivable, today = _gates_and_findings(results, config), results.provenance.created.date()
    if results.data.values:
        named = _gates_and_findings(readable(results), config)
        waivable = [_worded_as(*pair) for pair in zip(waivable, named, strict=True)]
    gates = {gate_code(gate): gate for gate in config.gates}
    checks = [
        *integrity_checks(results),
        *(waive(check, config.waivers, gates.get(check.code), today) for check in waivable),
    ]
    checks = list(map(rated, checks))
    comparison = results.comparison
    if comparison:
        comparison = with_verdict(comparison, checks)
    status = "fail" if any(check.fails_run for check in checks) else "pass"
    judged = results.model_copy(update={"checks": checks, "status": status, "comparison": comparison})
    if "frameworks" in config.skip:
        return judged
    indexes = [frameworks.index(name, judged) for name in dict.fromkeys(config.report.frameworks)]
    return judged.model_copy(update={"frameworks": indexes})
