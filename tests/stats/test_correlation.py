import numpy as np
import pandas as pd
import pytest

from audit.stats.correlation import STRONG, strong_correlations


def test_features_blank_in_different_rows_get_the_correlation_of_the_rows_they_share():
    random = np.random.default_rng(0)
    base = random.normal(size=500)
    X = pd.DataFrame(base[:, None] + random.normal(size=(500, 4)) * [0, 0.1, 0.3, 0.7], columns=list("abcd"))
    X = X.assign(b=X.b.mask(X.a.between(-1, 0.8)), c=X.c.round(1).mask(X.a > 1))
    reference = X.corr("spearman")
    wanted = {(i, j): reference[i][j] for i in X for j in X if i < j and reference[i][j] >= STRONG}
    assert strong_correlations(X, 0) == pytest.approx(wanted, abs=1e-12)
