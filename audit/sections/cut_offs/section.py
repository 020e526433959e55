"""What the cut-offs section declares."""

from collections.abc import Iterator

from audit.sections.cut_offs.result import CutOffsResult
from audit.sections.results import Results
from audit.sections.section import Section, Supply
from audit.sections.segments.result import CROSS
from audit.sections.tables import Row, estimate_cells


def _table(results: Results) -> Iterator[Row]:
    for each in results.cut_offs:
        row = {"cut_off": each.cut_off, "current": each.current}
        row |= estimate_cells("favourable_rate", each.favourable_rate)
        row |= estimate_cells("approved_outcome", each.approved_outcome)
        if lowest := each.lowest_ratio:
            names = {"segment": CROSS.join(lowest.columns), "group": lowest.group, "against": lowest.against}
            yield row | estimate_cells("lowest_ratio", lowest.ratio) | names
        else:
            yield row


SECTION = Section(
    name="cut_offs",
    title="Other cut-offs",
    result=CutOffsResult,
    shown=lambda run: run.cut_offs,
    tables={"cut_offs": _table},
    supplies={"cut_offs": Supply("outcomes across cut-offs (model.adverse)", lambda run: run.cut_offs)},
)
