"""Lorax contributions: the changes in the score along a row's own path, or a linear model's terms."""

import pandas as pd

from audit.arrays import Floats
from audit.explainers.attribution import Explainer
from audit.models.model import Model
from audit.trees import paths


def lorax_explainer(model: Model) -> Explainer | None:
    """None where the model has neither paths nor terms."""
    trees, linear = model.trees, model.linear

    def explain(X: pd.DataFrame, output: int) -> tuple[Floats, float]:
        if trees:
            values = paths.lorax(trees.ensemble, trees.encode(X), output, trees.owner, X.shape[1])
            return values, trees.ensemble.base(output)
        assert linear
        return linear.terms(X, output), float(linear.intercept[output])

    return explain if trees or linear else None


def why_no_lorax(model: Model) -> str:
    return f"Lorax needs a model's trees or linear terms. {model.why_opaque or ''}".strip()
