"""Searches half of the labelled rows, and tests what it finds on the other half."""

import numpy as np
from scipy import special

from audit.arrays import Bools, Ints
from audit.data.scored import Scored, measurable
from audit.results.absence import Absence
from audit.results.base import Estimate
from audit.sections.codes import special_codes
from audit.sections.privacy.stored import masked_columns
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import Subject
from audit.sections.weak_spots.binning import Binned, binned
from audit.sections.weak_spots.gaps import ScoreGaps
from audit.sections.weak_spots.result import SpotSearch, WeakSpot, WeakSpotsResult
from audit.sections.weak_spots.search import Spot, SpotFinder, inside
from audit.stats.holm import holm
from audit.stats.measures import mean_outcome

MOST_ROWS, _MOST_CELLS = 100_000, 20_000_000
_FEWEST_ROWS, _FEWEST_EVENTS = 400, 40
_SMALLEST_SPOT = 30
SIGNIFICANT = 0.01
_STANDS_ALONE = 3.0  # the z-score that a spot must keep outside the spots before it
_FOUND_AT = 5.0  # the z-score, in each half, at which a spot is found about nine times in ten


def compute(subject: Subject, results: Results) -> Computed | Absence:
    test, config = subject.test, subject.config
    left_out = {*subject.once(masked_columns), *subject.date_features, *results.model.dropped}
    features = [name for name in test.data.X if name not in left_out]
    if reason := _why_not(test, features):
        return Absence(part="weak_spots", cause="not_applicable", reason=reason)
    most = min(MOST_ROWS, max(_MOST_CELLS // len(features), 5_000))
    rows = subject.capped("The search for weak spots", np.flatnonzero(measurable(test.data)), most)
    least, codes = config.report.min_group, subject.once(special_codes)
    columns = [binned(test.data.X[name].iloc[rows], list(codes.get(name, ())), least) for name in features]
    bins = np.stack([column.bins for column in columns]).T
    searched = np.random.RandomState(config.seed).permutation(len(rows)) % 2 == 0
    gaps = _gaps(test, rows[searched])
    if not gaps.variances.any():
        reason = "The scores leave no outcome unexplained, so there is nothing to search."
        return Absence(part="weak_spots", cause="not_applicable", reason=reason)

    smallest = max(_SMALLEST_SPOT, least, len(rows) // 400)
    # The variance that a row's score implies is averaged with its own squared gap, so that rows with noisy
    # outcomes don't lead the ranking.
    variances = (gaps.variances + np.square(gaps.gaps)) / 2
    searched_bins = bins.T.compress(searched, axis=1).T  # each column stays in one piece
    candidates = SpotFinder(columns, searched_bins, gaps.gaps, variances, smallest).best()
    signs = [np.sign(gaps.z(inside(spot, searched_bins))) for spot in candidates]
    return Computed(
        _confirmed(
            dict(zip(candidates, signs, strict=True)),
            columns,
            bins=bins[~searched],
            scored=test,
            rows=rows[~searched],
            searched_rows=int(searched.sum()),
            least=max(least, _SMALLEST_SPOT // 2),
        )
    )


def _why_not(test: Scored, features: list[str]) -> str | None:
    if test.policy.predicts != "mean":
        return "Weak spots are sought only where the score predicts the mean outcome."
    if not features:
        return "There is no feature by which to name a weak spot."
    rows = test.outcomes()
    if not rows or len(rows.y) < _FEWEST_ROWS:
        return f"A search for weak spots needs {_FEWEST_ROWS} labelled rows, as half are held back to confirm it."
    if len(rows.y) - np.unique(rows.actual, return_counts=True)[1].max() < _FEWEST_EVENTS:
        return f"A search for weak spots needs {_FEWEST_EVENTS} rows whose outcome isn't the usual one."
    return None


def _gaps(scored: Scored, rows: Ints) -> ScoreGaps:
    outcomes = scored.outcomes(rows)
    assert outcomes
    return ScoreGaps.of(outcomes)


def _confirmed(
    candidates: dict[Spot, float],
    columns: list[Binned],
    *,
    bins: np.ndarray,
    scored: Scored,
    rows: Ints,
    searched_rows: int,
    least: int,
) -> WeakSpotsResult:
    """The candidates that hold on the other half of the rows, after Holm's correction for their number.

    `candidates` has the sign of each one's gap in the search. `bins` and `rows` are of the other half.
    """
    gaps, spots, taken = _gaps(scored, rows), list[WeakSpot](), np.zeros(len(rows), bool)
    members = [inside(spot, bins) for spot in candidates]
    p_values = holm(
        [special.ndtr(-sign * gaps.z(at)) for sign, at in zip(candidates.values(), members, strict=True)]
    )
    rest = gaps
    for (spot, sign), at, p_value in zip(candidates.items(), members, p_values, strict=True):
        own = at[~taken]
        # Fewer rows than `least` outside the earlier spots could be had by subtraction.
        if p_value >= SIGNIFICANT or not least <= own.sum() <= len(own) - least or not gaps.is_material(at):
            continue
        # A spot shifts what is usual for the other rows, which would otherwise look wrong the other way.
        if not spots or (sign * rest.z(own) >= _STANDS_ALONE and rest.is_material(own)):
            spots.append(_described(spot, columns, gaps, at, p_value))
            taken |= at
            rest = _gaps(scored, rows[~taken])
    # This is the standard error of the gap in a spot that has a tenth of the rows. Such a spot also raises what
    # is usual for all rows by a tenth of its gap, so only nine tenths of the gap can be seen.
    noise = np.sqrt(gaps.variances.sum() / 10) / (gaps.mass() / 10)
    search = SpotSearch(
        searched_rows=searched_rows,
        confirming_rows=len(rows),
        features=len(columns),
        tested=len(candidates),
        share=gaps.mass(taken) / gaps.mass(),
        mean_actual=_mean_actual(scored),
        detectable_gap=max(_FOUND_AT * noise, gaps.material_gap() + 2 * noise) / 0.9,
    )
    return WeakSpotsResult(weak_spots=sorted(spots, key=lambda spot: -spot.impact), weak_spot_search=search)


def _mean_actual(scored: Scored) -> float:
    rows = scored.outcomes()
    assert rows
    return float((rows.weight * rows.actual).sum() / (rows.weight * rows.exposure).sum())


def _described(spot: Spot, columns: list[Binned], gaps: ScoreGaps, at: Bools, p_value: float) -> WeakSpot:
    measures = {
        "mean_actual": mean_outcome(gaps.rows, np.flatnonzero(at)).estimate,
        "like_scores": Estimate(value=gaps.mean(gaps.usual, at)),
    }
    if gaps.rows.comparable:
        measures["mean_prediction"] = Estimate(value=gaps.mean(gaps.rows.expected, at))
    return WeakSpot(
        conditions=[columns[run.column].condition(run) for run in spot],
        rows=int(at.sum()),
        share=gaps.mass(at) / gaps.mass(),
        measures=measures,
        p_value=p_value,
        impact=gaps.impact(at),
    )
