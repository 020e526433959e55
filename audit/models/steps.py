"""Follows each input column through scikit-learn's own steps, which needs no rows. `probing/` learns any others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from audit.models.libraries.family import Input
from audit.models.libraries.registry import Families, known_class
from audit.models.wrappers import Selection, is_pipeline, members, unwrap

_SCALERS = {
    "Binarizer",
    "MaxAbsScaler",
    "MinMaxScaler",
    "PowerTransformer",
    "QuantileTransformer",
    "RobustScaler",
    "StandardScaler",
}


class Column(NamedTuple):
    owner: int  # the input that it is made from
    raw: bool  # it still holds that input's own values, blanks aside


class Trace:
    """What a model's steps want of each input, and which input each of the last step's columns comes from.

    Each method takes the columns that go into a step, and gives those that come out. It gives None, and so
    `columns` is None, once a step is met that may mix its columns.
    """

    def __init__(self, estimator: Any, width: int, families: Families) -> None:
        self._families = families
        self.inputs = [Input("unknown")] * width
        self.read: set[int] = set()  # inputs that some step looks at
        self.columns = self._model(estimator, [Column(at, True) for at in range(width)]) if width else None

    def _model(self, estimator: Any, columns: list[Column], inside: bool = False) -> list[Column] | None:
        steps, final = unwrap(estimator)
        fed = self._chain(steps, columns)
        if fed is None:
            return None
        if inner := members(final):
            for member in inner:
                self._model(member, fed, inside=True)
            if getattr(final, "passthrough", False):
                self._want(fed, [Input("unknown")] * len(fed))
            return fed
        family = self._families.of(final)
        # Only on its own is an estimator that picks columns by name sure to get them in its own order.
        reordered = family.picks_by_name and (inside or steps or is_pipeline(estimator))
        if family.width() not in (None, len(fed)) or reordered:
            return self._unknown(fed)
        self._want(fed, family.inputs(len(fed)))
        return fed

    def _chain(self, steps: Sequence[Any], columns: list[Column]) -> list[Column] | None:
        for step in steps:
            made = self._step(step, columns)
            if made is None:
                return None
            columns = made
        return columns

    def _step(self, step: Any, columns: list[Column]) -> list[Column] | None:
        if not columns or step == "drop":
            return []
        if step in (None, "passthrough"):
            return columns
        if isinstance(step, Selection):
            return [columns[at] for at in np.arange(len(columns))[step.places]]
        kind = known_class(step)[1]
        if getattr(step, "n_features_in_", len(columns)) != len(columns):
            return self._unknown(columns)
        if kind == "Pipeline":
            return self._chain([inner for _, inner in step.steps], columns)
        if kind == "FrozenEstimator":
            return self._step(step.estimator, columns)
        if kind == "ColumnTransformer":
            return self._joined(
                [
                    self._step(part, [columns[at] for at in places_in(step, chosen)])
                    for _, part, chosen in step.transformers_
                ]
            )
        if kind == "FeatureUnion":
            return self._joined([self._step(part, columns) for _, part in step.transformer_list])
        if kind == "FunctionTransformer" and step.func is None:
            return columns
        self.read.update(column.owner for column in columns)
        return self._transformer(step, kind, columns)

    def _transformer(self, step: Any, kind: str, columns: list[Column]) -> list[Column] | None:
        if kind == "SimpleImputer":
            numeric = step.statistics_.dtype.kind in "fiu"
            wanted = Input("number" if numeric else "unknown", blank_is_none=step.missing_values is None)
            self._want(columns, [wanted] * len(columns))
            kept = np.flatnonzero(pd.notna(step.statistics_) | step.keep_empty_features)
            flagged = step.indicator_.features_ if step.add_indicator else ()
            return [columns[at] for at in kept] + [Column(columns[at].owner, False) for at in flagged]
        if kind == "MissingIndicator":
            return [Column(columns[at].owner, False) for at in step.features_]
        if kind and hasattr(step, "get_support"):
            self._want(columns, [Input()] * len(columns))
            return [columns[at] for at in step.get_support(indices=True)]

        if kind in ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder"):
            self._want(columns, [category(levels) for levels in step.categories_])
        elif kind and kind != "FunctionTransformer" and "feature_extraction" not in type(step).__module__:
            self._want(columns, [Input()] * len(columns))
        widths = _widths(step, kind)
        if widths is None:
            return self._unknown(columns)
        owners = np.repeat([column.owner for column in columns], widths)
        return [Column(int(owner), False) for owner in owners]

    def _want(self, columns: list[Column], wanted: Sequence[Input]) -> None:
        """Notes what a step asks of its columns. That says something of an input only while it is unchanged."""
        for (owner, raw), new in zip(columns, wanted, strict=True):
            if new.read:
                self.read.add(owner)
            if raw:
                self.inputs[owner] = _merged(self.inputs[owner], new)

    def _unknown(self, columns: list[Column]) -> list[Column] | None:
        self.read.update(column.owner for column in columns)
        return None

    def _joined(self, parts: list[list[Column] | None]) -> list[Column] | None:
        columns = [column for part in parts for column in part or ()]
        return self._unknown(columns) if None in parts else columns


def traced_columns(steps: Sequence[Any], final: Any, width: int, families: Families) -> list[Column] | None:
    """The columns that `final` gets from these steps; None if one of them isn't known."""
    chain = Pipeline([(str(at), step) for at, step in enumerate([*steps, final])])
    return Trace(chain, width, families).columns


