"""Permutation importance, for scripts and notebooks. It runs the same code as an audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from audit.api import arguments
from audit.api.html import table_html
from audit.data.scored import deciding_by_policy, labelled_rows, policy_for
from audit.errors import InputError
from audit.explainers.permutation import permute
from audit.results.base import Task
from audit.stats.sampling import pick
from audit.stats.scorers import default_metric

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class PermutationImportance:
    """What `audit.permutation_importance` returns. A larger drop means a more important feature.

    Attributes
    ----------
    mean : Series
        Each feature's mean drop in the metric.
    std : Series
        The standard deviation of its drops over the shuffles.
    repeats : DataFrame
        Every drop, features by shuffles.
    metric : str
        The scorer's name.
    score : float
        The metric with nothing shuffled.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = LinearRegression().fit(X, y)
    >>> p = audit.permutation_importance(model, X, y, repeats=3)
    >>> p.repeats.shape
    (10, 3)
    """

    mean: pd.Series
    std: pd.Series
    repeats: pd.DataFrame
    metric: str
    score: float

    def _repr_html_(self) -> str:
        table = pd.concat([self.mean, self.std], axis=1).sort_values("mean", ascending=False, kind="stable")
        return table_html(f"Drop in {self.metric} from {self.score:.4g}", table)

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draws the leading features' mean drops as bars, with one standard deviation over the shuffles.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.figure.Figure
            The figure that holds the axes.

        Examples
        --------
        >>> import audit
        >>> from sklearn.datasets import load_diabetes
        >>> from sklearn.linear_model import LinearRegression
        >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
        >>> model = LinearRegression().fit(X, y)
        >>> figure = audit.permutation_importance(model, X, y).plot()
        >>> title = figure.axes[0].set_title("My own title")
        """
        from audit.api.plots import plot_importance

        return plot_importance(self, ax)


def permutation_importance(
    model: Any,
    X: Any,
    y: Any,
    metric: str | None = None,
    repeats: int = 10,
    seed: int = 42,
    *,
    sample_weight: Any = None,
    positive_class: Any = None,
    task: Task | None = None,
    classes: Sequence[Any] | None = None,
    threshold: float | None = None,
) -> PermutationImportance:
    """Measures how far a metric drops when each feature's column is shuffled.

    Parameters
    ----------
    model : estimator
        A fitted model or pipeline.
    X : DataFrame, array or sparse matrix
        The rows. Columns are matched by name, or taken in order if the model stores no names.
    y : array-like
        The true outcome of each row. Rows where it is missing are left out.
    metric : str, optional
        The name of a scikit-learn scorer. By default, "roc_auc" for two classes and "neg_log_loss" for more
        ("accuracy" without probabilities). A regression gets "r2", or the loss of a quantile or Tweedie model.
    repeats : int, default 10
        How many times each column is shuffled.
    seed : int, default 42
        Fixes the shuffles.
    sample_weight : array-like, optional
        Each row's weight in the metric.
    positive_class : label, optional
        The class that a binary metric is for. By default, the model's second class.
    task : {"regression", "binary", "multiclass"}, optional
        What the model predicts, if it doesn't say so itself. The same as `model.task` in a config.
    classes : sequence, optional
        The labels of a classifier that doesn't list them, in the order of its scores.
    threshold : float, optional
        A score at or above it is positive. By default, the model's own `predict` decides. It is required if
        `predict` alone gives scores, and they aren't probabilities.

    Returns
    -------
    PermutationImportance
        Its `mean` and `std` are by feature.

    Raises
    ------
    InputError
        If an input can't be used, or if `y` looks like classes and `task` is needed to say whether it is.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = LinearRegression().fit(X, y)
    >>> p = audit.permutation_importance(model, X, y)
    >>> p.metric, round(float(p.score), 2), p.mean.idxmin()
    ('r2', 0.52, 'age')
    """
    repeats, seed = arguments.require_count("repeats", repeats, 1), arguments.require_seed(seed)
    if not isinstance(metric, str | None):
        raise InputError("metric takes the name of a scikit-learn scorer, such as 'f1'.")
    adapted, features = arguments.aligned(model, X, task=task, classes=classes)
    target, weight = (
        arguments.target(adapted, y, len(features)),
        arguments.weights(sample_weight, len(features)),
    )
    threshold = arguments.cut_off(adapted, threshold)
    adapted = arguments.examined(adapted, features, y=target, threshold=threshold)
    adapted, called = arguments.proven(adapted, features)
    rows = labelled_rows(target)
    if len(rows) < 2:
        raise InputError("Permutation importance needs at least two rows with a label.")
    called = called.take(rows)
    policy = policy_for(adapted, arguments.chosen_class(adapted, positive_class), threshold=threshold)
    metric = metric or default_metric(policy)
    alone = {name: [at] for at, name in enumerate(adapted.names)}
    found = permute(
        deciding_by_policy(adapted, policy),
        policy,
        X=called.X,
        y=target[rows],
        groups=alone,
        metric=metric,
        repeats=repeats,
        seed=seed,
        prediction=called.prediction,
        weight=pick(weight, rows),
    )
    drops = pd.DataFrame(found.drops, adapted.names)
    mean, std = drops.mean(axis=1).rename("mean"), drops.std(axis=1, ddof=0).rename("std")
    return PermutationImportance(mean=mean, std=std, repeats=drops, metric=metric, score=found.score)
