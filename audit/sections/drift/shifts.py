"""How far one distribution has moved from the training rows to the audited rows, and whether that is noise."""

from collections.abc import Collection
from itertools import compress

import numpy as np
from scipy import special

from audit.arrays import Floats
from audit.sections.data.tallies import Tally
from audit.sections.drift.bins import Bins, Sizes, coded_bins, level_bins
from audit.sections.drift.result import LARGE, MODERATE, Shift, Unjudged
from audit.stats import intervals
from audit.stats.columns import MISSING
from audit.stats.psi import BIN_ROWS, FEWEST_ROWS, g_test, psi

_FALSE_ALARMS = 0.01  # the share of runs on unchanged data in which anything may look moved


def shift(
    name: str,
    train: Tally,
    test: Tally,
    sizes: Sizes,
    redacted: bool = False,
    computed: bool = False,
    codes: Collection[float] = (),
) -> Shift:
    """The shift of one distribution.

    `computed` marks the model's score, which has more rounding error than a column. Each of the special `codes`
    has a bin to itself.
    """
    numeric = train.numeric and test.numeric
    labels, before, after = (
        coded_bins(train, test, sizes, computed, codes) if numeric else level_bins(train, test, sizes)
    )
    lumped = _why_one_bin(train, test, sizes, before + after)
    if redacted:
        labels = [f"bin {index + 1}" for index in range(len(labels))]
    before, after = np.append(before, train.missing), np.append(after, test.missing)
    used = before + after > 0
    found = _measured(name, (list(compress([*labels, MISSING], used)), before[used], after[used]), sizes)
    if found.moved:
        return found
    if lumped:
        return found.model_copy(update={"band": "unknown", "unjudged": lumped, "psi": intervals.UNKNOWN})
    # A large PSI that chance could give shows neither that there is a shift nor that there is none.
    if min(sizes.train, sizes.test) < FEWEST_ROWS or (found.psi.value or 0) >= LARGE:
        return found.model_copy(update={"band": "unknown", "unjudged": "few_rows"})
    return found


def _measured(name: str, bins: Bins, sizes: Sizes) -> Shift:
    """A shift counts only if its PSI is above the limit of noise, and the G-test agrees."""
    labels, before, after = bins
    value, variance, noise = map(float, psi(before, after, sizes.train, sizes.test))
    p_value = float(g_test(before, after, sizes.train, sizes.test))
    level, freedom = _FALSE_ALARMS / sizes.compared, len(labels) - 1
    # On few rows PSI is larger than its chi-square approximation, by about one part in the rows of a bin.
    excess = 1 + len(labels) / min(sizes.train, sizes.test)
    limit = noise / freedom * excess * float(special.chdtri(freedom, level)) if freedom else 0.0
    moved = value > limit and value >= MODERATE and p_value < level
    return Shift(
        feature=name,
        psi=intervals.divergence(value, variance, noise),
        noise=limit,
        p_value=p_value,
        band=("large" if value >= LARGE else "moderate") if moved else "stable",
        bins=labels,
        train=before.tolist(),
        test=after.tolist(),
    )


def _why_one_bin(train: Tally, test: Tally, sizes: Sizes, shares: Floats) -> Unjudged | None:
    """Why the values that aren't blank can't be told apart, if they can't."""
    if not shares.any():
        return "blank"
    if min(sizes.train, sizes.test) < 2 * BIN_ROWS:
        return "few_rows"
    if np.count_nonzero(shares) > 1:
        return None
    if max(len(train.values), len(test.values)) == 1:
        # One value and blanks are two bins, which is all that there is to compare.
        return None if train.missing or test.missing else "constant"
    return "few_rows" if train.numeric else "rare_levels"
