"""scikit-learn's brute partial dependence, on the same grid in every version."""

from inspect import signature

import numpy as np
from scipy.stats.mstats import mquantiles
from sklearn.inspection import partial_dependence


def brute_dependence(model, X, features, points, **options):
    """Its own grid's ends moved in 1.10. Versions too old to take a grid still have the earlier ones."""
    if "custom_values" in signature(partial_dependence).parameters:
        grids = {name: np.linspace(*mquantiles(X[name], [0.05, 0.95]), points) for name in features}
        options["custom_values"] = grids
    return partial_dependence(model, X, features, grid_resolution=points, method="brute", **options)
