"""Whether each of a run's checks is news, going by the runs that were made before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from audit.errors import listing
from audit.monitoring.entry import FAILING, WAIVED, IndexEntry
from audit.monitoring.timeline import PastRun, Slot, flattened
from audit.monitoring.trail import Trail
from audit.results.checks import Alarm, Check


class AlarmState(NamedTuple):
    alarm: Alarm | None = None
    since: date | None = None
    news: str | None = None


def with_alarms(checks: Sequence[Check], run: IndexEntry, slot: Slot) -> list[Check]:
    """`run` is the entry of the run that has these checks, and `slot` its place in the history."""
    earlier, later = _entries(*slot.earlier), _entries(*slot.later)
    replaced = _entries(slot.replaced)
    every = [*earlier, *replaced, run, *later]
    states = (
        _Judge(check, Trail(check.code, every), run, slot, earlier, replaced, later).state()
        for check in checks
    )
    return [check.model_copy(update=state._asdict()) for check, state in zip(checks, states, strict=True)]


def _entries(*points: list[PastRun]) -> list[IndexEntry]:
    return [run.entry for run in flattened(points)]


@dataclass(frozen=True)
class _Judge:
    """Gives one check of `run` its alarm. The other runs are split as in `slot`, by the dates of their data."""

    check: Check
    trail: Trail
    run: IndexEntry
    slot: Slot
    earlier: list[IndexEntry]
    replaced: list[IndexEntry]  # of the same data as `run`
    later: list[IndexEntry]  # there are some only if `run` goes back over an old period

    @property
    def before(self) -> list[IndexEntry]:
        return [*self.earlier, *self.replaced]

    def state(self) -> AlarmState:
        raised = self.run.raised.get(self.trail.code)
        if raised and (unwaived := {case: gravity for case, gravity in raised.cases.items() if gravity}):
            return self._with_evidence(unwaived)
        if raised and raised.status == "waived":
            return AlarmState()
        return self._nothing_found()

    def _nothing_found(self) -> AlarmState:
        """The run has no evidence against the model. That resolves an open case only if the run could judge it."""
        trail, run = self.trail, self.run
        # A later period has the last word on every case that it could judge.
        pending = {
            case: episode
            for case, episode in trail.open_cases(self.before).items()
            if not any(trail.judging(self.later, case))
        }
        unknown = trail.unknown(run)
        still_open = trail.open_cases([*self.before, *self.later]) if unknown else pending
        unjudged = [each for case in still_open if not trail.judges(run, case) for each in still_open[case]]
        if unjudged:
            return AlarmState("unjudged", trail.since(unjudged))
        if unknown:
            return self._without_evidence(unknown)
        was_unknown = not self.later and any(map(trail.unknown, self.before[-1:]))
        passes = trail.code in (run.passed or ())
        return AlarmState("resolved" if passes and (pending or was_unknown) else None)

    def _with_evidence(self, cases: dict[str, int]) -> AlarmState:
        """The alarm is new if a case wasn't open before, or is graver than in every run that reported it."""
        trail = self.trail
        reported = {case: self._reported_by(case) for case in cases}
        episodes = (*reported.values(), *trail.open_cases(self.before).values())
        known = [run for runs in episodes for run in runs]
        since = trail.since([*known, self.run])
        fresh = [case for case in cases if not reported[case]]
        worse = [
            cases[case]
            for case, runs in reported.items()
            if runs and all(cases[case] > (trail.gravity(run, case) or WAIVED) for run in runs)
        ]
        if not fresh and not worse:
            return AlarmState("continuing", since)
        unwaived = [case for case in fresh if trail.was_waived(self.before, case)]
        names = {case.name: case.shown_name for case in self.check.cases}
        others = [names.get(case, case) for case in fresh if known and case not in unwaived]
        news = [
            "now fails" if FAILING in worse else "more severe" if worse else "",
            "no longer waived" if unwaived else "",
            f"now for {listing(others, 4)}" if others else "",
        ]
        return AlarmState("new", since, "; ".join(filter(None, news)) or None)

    def _reported_by(self, case: str) -> list[IndexEntry]:
        """The runs that have already reported the case, so that it is no news now."""
        trail = self.trail
        if not (later := list(trail.judging(self.later, case))):
            return trail.episode(self.before, case)
        # This run is of an old period. The case is also known if that period's previous run had it, or if the
        # period after it or the newest one does.
        others = [*self.replaced, later[0], later[-1]]
        return [*trail.episode(self.earlier, case), *(run for run in others if trail.gravity(run, case))]

    def _without_evidence(self, cases: dict[str, int]) -> AlarmState:
        """The alarm of a check that can't be judged, most often because the labels haven't come yet.

        Where labels always come late, each period's first run lacks them and its rerun has them. So the lack
        counts as reported if any run of a neighbouring period had it, even one that has been replaced since.
        """
        trail = self.trail

        def lacking(point: list[PastRun]) -> list[IndexEntry]:
            return [run for run in _entries(point) if trail.unknown(run)]

        previous = takewhile(bool, map(lacking, reversed(self.slot.earlier)))
        nearby = map(lacking, [self.slot.replaced, *self.slot.later[:1], *self.slot.later[-1:]])
        reported = [run for runs in (*previous, *nearby) for run in runs]
        all_known = all(
            any(trail.unknown(run).get(case, WAIVED) >= cases[case] for run in reported) for case in cases
        )
        since = min(run.created.date() for run in [*reported, self.run])
        return AlarmState("continuing" if all_known else "new", since)
