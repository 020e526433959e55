"""SHAP values from other people's code, for the cross-check, and the reasons for not trusting it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import numpy as np

from audit.arrays import Floats
from audit.errors import first_line
from audit.models.calling import quiet
from audit.models.libraries.family import TreeFamily, Unsupported
from audit.models.routes.route import Reference
from audit.trees.ensemble import MISSING_LEFT, Ensemble

# Tree SHAP's usual recurrence loses precision with each distinct column on a path. Short of these limits,
# float64 values are trusted where they add up this closely.
_MOST_LEVELS = 70
_MOST_ON_A_PATH_IN_FLOAT32 = 16
_OWN_RESIDUAL = 2e-11
# In interventional mode shap numbers nodes in 16 bits, and its binomial coefficients overflow 32.
_MOST_NODES = 32_767
_MOST_TO_CHOOSE_FROM = 29
# shap copies the trees that it is given several times over, so it gets them in parts of this many nodes.
PART_NODES = 400_000


def attempted(compute: Callable[[], Reference]) -> Reference | str:
    """The values, or why there are none that can be trusted."""
    try:
        with quiet():
            found = compute()
    except Unsupported as reason:
        return str(reason)
    if not np.isfinite(found.values).all():
        return "The shap library's values for this model aren't finite."
    return found


@contextmanager
def _asking(library: str = "The shap library") -> Iterator[None]:
    """Catches another library's errors. Put none of our own code inside, or our faults would pass for theirs."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        reason = first_line(error.__cause__ or error)
        raise Unsupported(f"{library} couldn't explain this model: {reason}") from error


def own_shap(family: TreeFamily, X: Any, output: int) -> Floats:
    """The model's own library's values for one output: (rows, columns and then the base)."""
    return family.link.of_raw(np.asarray(family.own_shap(X), np.float64))[:, output]


def path_dependent(
    family: TreeFamily, ensemble: Ensemble, on_rows: Callable[[Callable[[Any], Floats]], Floats], output: int
) -> Reference:
    """shap's path-dependent values. It reads the user's model itself, so it doesn't share our copy's mistakes."""
    on_a_path = min(ensemble.depth, len(ensemble.columns))
    if ensemble.depth > _MOST_LEVELS or (family.single_precision and on_a_path > _MOST_ON_A_PATH_IN_FLOAT32):
        raise _too_deep(ensemble)
    if family.has_own_shap:
        with _asking(family.library):
            values = on_rows(lambda X: own_shap(family, X, output))
        scores = on_rows(lambda X: family.link.of_raw(np.reshape(family.raw(X), (X.shape[0], -1))))[:, output]
        against = f"the Tree SHAP in {family.library}, which the shap library uses for such models"
    else:
        parts = family.shap_parts(output)
        X = on_rows(lambda X: family.matrix(X, np.arange(X.shape[1])))
        values, scores = _read_by_shap(parts, X)
        values, scores = values * family.link.scale, scores * family.link.scale
        against = "the shap library's TreeExplainer"
    residual = np.abs(values.sum(axis=1) - scores).max()
    if not family.single_precision and residual > _OWN_RESIDUAL * np.abs(values).max():
        raise Unsupported(
            f"The shap library's own values don't add up on these trees ({ensemble.depth} levels deep)."
        )
    return Reference(values[:, ensemble.columns], family.single_precision, against)


def _read_by_shap(parts: Iterable[tuple[Any, float, int]], X: Floats) -> tuple[Floats, Floats]:
    """Its values with the base last, and the scores of its own copy of the trees."""
    total = np.zeros((len(X), X.shape[1] + 2))
    for part, weight, score in parts:
        with _asking():
            explainer = import_module("shap").TreeExplainer(part)
            values = explainer.shap_values(X, check_additivity=False).reshape(*X.shape, -1)[:, :, score]
            base = np.full(len(X), np.ravel(explainer.expected_value)[score])
            scores = explainer.model.predict(X.astype(explainer.model.input_dtype)).reshape(len(X), -1)
        total += weight * np.column_stack([values, base, scores[:, score]])
    return total[:, :-1], total[:, -1]


def interventional(ensemble: Ensemble, X: Floats, output: int, background: Floats) -> Reference:
    """shap gets the flat trees, since its own readers round thresholds and miss several kinds of split."""
    sizes = np.diff(ensemble.roots)
    if sizes.max(initial=0) > _MOST_NODES:
        raise Unsupported(f"The shap library can crash on a tree of more than {_MOST_NODES:,} nodes.")
    if min(ensemble.depth, len(ensemble.columns)) > _MOST_TO_CHOOSE_FROM:
        raise _too_deep(ensemble)
    if len(ensemble.sets):
        raise Unsupported("The shap library can't use a background with category splits.")

    # It compares in float32, where ranks are exact and values aren't.
    both = np.vstack([X, background])
    distinct = [np.unique(column[~np.isnan(column)]) for column in both.T]
    ranks = np.column_stack([np.searchsorted(*pair) for pair in zip(distinct, both.T, strict=True)])
    X, background = np.split(np.where(np.isnan(both), np.nan, ranks), [len(X)])

    trees = [tree for tree in ensemble.trees_for(output) if sizes[tree] > 1]
    step = max(1, PART_NODES // sizes.max(initial=1))
    values = np.zeros(X.shape)
    for start in range(0, len(trees), step):
        part = {
            "trees": [_for_shap(ensemble, tree, output, distinct) for tree in trees[start : start + step]]
        }
        with _asking():
            shap = import_module("shap")
            masker = shap.maskers.Independent(background, max_samples=len(background))
            explainer = shap.TreeExplainer(part, masker, feature_perturbation="interventional")
            values += explainer.shap_values(X, check_additivity=False)
    return Reference(values, True, "the shap library's TreeExplainer, given the same trees and background")


def _for_shap(ensemble: Ensemble, tree: int, output: int, distinct: list[Floats]) -> dict[str, Any]:
    span = slice(*ensemble.roots[tree : tree + 2])
    nodes = ensemble.nodes[span]
    split, column = nodes["left"] != 0, nodes["rule"] >> 2
    left = np.where(split, nodes["left"].astype(np.int64) - span.start, -1)
    right = np.where(split, left + 1, -1)
    threshold = np.zeros(len(nodes))
    for at in np.unique(column):
        threshold[column == at] = (
            np.searchsorted(distinct[at], nodes["threshold"][column == at], "right") - 0.5
        )
    return {
        "children_left": left,
        "children_right": right,
        "children_default": np.where(nodes["rule"] & MISSING_LEFT, left, right),
        "features": np.where(split, column.astype(np.int64), -1),
        "thresholds": threshold,
        "values": ensemble.value[span, output - ensemble.tree_output[tree], None],
        "node_sample_weight": np.ones(len(nodes)),
    }


def linear(weights: Floats, X: Floats, mean: Floats) -> Reference:
    with _asking():
        shap = import_module("shap")
        # Against a background, a linear model's values depend on its mean alone.
        explainer = shap.LinearExplainer((weights, 0.0), shap.maskers.Independent(mean[None]))
        return Reference(explainer.shap_values(X), False, "the shap library's LinearExplainer")


def _too_deep(ensemble: Ensemble) -> Unsupported:
    return Unsupported(
        f"The shap library loses precision on trees as deep as these ({ensemble.depth} levels)."
    )
