"""Whether XGBoost's first tree was grown from its stored base score, or from a base margin in its place.

A tree's root stores the Newton step from the start to the training outcomes, so it gives their ratio away.
"""

from math import exp, inf, log
from typing import Any, NamedTuple

import numpy as np

from audit.errors import InputError
from audit.models.model import AuditedRows, Model

# These three are logarithms of ratios.
_EXACT = 1e-4
_SAMPLING_MISFIT = 0.15  # row sampling moves the first tree's ratio by about this much
_SIMILAR = log(1.5)


class Start(NamedTuple):
    """Where log-link trees start from. XGBoost stores this even if a base margin took its place."""

    prediction: float  # before any tree
    log_ratio: float = inf  # of the training outcomes to the first tree's real start; inf if unknown
    # How far that is from what the stored start would give. None if the start was set by hand, not estimated.
    misfit: float | None = inf


def without_base_margin(start: Start, model: Model, rows: AuditedRows) -> Model:
    """Stops unless the first tree shows that it was grown from the model's own start."""
    if rows.exposure is None or start.prediction == 1:  # from 1, a margin of zero gives the same scores
        return model
    # A margin of log(exposure) also looks like that start, if the mean exposure happens to be near it.
    mean_exposure = float(rows.exposure.mean())
    lookalike = mean_exposure > 0 and abs(log(start.prediction / mean_exposure)) < _SIMILAR
    if start.misfit is None:
        shown = _rate_fits_start(start, rows)
    else:
        shown = start.misfit == 0 or (
            start.misfit <= _SAMPLING_MISFIT and (not lookalike or _rate_fits_start(start, rows))
        )
    if not shown:
        raise InputError(
            "XGBoost doesn't keep whether it was fitted with log(exposure) as its base margin, and reading it "
            f"wrongly would scale every prediction by {start.prediction:.3g} or its inverse. Set "
            "model.base_margin: true if it was, or false if it was fitted on rates."
        )
    return model.noted("Its first tree fits its own base score, so it is scored without a base margin.")


def _rate_fits_start(start: Start, rows: AuditedRows) -> bool:
    """Whether the audited rate is near the training rate that no margin implies, and far from the other.

    With a margin, the first tree's ratio is the training rate. Without one, that rate is the ratio times the start.
    """
    if rows.y is None or rows.exposure is None:
        return False
    known = ~np.isnan(rows.y)
    total, exposure = rows.y[known].sum(), rows.exposure[known].sum()
    if total <= 0 or exposure <= 0:
        return False
    gap_with_margin = log(total / exposure) - start.log_ratio
    gap_without = gap_with_margin - log(start.prediction)
    return abs(gap_with_margin) > max(_SIMILAR, 3 * abs(gap_without))


def start_of(learner: dict[str, Any], model: dict[str, Any], base_score: float, power: float) -> Start:
    """`power` is the Tweedie power of the loss."""
    estimated = learner["learner_model_param"].get("boost_from_average") == "1"
    if not model.get("trees"):
        return Start(base_score)
    # The Poisson loss shortens each step by this factor.
    damping = exp(float(learner["objective"].get("poisson_regression_param", {}).get("max_delta_step", 0)))
    root = model["trees"][0]
    # The usual L2 penalty of 1 is undone.
    step = float(root["base_weights"][0]) * (1 + 1 / float(root["sum_hessian"][0]))
    found = _log_ratio(step * damping, power)
    if not estimated:
        return Start(base_score, found, misfit=None)
    # XGBoost 3 starts at the mean outcome. XGBoost 2 took one step towards it from a prediction of 1.
    left_by_one_step = _log_ratio(log(base_score) * damping, power) - log(base_score)
    exact = min(abs(found), abs(found - left_by_one_step)) < _EXACT
    return Start(base_score, found, misfit=0.0 if exact else abs(found))


def _log_ratio(step: float, power: float) -> float:
    """The logarithm of actual over predicted outcomes for which a Tweedie loss takes this Newton step."""
    above, below = 1 + step * (2 - power), 1 - step * (power - 1)
    return log(above / below) if above > 0 and below > 0 else inf
