"""Counts the outcomes in each bin, for the weight of evidence and the information value."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.data.dataset import Dataset
from audit.data.scored import measurable, weights
from audit.explainers.fidelity import finite
from audit.results.numbers import counted
from audit.sections.model.binnings import BinnedColumn
from audit.sections.model.discretion import Discretion
from audit.sections.model.result import Bin, BinCounts, Binning, Scorecard
from audit.sections.privacy.groups import hidden_cells
from audit.sections.subject import ModelSubject


class Placed(NamedTuple):
    """A column's bins, and where in the model they are."""

    bins: BinnedColumn
    member: str
    repeat: bool
    coefficient: float | None = None  # that of a linear estimator which takes the bins' values as they are


class BinTotals(NamedTuple):
    rows: Ints
    size: np.ndarray  # weight, times any exposure
    total: np.ndarray  # of the outcomes; NaN without labels


def scorecard(placed: Sequence[Placed], subject: ModelSubject, rules: Discretion, base: float) -> Scorecard:
    model = subject.model
    binary = model.task == "binary"
    counts = [_counts(each.bins, subject) for each in placed]
    is_kept = any(each.bins.kept for each in placed)
    numerator = _numerator(placed, counts) if binary else None
    own_points = any(kept.points is not None for each in placed for kept in each.bins.kept or ())
    features = [
        _binning(each, totals, rules, {"events": -1, "non_events": 1, None: 0}[numerator])
        for each, totals in zip(placed, counts, strict=True)
    ]
    has_terms = any(each.points is not None for feature in features for each in feature.bins)
    return Scorecard(
        features=features,
        event=model.classes[1] if binary else None,
        numerator=numerator,
        train_counts="model" if is_kept else "rows" if subject.train else None,
        points="own" if own_points else "terms" if has_terms else None,
        base_points=base,
    )


def _counts(bins: BinnedColumn, subject: ModelSubject) -> dict[str, BinTotals]:
    found = {
        side: _totals(places, len(bins.labels), subject.side(side).data)
        for side, places in bins.places.items()
    }
    if bins.kept:
        rows = np.array([each.rows for each in bins.kept])
        found["train"] = BinTotals(rows, rows.astype(float), np.array([each.total for each in bins.kept]))
    return found


def _totals(places: Ints, count: int, data: Dataset) -> BinTotals:
    """Over the rows with a label, or over all if none has one."""
    weight, labelled = weights(data), measurable(data)
    used = labelled if labelled.any() else weight > 0
    places, weight = places[used], weight[used]
    size = np.bincount(places, weight if data.exposure is None else weight * data.exposure[used], count)
    if data.y is None or not labelled.any():
        return BinTotals(np.bincount(places, minlength=count), size, np.full(count, np.nan))
    return BinTotals(
        np.bincount(places, minlength=count), size, np.bincount(places, weight * data.y[used], count)
    )


def _numerator(
    placed: Sequence[Placed], counts: Sequence[dict[str, BinTotals]]
) -> Literal["non_events", "events"] | None:
    """Whose share is on top in the weight of evidence, on which libraries differ.

    For an encoder, it is whichever makes the encoder's values agree with the outcomes.
    """
    if any(each.bins.kept for each in placed):
        return "non_events"
    agreement = 0.0
    for each, by_side in zip(placed, counts, strict=True):
        for _, size, total in by_side.values():
            excess = total - size * total.sum() / size.sum()
            agreement += np.nansum(excess * np.array(each.bins.applied, float))
    return "events" if agreement > 0 else "non_events" if agreement < 0 else None


def _binning(placed: Placed, counts: dict[str, BinTotals], rules: Discretion, sign: int) -> Binning:
    """`sign` is 1 if the weight of evidence has non-events on top, -1 for events, and 0 if it isn't known."""
    bins, least = placed.bins, rules.least
    small = {side: (each.rows > 0) & (each.rows < least) for side, each in counts.items()}
    hidden = {side: hidden_cells(each.rows, [], least, small[side]) for side, each in counts.items()}
    shown = {side: _shown(each, hidden[side], sign) for side, each in counts.items()}
    # A bin's value gives away its training rate, and so that of a small bin which is withheld together with it.
    # Without training counts there is nothing to subtract from, and the audited rows show which bins are small.
    telling = hidden.get("train", small["test"])
    # An encoder's bins may be as many as a category's levels, so those with nothing to show share a line.
    unshown = np.all([each.rows < least for each in counts.values()], axis=0) & (not bins.kept)
    found, rare = [], 0
    for at, (label, applied) in enumerate(zip(bins.labels, bins.applied, strict=True)):
        points = bins.kept[at].points if bins.kept else None
        if points is None and applied is not None and placed.coefficient is not None:
            points = placed.coefficient * applied + 0.0
        if unshown[at]:
            rare += 1
            continue
        if telling[at] and applied:
            applied = points = None
        found.append(
            Bin(
                name=label, applied=applied, points=points, **{side: each[at] for side, each in shown.items()}
            )
        )
    found += [Bin(name=counted(rare, "small bin"))] if rare else []
    values = {
        f"{side}_iv": _information(each, hidden[side], least) if sign else None
        for side, each in counts.items()
    }
    return Binning(
        name=bins.name,
        member=placed.member,
        repeat=placed.repeat,
        bins=[] if rules.hides([bins.name]) else found,
        pooled=any(each.any() for each in hidden.values()),
        **values,
    )


def _evidence(size: Floats, events: Floats) -> tuple[Floats, Floats]:
    """Each bin's weight of evidence with non-events on top, and its part of the information value."""
    with np.errstate(all="ignore"):
        good, bad = (size - events) / (size - events).sum(), events / events.sum()
        woe = np.log(good / bad)
        return woe, (good - bad) * woe


def _shown(totals: BinTotals, hidden: Bools, sign: int) -> list[BinCounts | None]:
    with np.errstate(all="ignore"):
        rates = totals.total / totals.size
        woes = sign * _evidence(totals.size, totals.total)[0] if sign else np.full(len(rates), np.nan)
    return [
        None if hide else BinCounts(rows=int(rows), rate=finite(rate), woe=finite(woe))
        for hide, rows, rate, woe in zip(hidden, totals.rows, rates, woes, strict=True)
    ]


def _information(totals: BinTotals, hidden: Bools, least: int) -> float | None:
    """With the withheld bins as one, so that it tells nothing of them. A bin with one outcome alone adds nothing."""
    size, events = (np.append(each[~hidden], each[hidden].sum()) for each in totals[1:])
    parts = _evidence(size, events)[1]
    known = np.isfinite(parts)
    return float(parts[known].sum()) if known.any() and totals.rows.sum() >= least else None
