"""Every finding's stable code, and where its evidence is."""

from collections.abc import Callable

from audit.config.schema import Config
from audit.results.checks import Check, SectionName
from audit.sections.data import checks as of_levels
from audit.sections.dependence.checks import expectation as expectation_check
from audit.sections.drift import checks as of_data
from audit.sections.examples import checks as of_explanations
from audit.sections.importance import checks as of_importance
from audit.sections.model.checks import repeatable
from audit.sections.performance import checks as of_performance
from audit.sections.phrases import Outcome
from audit.sections.results import Results
from audit.sections.segments import checks as of_groups

Finding = tuple[SectionName, Callable[[Results], Outcome]]


def findings_for(config: Config) -> dict[str, Finding]:
    """Those that can fail a run come first, then what bears on people and on trusting the figures."""

    def expectation(feature: str) -> Finding:
        return "dependence", lambda results: expectation_check(results, feature, config.expect[feature])

    return {
        "data.levels": ("data", of_levels.levels),
        "performance.skill": ("performance", of_performance.ranks_backwards),
        "model.repeatable": ("model", repeatable),
        "data.overlap": ("data", of_levels.overlap),
        "importance.dominant": ("importance", of_importance.dominant),
        "protected.used": ("segments", lambda results: of_groups.used(results, config.protected)),
        "protected.proxy": ("segments", lambda results: of_groups.proxy(results, config.protected)),
        "segments.gap": ("segments", of_groups.gap),
        "performance.overfit": ("performance", of_performance.overfit),
        "performance.calibration": ("performance", of_performance.calibration),
        "data.drift": ("drift", of_data.drift),
        **{f"expect.{feature}": expectation(feature) for feature in config.expect},
        "importance.overfit": ("importance", of_importance.overfit),
        "importance.impurity_bias": ("importance", of_importance.impurity_bias),
        "importance.correlated": ("importance", of_importance.correlated),
        "explanations.disagree": ("examples", of_explanations.disagree),
        "examples.outside_data": ("examples", of_explanations.outside_data),
        "patterns.unused": ("importance", of_importance.unused_patterns),
    }


def find(results: Results, config: Config) -> list[Check]:
    outcomes = ((code, section, decide(results)) for code, (section, decide) in findings_for(config).items())
    return [
        Check(code=code, kind="finding", section=section, fails_run=found.status == "fail", **found._asdict())
        for code, section, found in outcomes
    ]
