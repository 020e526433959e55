"""Whether the loaded model reproduces the scores that are stored with the data."""

import numpy as np

from audit.arrays import Floats
from audit.data.points import are_points, total_points
from audit.explainers.fidelity import SINGLE, agreement
from audit.results.integrity import Agreement
from audit.sections.subject import ModelSubject

# Stored scores may be rounded by at most this share of their scale. Otherwise 0/1 decisions would pass as
# scores.
_COARSEST = 0.0051
_FLOAT32_ROUNDINGS = 8
_HEADROOM = 20  # the scale of probabilities is this many times the largest, and at most 1


def score_match(subject: ModelSubject) -> Agreement | None:
    """None without `data.score`."""
    side, called = subject.test, subject.calls["test"]
    stored, ours = side.data.score, side.scores
    if stored is None:
        return None
    rows = ~np.isnan(stored)
    blank = int(np.sum(~rows))
    if not rows.any():
        return Agreement(
            rows=0,
            difference=0,
            tolerance=0,
            disagreeing_rows=0,
            against="the stored scores",
            blank_rows=blank,
        )
    if ours.ndim == 2:
        ours = ours.max(axis=1) if subject.explained_class is None else ours[:, subject.explained_class]
    readings = {"the stored scores": ours}
    if side.data.exposure is not None:
        readings["the stored scores, read as expected counts"] = ours * side.data.exposure
    scale, own = np.abs(stored[rows]).max(), called.link_tolerance or (called.mapped or called).tolerance
    if are_points(subject.model, [np.median(stored[rows])]):
        readings = {"the stored points": total_points(subject.model, side.data.X)}
        # Whole points are usual, however short the scale.
        whole = (stored[rows] % 1 == 0).all()
        own, scale = 0.0, max(scale, 1 / _COARSEST) if whole else scale
    elif subject.model.classes and subject.model.probabilistic:
        # On a scale of 1, any two tiny probabilities would agree.
        scale = min(1.0, _HEADROOM * ours.max()) or 1.0
        own = min(own, _COARSEST * scale)
    tolerance = float(own + _rounding(stored[rows], scale) + _FLOAT32_ROUNDINGS * SINGLE * scale)
    found = [
        agreement(scores[rows], stored[rows], tolerance, against) for against, scores in readings.items()
    ]
    return min(found, key=lambda reading: reading.disagreeing_rows).model_copy(update={"blank_rows": blank})


def _rounding(stored: Floats, scale: float) -> float:
    """Half a unit of the last digit that the largest scores were saved with."""
    if not scale:
        return 0.0
    # With a fixed count of significant digits, smaller scores have more decimals.
    size = np.abs(stored).max() or 1.0
    largest = stored[np.abs(stored) >= 10.0 ** np.floor(np.log10(size))]
    largest = largest if len(np.unique(largest)) >= 5 else stored
    first = int(np.ceil(-np.log10(2 * _COARSEST * scale)))
    for decimals in range(first, first + 8):
        if np.allclose(np.round(largest, decimals), largest, rtol=SINGLE, atol=0):
            return 0.5 * 10.0**-decimals
    return 0.0
