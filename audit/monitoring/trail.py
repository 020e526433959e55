"""One check through a model's runs."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import takewhile

from audit.monitoring.entry import ANY_CASE, WAIVED, IndexEntry

# The starts of the codes of checks that need labels to find anything. A run with few labels may pass them unfairly.
_OF_LABELS = (
    "performance.", "segments.", "importance.", "grades.", "challenger.", "data.special_codes", "data.missingness",
    "data.outliers",
)  # fmt: skip
# To close such a case, a run needs this part of the smallest share of labelled rows that has ever revealed it.
_ENOUGH_LABELS = 0.5


class Trail:
    """The newest run that could judge a case decides whether it is open. Other runs say nothing of it."""

    def __init__(self, code: str, runs: Iterable[IndexEntry]) -> None:
        """`runs` are all of the history's, in any order."""
        self.code = code
        self._labels: dict[str, float] = {}  # by case, the share of labelled rows that it takes to judge it
        for run in runs:
            of_periods = code in run.gates and run.gates[code].measure == "periods_apart"
            needed = _ENOUGH_LABELS * run.labelled if of_periods or code.startswith(_OF_LABELS) else 0
            for case in run.raised[code].cases if code in run.raised else ():
                self._labels[case] = min(self._labels.get(case, 1), needed)

    def gravity(self, run: IndexEntry, case: str) -> int | None:
        """None if the run doesn't have the case."""
        raised = run.raised.get(self.code)
        return raised.cases.get(case, raised.cases.get(ANY_CASE)) if raised else None

    def judges(self, run: IndexEntry, case: str) -> bool:
        """Whether the run raised the case, or had the evidence to raise it and didn't."""
        if self.gravity(run, case) is not None:
            return True
        if raised := run.raised.get(self.code):
            judged = raised.judged and case not in raised.unknown
        else:  # runs of 0.1.0 don't list the checks that they passed
            judged = run.passed is None or self.code in run.passed
        return judged and run.labelled >= self._labels[case]

    def judging(self, runs: Iterable[IndexEntry], case: str) -> Iterator[IndexEntry]:
        return (run for run in runs if self.judges(run, case))

    def episode(self, runs: Sequence[IndexEntry], case: str) -> list[IndexEntry]:
        """The runs that have raised the case since it was last passed, newest first. Empty if it isn't open."""
        return list(takewhile(lambda run: self.gravity(run, case), self.judging(reversed(runs), case)))

    def open_cases(self, runs: Sequence[IndexEntry]) -> dict[str, list[IndexEntry]]:
        """Each case that is open after these runs, with its episode."""
        return {case: episode for case in self._labels if (episode := self.episode(runs, case))}

    def was_waived(self, runs: Sequence[IndexEntry], case: str) -> bool:
        last = next(self.judging(reversed(runs), case), None)
        return last is not None and self.gravity(last, case) == WAIVED

    def unknown(self, run: IndexEntry) -> dict[str, int]:
        """The cases that the run raised for lack of evidence, unless they are waived."""
        raised = run.raised.get(self.code)
        return {case: gravity for case, gravity in raised.unknown.items() if gravity} if raised else {}

    def since(self, runs: Iterable[IndexEntry]) -> date:
        """When the check was first raised. Each run stores that date, so deleting older runs doesn't lose it."""
        return min(run.raised[self.code].since or run.created.date() for run in runs)
