"""Sets each named challenger, and two benchmarks, against the model."""

from typing import NamedTuple

import numpy as np

from audit.arrays import Bools, Ints
from audit.data.challengers.challenger import Challenger
from audit.data.scored import measurable
from audit.results.absence import Absence
from audit.sections.challengers import pairing
from audit.sections.challengers.benchmarks import fit_benchmarks
from audit.sections.challengers.result import ChallengersResult, Contest, ContestRows, LiftBand
from audit.sections.challengers.swaps import swap_set
from audit.sections.data.checks import overlap
from audit.sections.data.overlap import repeated_rows
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import Subject
from audit.stats.bands import bands_of
from audit.stats.intervals import FEW_ROWS, Measured
from audit.stats.lorenz import is_rate_model
from audit.stats.measures import mean_outcome
from audit.stats.outcomes import Outcomes
from audit.stats.sampling import sample
from audit.stats.ties import settled

_MOST_SCORED = 50_000  # by the benchmarks
_BENCHMARKS = "challengers.benchmarks"
_NONE_NAMED = Absence(part="challengers.named", cause="not_asked", reason="The config names no challengers.")


class _Entrant(NamedTuple):
    rows: Outcomes
    measured: dict[str, Measured]


def compute(subject: Subject, results: Results) -> Computed | Absence:
    test, config, named = subject.test, subject.config, subject.challengers
    if not named and not subject.train:
        reason = "The config names no challengers, and benchmarks need data.train."
        return Absence(part="challengers", cause="not_asked", reason=reason)
    labelled = np.flatnonzero(measurable(test.data) & (not test.policy.why_unjudged))
    standing, fresh = _fresh_rows(subject, results, labelled)
    # The rows left over by the cap must be too many to be told apart, like any others that are left out.
    usable = [*(fresh & each.covered for each in named), _capped(fresh, labelled, config.seed)]
    *own_rows, rows = shared = pairing.shared_rows(labelled, usable, config.report.min_group, config.seed)
    trimmed = any(len(at) < marked[labelled].sum() for at, marked in zip(shared, usable, strict=True))
    standing = standing.model_copy(update={"trimmed": trimmed})
    contests = [_of_named(subject, each, at) for each, at in zip(named, own_rows, strict=True)]
    benchmarks = _why_no_benchmarks(subject, standing, rows) or _of_benchmarks(subject, results, rows)
    if isinstance(benchmarks, Absence):
        if not named:
            return benchmarks.model_copy(update={"part": "challengers"})
        return Computed(ChallengersResult(challengers=contests, challenger_rows=standing), [benchmarks])
    subject.note_cap("Comparing the benchmarks", int(fresh[labelled].sum()), _MOST_SCORED)
    found = ChallengersResult(challengers=contests + benchmarks, challenger_rows=standing)
    return Computed(found, [] if named else [_NONE_NAMED])


def _fresh_rows(subject: Subject, results: Results, labelled: Ints) -> tuple[ContestRows, Bools]:
    """How the audited rows stand to the training rows, and which of them the comparison may use.

    Repeats of training rows are left out, since on those the model that memorises most would seem the best.
    """
    test, train = subject.test, subject.train
    everything = np.ones(len(test.data), dtype=bool)
    # Where features are coarse, a copy of the training rows has no more repeats than coincidence would give.
    copied = train and len(train.data) == len(test.data) and _same_rows(test.outcomes(), train.outcomes())
    if subject.config.data.sample == "in_sample" or copied:
        return ContestRows(in_sample=True), everything
    if not train or overlap(results).status != "warn":
        return ContestRows(), everything
    fresh = ~repeated_rows(test.data, train.data)
    if fresh[labelled].sum() < FEW_ROWS:
        return ContestRows(in_sample=True), everything
    return ContestRows(repeats=int((~fresh[labelled]).sum())), fresh


def _same_rows(first: Outcomes | None, second: Outcomes | None) -> bool:
    if not first or not second:
        return False
    pairs = [(first.y, second.y), (first.order, second.order)]
    return all(np.array_equal(np.sort(one, axis=0), np.sort(other, axis=0)) for one, other in pairs)


