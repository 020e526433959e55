"""Finds a number, such as -999, that stood for a blank when a model's trees were grown.

Trees keep the share of the training rows that went each way. Read rightly, the audited rows split much alike.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats
from audit.models.base import Model
from audit.trees import paths
from audit.trees.ensemble import CATEGORY, MISSING_LEFT, Ensemble

_MOST_CODES = 5
_MOST_TREES = 200
# Later trees weigh rows by how wrong the earlier ones are, so only the first that can tell are asked.
_WITNESSES = 3
_CLEARLY = 10.0  # a difference in log-likelihood


def lost_missing_code(model: Model, X: pd.DataFrame) -> tuple[str, float] | None:
    """A feature and the code in it; None if the rows fit the trees as they are."""
    if not model.trees:
        return None
    ensemble, values = model.trees.ensemble, model.trees.encode(X)
    nodes = ensemble.nodes
    splits = nodes[(nodes["left"] != 0) & (nodes["rule"] & CATEGORY == 0)]
    columns = [at for at in np.unique(splits["rule"] >> 2) if not np.isnan(values[:, at]).all()]
    codes = {at: _possible_codes(values[:, at]) for at in columns}
    # Thresholds are training values, and "less than" is stored as "at most" the number just below.
    numbers = set(np.nextafter(splits["threshold"], np.inf))
    tally = Counter(code for found in codes.values() for code in found if code not in numbers)
    for code, _ in tally.most_common(_MOST_CODES):
        holders = [at for at in columns if code in codes[at]]
        blanked = values.copy()
        blanked[:, columns] = np.where(values[:, columns] == code, np.nan, values[:, columns])
        unexplained = [
            at
            for at in holders
            if codes[at][code] and _had_blanks(splits, at) and not np.isnan(values[:, at]).any()
        ]
        if _fits_better(ensemble, values, blanked, proven=bool(unexplained)):
            return model.names[model.trees.owner[[*unexplained, *holders][0]]], code
    return None


def _possible_codes(column: Floats) -> dict[float, bool]:
    """Zero, a lone negative number, and ends that lie far from the rest; with each, whether it does."""
    distinct = np.unique(column[~np.isnan(column)])
    codes = {0.0: False} if 0 in distinct else {}
    if len(distinct) > 2:
        for end, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
            far = abs(end) >= 99 and np.abs(rest - end).min() > np.ptp(rest)
            if end % 1 == 0 and (far or end < 0 <= rest[0]):
                codes[float(end)] = bool(far)
    return codes


def _had_blanks(splits: np.ndarray, column: int) -> bool:
    """Without blanks in training, all of a column's splits send them the same way."""
    return len(np.unique(splits["rule"][splits["rule"] >> 2 == column] & MISSING_LEFT)) == 2


def _fits_better(ensemble: Ensemble, values: Floats, blanked: Floats, proven: bool) -> bool:
    """`proven`: training had blanks that these rows lack, so it is enough that the trees don't disagree."""
    numbered = replace(
        ensemble,
        value=np.arange(len(ensemble.nodes), dtype=np.float64)[:, None],
        tree_output=np.zeros(1, np.int64),
        offset=np.zeros(1),
    )
    misfits = []
    for tree in range(min(len(ensemble.depths), _MOST_TREES)):
        one = replace(numbered, roots=ensemble.roots[tree : tree + 2])
        leaves = [
            paths.predict(one, rows)[:, 0].astype(np.int64) - one.roots[0] for rows in (values, blanked)
        ]
        if not np.array_equal(*leaves):
            shares = _training_shares(one)
            misfits.append([_misfit(np.bincount(found, minlength=len(shares)), shares) for found in leaves])
        if len(misfits) == _WITNESSES:
            break
    if not misfits:
        return False
    as_number, as_blank = np.sum(misfits, axis=0)
    return bool(as_blank < as_number + _CLEARLY if proven else 1.5 * as_blank + _CLEARLY < as_number)


def _training_shares(tree: Ensemble) -> Floats:
    """The share of the training rows that reached each node. A child comes after its parent."""
    root, end = tree.roots
    shares, left = tree.share[root:end].copy(), tree.nodes["left"][root:end]
    for at in np.flatnonzero(left):
        shares[left[at] - root : left[at] - root + 2] *= shares[at]
    return shares


def _misfit(counts: np.ndarray, shares: Floats) -> float:
    """The log-likelihood ratio of the rows' own shares of the leaves to those of training."""
    reached: Bools = counts > 0
    expected = counts.sum() * np.maximum(shares[reached], 1e-12)
    return float(counts[reached] @ np.log(counts[reached] / expected))
