"""Every finding's stable code, and where its evidence is."""

from collections.abc import Callable

from audit.checks import (
    integrity,
    of_data,
    of_explanations,
    of_groups,
    of_importance,
    of_levels,
    of_performance,
)
from audit.checks.phrases import Outcome
from audit.config.schema import Config
from audit.results.checks import Check, SectionName
from audit.results.run import Results

Finding = tuple[SectionName, Callable[[Results], Outcome]]


def findings_for(config: Config) -> dict[str, Finding]:
    """Those that can fail a run come first, then what bears on people and on trusting the figures."""

    def expectation(feature: str) -> Finding:
        return "dependence", lambda results: of_explanations.expectation(
            results, feature, config.expect[feature]
        )

    return {
        "data.levels": ("data", of_levels.levels),
        "performance.skill": ("performance", of_performance.ranks_backwards),
        "model.repeatable": ("model", integrity.repeatable),
        "data.overlap": ("data", of_data.overlap),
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
