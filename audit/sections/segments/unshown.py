"""Judges the groups that a table pools or bands, so that pooling can't hide a failed limit.

Only the verdict is kept: no name and no figure.
"""

from statistics import NormalDist
from typing import Literal

import numpy as np

from audit.arrays import Ints
from audit.config.schema import Config, Gate
from audit.sections.segments.banding import MOST_GROUPS
from audit.sections.segments.group_measures import Measurer, choose_reference, with_ratios
from audit.sections.segments.grouping import Grouping, cross_codes
from audit.sections.segments.limits import (
    GAP,
    WITHOUT_LABELS,
    WORST_FIRST,
    GateFigure,
    Standing,
    gate_code,
    group_trials,
    standing,
)
from audit.sections.segments.result import Group, Segment
from audit.stats.bands import members
from audit.stats.intervals import errors_above

FOUR_FIFTHS = 0.8
# A verdict on fewer rows would be one person's outcome.
FEWEST_ROWS = 3


class Unshown:
    """One segment's hidden groups.

    `shown` has the groups that the report shows, `listed` the groups before pooling, and `columns` those of
    each column that the segment crosses.
    """

    def __init__(
        self,
        segment: Segment,
        shown: Grouping,
        listed: Grouping,
        columns: list[Grouping],
        config: Config,
        of: Measurer,
    ) -> None:
        self.segment, self.shown, self.listed, self.columns = segment, shown, listed, columns
        self.least, self.of = config.report.min_group, of
        self.gates = {
            gate_code(g): g for g in config.gates if set(g.segment) == set(segment.columns) and not g.scenario
        }
        if of.adverse is not None:
            self.gates[GAP] = Gate.model_validate({"measure": "favourable_ratio", "min": FOUR_FIFTHS})

    def verdicts(self) -> dict[str, Literal["fail", "inconclusive"]]:
        if not any(group.pooled or group.level or group.labels for group in self.segment.groups):
            return {}
        found = {code: self._verdict(code, gate) for code, gate in self.gates.items()}
        return {code: verdict for code, verdict in found.items() if verdict != "pass"}

    def banded_over(self) -> list[str]:
        """The checks that a single value inside a band clearly fails."""
        if not self.gates or all(column.values is None for column in self.columns):
            return []
        codes = cross_codes([each.codes if each.values is None else each.values for each in self.columns])
        common = np.bincount(codes) >= self.least
        # Most values of an amount are rare, so the rare ones go into one part, which is left out.
        parts = members(np.where(common, np.cumsum(common), 0)[codes], int(common.sum()) + 1)[1:]
        parts = sorted(parts, key=len, reverse=True)[:MOST_GROUPS]
        return [
            code
            for code, gate in self.gates.items()
            if not gate.change and self._clearly_fails(gate, self._large(gate, parts))
        ]

    def _verdict(self, code: str, gate: Gate) -> Standing:
        """How the hidden groups stand against one gate.

        Those of at least `min_group` rows are judged as shown groups are. Smaller ones count only if they clearly fail.
        """
        large, small = self._parts(gate)
        if gate.change:
            return "inconclusive" if large else "pass"
        if code == GAP:
            return "fail" if self._clearly_fails(gate, large, alone=False) else "pass"
        if len(small) > 1:
            small.append(np.concatenate(small))
        if self._clearly_fails(gate, [rows for rows in small if self._size(gate, rows) >= FEWEST_ROWS]):
            return "fail"
        found = [standing(trial.limits, trial.found) for trial in self._trials(gate, large, alone=False)]
        return min(found, key=WORST_FIRST.index, default="pass")

    def _size(self, gate: Gate, rows: Ints) -> int:
        counting = self.of.weight if gate.measure in WITHOUT_LABELS else self.of.measurable
        return int(np.count_nonzero(counting[rows]))

    def _large(self, gate: Gate, parts: list[Ints]) -> list[Ints]:
        return [rows for rows in parts if self._size(gate, rows) >= self.least]

    def _parts(self, gate: Gate) -> tuple[list[Ints], list[Ints]]:
        """The rows of the large groups that aren't shown on their own, and of the small groups."""
        parts, hidden = members(self.listed.codes, len(self.listed.labels)), []
        for rows in parts:
            group = self.segment.groups[self.shown.codes[rows[0]]]
            if group.pooled or (group.labels == "withheld" and gate.measure not in WITHOUT_LABELS):
                hidden.append(rows)
        return self._large(gate, hidden), [rows for rows in parts if self._size(gate, rows) < self.least]

    def _trials(self, gate: Gate, parts: list[Ints], alone: bool) -> list[GateFigure]:
        """The figures that the gate judges for these sets of rows.

        With `alone`, each is compared with the reference only, since the best of many groups is partly luck.
        """
        if not parts:
            return []
        segment, labels = self.segment, gate.measure not in WITHOUT_LABELS
        # A leading space marks these stand-in groups, since no real group's name has one.
        extra = [
            Group(
                name=f" {at}", rows=len(rows), share=0, measures=self.of(rows, rows if labels else rows[:0])
            )
            for at, rows in enumerate(parts)
        ]
        reference, by = segment.reference, "named" if alone else segment.reference_by
        if reference is None:
            reference, by = choose_reference(extra)
        kept = [group for group in segment.groups if group.name == reference or not (alone or group.pooled)]
        whole = segment.model_copy(
            update={"groups": kept + extra, "reference": reference, "reference_by": by}
        )
        return [
            trial
            for trial in group_trials(gate, with_ratios(whole))
            if any(group and group.name.startswith(" ") for group in (trial.group, trial.against))
        ]

    def _clearly_fails(self, gate: Gate, parts: list[Ints], alone: bool = True) -> bool:
        """Among many small groups some fail by chance, so the test has Bonferroni's correction for their number."""
        trials = self._trials(gate, parts, alone)
        bar = NormalDist().inv_cdf(1 - 0.025 / max(len(parts), 1))
        return any(_errors_beyond(trial) > bar for trial in trials)


def _errors_beyond(trial: GateFigure) -> float:
    if standing(trial.limits, trial.found) != "fail":
        return 0.0
    limits = [limit for limit in (trial.limits.min, trial.limits.max) if limit is not None]
    return min(abs(errors_above(trial.found, limit)) for limit in limits)
