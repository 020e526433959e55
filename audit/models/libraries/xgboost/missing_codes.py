"""Finds a number, such as -999, that stood for a blank when a model's trees were grown.

Trees keep the share of the training rows that went each way. If the code is read as it was in training, the
audited rows divide in about the same shares.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from audit.arrays import Floats, Ints
from audit.errors import InputError
from audit.models.model import AuditedRows, Model
from audit.models.routes.trees import TreeRoute
from audit.trees import paths
from audit.trees.ensemble import CATEGORY, MISSING_LEFT, Ensemble, Nodes

_MOST_CODES = 5
_FEW_VALUES = 10
_TAIL = 0.008  # a share of rows too small to count: about two of XGBoost's 256 bins
_MOST_TREES = 200
# Later trees weigh rows by how wrong the earlier ones are, so only the first that can tell are asked.
_WITNESSES = 3
_CLEARLY = 10.0  # a difference in log-likelihood


def require_no_missing_code(model: Model, rows: AuditedRows, only_zero: bool) -> Model:
    if not rows.no_missing_codes and (found := _lost_missing_code(model, rows.X, only_zero)):
        feature, code = found
        cause = "as a sparse matrix does" if code == 0 else "through XGBoost's `missing`"
        raise InputError(
            f"The model's trees suggest that {code:.0f} in '{feature}' stood for a blank in training, {cause}. "
            f"The model hasn't kept that. If it did, add {code:.0f} to data.read.missing. If it is "
            "an ordinary number to the model, set data.read.missing: []."
        )
    return model


def _lost_missing_code(model: Model, X: pd.DataFrame, only_zero: bool) -> tuple[str, float] | None:
    """A feature and the code in it; None if the rows fit the trees as they are."""
    trees = model.route
    if not isinstance(trees, TreeRoute):
        return None
    ensemble, values = trees.ensemble, trees.encode(X)
    nodes = ensemble.nodes
    splits = nodes[(nodes["left"] != 0) & (nodes["rule"] & CATEGORY == 0)]
    by_column = {at: splits[_column_of(splits) == at] for at in np.unique(_column_of(splits))}
    outlying = {at: _outlying_codes(values[:, at]) for at in by_column}
    codes = {at: list(dict.fromkeys(outlying[at] + _spike(values[:, at]))) for at in by_column}
    tally = Counter(code for found in codes.values() for code in found)
    if only_zero:
        tally &= Counter([0.0])
    # Zero comes last, since a column with a code often has ordinary zeros too.
    for code in sorted(dict(tally.most_common(_MOST_CODES)), key=lambda code: code == 0):
        holders = [at for at in by_column if code in codes[at]]
        if code in _cuts(splits) or any(
            _parts_from_next(by_column[at], values[:, at], code) for at in holders
        ):
            continue
        # Ordinary columns have spikes too, so a spike counts only if the trees clearly fit it better as a blank.
        lacking = [
            at
            for at in holders
            if code in outlying[at]
            and _lacks_its_blanks(by_column[at], values[:, at], code)
            and not _has_own_branch(ensemble, at, values[:, at], code)
        ]
        if _fits_better(ensemble, values, code, holders, lacking=bool(lacking)):
            return model.names[trees.owner[[*lacking, *holders][0]]], code
    return None


def _outlying_codes(column: Floats) -> list[float]:
    """Zero, a lone negative number, and an end that lies far from the rest."""
    distinct = np.unique(column[~np.isnan(column)])
    codes = [0.0] if 0 in distinct else []
    if len(distinct) > 2:
        for end, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
            far = abs(end) >= 99 and np.abs(rest - end).min() > np.ptp(rest)
            # A value that is seen once is an outlier, unless it is written with nines as codes are.
            coded = f"{abs(end):.0f}".startswith("99") or np.sum(column == end) > 2
            if end % 1 == 0 and ((far and coded) or end < 0 <= rest[0]):
                codes.append(float(end))
    return codes


def _spike(column: Floats) -> list[float]:
    """A whole number that is far more frequent than any other of a column's many values."""
    distinct, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if len(distinct) <= _FEW_VALUES:
        return []
    second, first = np.argsort(counts, kind="stable")[-2:]
    return [float(distinct[first])] if distinct[first] % 1 == 0 and counts[first] > 3 * counts[second] else []


