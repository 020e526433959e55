"""Partial dependence with ICE lines, two-way dependence, and accumulated local effects."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.explainers.what_if import replaced
from audit.models.model import Model
from audit.sections.dependence.grids import Grid, donors_for, make_grid
from audit.sections.dependence.result import Dependence, LocalEffects, PairDependence
from audit.sections.privacy.curves import pooled_lines
from audit.sections.privacy.values import Crowd
from audit.stats.classes import for_class
from audit.stats.sampling import sample, shares, take
from audit.threads import slices

_ICE_LINES = 24
_ICE_DIGITS = 4  # of the lines' span
_PAIR_POINTS = 14
_HELD_CELLS = 8_000_000  # predictions held at once
_FEATURES_AT_ONCE = 8
_LOCAL_BINS = 20
# A row's curve goes against a direction if it loses this share of the predictions' 5th to 95th percentile range.
_MATERIAL = 0.1
_ROUNDING = 1e-6  # of a prediction: a smaller change may be no more than rounding


def ice_curves(model: Model, X: pd.DataFrame, grids: Mapping[str, Grid]) -> Iterator[Floats]:
    """For each feature, (points, rows, outputs)."""
    if not grids:
        return iter(())
    donors = donors_for(X, {name: grid.points for name, grid in grids.items()})
    groups = [[model.names.index(name)] for name in grids]
    return replaced(model, X, groups, donors, counts=[len(grid.points) for grid in grids.values()])


def pair_predictions(model: Model, X: pd.DataFrame, grids: Mapping[str, Grid]) -> Iterator[Floats]:
    """Batches of (points, rows, outputs) for two features set together. The second changes fastest."""
    (first, down), (second, across) = grids.items()
    downs, acrosses = np.repeat(down.points, len(across.points)), np.tile(across.points, len(down.points))
    group = [model.names.index(name) for name in grids]
    for batch in slices(len(downs), max(1, _HELD_CELLS // (len(X) * model.outputs))):
        yield from replaced(model, X, [group], donors_for(X, {first: downs[batch], second: acrosses[batch]}))


@dataclass(frozen=True)
class Sweep:
    """The rows that features are swept over, and the class that is watched."""

    model: Model
    whole: pd.DataFrame  # sets the grids
    X: pd.DataFrame  # a sample of it
    weight: Floats | None
    prediction: Floats
    watched: int | None
    dates: Collection[str] = ()
    min_rows: int = 1
    codes: Mapping[str, Collection[float]] = field(default_factory=dict)

    def grid(self, name: str, size: int) -> Grid | None:
        """None if a feature varies, but too few rows share its values for two of them to be shown."""
        column = self.whole[name]
        grid = make_grid(
            column, size, dated=name in self.dates, min_rows=self.min_rows, codes=self.codes.get(name, ())
        )
        if pd.isna(grid.points[0]):
            return grid if column.isna().all() else None
        return grid if len(grid.points) > 1 or column.nunique() == 1 else None

    def curves(self, features: list[str], size: int, seed: int) -> list[Dependence]:
        grids = {name: grid for name in features if (grid := self.grid(name, size))}
        return [
            self._summarise(name, grid, ice, by_class, seed + 1 + self.model.names.index(name))
            for (name, grid), (ice, by_class) in zip(grids.items(), self._swept(grids), strict=True)
        ]

    def _swept(self, grids: Mapping[str, Grid]) -> Iterator[tuple[Floats, dict[str, list[float]]]]:
        """For each feature, the watched class's (points, rows), and the average curve of each of many classes."""
        if self.model.task != "multiclass":
            yield from (
                (self._watch(predictions), {}) for predictions in ice_curves(self.model, self.X, grids)
            )
            return
        for batch in slices(len(grids), _FEATURES_AT_ONCE):
            yield from self._swept_in_blocks(dict(list(grids.items())[batch]))

    def _swept_in_blocks(self, grids: Mapping[str, Grid]) -> Iterator[tuple[Floats, dict[str, list[float]]]]:
        """Every class's prediction at every point is held for only a block of rows at a time."""
        points, share = [len(grid.points) for grid in grids.values()], shares(self.weight, len(self.X))
        watched = [np.empty((count, len(self.X))) for count in points]
        averages = [np.zeros((count, self.model.outputs)) for count in points]
        for rows in slices(len(self.X), max(1, _HELD_CELLS // (max(points) * self.model.outputs))):
            for at, predictions in enumerate(ice_curves(self.model, take(self.X, rows), grids)):
                watched[at][:, rows] = self._watch(predictions)
                averages[at] += np.einsum("prc,r->pc", predictions, share[rows])
        for ice, average in zip(watched, averages, strict=True):
            yield ice, dict(zip(self.model.classes, average.T.tolist(), strict=True))

    def pair(self, first: str, second: str) -> PairDependence | None:
        down, across = (self.grid(name, _PAIR_POINTS) for name in (first, second))
        if not down or not across:
            return None
        batches = pair_predictions(self.model, self.X, {first: down, second: across})
        average = np.concatenate([self._mean(self._watch(predictions)) for predictions in batches])
        return PairDependence(
            features=(first, second),
            dates=(down.kind == "date", across.kind == "date"),
            grids=(down.values, across.values),
            average=average.reshape(len(down.points), -1).tolist(),
            label=self._label,
        )

    def local_effects(self, curve: Dependence, partner: str, correlation: float) -> LocalEffects | None:
        """Accumulated local effects (Apley and Zhu, 2020).

        Each row moves only across its own bin, so the model is asked nothing far from the data.
        """
        points = [point for point in curve.grid if isinstance(point, float)]
        if curve.kind != "number" or len(points) < 2:
            return None
        values = self.X[curve.feature].to_numpy(np.float64)
        weight = np.ones(len(values)) if self.weight is None else self.weight
        amounts = ~np.isin(values, list(self.codes.get(curve.feature, ())))
        rows = np.flatnonzero((values >= points[0]) & (values <= points[-1]) & (weight > 0) & amounts)
        edges = self._local_edges(curve.feature, values[rows])
        if len(edges) < 2:
            return None
        rows = rows[(values[rows] >= edges[0]) & (values[rows] <= edges[-1])]
        values, weight = values[rows], weight[rows]
        bins = np.maximum(np.searchsorted(edges, values) - 1, 0)
        X = self.X.iloc[rows].reset_index(drop=True)
        donors, group = donors_for(X, {curve.feature: edges}), [self.model.names.index(curve.feature)]
        (ends,) = replaced(self.model, X, [group], donors, np.array([bins, bins + 1]))
        low, high = self._watch(ends)
        effect = np.concatenate(
            [[0], np.cumsum(np.bincount(bins, weight * (high - low)) / np.bincount(bins, weight))]
        )
        effect += np.average(
            self._watch(self.prediction[rows]) - np.interp(values, edges, effect), weights=weight
        )
        return LocalEffects(
            correlated_with=partner, correlation=correlation, grid=edges.tolist(), effect=effect.tolist()
        )

    def _local_edges(self, name: str, values: Floats) -> Floats:
        """Quantiles, rounded where they are the value of only a few rows. No bin is empty."""
        bins = min(_LOCAL_BINS, len(values) // self.min_rows)
        if not bins:
            return np.empty(0)
        crowd = Crowd.of(self.whole[name].to_numpy(np.float64), self.min_rows)
        quantiles = np.quantile(values, np.linspace(0, 1, bins + 1), method="inverted_cdf")
        edges = np.unique([crowd.rounded(value) for value in quantiles])
        values = values[(values >= edges[0]) & (values <= edges[-1])]
        return (
            edges[np.unique([0, *np.maximum(np.searchsorted(edges, values), 1)])] if len(edges) > 1 else edges
        )

    def _summarise(
        self, name: str, grid: Grid, ice: Floats, by_class: dict[str, list[float]], seed: int
    ) -> Dependence:
        lines = pooled_lines(ice[:, sample(len(self.X), _ICE_LINES * self.min_rows, seed)].T, self.min_rows)
        if len(lines) and (span := np.ptp(lines)):
            lines = np.round(lines, _ICE_DIGITS - int(np.floor(np.log10(span))))
        present = ice[: len(grid.present)]
        ordered = grid.kind != "category" and len(present) > 1
        return Dependence(
            feature=name,
            kind=grid.kind,
            grid=grid.values,
            average=self._mean(ice).tolist(),
            label=self._label,
            by_class=by_class,
            ice=sorted(lines.tolist()),
            ice_rows=self.min_rows,
            share=grid.shares(self.X[name], self.weight).tolist(),
            falling_share=self._falling_share(present) if ordered else None,
            rising_share=self._falling_share(-present) if ordered else None,
            ends_lower_share=self._ends_lower_share(present) if ordered else None,
            ends_higher_share=self._ends_lower_share(-present) if ordered else None,
        )

    def _ends_lower_share(self, ice: Floats) -> float:
        return float(self._mean(ice[0] - ice[-1] > _ROUNDING * np.abs(ice[0])))

    def _falling_share(self, ice: Floats) -> float:
        own = self._watch(self.prediction)
        material = _MATERIAL * (np.ptp(np.quantile(own, [0.05, 0.95])) or np.ptp(own) or np.ptp(ice))
        return float(self._mean((np.maximum.accumulate(ice) - ice).max(axis=0) > material))

    def _watch(self, predictions: Floats) -> Floats:
        own = predictions[..., self.watched if self.model.task == "multiclass" else 0]
        return for_class(own, self.model.task, self.watched, total=self.model.probabilistic)

    def _mean(self, by_row: Floats) -> Floats:
        return np.asarray(np.average(by_row, axis=-1, weights=self.weight))

    @property
    def _label(self) -> str | None:
        return None if self.watched is None else self.model.classes[self.watched]
