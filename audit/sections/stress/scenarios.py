"""What each declared scenario does to scores, decisions and grades."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.data.scored import Scored, masses, score, weights
from audit.errors import InputError
from audit.results.base import Estimate
from audit.sections.grades.scale import RatingScale
from audit.sections.results import Results
from audit.sections.segments.by_group import segments
from audit.sections.segments.group_measures import Measurer, Measures, with_ratios
from audit.sections.segments.result import Segment
from audit.sections.segments.shared_groups import label_free_groups
from audit.sections.stress.changing import RowChanger, amounts
from audit.sections.stress.deciding import decisions_of
from audit.sections.stress.grade_moves import grade_moves
from audit.sections.stress.result import Scenario
from audit.sections.subject import ModelSubject
from audit.stats import intervals
from audit.stats.columns import is_number


class ChangeMeasurer(Measurer):
    """Measures changed rows, and how far they are from what they were."""

    def __init__(self, before: Scored, after: Scored) -> None:
        super().__init__(after)
        self.mass, self.moved = masses(after.data), after.scores - before.scores
        decided, adverse = decisions_of(before), before.adverse
        self.changed = None if decided is None else decided != decisions_of(after)
        self.gained = None if adverse is None or self.adverse is None else 1.0 * adverse - self.adverse

    def __call__(self, at: Ints, for_labels: Ints) -> Measures:
        found, weight = super().__call__(at, for_labels), self.weight[at]
        if self.scored.policy.task != "multiclass":
            found["prediction_change"] = intervals.mean(self.moved[at], self.mass[at]).estimate
        if self.gained is not None:
            found["favourable_change"] = _net_share(self.gained[at], weight)
        if self.changed is not None:
            found["changed_decisions"] = intervals.share(self.changed[at], weight).estimate
        return found

    def by_class(self) -> dict[str, Measures]:
        policy = self.scored.policy
        return {
            name: {
                "mean_prediction": intervals.mean(self.scored.scores[:, at], self.mass).estimate,
                "prediction_change": intervals.mean(self.moved[:, at], self.mass).estimate,
            }
            for at, name in enumerate(policy.classes if policy.task == "multiclass" else ())
        }


def _net_share(gained: Floats, weight: Floats) -> Estimate:
    """The share that gains less the share that loses. Unlike a mean's, its interval has width if none does."""
    up, down = (intervals.share(moved, weight).estimate for moved in (gained > 0, gained < 0))
    if up.value is None or down.value is None:
        return intervals.UNKNOWN
    # No row is in both shares, so they are negatively correlated (Newcombe's method for paired data).
    odds = up.value * down.value / max((1 - up.value) * (1 - down.value), 1e-300)
    correlation, net = min(odds, 1.0) ** 0.5, up.value - down.value

    def reach(first: float, second: float) -> float:
        return float(np.sqrt(first**2 + second**2 + 2 * correlation * first * second))

    assert up.low is not None and up.high is not None and down.low is not None and down.high is not None
    return Estimate(
        value=net,
        low=net - reach(up.value - up.low, down.high - down.value),
        high=net + reach(up.high - up.value, down.value - down.low),
    )


def scenario(name: str, subject: ModelSubject, results: Results) -> Scenario:
    config, before, model = subject.config, subject.test, subject.model
    changer, X, weight = RowChanger(subject, model), before.data.X, weights(before.data)
    try:
        rows, prediction, changes = changer.scored(config.scenarios[name], X)
    except InputError as error:
        raise InputError(f"scenarios.{name}: {error}") from error
    features = [change.feature for change in changes]
    touched = (X[features].ne(rows[features]) & rows[features].notna()).any(axis=1).to_numpy()
    if 0 < np.count_nonzero(weight[touched]) < config.report.min_group:
        return Scenario(name=name, changes=changes, withheld=True)

    after = score(model, replace(before.data, X=rows, y=None), prediction, before.policy)
    measurer, everyone = ChangeMeasurer(before, after), np.arange(len(X))
    measures = measurer(everyone, everyone)
    measures["outside_range"] = intervals.share(
        _pushed_out(subject, changer, rows, features), weight
    ).estimate
    grades = []
    if scale := RatingScale.of(config, before.policy):
        was, now = scale.grade_of(before), scale.grade_of(after)
        measures["changed_grades"] = intervals.share(was != now, weight).estimate
        grades = grade_moves(before, now - was, config)
    return Scenario(
        name=name,
        changes=changes,
        measures=measures,
        changed_decisions=measures.get("changed_decisions", intervals.UNKNOWN).value,
        range_of="train" if subject.train else "test",
        classes=measurer.by_class(),
        grades=grades,
        segments=_by_group(name, subject, results, measurer),
    )


def _pushed_out(subject: ModelSubject, changer: RowChanger, rows: pd.DataFrame, features: list[str]) -> Bools:
    """Whether a changed feature, or a number derived from one, was inside the known range and no longer is."""
    model = subject.model
    names = [model.players[at] for at in model.players_of([model.names.index(name) for name in features])]
    frames = [subject.side("train").data.X, subject.test.data.X, rows]
    known, before, after = map(model.player_values, frames) if len(names) > len(features) else frames

    def outside(column: pd.Series, name: str) -> Bools:
        if not is_number(column):
            return np.asarray(column.notna() & ~column.isin(known[name].unique()))
        codes = changer.codes.get(name, ())
        seen = known[name][amounts(known[name], codes)]
        return np.asarray(
            column.notna() & ~column.isin(list(codes)) & ~column.between(seen.min(), seen.max())
        )

    judged = [name for name in names if name in features or all(is_number(X[name]) for X in (known, after))]
    pushed = [outside(after[name], name) & ~outside(before[name], name) for name in judged]
    return np.asarray(np.any(pushed, axis=0))


def _by_group(name: str, subject: ModelSubject, results: Results, measurer: ChangeMeasurer) -> list[Segment]:
    config = subject.config
    gates = [gate.model_copy(update={"scenario": None}) for gate in config.gates if gate.scenario == name]
    gated = [set(gate.segment) for gate in gates]
    before = {
        tuple(each.columns): each
        for each in results.evidence.segments
        if each.protected or set(each.columns) in gated
    }
    if not before:
        return []
    specs = [spec for spec in config.segments if tuple(spec.columns) in before]
    narrowed = config.model_copy(update={"segments": specs, "gates": gates})
    found = []
    for segment in segments(measurer, subject.once(label_free_groups), narrowed):
        # The reference stays, so that a ratio can be set beside what it was.
        kept = before[tuple(segment.columns)].model_dump(include={"reference", "reference_by", "of_score"})
        found.append(with_ratios(segment.model_copy(update=kept | {"overall": {}})))
    return found
