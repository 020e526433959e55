"""The strongly correlated pairs of features."""

import pandas as pd

from audit.sections.importance.result import Correlation
from audit.stats.correlation import strong_correlations


def strong_pairs(X: pd.DataFrame, seed: int) -> list[Correlation]:
    return [
        Correlation(features=pair, correlation=found) for pair, found in strong_correlations(X, seed).items()
    ]
