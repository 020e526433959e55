"""A declared scenario, applied to rows."""

from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats
from audit.config.schema import ChangeConfig
from audit.config.typed import as_text
from audit.data.level_names import level_for
from audit.data.parsing.levels import Levels, loose
from audit.errors import InputError, suggest
from audit.models.model import Model
from audit.sections.codes import special_codes
from audit.sections.privacy.stored import masked_columns
from audit.sections.stress.result import FeatureChange
from audit.sections.subject import Subject
from audit.stats.columns import is_number, shown
from audit.stats.sampling import take
from audit.threads import slices

_BATCH_CELLS = 4_000_000


def amounts(column: pd.Series, codes: Collection[float]) -> Bools:
    """Whether each value is a real amount, and not a blank, an infinity or a special code."""
    values = column.to_numpy(np.float64)
    return np.asarray(np.isfinite(values) & ~np.isin(values, list(codes)))


def predicted(model: Model, X: pd.DataFrame) -> Floats:
    batches = slices(len(X), max(1, _BATCH_CELLS // X.shape[1]))
    return np.concatenate([model.predict(take(X, batch)) for batch in batches])


def with_columns(X: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """`X` with these columns' values, in the types that it has."""
    changed = X.copy(deep=False)
    for name, values in columns.items():
        changed[name] = pd.Series(values, X.index, np.float64 if is_number(X[name]) else object)
    return changed


class RowChanger:
    """Makes a scenario's rows. Its methods raise an InputError if the scenario doesn't suit the model."""

    def __init__(self, subject: Subject, model: Model) -> None:
        self.subject, self.model, self.X = subject, model, subject.test.data.X
        self.codes = subject.once(special_codes)

    def scored(
        self, declared: Mapping[str, ChangeConfig], X: pd.DataFrame
    ) -> tuple[pd.DataFrame, Floats, list[FeatureChange]]:
        """The changed rows, their predictions, and what was done.

        Values are exact, unless the model refuses fractions in a column of whole numbers.
        """
        exact = {name: self.column(name, change, X) for name, change in declared.items()}
        made_fractions = [
            name
            for name, values in exact.items()
            if declared[name].set is None and _whole(self.X[name].to_numpy()) and not _whole(values)
        ]
        # Rounding one column at a time keeps the others exact, where that is enough.
        attempts = dict.fromkeys([(), *((name,) for name in made_fractions), tuple(made_fractions)])
        for rounded in attempts:
            rows = with_columns(X, exact | {name: self._rounded(name, exact[name], X) for name in rounded})
            try:
                return rows, predicted(self.model, rows), self._described(declared, exact, rounded)
            except InputError as error:
                refusal = error
        raise InputError(f"The model can't score the rows as this scenario changes them. {refusal}")

    def column(self, name: str, change: ChangeConfig, X: pd.DataFrame) -> Any:
        if change.set is not None:
            known = ("0", "1") if is_number(X[name]) else set(map(as_text, self.X[name].dropna().unique()))
            text = level_for(self.subject.config, name, change.set, known)
            if is_number(X[name]):
                return np.full(len(X), self._number(name, text))
            return np.full(len(X), self._level(name, text), object)
        if not is_number(X[name]):
            raise InputError(f"'{name}' holds levels or dates, so times and plus don't apply. Use set.")
        values = X[name].to_numpy(np.float64)
        with np.errstate(all="ignore"):
            moved = values * (1 if change.times is None else change.times) + (change.plus or 0)
        real = amounts(X[name], self.codes.get(name, ()))
        if not np.isfinite(moved[real]).all():
            raise InputError(f"It makes '{name}' too large to hold. Use a smaller change.")
        return np.where(real, moved, values)

    def _rounded(self, name: str, values: Floats, X: pd.DataFrame) -> Floats:
        """A half is rounded away from the row's own value, so that it counts as a move."""
        return np.where(values > X[name].to_numpy(), np.floor(values + 0.5), np.ceil(values - 0.5))

    def _number(self, name: str, text: str) -> float:
        if not isinstance(number := loose(text), Decimal) or not np.isfinite(float(number)):
            raise InputError(f"'{name}' holds numbers, and '{text}' isn't one.")
        return float(number)

    def _level(self, name: str, text: str) -> Any:
        """The level as the model holds it. It must be one that the model or the data has."""
        known = self.model.features[self.model.names.index(name)].levels
        sides = [side.data.X[name] for side in (self.subject.test, self.subject.train) if side]
        levels = Levels(list(dict.fromkeys([*known, *(each for side in sides for each in side.unique())])))
        if (at := levels.find(text)) is not None:
            return levels.values[at]
        if name in self.subject.date_features:
            return text
        # The message may end up in a log, so it names only what a report could.
        report, counts = self.subject.config.report, self.X[name].value_counts()
        common = [] if name in self.subject.once(masked_columns) else counts.index[counts >= report.min_group]
        raise InputError(f"'{name}' has no level '{text}'.{suggest(text, map(as_text, common))}")

    def _described(
        self, declared: Mapping[str, ChangeConfig], columns: Mapping[str, Any], rounded: Sequence[str]
    ) -> list[FeatureChange]:
        redact = self.subject.once(masked_columns)
        return [
            FeatureChange(feature=name, set=shown(columns[name][0], is_number(self.X[name])))
            if change.set is not None
            else FeatureChange(
                feature=name,
                times=change.times,
                plus=change.plus,
                kept_codes=[] if name in redact else list(self.codes.get(name, ())),
                rounded=name in rounded,
            )
            for name, change in declared.items()
        ]


def _whole(values: Floats) -> bool:
    return bool((values[np.isfinite(values)] % 1 == 0).all())
