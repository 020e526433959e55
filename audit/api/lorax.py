"""Single rows' Lorax contributions, beside where their values lie in the data."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from audit.api import arguments
from audit.api.answering import require_additive
from audit.arrays import Floats
from audit.data.align import class_position
from audit.data.ids import find_rows, id_frame
from audit.data.patterns import match_patterns, with_derived
from audit.data.sources.frames import in_memory
from audit.errors import InputError, suggest
from audit.explainers.attribution import (
    Explained,
    by_group,
    classes_to_explain,
    explain_rows,
    pattern_columns,
    why_no_lorax,
)
from audit.results.base import Task
from audit.sections.examples.distribution import Distribution
from audit.sections.examples.result import Example
from audit.stats.classes import for_class
from audit.stats.ranks import ranks_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Regex = str | re.Pattern[str]
_SUMMARY = ("mean", "mean_pctl", "stdev", "median", "p5", "p95")


class TheLorax:
    """Explains single rows by their Lorax contributions, beside where their values lie in the data.

    In a tree, each split on a row's path changes the prediction, and that change is credited to the split's
    feature. In a linear model, a contribution is the coefficient times the value.

    Parameters
    ----------
    model : estimator
        A fitted tree or linear model, or a pipeline that ends in one.
    test_mat : DataFrame or array
        The rows. Columns that the model doesn't use are ignored.
    name_patterns : iterable or mapping of regular expressions, optional
        Groups of features. See `set_name_patterns`.
    id_col : str or sequence of str, optional
        The column or columns that name a row. By default, the index does.
    task : {"regression", "binary", "multiclass"}, optional
        What the model predicts, if it doesn't say so itself. The same as `model.task` in a config.
    classes : sequence, optional
        The labels of a classifier that doesn't list them, in the order of its scores.

    Raises
    ------
    InputError
        If the model has no Lorax contributions, or the rows don't fit it.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = DecisionTreeRegressor(max_depth=2, random_state=0).fit(X, y)
    >>> figure = audit.TheLorax(model, X).explain_example(0)
    """

    def __init__(
        self,
        model: Any,
        test_mat: Any,
        name_patterns: Iterable[Regex] | Mapping[str, Regex] | None = None,
        id_col: str | Sequence[str] | None = None,
        *,
        task: Task | None = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        id_columns = [id_col] if isinstance(id_col, str) else list(id_col or [])
        test_mat = in_memory(test_mat)
        ids = _ids(test_mat, id_columns) if id_columns else None
        adapted, rows = arguments.aligned(model, test_mat, task=task, classes=classes, id_columns=id_columns)
        self._model, self._called = arguments.proven(arguments.examined(adapted, rows), rows)
        explainer = self._model.route.lorax()
        if explainer is None:
            raise InputError(f"{why_no_lorax(self._model)} Use audit.explain, which gives SHAP values.")
        self._explainer = explainer
        X = self._model.player_values(self._called.X)
        self._ids = (
            id_frame(arguments.index_of(test_mat, len(X)).to_frame(index=False)) if ids is None else ids
        )
        self._predicted = classes_to_explain(self._model, self._called.X, None)
        self._row_of = _unique_rows(self._ids)
        self._features = pd.Index(self._model.players, name="feature")
        self._values = X.to_numpy()
        self._distributions = {name: Distribution(column) for name, column in X.items()}
        pairs = [
            (each, X[name].to_numpy() if each.number else np.full(len(X), np.nan))
            for name, each in self._distributions.items()
        ]
        self._percentiles = np.column_stack([each.percentile(values) for each, values in pairs])
        self._z_scores = np.column_stack([each.z_score(values) for each, values in pairs])
        self._summary = np.array([_summary(each) for each in self._distributions.values()])
        self._groups: dict[str, list[int]] = {}
        if name_patterns is not None:
            self.set_name_patterns(name_patterns)

    def set_name_patterns(self, name_patterns: Iterable[Regex] | Mapping[str, Regex]) -> None:
        """Groups the features by their names, for `explain_example(how="patterns")`.

        Parameters
        ----------
        name_patterns : iterable or mapping of regular expressions
            Strings or compiled patterns. Every feature must match exactly one. A mapping's keys name the
            groups. In a list, each pattern is its own name. A derived feature joins the one that matches it or
            holds all its inputs, and otherwise stands alone.

        Raises
        ------
        InputError
            If a feature matches none of them, or several.

        Examples
        --------
        >>> import audit
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.tree import DecisionTreeRegressor
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = DecisionTreeRegressor(max_depth=2, random_state=0).fit(X, y)
        >>> lorax = audit.TheLorax(model, X)
        >>> lorax.set_name_patterns({"blood": "^s[1-6]", "body": "^(age|sex|bmi|bp)"})
        >>> list(lorax.explain_example(0, graph=False, how="patterns").index)
        ['blood', 'body']
        """
        if not isinstance(name_patterns, Mapping):
            listed = [name_patterns] if isinstance(name_patterns, str | re.Pattern) else name_patterns
            name_patterns = {getattr(regex, "pattern", str(regex)): regex for regex in listed}
        patterns = with_derived(match_patterns(name_patterns, self._model.names, "error"), self._model)
        self._groups = pattern_columns(patterns, self._model.players)

    def explain_example(
        self,
        example_id: Any,
        pred_class: Any = None,
        num_features: int = 10,
        graph: bool = True,
        how: Literal["features", "patterns"] = "features",
    ) -> "Figure | pd.DataFrame":
        """Explains one row, as a chart or a table.

        Parameters
        ----------
        example_id : value or tuple
            The row's ID. A composite ID is a tuple.
        pred_class : label, optional
            The class to explain. By default, the row's predicted class.
        num_features : int, default 10
            How many contributions the chart shows. The table ignores it.
        graph : bool, default True
            False gives the table.
        how : {"features", "patterns"}, default "features"
            "patterns" adds up the contributions within each group of `set_name_patterns`.

        Returns
        -------
        matplotlib.figure.Figure or DataFrame
            The table has every contribution that isn't zero, the most positive first. For a classifier, both
            name the class explained, and the table also keeps it in `attrs["class"]`.

        Raises
        ------
        InputError
            If the ID doesn't name exactly one row, or an argument can't be used.

        Examples
        --------
        >>> import audit
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.tree import DecisionTreeRegressor
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = DecisionTreeRegressor(max_depth=2, random_state=0).fit(X, y)
        >>> table = audit.TheLorax(model, X).explain_example(0, graph=False)
        >>> list(table.index)
        ['s5', 'bmi']
        """
        if how not in ("features", "patterns"):
            raise InputError(f"how is {how!r}. Use 'features' or 'patterns'.")
        if how == "patterns" and not self._groups:
            raise InputError("There are no patterns. Call set_name_patterns first.")
        row = self._find(example_id)
        position = self._predicted[row] if pred_class is None else class_position(self._model, pred_class)
        explained = explain_rows(
            self._explainer, self._model, self._called.take(slice(row, row + 1)), np.array([position])
        )
        require_additive(explained.reconcile(), self._model.unsteady)
        if graph:
            bars = arguments.require_count("num_features", num_features, 1)
            return self._chart(row, position, explained, bars=bars, how=how)
        if how == "features":
            table = self._table(row, position, explained.values[0])
        else:
            table = self._pattern_table(explained.values[0])
        if self._model.classes:
            table.attrs["class"] = self._model.classes[position]
            table.columns.name = f"class {table.attrs['class']}"  # printed in the table's corner
        return table

    def _find(self, example_id: Any) -> int:
        parts = example_id if isinstance(example_id, list | tuple) else [example_id]
        row = self._row_of.get(tuple(map(str, parts)))
        return find_rows(self._ids, [example_id])[0] if row is None else row

    def _table(self, row: int, position: int, contributions: Floats) -> pd.DataFrame:
        order = _descending(contributions)
        overall = self._overall(position)
        known = ~np.isnan(overall)
        overall_rank = ranks_of(np.where(known, np.abs(overall), -1.0))[order]
        overall_rank = overall_rank if known.all() else np.where(known[order], overall_rank, np.nan)
        sample_rank = np.arange(1, len(order) + 1)
        columns = {
            "contribution": contributions[order],
            "example_value": self._values[row, order],
            "example_pctl": self._percentiles[row, order],
            **dict(zip(_SUMMARY, self._summary[order].T, strict=True)),
            "z_score": self._z_scores[row, order],
            "sample_rank": sample_rank,
            "overall_imp": overall[order],
            "overall_rank": overall_rank,
            "rank_change": overall_rank - sample_rank,
        }
        return pd.DataFrame(columns, self._features[order], copy=False)

    def _pattern_table(self, contributions: Floats) -> pd.DataFrame:
        sums = by_group(contributions, self._groups)
        order = _descending(sums)
        return pd.DataFrame(
            {"contribution": sums[order]}, pd.Index(list(self._groups), name="pattern")[order]
        )

    def _overall(self, position: int) -> Floats:
        """Each feature's coefficient for that class, or else its impurity importance. NaN if there is neither."""
        model = self._model
        if model.coefficients is None:
            return np.full(len(model.players), np.nan) if model.impurity is None else model.impurity
        if model.task == "multiclass":
            return np.asarray(model.coefficients[position])
        return np.asarray(for_class(model.coefficients[0], model.task, position))

    def _chart(self, row: int, position: int, explained: Explained, bars: int, how: Any) -> "Figure":
        from audit.api.plots import plot_lorax

        model, parts = self._model, list(self._ids.iloc[row])
        example = Example(
            id=parts if len(parts) > 1 else parts[0],
            why=["named"],
            label=model.classes[position] if model.classes else None,
            prediction=explained.prediction[0],
            output=explained.output[0],
            lorax=explained.attribution(0, model.players, self._groups),
            distribution={
                name: each.place(value)
                for (name, each), value in zip(self._distributions.items(), self._values[row], strict=True)
            },
        )
        return plot_lorax(example, model.units, bars, how)


def _summary(values: Distribution) -> list[float]:
    """The figures that `_SUMMARY` names."""
    return [values.mean, values.mean_percentile, values.deviation, *values.quantiles([0.5, 0.05, 0.95])]


def _descending(values: Floats) -> Any:
    """The positions of the values that aren't zero, from the most positive down."""
    order = np.argsort(-values, kind="stable")
    return order[values[order] != 0]


def _ids(table: Any, wanted: list[str]) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise InputError("id_col needs test_mat to be a DataFrame.")
    columns = {}
    for name in wanted:
        if name not in table.columns and name not in table.index.names:
            raise InputError(f"test_mat has no column {name!r}.{suggest(name, map(str, table.columns))}")
        columns[name] = (table[name] if name in table.columns else table.index.get_level_values(name)).array
    return id_frame(pd.DataFrame(columns))


def _unique_rows(ids: pd.DataFrame) -> dict[tuple[str, ...], int]:
    unique = ids[~ids.duplicated(keep=False)]
    return dict(zip(unique.itertuples(index=False, name=None), unique.index, strict=True))
