"""Tells a run that asks a question of its own from one that belongs in the model's series."""

from collections.abc import Sequence

from audit.errors import listing
from audit.monitoring.entry import IndexEntry

_MUCH = 2  # one run has many more rows than another if it has over this many times as many


def why_one_off(run: IndexEntry, series: Sequence[IndexEntry]) -> str | None:
    """Why a run that was made with --set is no point of the series, as a clause. None if it is one.

    A run of newer data than any before always joins, so a schedule can change its options or its period.
    """
    dated = [(each.data_date.isoformat(), each) for each in series if each.data_date]
    last = run.data_date and run.data_date.isoformat()
    if not last or all(day < last for day, _ in dated):
        return None
    if unusual := [key for key in run.varied if not any(key in each.varied for each in series)]:
        return f"it sets {listing(unusual, 4)}, which the history's runs don't"
    if not (first := run.first_date):
        return None
    others = [each.rows for day, each in dated if day != last]
    if any(first <= day < last for day, _ in dated) and run.rows > _MUCH * max(others):
        return "it covers several of the history's periods"
    if any(
        (each.first_date or day) < first and last <= day and _MUCH * run.rows < each.rows
        for day, each in dated
    ):
        return "it covers only a part of one of the history's periods"
    return None
