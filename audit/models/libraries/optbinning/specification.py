"""The settings and bins of optbinning's scorecards, and of its binning as a step of a pipeline."""

import copy
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Ints
from audit.models.libraries.family import descends_from
from audit.models.specification.reader import KeptBin, KeptBins, Reader, Weights
from audit.stats.columns import MISSING

# The column of its table that each of a transform's metrics takes.
_METRICS = {"woe": "WoE", "event_rate": "Event rate", "mean": "Mean"}


class OptbinningReader(Reader):
    @property
    def _is_card(self) -> bool:
        return descends_from(self.thing, "Scorecard")

    def settings(self) -> dict[str, Any]:
        listed = ("variable_names", "categorical_variables", "name")
        return {name: value for name, value in super().settings().items() if name not in listed}

    def inner(self) -> dict[str, Any]:
        if not self._is_card:
            return {}
        return {"binning_process": self.thing.binning_process_, "estimator": self.thing.estimator_}

    def weights(self) -> Weights | None:
        found = super().weights()
        return found and found._replace(note="A scorecard keeps no standard errors.")

    def base_points(self) -> float:
        return float(np.sum(self.thing.intercept_)) if self._is_card else 0.0

    def bins(self) -> list[KeptBins]:
        process = self.thing.binning_process_ if self._is_card else self.thing
        if not descends_from(process, "BinningProcess"):
            return []
        # An unscaled card's table has each coefficient times the bin's value, which the section works out itself.
        card = self.thing.table() if self._is_card and self.thing.scaling_method else None
        usual = getattr(self.family(), "metrics", {}) if self._is_card else {}
        variables, found = list(process.variable_names), []
        for name in process.get_support(names=True):
            binned = process.get_binned_variable(name)
            if type(binned).__name__ in ("OptimalBinning", "ContinuousOptimalBinning"):
                points = None if card is None else card["Points"][card["Variable"] == name].tolist()
                metrics = usual | (process.binning_transform_params or {}).get(name, {})
                places = partial(_places, binned, name, variables.index(name))
                found.append(KeptBins(str(name), _bins(binned, metrics, points), places))
        return found


def _table(binned: Any) -> pd.DataFrame:
    return copy.copy(binned.binning_table).build(add_totals=False)  # building writes to the object


def _specials(binned: Any) -> dict[str, Any]:
    codes = binned.special_codes
    if isinstance(codes, dict):
        return {f"special: {name}": np.atleast_1d(np.array(each, object)) for name, each in codes.items()}
    return {"special codes": [] if codes is None else codes}


def _holdings(binned: Any) -> list[Any]:
    if binned.dtype == "numerical":
        return list(pairwise([-np.inf, *map(float, binned.splits), np.inf]))
    return [list(levels) for levels in binned.splits]


def _bins(binned: Any, metrics: dict[str, Any], points: list[float] | None) -> list[KeptBin]:
    table, usual, specials = _table(binned), _holdings(binned), list(_specials(binned))
    binary = "Event" in table
    column = _METRICS.get(metrics.get("metric") or ("woe" if binary else "mean"))
    # Special codes and blanks get a fixed value, unless the transform is told to take their own.
    fixed = ["empirical"] * len(usual) + [metrics.get("metric_special", 0)] * len(specials)
    fixed.append(metrics.get("metric_missing", 0))
    return [
        KeptBin(
            holds,
            rows=int(row["Count"]),
            total=float(row["Event" if binary else "Sum"]),
            applied=None if column is None else float(row[column] if value == "empirical" else value),
            points=None if points is None else float(points[at]),
        )
        for at, (holds, value, row) in enumerate(
            zip([*usual, *specials, MISSING], fixed, table.to_dict("records"), strict=True)
        )
    ]


def _places(binned: Any, name: str, position: int, X: Any) -> Ints:
    cells = X[name] if isinstance(X, pd.DataFrame) else pd.Series(X[:, position])
    usual, specials = _holdings(binned), _specials(binned)
    if binned.dtype == "numerical":
        places = np.digitize(cells.to_numpy(float), binned.splits)
    else:
        places = np.full(len(cells), -1)
        for at, levels in enumerate(usual):
            places[cells.isin(levels).to_numpy()] = at
    for at, codes in enumerate(specials.values(), len(usual)):
        places[cells.isin(list(codes)).to_numpy()] = at
    return np.where(cells.isna(), len(usual) + len(specials), places)


READER = OptbinningReader
