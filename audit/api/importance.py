"""Permutation importance, for scripts and notebooks. It runs the same code as an audit."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from audit.api import arguments
from audit.api.html import table_html
from audit.data.align import align_target
from audit.data.scored import labelled_rows, policy_for
from audit.errors import InputError
from audit.explainers.permutation import permute
from audit.stats.sampling import pick
from audit.stats.scorers import default_metric

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class PermutationImportance:
    mean: pd.Series
    std: pd.Series
    repeats: pd.DataFrame  # features by repeats
    metric: str
    score: float  # with nothing shuffled

    def _repr_html_(self) -> str:
        table = pd.concat([self.mean, self.std], axis=1).sort_values("mean", ascending=False, kind="stable")
        return table_html(f"Drop in {self.metric} from {self.score:.4g}", table)

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """The leading features' bars, with one standard deviation over the shuffles."""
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
) -> PermutationImportance:
    """The drop in a scikit-learn scorer when each column is shuffled. Rows without a label are left out."""
    repeats, seed = arguments.require_count("repeats", repeats, 1), arguments.require_seed(seed)
    if not isinstance(metric, str | None):
        raise InputError("metric takes the name of a scikit-learn scorer, such as 'f1'.")
    adapted, called = arguments.proven(*arguments.aligned(model, X))
    target, weight = align_target(adapted, y), arguments.weights(sample_weight, len(called.X))
    if len(target) != len(called.X):
        raise InputError(
            f"X has {len(called.X):,} rows and y has {len(target):,}. Give one label for each row."
        )
    rows = labelled_rows(target)
    if len(rows) < 2:
        raise InputError("Permutation importance needs at least two rows with a label.")
    called = called.take(rows)
    policy = policy_for(adapted, arguments.chosen_class(adapted, positive_class))
    metric = metric or default_metric(policy)
    alone = {name: [at] for at, name in enumerate(adapted.names)}
    found = permute(
        adapted,
        policy,
        called.X,
        target[rows],
        alone,
        metric,
        repeats,
        seed,
        called.prediction,
        pick(weight, rows),
    )
    drops = pd.DataFrame(found.drops, adapted.names)
    mean, std = drops.mean(axis=1).rename("mean"), drops.std(axis=1, ddof=0).rename("std")
    return PermutationImportance(mean, std, drops, metric, found.score)