def category(levels: NDArray[Any]) -> Input:
    """The input of a step that was fitted on these levels, blanks included."""
    present = tuple(v.item() if isinstance(v, np.generic) else v for v in levels if not pd.isna(v))
    form: Any = "objects" if levels.dtype == object else "values"
    return Input("category", present, form, blank_is_none=any(level is None for level in levels))


def _widths(step: Any, kind: str) -> Any:
    """How many columns a reviewed transformer makes of each one that it takes; None for any other."""
    if kind in _SCALERS or kind == "OrdinalEncoder":
        return 1
    if kind == "OneHotEncoder":
        return _one_hot_widths(step)
    if kind == "TargetEncoder":
        return len(step.classes_) if step.target_type_ == "multiclass" else 1
    if kind == "KBinsDiscretizer":
        return 1 if step.encode == "ordinal" else step.n_bins_
    if kind == "SplineTransformer":
        return step.n_features_out_ // step.n_features_in_
    if kind == "PolynomialFeatures" and step.n_features_in_ == 1:
        return step.n_output_features_
    if kind == "FunctionTransformer" and isinstance(step.func, np.ufunc) and step.func.nin == 1:
        return 1
    return None


def _one_hot_widths(encoder: Any) -> list[int]:
    """A column for each level, less a dropped one, and with the infrequent ones sharing one."""
    nothing = [None] * len(encoder.categories_)
    dropped = nothing if encoder.drop_idx_ is None else encoder.drop_idx_
    infrequent = getattr(encoder, "infrequent_categories_", nothing)
    return [
        len(levels) - (drop is not None) - (0 if rare is None else len(rare) - 1)
        for levels, drop, rare in zip(encoder.categories_, dropped, infrequent, strict=True)
    ]


def places_in(transformer: Any, chosen: Any) -> list[int]:
    """The positions of the columns that one part of a ColumnTransformer takes, given by name, number or mask."""
    places = pd.Series(range(transformer.n_features_in_), getattr(transformer, "feature_names_in_", None))
    if isinstance(chosen, slice):
        keys = [chosen.start, chosen.stop]
    else:
        chosen = keys = [chosen] if np.isscalar(chosen) else list(chosen)
    by_name = any(isinstance(key, str) for key in keys)
    return list((places.loc if by_name else places.iloc)[chosen])


def single_input_spans(steps: Sequence[Any]) -> list[slice]:
    """The runs of the last step's columns that it makes from one column each, if it is a ColumnTransformer."""
    last = steps[-1] if steps else None
    if last is None:
        return []
    if is_pipeline(last):
        return single_input_spans([step for _, step in last.steps])
    if known_class(last)[1] in _SCALERS:
        return single_input_spans(steps[:-1])
    parts = last.transformers_ if known_class(last)[1] == "ColumnTransformer" else ()
    return [last.output_indices_[name] for name, _, chosen in parts if len(places_in(last, chosen)) == 1]


def _merged(old: Input, new: Input) -> Input:
    """What satisfies two steps that read the same input."""
    return replace(
        max(old, new, key=lambda wanted: ("unknown", "number", "category").index(wanted.kind)),
        levels=tuple(dict.fromkeys(old.levels + new.levels)),
        form=old.form if new.form == "values" or old.form not in ("values", "objects") else new.form,
        blank_is_none=old.blank_is_none or new.blank_is_none,
    )


def stored_inputs(estimator: Any, families: Families) -> tuple[list[str] | None, int]:
    """The names of the columns that a model was fitted on, and their number or 0, as far as it knows them."""
    steps, final = unwrap(estimator)
    if inner := steps[:1] or members(final):
        found = [stored_inputs(part, families) for part in inner]
        # A member with a formula may name only some of the columns, so the others' names come first.
        picking = [families.of(part).picks_by_name for part in inner]
        if all(picking):
            names = list(dict.fromkeys(name for own, _ in found for name in own or ()))
            return names, len(names)
        found = [stored for stored, picks in zip(found, picking, strict=True) if not picks]
        # LightGBM loses the spaces in names, so a member that has kept them knows best.
        return max(found, key=lambda stored: (bool(stored[0]), "".join(stored[0] or ()).count(" ")))
    family = families.of(final)
    return family.names(), family.width() or 0
