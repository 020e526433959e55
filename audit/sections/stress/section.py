"""What the stress section declares."""

from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.results import Results
from audit.sections.section import Need, Section, Supply
from audit.sections.stress.result import STRESS_MEASURES, StressResult
from audit.sections.stress.tables import TABLES


def _figures(results: Results) -> dict[FigureKey, Estimate]:
    found: dict[FigureKey, Estimate] = {}
    for scenario in results.scenarios:
        found |= {FigureKey(key, scenario=scenario.name): each for key, each in scenario.measures.items()}
        for segment in scenario.segments:
            for group in segment.groups:
                for key, each in group.measures.items():
                    found[FigureKey(key, None, tuple(segment.columns), group.own_name, scenario.name)] = each
    return found


SECTION = Section(
    name="stress",
    title="Stress and sensitivity",
    result=StressResult,
    needs=[Need.MODEL],
    shown=lambda run: run.scenarios or run.sensitivity,
    measures=STRESS_MEASURES,
    figures=_figures,
    tables=TABLES,
    supplies={
        "scenarios": Supply(
            "stress scenarios (scenarios)", lambda run: any(each.measures for each in run.scenarios)
        ),
        "sensitivity": Supply("sensitivity to each important feature", lambda run: run.sensitivity),
    },
)
