import numpy as np
import pandas as pd
import pytest

from audit.stats.correlation import STRONG, strong_correlations, strongest_partners


def test_features_blank_in_different_rows_get_the_correlation_of_the_rows_they_share():
    random = np.random.default_rng(0)
    base = random.normal(size=500)
    X = pd.DataFrame(base[:, None] + random.normal(size=(500, 4)) * [0, 0.1, 0.3, 0.7], columns=list("abcd"))
    X = X.assign(b=X.b.mask(X.a.between(-1, 0.8)), c=X.c.round(1).mask(X.a > 1))
    reference = X.corr("spearman")
    wanted = {(i, j): reference[i][j] for i in X for j in X if i < j and reference[i][j] >= STRONG}
    assert strong_correlations(X, 0) == pytest.approx(wanted, abs=1e-12)


def test_some_features_are_compared_with_all_the_others_and_each_pair_is_listed_once():
    random = np.random.default_rng(0)
    values = np.tile(random.normal(size=(200, 100)), 3) + random.normal(0, 0.3, (200, 300))
    X = pd.DataFrame(values.round(1)).add_prefix("f").mask(random.random(values.shape) < 0.05)
    chosen, related = (
        ["f299", "f3", "f103"],
        X[["f3", "f99", "f103", "f199", "f203", "f299"]].corr("spearman"),
    )
    pairs = [("f3", "f103"), ("f3", "f203"), ("f103", "f203"), ("f99", "f299"), ("f199", "f299")]
    wanted = {pair: related.loc[pair] for pair in pairs}
    assert strong_correlations(X, 0, chosen) == pytest.approx(wanted, abs=1e-12)
    for name, (partner, correlation) in strongest_partners(X, 0, chosen).items():
        assert partner == related[name].drop(name).idxmax()
        assert correlation == pytest.approx(related[name][partner], abs=1e-12)