def _has_own_branch(ensemble: Ensemble, at: int, column: Floats, code: float) -> bool:
    """Whether some split sent many training rows where only the code goes, and the blanks another way."""
    rest, nodes = column[column != code], ensemble.nodes
    least_share = max(np.mean(column == code) / 2, _TAIL)
    for node in np.flatnonzero((nodes["left"] != 0) & (_column_of(nodes) == at)):
        goes_left = code <= nodes["threshold"][node]
        alone = np.mean((rest <= nodes["threshold"][node]) == goes_left) < _TAIL
        apart_from_blanks = goes_left != bool(nodes["rule"][node] & MISSING_LEFT)
        if (
            alone
            and apart_from_blanks
            and _reach(ensemble, nodes["left"][node] + (not goes_left)) >= least_share
        ):
            return True
    return False


def _reach(ensemble: Ensemble, node: int) -> float:
    """The share of its tree's training rows that came to a node."""
    root = ensemble.roots[np.searchsorted(ensemble.roots, node, "right") - 1]
    share = 1.0
    while node != root:
        share *= ensemble.share[node]
        left = ensemble.nodes["left"][root:node]
        node = root + np.flatnonzero((left != 0) & ((left == node) | (left == node - 1)))[0]
    return share


def _column_of(nodes: Nodes) -> Any:
    return nodes["rule"] >> 2  # above the two flags


def _cuts(splits: Nodes) -> Floats:
    """XGBoost's own thresholds, which are training values. Its "less than" is stored as "at most" just below."""
    return np.nextafter(splits["threshold"], np.inf)


def _parts_from_next(splits: Nodes, column: Floats, code: float) -> bool:
    """Whether some split separates the code from the next whole number. If so, XGBoost saw it as a number."""
    lowest = code == np.nanmin(column) and _is_whole(column)
    return bool(lowest and np.isin(_cuts(splits), [code + 0.5, code + 1]).any())


def _lacks_its_blanks(splits: Nodes, column: Floats, code: float) -> bool:
    """Whether the column had blanks in training, and has none now."""
    if np.isnan(column).any():
        return False
    # A split of blanks from all else has a threshold that no training value equals, beyond them all.
    cuts = _cuts(splits)
    beyond = cuts[(cuts < column.min()) | (cuts > column.max())]
    if _is_whole(column) and (np.isinf(beyond).any() or (beyond % 0.5 != 0).any()):
        return True
    # Without blanks in training, all splits send them the same way. That is too little to suspect zeros on.
    return code != 0 and len(np.unique(splits["rule"] & MISSING_LEFT)) == 2


def _is_whole(column: Floats) -> bool:
    return not (column % 1 > 0).any()


def _fits_better(ensemble: Ensemble, values: Floats, code: float, holders: list[int], lacking: bool) -> bool:
    """Whether the rows divide more as the training rows did once the code is read as a blank.

    With `lacking`, training had blanks that these rows lack, so it is enough that they don't divide clearly worse.
    """
    blanked = values.copy()
    blanked[:, holders] = np.where(values[:, holders] == code, np.nan, values[:, holders])
    # With each node's own number as its value, a prediction names the leaf that a row reaches.
    numbered = replace(
        ensemble,
        value=np.arange(len(ensemble.nodes), dtype=np.float64)[:, None],
        tree_output=np.zeros(1, np.int64),
        offset=np.zeros(1),
    )
    misfits = []
    for tree in range(min(len(ensemble.depths), _MOST_TREES)):
        one = replace(numbered, roots=ensemble.roots[tree : tree + 2])
        leaves = [paths.predict(one, rows)[:, 0].astype(np.int64) for rows in (values, blanked)]
        if not np.array_equal(leaves[0], leaves[1]):
            misfits.append([_misfit(one, found, holders) for found in leaves])
        if len(misfits) == _WITNESSES:
            break
    if not misfits:
        return False
    as_number, as_blank = np.sum(misfits, axis=0)
    return not _clearly_less(as_number, as_blank) if lacking else _clearly_less(as_blank, as_number)


def _clearly_less(misfit: float, other: float) -> bool:
    """Drift raises both misfits, so the gap between them must be large in proportion too."""
    return bool(1.5 * misfit + _CLEARLY < other)


def _misfit(tree: Ensemble, leaves: Ints, columns: list[int]) -> float:
    """How differently from the training rows these rows divide at the columns' splits, as a log-likelihood ratio."""
    root, end = tree.roots
    counts, total = np.bincount(leaves - root, minlength=end - root), 0.0
    # A child comes after its parent, so going backwards fills in every count.
    for at in np.flatnonzero(tree.nodes["left"][root:end])[::-1]:
        left = tree.nodes["left"][root + at]
        sides = counts[left - root : left - root + 2]
        counts[at] = sides.sum()
        if counts[at] and _column_of(tree.nodes[root + at]) in columns:
            total += rel_entr(sides, counts[at] * np.maximum(tree.share[left : left + 2], 1e-12)).sum()
    return total
