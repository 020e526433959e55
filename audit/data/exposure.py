"""Whether a model predicts a rate per unit of exposure. Few models keep that, so the rows have to show it."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.config.schema import Config, ReadConfig
from audit.data.dataset import Dataset
from audit.data.dataset_reader import ColumnPlan, DatasetReader
from audit.data.sources.table import Table
from audit.errors import InputError
from audit.models.model import Model
from audit.stats.sampling import evenly_spread, take
from audit.text import fold

_NAME = re.compile(r"exposure|(^|_)expos?($|_)|(policy|car|vehicle|person)_?years|years_at_risk|^duration$")
_TRIAL_ROWS = 20_000
# Totals that are within this factor of each other agree. Beyond the next, they are on different scales.
_NEAR, _FAR = 1.25, 3.0
_CLEAR = 4  # standard errors
_FEWEST_FRACTIONS = 10
_FLAT = 0.15  # of the rise with exposure that a rate implies; real claims can show as little as half of it


def named_like_exposure(columns: Iterable[str]) -> list[str]:
    """The columns whose names suggest an exposure, and not its logarithm."""
    return [name for name in columns if _NAME.search(fold(name)) and not re.match("log|ln", fold(name))]


def is_for_counts(model: Model) -> bool:
    """Whether its loss is Poisson's, or Tweedie's for amounts that are often zero."""
    return 1 <= (model.tweedie_power or 0) < 2


def numbers_in(
    table: Table,
    position: int,
    read: ReadConfig | None = None,
    take_rows: Callable[[DatasetReader], Dataset] = DatasetReader.whole,
) -> Floats | None:
    """A column that the config may not name. None unless it holds numbers."""
    plan = ColumnPlan({"column": position}, segments=["column"], audited=False)
    try:
        found = take_rows(DatasetReader(table, plan, read)).segments
    except InputError:
        return None
    if found is None or not pd.api.types.is_numeric_dtype(found["column"]):
        return None
    return found["column"].to_numpy(float, na_value=np.nan)


def holds_rates(y: Floats, exposure: Floats) -> bool:
    """Whether the outcomes are counts already divided by the exposure: fractions that it makes whole again."""
    fractional = (y % 1 > 0) & (exposure > 0)
    counts = y[fractional] * exposure[fractional]
    whole = (np.abs(counts - counts.round()) < 0.01) & (counts > 0.5)
    # Even amounts can come out whole, if the exposure is a round number.
    uneven = exposure[fractional] % 1 > 0
    return bool(uneven.sum() >= _FEWEST_FRACTIONS and whole.mean() > 0.9)


class Totals:
    """The total outcome against the total prediction, on a sample of the labelled rows."""

    def __init__(
        self,
        model: Model | Floats,
        X: pd.DataFrame,
        y: Floats,
        exposure: Floats,
        weight: Floats | None = None,
    ) -> None:
        """`model` may be its predictions for the rows of `X`."""
        usable = np.flatnonzero(~np.isnan(y) & (exposure > 0))
        at = usable[evenly_spread(len(usable), _TRIAL_ROWS)]
        self.y, self.exposure = y[at], exposure[at]
        if isinstance(model, np.ndarray):
            self.predicted = model[at]
        else:
            self.predicted = model.predict(take(X, at))[:, 0] if len(at) else self.y
        if weight is not None:
            self.y, self.predicted = self.y * weight[at], self.predicted * weight[at]

    def ratio(self, per_exposure: bool) -> float:
        """Actual over expected, with the predictions read as rates or else as they stand."""
        total = self._expected(per_exposure).sum()
        return float(self.y.sum() / total) if total > 0 else np.nan

    def is_off(self, per_exposure: bool, factor: float = _NEAR) -> bool:
        """Whether the totals differ by that factor, and by more than noise."""
        expected, ratio = self._expected(per_exposure), self.ratio(per_exposure)
        if not ratio > 0 or 1 / factor < ratio < factor:
            return False
        variance = np.square(self.y - expected).sum()
        return bool(abs(self.y.sum() - expected.sum()) > _CLEAR * np.sqrt(variance))

    def shows(self) -> Literal["rates", "outcomes"] | None:
        """What the model predicts, if one reading is clearly off and the other far nearer."""
        if not (self.ratio(True) > 0 and self.ratio(False) > 0):
            return None
        as_rates, as_outcomes = (abs(np.log(self.ratio(each))) for each in (True, False))
        if self.is_off(False) and as_rates < as_outcomes / 3:
            return None if self.ignores_exposure() else "rates"
        return "outcomes" if self.is_off(True) and as_outcomes < as_rates / 3 else None

    def ignores_exposure(self) -> bool:
        """Whether the outcomes clearly don't rise with the exposure, as those of a rate would.

        A model of claim sizes that is merely too high can match the totals of a rate by chance.
        """
        long = self.exposure > np.median(self.exposure)
        halves = [(self.y[at], self.predicted[at], self._expected(True)[at]) for at in (~long, long)]
        if not all(own.sum() > 0 for _, own, _ in halves):
            return False
        seen = [y.sum() / own.sum() for y, own, _ in halves]
        implied = [self.ratio(True) * as_rates.sum() / own.sum() for _, own, as_rates in halves]
        variance = sum(
            np.square((y - ratio * own) / own.sum()).sum()
            for (y, own, _), ratio in zip(halves, seen, strict=True)
        )
        rise, of_a_rate = seen[1] - seen[0], implied[1] - implied[0]
        return bool(rise < _FLAT * of_a_rate and of_a_rate - rise > _CLEAR * np.sqrt(variance))

    def _expected(self, per_exposure: bool) -> Floats:
        return self.predicted * self.exposure if per_exposure else self.predicted


def require_right_exposure(
    config: Config,
    model: Model,
    rows: Dataset,
    table: Table,
    take_rows: Callable[[DatasetReader], Dataset],
) -> None:
    """Stops if rates would be set against counts, since every measure of performance would then be wrong."""
    if rows.y is None or model.task != "regression" or model.predicts != "mean":
        return
    data = config.data
    inputs = {fold(feature.name) for feature in model.features if not feature.dropped}
    if rows.exposure is not None:
        if holds_rates(rows.y, rows.exposure):
            raise InputError(
                f"'{data.target}' holds rates, since it gives whole numbers when multiplied by "
                f"'{data.exposure}'. With data.exposure, data.target must be the count. Name that column, or "
                "else give the exposure as data.weight."
            )
        # An input such as `log_exposure` lets the model allow for the exposure itself.
        takes_it = any(fold(data.exposure or "") in name for name in inputs)
        if takes_it and Totals(model, rows.X, rows.y, rows.exposure, rows.weight).shows() == "outcomes":
            raise InputError(
                f"The model takes '{data.exposure}' as an input, and its predictions add up to the outcomes as "
                "they stand. So it predicts no rate, and the exposure would count twice. Remove data.exposure."
            )
        return
    for name in named_like_exposure(table.columns):
        if fold(name) in inputs or fold(name) == fold(data.target or ""):
            continue
        exposure = numbers_in(table, table.columns.index(name), data.read, take_rows)
        if exposure is None or len(exposure) != len(rows) or holds_rates(rows.y, exposure):
            continue
        is_weight = fold(data.weight or "") == fold(name)
        totals = Totals(model, rows.X, rows.y, exposure, None if is_weight else rows.weight)
        far_off = is_for_counts(model) and totals.is_off(False, _FAR) and not totals.ignores_exposure()
        if far_off or totals.shows() == "rates":
            instead = ", in place of data.weight" if is_weight else ""
            raise InputError(
                f"The model seems to predict a rate per unit of '{name}': as they stand, the outcomes add up "
                f"to {totals.ratio(False):.2f} times its predictions. Set data.exposure: {name}{instead}. If "
                "the model predicts the outcome itself, rename that column."
            )
