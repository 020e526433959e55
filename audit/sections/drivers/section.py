"""What the drivers section declares."""

from collections.abc import Iterator

from audit.sections.drivers.result import DriversResult
from audit.sections.results import Results
from audit.sections.section import Need, Section, Supply
from audit.sections.tables import Row, estimate_cells


def _table(results: Results) -> Iterator[Row]:
    for gap in results.drivers:
        rows = [("whole", "", gap.gap)]
        if split := gap.split:
            rows += [("feature", part.name, part.gap) for part in split.features]
            rows += [("pattern", part.name, part.gap) for part in split.patterns]
        for kind, name, figure in rows:
            names = {"between": gap.name, "reference": gap.reference, "class": gap.label}
            yield names | {"of": kind, "name": name} | estimate_cells("gap", figure)


SECTION = Section(
    name="drivers",
    title="What makes up the gaps",
    result=DriversResult,
    needs=[Need.MODEL],
    shown=lambda run: run.drivers,
    tables={"drivers": _table},
    supplies={
        "group_drivers": Supply(
            "gaps between protected groups, split by feature (protected)",
            lambda run: any(gap.column and gap.split for gap in run.drivers),
        )
    },
)
