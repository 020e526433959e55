"""Explains rows from Python: once with `explain`, or again and again with an `Explainer`."""

import pickle
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from audit.api import arguments
from audit.api.explanation import Explanation, explanation
from audit.api.served_config import ServedConfig
from audit.api.served_model import ServedModel
from audit.errors import InputError
from audit.models.own_code import pickled
from audit.results.attribution import ShapOf
from audit.results.base import Task


class Explainer:
    """Reads a model once, and then explains any rows quickly. Each answer is checked against the model's own output.

    It can be pickled, for use with the same versions of the libraries. The pickle holds the model and the background.

    Parameters
    ----------
    model : estimator or function
        As for `audit.explain`.
    background : DataFrame or array, optional
        For SHAP, the rows to compare with. They also show the types of a dict's values. Only trees can do without
        them, since they store their training counts.
    method : {"shap", "lorax"}, default "shap"
        As for `audit.explain`.
    of : {"inner", "prediction"}, default "inner"
        As for `audit.explain`.
    seed : int, default 42
        As for `audit.explain`.
    task : {"regression", "binary", "multiclass"}, optional
        As for `audit.explain`.
    classes : sequence, optional
        As for `audit.explain`.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = LinearRegression().fit(X, y)
    >>> explainer = audit.Explainer(model, background=X)
    >>> explainer.explain(X[:3]).values.shape
    (3, 10)
    """

    def __init__(
        self,
        model: Any,
        background: Any = None,
        method: Literal["shap", "lorax"] = "shap",
        *,
        of: ShapOf = "inner",
        seed: int = 42,
        task: Task | None = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        self._served: ServedModel | ServedConfig = ServedModel(
            model, background, task=task, classes=classes, method=method, of=of, seed=seed
        )

    @classmethod
    def from_config(cls, config: str | Path | Mapping[str, Any]) -> "Explainer":
        """An explainer with the model, background, cut-off and reasons of an audit's config.

        It reads the config's files now, and doesn't need them again.

        Parameters
        ----------
        config : str, Path or mapping
            A YAML config's path, or a mapping with the same keys.

        Returns
        -------
        Explainer
            Its SHAP values and reasons are those of `model-audit explain`.

        Examples
        --------
        >>> import audit
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.linear_model import LinearRegression
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = LinearRegression().fit(X, y)
        >>> import joblib, pathlib
        >>> saved = joblib.dump(model, "model.joblib"), X.to_parquet("rows.parquet")
        >>> written = pathlib.Path("audit.yaml").write_text(
        ...     "model: {path: model.joblib, allow_pickle: true, threshold: 200, adverse: high}\\n"
        ...     "data: {path: rows.parquet}\\n"
        ...     "reasons: {top: 2}"
        ... )
        >>> audit.Explainer.from_config("audit.yaml").explain(X[:3]).kind
        'linear'
        """
        explainer = cls.__new__(cls)
        explainer._served = ServedConfig(config)
        return explainer

    def explain(self, rows: Any, pred_class: Any = None) -> Explanation:
        """Splits each row's output into one contribution for each feature.

        Parameters
        ----------
        rows : DataFrame, dict, Series, list of dicts, array or sparse matrix
            Columns are matched by name, in any order. None is a missing value, but a missing key is an error.
            A model that stores no names takes them, in order, from the background or the first rows.
        pred_class : label, optional
            The class to explain. By default, a binary model's second class or the config's, or a multiclass
            model's predicted class for each row.

        Returns
        -------
        Explanation
            The same as `audit.explain` returns.

        Raises
        ------
        InputError
            If the rows can't be used.
        ArithmeticError
            If the contributions don't add up to the model's own output.

        Examples
        --------
        >>> import audit
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.linear_model import LinearRegression
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = LinearRegression().fit(X, y)
        >>> audit.Explainer(model, X).explain(X.iloc[0].to_dict()).values.shape
        (1, 10)
        """
        return _explained(self._served, rows, pred_class)

    def reasons(self, rows: Any) -> pd.DataFrame:
        """Each row's decision and, if it is adverse, its principal reasons. This needs `from_config`.

        Parameters
        ----------
        rows : DataFrame, dict, Series, list of dicts or array
            As for `explain`.

        Returns
        -------
        DataFrame
            With the index of `rows`, and the columns of `model-audit explain` that come before the contributions:
            `prediction`, `adverse`, `reason_1_text`, `reason_1_code` and so on.

        Examples
        --------
        >>> import audit
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.linear_model import LinearRegression
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = LinearRegression().fit(X, y)
        >>> import joblib, pathlib
        >>> saved = joblib.dump(model, "model.joblib"), X.to_parquet("rows.parquet")
        >>> written = pathlib.Path("audit.yaml").write_text(
        ...     "model: {path: model.joblib, allow_pickle: true, threshold: 200, adverse: high}\\n"
        ...     "data: {path: rows.parquet}\\n"
        ...     "reasons: {top: 2}"
        ... )
        >>> audit.Explainer.from_config("audit.yaml").reasons(X[:2])["adverse"].tolist()
        [True, False]
        """
        if not isinstance(self._served, ServedConfig):
            raise InputError("Reasons need a cut-off and a reference. Use audit.Explainer.from_config.")
        table = self._served.reasons(rows)
        return table.set_axis(arguments.index_of(rows, len(table)))

    def __getstate__(self) -> bytes:
        return pickled(self._served)

    def __setstate__(self, state: bytes) -> None:
        self._served = pickle.loads(state)


def explain(
    model: Any,
    X: Any,
    method: Literal["shap", "lorax"] = "shap",
    background: Any = None,
    pred_class: Any = None,
    *,
    of: ShapOf = "inner",
    seed: int = 42,
    task: Task | None = None,
    classes: Sequence[Any] | None = None,
) -> Explanation:
    """Splits each row's output into one contribution for each feature.

    Parameters
    ----------
    model : estimator or function
        A fitted model or pipeline, or a function that takes a DataFrame and gives each row's score, or its
        probability for each class.
    X : DataFrame, array or sparse matrix
        The rows. Columns are matched by name, or taken in order if the model stores no names.
        One row can also be a Series or a dict.
    method : {"shap", "lorax"}, default "shap"
        SHAP values, or Lorax contributions, which credit each split on a row's path to the split's feature.
        Lorax needs trees or a linear model.
    background : DataFrame or array, optional
        For SHAP, the rows to compare with. All are used. By default, trees use the training counts that they
        store, a linear model uses `X`, and any other model uses up to 100 rows of `X`.
    pred_class : label, optional
        The class to explain. By default, a binary model's second class, or a multiclass model's predicted
        class for each row.
    of : {"inner", "prediction"}, default "inner"
        What SHAP values add up to: the score inside the model, such as its log-odds before any calibrator, or
        its final prediction. Values of the prediction are on the input columns, and are mostly estimates.
    seed : int, default 42
        Fixes the default background, and the sampling where SHAP values are estimated.
    task : {"regression", "binary", "multiclass"}, optional
        What the model predicts, if it doesn't say so itself. The same as `model.task` in a config.
    classes : sequence, optional
        The labels of a classifier that doesn't list them, in the order of its scores.

    Returns
    -------
    Explanation
        Its `values` are rows by features.

    Raises
    ------
    InputError
        If the model, the rows or an argument can't be used.
    ArithmeticError
        If the contributions don't add up to the model's own output.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = LinearRegression().fit(X, y)
    >>> e = audit.explain(model, X)
    >>> bool(abs(e.base + e.values.sum(axis=1) - model.predict(X)).max() < 1e-9)
    True
    """
    served = ServedModel(
        model, background, task=task, classes=classes, method=method, of=of, seed=seed, one_call=True
    )
    return _explained(served, X, pred_class)


def _explained(served: ServedModel | ServedConfig, rows: Any, pred_class: Any) -> Explanation:
    answer = served.explain(rows, pred_class)
    return explanation(answer, arguments.index_of(rows, len(answer.classes)))
