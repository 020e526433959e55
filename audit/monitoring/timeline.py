"""A model's runs in the order of their data."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from audit.monitoring.entry import IndexEntry


class PastRun(NamedTuple):
    folder: str
    entry: IndexEntry


class Slot(NamedTuple):
    """Where a run falls among the points of a timeline. Each point is a list of runs, from the oldest on."""

    earlier: list[list[PastRun]]
    replaced: list[PastRun]  # the runs of the point that it takes over
    later: list[list[PastRun]]


def last_likely_day(created: datetime) -> date:
    """The latest date that rows can truly have by then, in any time zone."""
    return created.date() + timedelta(1)


class Timeline:
    """Each point is one date's data, and the last of its runs stands for it.

    A run without a date can't be placed by its data, so it is a point of its own after all that were made before.
    One-off runs are left out.
    """

    def __init__(self, runs: Iterable[PastRun] = ()) -> None:
        """`runs` come in the order in which they were made."""
        self.points: list[list[PastRun]] = []
        self._last_day: date | None = None
        for run in runs:
            if run.entry.one_off:
                continue
            earlier, replaced, later = self.slot(
                run.entry.data_date, run.entry.created, run.entry.model_sha256
            )
            self.points = [*earlier, [*replaced, run], *later]
            self._last_day = max(filter(None, [self._last_day, run.entry.data_date]), default=None)

    def slot(self, day: date | None, created: datetime, model_sha256: str | None) -> Slot:
        """Where one more run would go. `day` is the date of its data."""
        if day is None or self._last_day is None or day > self._last_day:
            return Slot(self.points, [], [])
        own = [point for point in self.points if point[-1].entry.data_date == day]
        first_later = self._first_after(
            day, ahead=day > last_likely_day(created) or any(_is_ahead(point[0].entry) for point in own)
        )
        earlier, later = self.points[:first_later], self.points[first_later:]
        # A retrained model on the newest data is a step forward, and no correction of the run before.
        if not own or (not later and own[-1][-1].entry.model_sha256 != model_sha256):
            return Slot(earlier, [], later)
        at = next(at for at, point in enumerate(self.points) if point is own[-1])
        before, after = self.points[:at], self.points[at + 1 :]
        # With no later data it is the latest, even if runs without a usable date have come between.
        return Slot(before, own[-1], after) if later else Slot(before + after, own[-1], [])

    def _first_after(self, day: date, ahead: bool) -> int:
        """The position of the first point whose data is later than `day`, or the end if there is none.

        Data that is dated in the future counts only if `day` is `ahead` too. Otherwise one wrong date would make
        every later run look like a rerun of an old period.
        """
        for at, point in enumerate(self.points):
            entry = point[-1].entry
            if entry.data_date and entry.data_date > day and (ahead or not _is_ahead(entry)):
                return at
        return len(self.points)

    @property
    def standing(self) -> list[PastRun]:
        """The run that stands for each point."""
        return [point[-1] for point in self.points]

    @property
    def runs(self) -> list[PastRun]:
        """Every run, including those that a rerun has replaced."""
        return list(flattened(self.points))


def flattened(points: Iterable[list[PastRun]]) -> Iterator[PastRun]:
    return (run for point in points for run in point)


def _is_ahead(entry: IndexEntry) -> bool:
    """Whether the run's data is dated after the run was made."""
    return entry.data_date is not None and entry.data_date > last_likely_day(entry.created)
