"""The challengers section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.segments.result import CROSS
from audit.sections.tables import Row, estimate_cells


def _measures(results: Results) -> Iterator[Row]:
    for each in results.challengers:
        for key, gap in each.difference.items():
            yield (
                {"name": each.name, "kind": each.kind, "rows": each.rows, "measure": key}
                | estimate_cells("model", each.model[key])
                | estimate_cells("challenger", each.measures[key])
                | estimate_cells("difference", gap)
            )


def _swaps(results: Results) -> Iterator[Row]:
    for each in results.challengers:
        if swaps := each.swaps:
            for side, swap in {"in": swaps.swap_in, "out": swaps.swap_out}.items():
                yield (
                    {"name": each.name, "chosen": swaps.chosen, "rate": swaps.rate, "swap": side}
                    | {"rows": swap.rows, "share": swap.share}
                    | estimate_cells("outcome", swap.outcome)
                )


def _ratios(results: Results) -> Iterator[Row]:
    for each in results.challengers:
        for ratio in each.swaps.ratios if each.swaps else ():
            yield (
                {"name": each.name, "segment": CROSS.join(ratio.columns), "group": ratio.group}
                | estimate_cells("model", ratio.model)
                | estimate_cells("challenger", ratio.challenger)
            )


def _double_lift(results: Results) -> Iterator[Row]:
    for each in results.challengers:
        for number, band in enumerate(each.double_lift, 1):
            cells = band.model_dump(exclude={"actual"}) | estimate_cells("actual", band.actual)
            yield {"name": each.name, "band": number} | cells


TABLES = {
    "challengers": _measures,
    "challenger_swaps": _swaps,
    "challenger_ratios": _ratios,
    "double_lift": _double_lift,
}
