"""Lorax contributions: the changes in the score along a row's own path, or a linear model's terms."""

from audit.explainers.attribution import Explainer
from audit.models.model import Model


def lorax_explainer(model: Model) -> Explainer | None:
    """None where the model has neither paths nor terms."""
    return model.route.lorax()


def why_no_lorax(model: Model) -> str:
    return f"Lorax needs a model's trees or linear terms. {model.why_opaque or ''}".strip()
