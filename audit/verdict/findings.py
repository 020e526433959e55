"""The sections' findings, as checks."""

from collections.abc import Mapping
from datetime import date

from audit.config.schema import Config
from audit.results.checks import Check
from audit.sections.data.checks import judge_levels
from audit.sections.judgement import not_applicable
from audit.sections.listed import SECTIONS
from audit.sections.results import Results
from audit.sections.section import Finding
from audit.verdict.waivers import waive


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
        found = not_applicable(absence.reason) if absence else finding.decide(results)
        checks.append(found.as_check(finding.code, section, finding.next_step))
    return checks


def levels_failure(unseen_levels: Mapping[str, float], config: Config, today: date) -> list[Check]:
    """Reasons for recoded rows would be wrong, so the `explain` command makes this one finding too."""
    found = judge_levels(unseen_levels, config.data.labels)
    if found.status != "fail":
        return []
    return [waive(found.as_check("data.levels", "data"), config.waivers, None, today)]
