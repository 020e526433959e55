"""How a model's additive output becomes its prediction."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from audit.arrays import Floats
from audit.results.base import Units


@dataclass(frozen=True)
class Link:
    units: Units
    inverse: Callable[[Floats], Floats] | None = None  # None: the output is the prediction
    scale: float = 1.0  # from the library's raw score to `units`
    tweedie_power: float | None = None


def normalised(scores: Floats) -> Floats:
    """One-against-the-rest probabilities, scaled to add up to 1; a binary model's stays as it is."""
    if scores.shape[-1] == 1:
        return scores
    scores = np.where(scores.any(axis=-1, keepdims=True), scores, 1.0)
    return scores / scores.sum(axis=-1, keepdims=True)


def log(tweedie_power: float | None = None) -> Link:
    return Link("log", np.exp, tweedie_power=tweedie_power)


def logit(scale: float = 1.0) -> Link:
    return Link("log_odds", expit, scale)


VALUE = Link("value")
PROBABILITY = Link("probability")
MARGIN = Link("margin")
SOFTMAX = Link("log_odds", lambda outputs: softmax(outputs, axis=-1))
ONE_AGAINST_REST = Link("log_odds", lambda outputs: normalised(expit(outputs)))
