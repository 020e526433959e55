"""The stress section's CSV tables."""

from collections.abc import Iterator, Mapping

from audit.results.base import Estimate
from audit.sections.results import Results
from audit.sections.tables import Row, estimate_cells


def _cells(measures: Mapping[str, Estimate | None]) -> Row:
    return {name: cell for key, each in measures.items() for name, cell in estimate_cells(key, each).items()}


def _scenarios(results: Results) -> Iterator[Row]:
    for scenario in results.scenarios:
        yield {"scenario": scenario.name} | _cells(scenario.measures)
        for name, measures in scenario.classes.items():
            yield {"scenario": scenario.name, "class": name} | _cells(measures)


def _groups(results: Results) -> Iterator[Row]:
    for scenario in results.scenarios:
        for segment in scenario.segments:
            for group in segment.groups:
                names = {"scenario": scenario.name, "segment": segment.name, "group": group.name}
                yield names | {"rows": group.rows} | _cells(group.measures)


def _grades(results: Results) -> Iterator[Row]:
    for scenario in results.scenarios:
        for grade in scenario.grades:
            for steps, share in grade.moves.items():
                names = {"scenario": scenario.name, "grade": grade.name}
                yield names | {"rows": grade.rows, "grades_moved": steps, "share": share}


def _sensitivity(results: Results) -> Iterator[Row]:
    for entry in results.sensitivity.features if results.sensitivity else []:
        for change, response in {"down": entry.down, "up": entry.up, "blank": entry.blank}.items():
            if response or change in entry.refused:
                names = {"feature": entry.feature, "change": change, "refused": response is None}
                yield names | _cells(dict(response or ()))


TABLES = {
    "scenarios": _scenarios,
    "scenario_groups": _groups,
    "scenario_grades": _grades,
    "sensitivity": _sensitivity,
}