def _capped(fresh: Bools, labelled: Ints, seed: int) -> Bools:
    rows, kept = labelled[fresh[labelled]], np.zeros_like(fresh)
    kept[rows[sample(len(rows), _MOST_SCORED, seed)]] = True
    return kept


def _of_named(subject: Subject, challenger: Challenger, rows: Ints) -> Contest:
    least = subject.config.report.min_group
    contest = Contest(
        name=challenger.name,
        kind="column" if challenger.source.column else "model",
        source=challenger.source,
        unscored=int((~challenger.covered).sum()),
        rows=len(rows),
        swaps=swap_set(subject.test, challenger, subject.config),
    )
    model, other = subject.test.outcomes(rows), challenger.scored.outcomes(rows)
    if not model or not other or len(rows) < least:
        return contest
    lift = _double_lift(model, other, least) if is_rate_model(model) else []
    classes = pairing.judged_classes(model)
    pair = (_Entrant(each, pairing.all_measures(each, classes)) for each in (other, model))
    return _compared(contest, *pair, classes=classes, least=least).model_copy(update={"double_lift": lift})


def _compared(
    contest: Contest, other: _Entrant, model: _Entrant, *, classes: list[int], least: int
) -> Contest:
    keys, rows = [key for key in model.measured if key in other.measured], model.rows
    partly = classes and not np.isin(rows.y, classes).all()
    return contest.model_copy(
        update={
            "by": keys[0],
            "classes": [rows.policy.classes[k] for k in classes] if partly else [],
            "measures": {key: other.measured[key].estimate for key in keys},
            "model": {key: model.measured[key].estimate for key in keys},
            "difference": {
                key: pairing.paired_difference(other.measured[key], model.measured[key]) for key in keys
            },
            "curve": pairing.curve(other.rows, least),
            "model_curve": pairing.curve(rows, least),
        }
    )


def _double_lift(model: Outcomes, other: Outcomes, least: int) -> list[LiftBand]:
    """Bands of equal exposure, from where the challenger is lowest against the model to where it is highest."""
    mass, sizes = model.weight * model.exposure, np.abs(other.score) + np.abs(model.score)
    # This sorts as the ratio does, and allows a prediction of zero.
    gap = np.divide(other.score - model.score, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
    bands = [
        LiftBand(
            rows=len(at),
            share=mass[at].sum() / mass.sum(),
            actual=mean_outcome(model, at).estimate,
            model=np.average(model.score[at], weights=mass[at]),
            challenger=np.average(other.score[at], weights=mass[at]),
        )
        for at in bands_of(settled(1 + gap), mass, 10, least)
    ]
    return bands if len(bands) > 1 else []


def _why_no_benchmarks(subject: Subject, standing: ContestRows, rows: Ints) -> Absence | None:
    if not subject.train:
        return Absence(part=_BENCHMARKS, cause="no_training_rows", reason="Benchmarks need data.train.")
    if subject.test.policy.predicts != "mean":
        reason = "Benchmarks are fitted only where the score predicts the mean outcome."
    elif standing.in_sample:
        reason = "The audited rows are training rows, on which a benchmark would only show what it memorised."
    elif len(rows) < (fewest := max(FEW_ROWS, subject.config.report.min_group)):
        reason = f"Benchmarks need {fewest:,} labelled audited rows to be compared on."
    else:
        return None
    return Absence(part=_BENCHMARKS, cause="not_applicable", reason=reason)


def _of_benchmarks(subject: Subject, results: Results, rows: Ints) -> list[Contest] | Absence:
    features = [name for name in subject.test.data.X if name not in results.model.dropped]
    fitted = fit_benchmarks(subject, features, rows) if features else "Benchmarks need data.features."
    if isinstance(fitted, str):
        return Absence(part=_BENCHMARKS, cause="not_applicable", reason=fitted)
    model, least = subject.test.outcomes(rows), subject.config.report.min_group
    assert model
    classes = pairing.judged_classes(model, fitted.classes)
    own = _Entrant(model, pairing.discrimination(model, classes))
    return [
        _compared(
            Contest(name=name, kind="benchmark", fit=fitted.fit, rows=len(rows)),
            _Entrant(other, pairing.discrimination(other, classes)),
            own,
            classes=classes,
            least=least,
        )
        for name, other in fitted.scored.items()
    ]
