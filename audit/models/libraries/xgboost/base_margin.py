"""Whether XGBoost's first tree was grown from its stored base score, or from a base margin in its place.

A tree's root stores the Newton step from the start to the training outcomes, so it gives their ratio away.
"""

from math import exp, inf, log
from typing import Any

from audit.models.model import Start

_EXACT = 1e-4


def start_of(learner: dict[str, Any], model: dict[str, Any], base_score: float, power: float) -> Start:
    """`power` is the Tweedie power of the loss."""
    estimated = learner["learner_model_param"].get("boost_from_average") == "1"
    if not model.get("trees") or not estimated:
        return Start(base_score, inf)
    # The Poisson loss shortens each step by this factor.
    damping = exp(float(learner["objective"].get("poisson_regression_param", {}).get("max_delta_step", 0)))
    root = model["trees"][0]
    # The usual L2 penalty of 1 is undone.
    step = float(root["base_weights"][0]) * (1 + 1 / float(root["sum_hessian"][0]))
    found = _log_ratio(step * damping, power)
    # XGBoost 3 starts at the mean outcome. XGBoost 2 took one step towards it from a prediction of 1.
    left_by_one_step = _log_ratio(log(base_score) * damping, power) - log(base_score)
    exact = min(abs(found), abs(found - left_by_one_step)) < _EXACT
    return Start(base_score, 0.0 if exact else abs(found))


def _log_ratio(step: float, power: float) -> float:
    """The logarithm of actual over predicted outcomes for which a Tweedie loss takes this Newton step."""
    above, below = 1 + step * (2 - power), 1 - step * (power - 1)
    return log(above / below) if above > 0 and below > 0 else inf
