"""The sections' findings, as checks."""

from audit.config.schema import Config
from audit.results.checks import Check
from audit.sections.listed import SECTIONS
from audit.sections.phrases import Outcome
from audit.sections.results import Results
from audit.sections.section import Finding


def findings_for(config: Config) -> dict[str, tuple[str, Finding]]:
    """By code, each finding and its section's name, in the order to list them."""
    declared = [(section.name, finding) for section in SECTIONS for finding in section.findings(config)]
    return {
        finding.code: (name, finding) for name, finding in sorted(declared, key=lambda pair: pair[1].bears_on)
    }


def find(results: Results, config: Config) -> list[Check]:
    checks = []
    for section, finding in findings_for(config).values():
        absence = results.absence(section)
        found = Outcome("not_applicable", absence.reason) if absence else finding.decide(results)
        checks.append(found.as_check(finding.code, section, finding.next_step))
    return checks
