"""The words in and around the table of bins."""

from itertools import accumulate
from typing import NamedTuple

from audit.results.numbers import counted, fixed, number, percent, shared_places, value
from audit.sections.cuts import Cut, cut
from audit.sections.model.result import Bin, BinCounts, Binning, Scorecard
from audit.sections.naming import class_phrase
from audit.sections.prose import capital, joined
from audit.sections.results import Results
from audit.sections.wording import SOURCES

_MOST_BINS = 30  # of one feature


class FeatureBins(NamedTuple):
    feature: Binning
    information: list[str]  # the cells beside its name
    bins: list[tuple[str, list[str]]]  # each one's name and cells


def bin_table(results: Results, card: Scorecard, most_lines: int) -> tuple[list[tuple[str, float]], Cut]:
    """The columns, and the features. Those that are printed lack the bins that have no rows."""
    features, applied = [each for each in card.features if not each.repeat], _shows_applied(card)
    points = [each.points for feature in features for each in feature.bins]
    decimals = (
        shared_places(points, 4 if card.points == "own" else 3) if any((x or 0) % 1 for x in points) else 0
    )
    columns = _columns(card, applied)
    blank = [""] * (len(columns) - 1)

    def whole(feature: Binning, bins: list[Bin]) -> FeatureBins:
        lines = [(each.name, _cells(each, card, applied, decimals)) for each in bins]
        return FeatureBins(feature, _information(feature, card, blank), lines)

    def printed(feature: Binning) -> FeatureBins:
        used = [each for each in feature.bins if not _is_empty(each, card)]
        found = whole(feature, used[:_MOST_BINS])
        if rest := used[_MOST_BINS:]:
            found.bins.append((counted(len(rest), "more bin"), blank))
        return found

    lines = accumulate(1 + len(printed(feature).bins) for feature in features)
    chosen = cut(results, features, 1 + sum(total < most_lines for total in lines), "features", by="name")
    shown, every = [printed(each) for each in chosen.shown], [whole(each, each.bins) for each in features]
    empty = any(_is_empty(each, card) for feature in chosen.shown for each in feature.bins)
    sentence = joined(chosen.sentence, "Bins without rows are left out." if empty else "")
    if shown != every and not sentence:
        sentence = f"A feature's first {_MOST_BINS} bins are shown."
    return columns, Cut(shown, every, "every bin of every feature", sentence)


def _is_empty(one: Bin, card: Scorecard) -> bool:
    sides = (one.test, one.train) if card.train_counts else (one.test,)
    return all(counts and not counts.rows for counts in sides)


def _shows_applied(card: Scorecard) -> bool:
    """Whether the model gives some bin that has rows another value than the one that its training counts give."""
    bins = [each for feature in card.features for each in feature.bins if not _is_empty(each, card)]
    if card.train_counts != "model":
        return True
    pairs = [(each.applied, each.train.woe if card.event else each.train.rate) for each in bins if each.train]
    return any(abs(given - own) > 1e-6 for given, own in pairs if given is not None and own is not None)


def _sides(card: Scorecard) -> list[str]:
    return ["train", "test"] if card.train_counts else ["test"]


def _columns(card: Scorecard, applied: bool) -> list[tuple[str, float]]:
    headings = ["Model's value"] * applied
    headings += {"own": ["Points"], "terms": ["Term"], None: []}[card.points]
    figures = ["rows", "rate", "WoE"] if card.event else ["rows", "mean"]
    headings += [f"{capital(SOURCES[side])} {figure}" for side in _sides(card) for figure in figures]
    width = min(12.0, 72 / len(headings))
    return [("Feature and bin", 100 - width * len(headings)), *((heading, -width) for heading in headings)]


def _cells(one: Bin, card: Scorecard, applied: bool, decimals: int) -> list[str]:
    cells = [fixed(one.applied, 3) if card.event else number(one.applied)] * applied
    cells += [fixed(one.points, decimals)] if card.points else []
    for side in _sides(card):
        counts: BinCounts | None = getattr(one, side)
        rows, rate, woe = (counts.rows, counts.rate, counts.woe) if counts else (None, None, None)
        cells += (
            [counted(rows), percent(rate), fixed(woe, 3)] if card.event else [counted(rows), number(rate)]
        )
    return cells


def _information(feature: Binning, card: Scorecard, blank: list[str]) -> list[str]:
    """Each information value stands above its weights of evidence."""
    cells = list(blank)
    for back, side in enumerate(reversed(_sides(card)) if card.event else ()):
        cells[-1 - 3 * back] = f"IV {fixed(getattr(feature, f'{side}_iv'), 3)}"
    return cells


def bins_note(card: Scorecard, results: Results) -> str:
    least = results.min_group
    labelled = any(
        each.test and each.test.rate is not None for feature in card.features for each in feature.bins
    )
    shares = [f"its share of {class_phrase(results, name)}" for name in results.model.classes]
    ratio = " ÷ ".join(shares if card.numerator == "non_events" else shares[::-1])
    return joined(
        {
            "model": "Training counts are the model's own, weighted if its fit was.",
            "rows": "The step keeps no counts, so those for training are of the rows in data.train.",
            None: "The step keeps no counts from training.",
        }[card.train_counts],
        "Its bins were read from the rows, so a range gives the values seen, rounded, and not the edges."
        if card.train_counts != "model"
        else "",
        "Audited counts are of the rows with a label." if labelled and results.data.test.unlabelled else "",
        f"The rate is that of {class_phrase(results, card.event)}." if card.event else "",
        f"A bin's weight of evidence (WoE) is ln({ratio}). The information value (IV) sums the difference of the two "
        "shares times the WoE, over the bins that have both classes."
        if card.numerator
        else "",
        "The model's value is what it puts in the bin's place." if _shows_applied(card) else "",
        "The model has no scale of points; a term is the coefficient times the bin's value."
        if card.points == "terms"
        else "",
        f"The score is {value(card.base_points)} plus the points."
        if card.points == "own" and card.base_points
        else "",
        f"Bins of under {least} rows are withheld, with any from which they could be worked out"
        f"{', and count as one in the IV' if card.numerator else ''}."
        if any(each.pooled for each in card.features)
        else "",
        "A redacted feature's bins are withheld." if any(not each.bins for each in card.features) else "",
    )
