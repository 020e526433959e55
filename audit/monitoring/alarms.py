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
    check: Check
    trail: Trail
    run: IndexEntry
    slot: Slot
    earlier: list[IndexEntry]
    replaced: list[IndexEntry]
    later: list[IndexEntry]

    @property
    def before(self) -> list[IndexEntry]:
        return [*self.earlier, *self.replaced]

    def state(self) -> AlarmState:
        trail, run = self.trail, self.run
        raised = run.raised.get(trail.code)
        if raised and any(raised.cases.values()):
            return self._found({case: gravity for case, gravity in raised.cases.items() if gravity})
        if raised and raised.status == "waived":
            return AlarmState()
        # A later period has the last word on every case that it could judge.
        pending = {
            case: episode
            for case, episode in trail.open_cases(self.before).items()
            if not any(trail.judging(self.later, case))
        }
        unknown = trail.unknown(run)
        still_open = trail.open_cases([*self.before, *self.later]) if unknown else pending
        if unjudged := [
            each for case in still_open if not trail.judges(run, case) for each in still_open[case]
        ]:
            return AlarmState("unjudged", trail.since(unjudged))
        if unknown:
            return self._without_evidence(unknown)
        was_unknown = not self.later and any(map(trail.unknown, self.before[-1:]))
        passes = trail.code in (run.passed or ())
        return AlarmState("resolved" if passes and (pending or was_unknown) else None)

    def _found(self, cases: dict[str, int]) -> AlarmState:
        trail = self.trail
        heard = {case: self._heard(case) for case in cases}
        known = [run for runs in (*heard.values(), *trail.open_cases(self.before).values()) for run in runs]
        since = trail.since([*known, self.run])
        fresh = [case for case in cases if not heard[case]]
        worse = [
            gravity
            for case, gravity in cases.items()
            if heard[case] and all(gravity > (trail.gravity(run, case) or WAIVED) for run in heard[case])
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

    def _heard(self, case: str) -> list[IndexEntry]:
        """The runs that have already told of the case."""
        trail = self.trail
        if not (later := list(trail.judging(self.later, case))):
            return trail.episode(self.before, case)
        # An old period tells nothing new if it said so before, or if its neighbours or the newest period did.
        others = [*self.replaced, later[0], later[-1]]
        return [*trail.episode(self.earlier, case), *(run for run in others if trail.gravity(run, case))]

    def _without_evidence(self, cases: dict[str, int]) -> AlarmState:
        """Labels that always come late are news once, though each period's rerun has them."""
        trail = self.trail

        def lacking(point: list[PastRun]) -> list[IndexEntry]:
            return [run for run in _entries(point) if trail.unknown(run)]

        previous = takewhile(bool, map(lacking, reversed(self.slot.earlier)))
        nearby = map(lacking, [self.slot.replaced, *self.slot.later[:1], *self.slot.later[-1:]])
        heard = [run for runs in (*previous, *nearby) for run in runs]
        told = all(
            any(trail.unknown(run).get(case, WAIVED) >= cases[case] for run in heard) for case in cases
        )
        since = min(run.created.date() for run in [*heard, self.run])
        return AlarmState("continuing" if told else "new", since)
