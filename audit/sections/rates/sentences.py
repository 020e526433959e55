"""The sentences of the rates section."""

from statistics import NormalDist

from audit.results.numbers import counted, number, percent, with_interval
from audit.sections.naming import label
from audit.sections.prose import joined
from audit.sections.results import Results
from audit.sections.wording import mass_noun
from audit.stats.intervals import errors_above

__all__ = ["rates_lead", "rates_note"]


def rates_lead(results: Results) -> str:
    review = results.rates
    assert review
    top = ""
    if review.lorenz and len(review.lorenz.x) > 2:
        x, y = min(
            zip(review.lorenz.x[1:-1], review.lorenz.y[1:-1], strict=True), key=lambda at: abs(at[0] - 0.8)
        )
        top = (
            f" The {percent(1 - x, 0)} of the {mass_noun(results)} with the highest predictions has "
            f"{percent(1 - y, 0)} of the total outcome."
        )
    return joined(
        _totals(results), f"The Lorenz Gini is {with_interval(review.gini)}.{top}", _furthest(results)
    )


def _totals(results: Results) -> str:
    totals = results.rates and results.rates.totals
    if not totals:
        return ""
    over = f", over an exposure of {number(totals.exposure)}" if results.data.exposure else ""
    return (
        f"{'By weight, the' if results.data.weight else 'The'} outcomes add up to {number(totals.actual)}, against "
        f"{number(totals.expected)} expected{over}."
    )


def _furthest(results: Results) -> str:
    bands = [
        (each.feature, band)
        for each in (results.rates.features if results.rates else ())
        for band in each.bands
    ]
    if not bands:
        return ""
    feature, band = max(bands, key=lambda pair: abs(errors_above(pair[1].actual_expected, 1)))
    # The furthest of many bands is far by chance, so the 5% is shared among them (Bonferroni's correction).
    clear = abs(errors_above(band.actual_expected, 1)) > NormalDist().inv_cdf(1 - 0.025 / len(bands))
    return (
        f"Of the {len(bands)} bands shown, the one furthest from expected for its noise is "
        f"{label(results, feature)} ({band.band}), where actual / expected is {with_interval(band.actual_expected)}. "
        f"Among so many, that {'is more than chance would give' if clear else 'could be chance'}."
    )


def rates_note(results: Results) -> str:
    review = results.rates
    assert review
    which = "that matter most" if review.by_importance else "along which the predictions vary most"
    return joined(
        f"Of {counted(review.rows, 'labelled row')}. The Gini is twice the area between the Lorenz curve and "
        "the diagonal. It isn't normalised, so even a perfect model stays below 1.",
        f"The features are those {which}{', but none that is redacted' * bool(results.presentation.redacted)}. "
        f"Bars show the share of the {mass_noun(results)}, with the largest marked on the right, and ranges are "
        "named by their upper ends. Lines through the dots are 95% intervals, so about one in twenty misses "
        "by chance. A rate that lies above a chart is written at its top."
        if review.features
        else "",
    )
