"""How a model's additive output becomes its prediction."""

from collections.abc import Callable
from dataclasses import dataclass, replace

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
    # A binary model that scores both its classes: the weight of each in its one output.
    mix: tuple[float, float] | None = None

    def scaled(self, scale: float) -> "Link":
        return replace(self, scale=scale)

    def of_raw(self, raw: Floats) -> Floats:
        """From the library's raw scores, which are along axis 1, to outputs."""
        if self.mix:
            raw = self.mix[0] * raw[:, :1] + self.mix[1] * raw[:, 1:]
        return raw if self.scale == 1 else raw * self.scale


def normalised(scores: Floats) -> Floats:
    """One-against-the-rest probabilities, scaled to add up to 1; a binary model's stays as it is."""
    if scores.shape[-1] == 1:
        return scores
    scores = np.where(scores.any(axis=-1, keepdims=True), scores, 1.0)
    return scores / scores.sum(axis=-1, keepdims=True)


def log(tweedie_power: float | None = None) -> Link:
    return Link("log", np.exp, tweedie_power=tweedie_power)


def multinomial(classes: int) -> Link:
    """A softmax over a score for each class. With two classes, the output is the difference of their scores."""
    return SOFTMAX if classes > 2 else Link("log_odds", expit, mix=(-1.0, 1.0))


def one_against_all(classes: int) -> Link:
    """A probability for each class on its own. Unlike ONE_AGAINST_REST, they aren't scaled to add up to 1."""
    return Link("log_odds", expit, mix=None if classes > 2 else (0.0, 1.0))


def logit(scale: float = 1.0) -> Link:
    return Link("log_odds", expit, scale)


VALUE = Link("value")
PROBABILITY = Link("probability")
MARGIN = Link("margin")
SOFTMAX = Link("log_odds", lambda outputs: softmax(outputs, axis=-1))
ONE_AGAINST_REST = Link("log_odds", lambda outputs: normalised(expit(outputs)))
