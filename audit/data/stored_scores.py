"""What a column of scores means, where there is no model to say."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.config.schema import Config, ScoreKind
from audit.data.dataset import Dataset
from audit.data.scored import Scored, measurable, weights
from audit.errors import InputError
from audit.stats.policy import Policy, decisions
from audit.stats.separation import Separation
from audit.stats.ties import settled

_OF_CLASSES = ("probabilities", "percentages", "rising_points", "falling_points")
HIGHEST_SCORE: dict[ScoreKind | None, int] = {"probabilities": 1, "percentages": 100}  # other kinds have none


def kind_of_scores(config: Config, policy: Policy, sides: list[Dataset]) -> ScoreKind | None:
    """`model.scores`, or else what the rows show. None for plain predictions of an amount.

    `sides` are the audited rows and any training rows, each with a score on every row.
    """
    stated, scores = config.model.scores, np.concatenate([stored_scores(rows) for rows in sides])
    if policy.task == "regression":
        if stated in _OF_CLASSES:
            raise InputError(f"Scores that are {stated} need two classes. Set model.task: binary.")
        if stated and not config.data.exposure:
            raise InputError(f"Scores that are {stated} need an exposure. Set data.exposure.")
        return stated or (_rates_unless_in_doubt(sides[0]) if config.data.exposure else None)
    if stated and stated not in _OF_CLASSES:
        raise InputError(f"The outcome has two classes, so the scores can't be {stated}.")
    span = f"The scores run from {scores.min():.4g} to {scores.max():.4g}"
    most = HIGHEST_SCORE.get(stated, 1)
    within = scores.min() >= 0 and scores.max() <= most
    if stated in HIGHEST_SCORE and not within:
        raise InputError(
            f"{span}, and {stated} lie from 0 to {most}. List any code for no score in data.read.missing."
        )
    if stated or within:
        return stated or "probabilities"
    if len(np.unique(scores[(scores < 0) | (scores > 1)])) <= 3 and (scores[np.abs(scores) < 1] > 0).any():
        raise InputError(
            f"{span}, but all except a few values lie from 0 to 1. If those are codes for no score, list them "
            "in data.read.missing. Otherwise set this key."
        )
    return _direction_of_points(policy, sides, span)


def _rates_unless_in_doubt(rows: Dataset) -> ScoreKind:
    """Scores are taken as rates, unless they look like expected counts.

    A count grows with the exposure, so it varies less once it is divided by the exposure. A rate varies more.
    """
    assert rows.exposure is not None
    positive = stored_scores(rows) > 0
    score, exposure = np.log(stored_scores(rows)[positive]), np.log(rows.exposure[positive])
    if positive.any() and np.var(score - exposure) < np.var(score):
        raise InputError(
            "The scores grow with the exposure, so they may already be multiplied by it. If so, set this key "
            "to counts; if they are per unit of exposure, set it to rates."
        )
    return "rates"


def _direction_of_points(policy: Policy, sides: list[Dataset], span: str) -> ScoreKind:
    """Which way the outcomes show the points to run.

    The training rows go first, so that the direction doesn't change from one audit to the next.
    """
    for rows in reversed(sides):
        at = measurable(rows)
        if rows.y is not None and at.any():
            ranking = Separation(stored_scores(rows)[at], rows.y[at] == policy.positive, weights(rows)[at])
            auc = ranking.auc().estimate
            # Chance must lie well outside the 95% interval, or one useless score in twenty would get a direction.
            if auc.low and auc.high and max(auc.low - 0.5, 0.5 - auc.high) > (auc.high - auc.low) / 4:
                return "rising_points" if auc.low > 0.5 else "falling_points"
    raise InputError(
        f"{span}, so they are points, and the outcomes don't show which way they run. Set this key to "
        "rising_points if more points make the positive class more likely, or else to falling_points."
    )


def with_kind(policy: Policy, kind: ScoreKind | None) -> Policy:
    """The policy for scores of that kind. The config gives its cut-off on the column's own scale."""
    threshold = policy.threshold
    if threshold is not None and kind == "counts":
        raise InputError(
            "Counts are audited per unit of exposure, where a cut-off has no one place. Remove "
            "model.threshold, or store the scores as rates and give the cut-off as a rate."
        )
    if threshold is not None and (most := HIGHEST_SCORE.get(kind)):
        if not 0 <= threshold <= most:
            raise InputError(f"The scores are {kind}, so model.threshold must be from 0 to {most}.")
        threshold /= most
    return replace(
        policy,
        threshold=threshold,
        probabilistic=kind not in ("rising_points", "falling_points"),
        falling=kind == "falling_points",
    )


def scored_as_stored(rows: Dataset, policy: Policy, kind: ScoreKind | None) -> Scored:
    scores = stored_scores(rows)
    if policy.task == "regression":
        if kind == "counts" and rows.exposure is not None:
            scores = scores / rows.exposure
        return Scored(rows, policy, scores, None)
    scores = settled(scores / HIGHEST_SCORE.get(kind, 1))
    return Scored(rows, policy, scores, decisions(scores, policy) if policy.decides else None)


def stored_scores(rows: Dataset) -> Floats:
    assert rows.score is not None
    return rows.score


def with_a_score(rows: Dataset, title: str) -> Dataset:
    """Less the rows that have no score, which its source then counts."""
    kept = ~np.isnan(stored_scores(rows))
    if not kept.any():
        raise InputError(f"Every score in {title} is blank, so there is nothing to audit.")
    if kept.all():
        return rows
    cut: dict[str, Any] = {
        name: part[kept] if isinstance(part, np.ndarray) else part[kept].reset_index(drop=True)
        for name, part in vars(rows).items()
        if isinstance(part, np.ndarray | pd.DataFrame | pd.Series)
    }
    counts = {
        "rows_used": int(kept.sum()),
        "left_out": rows.source.left_out | {"without a score": int((~kept).sum())},
        "unlabelled": int(np.isnan(cut["y"]).sum()) if "y" in cut else 0,
    }
    return replace(rows, **cut, source=rows.source.model_copy(update=counts))
