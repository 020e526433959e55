"""The population stability index (PSI), and the G-test of whether two distributions differ at all.

`before` and `after` are the two sets' shares in each bin, along the last axis, so that many pairs can be compared at
once. `before_rows` and `after_rows` are their effective numbers of rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from audit.arrays import Floats

# With fewer rows than this to a bin, PSI is mostly noise and no longer follows a chi-square.
BIN_ROWS = 10
FEWEST_ROWS = 50  # in either set, for a lack of any shift to mean something
_TINY = 1e-300  # keeps the logarithm finite for a bin that both sets leave empty


class Divergence(NamedTuple):
    """As `intervals.divergence` takes them."""

    value: Floats
    variance: Floats  # by the delta method
    noise: Floats  # what sampling alone adds to the value, on average


def psi(before: Floats, after: Floats, before_rows: ArrayLike, after_rows: ArrayLike) -> Divergence:
    """The sum over the bins of (q - p) ln(q / p)."""
    m, n = np.asarray(before_rows), np.asarray(after_rows)
    # An empty bin counts as half a row, unless the other side has even less.
    p = np.where(before > 0, before, np.minimum(0.5 / m[..., None], after)) + _TINY
    q = np.where(after > 0, after, np.minimum(0.5 / n[..., None], before)) + _TINY
    logs = np.log(q / p)
    return Divergence(
        value=((q - p) * logs).sum(axis=-1),
        variance=_variance(q, logs + 1 - p / q) / n + _variance(p, 1 - logs - q / p) / m,
        noise=(before.shape[-1] - 1) * (1 / m + 1 / n),
    )


def g_test(before: Floats, after: Floats, before_rows: ArrayLike, after_rows: ArrayLike) -> Floats:
    """The p-value of the likelihood-ratio test of equal shares. Unlike PSI's, it can be trusted when very small."""
    if (freedom := before.shape[-1] - 1) == 0:
        return np.ones(before.shape[:-1])
    m, n = np.asarray(before_rows)[..., None], np.asarray(after_rows)[..., None]
    pooled = (m * before + n * after) / (m + n)
    terms = m * special.rel_entr(before, pooled) + n * special.rel_entr(after, pooled)
    return np.asarray(special.chdtrc(freedom, np.maximum(2 * terms.sum(axis=-1), 0)))


def _variance(shares: Floats, slopes: Floats) -> Floats:
    centred = slopes - (shares * slopes).sum(axis=-1, keepdims=True)
    return np.asarray((shares * np.square(centred)).sum(axis=-1))
