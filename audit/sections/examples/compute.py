"""The rows that are explained one by one: their explanations, and where their values lie in the data."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Bools
from audit.config.public_sources import MASK
from audit.data.ids import row_id
from audit.explainers.attribution import for_classes
from audit.results.absence import Absence
from audit.results.attribution import Attribution
from audit.results.base import Value
from audit.sections.codes import special_codes
from audit.sections.examples.choosing import Why, example_rows, why_no_errors
from audit.sections.examples.distribution import Distribution
from audit.sections.examples.result import Example, ExamplesResult, Placement
from audit.sections.explanations import Covered, explain
from audit.sections.privacy.stored import masked_columns, safe_examples, shown_id_columns
from audit.sections.reasons.giving import give_reasons
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import ModelSubject
from audit.stats.columns import is_number
from audit.stats.dates import to_days
from audit.stats.sampling import take
from audit.threads import spread_by_column

_BEYOND = 0.25  # of the training range: a fresh sample's extremes often pass the old ones by a little


class ShownExamples(NamedTuple):
    chosen: list[Example]
    revisited: list[Example]  # the baseline's examples, as this model explains them


def compute(subject: ModelSubject, results: Results) -> Computed:
    examples = subject.once(shown_examples, results).chosen
    absences = list(filter(None, [why_no_errors(subject)]))
    if not examples:
        absences.append(Absence(part="examples", cause="not_asked", reason="No row is chosen as an example."))
    return Computed(ExamplesResult(examples=examples), absences)


def shown_examples(subject: ModelSubject, results: Results) -> ShownExamples:
    """This run's examples and the baseline's, redacted together so that neither shows what the other hides."""
    rows = subject.once(example_rows)
    examples = [*described(subject, rows.chosen), *described(subject, rows.revisited)]
    safe = safe_examples(examples, results, subject)
    return ShownExamples(safe[: len(rows.chosen)], safe[len(rows.chosen) :])


def described(subject: ModelSubject, chosen: Mapping[int, list[Why]]) -> list[Example]:
    """The rows as examples, before their redaction."""
    if not chosen:
        return []
    model, test, dates = subject.model, subject.test, subject.date_features
    explanations, reasons = subject.once(explain), subject.once(give_reasons)
    rows = np.array(list(chosen))
    classes, decided, adverse = explanations.classes[rows], test.decided, test.adverse
    outputs, predictions = for_classes(model, subject.calls["test"].take(rows), classes)
    card = model.route.points
    points = card and card.base + card.of(take(test.data.X, rows)).sum(axis=1)
    audited, train = subject.once(_player_values)
    codes = subject.once(special_codes)
    unread = {feature.name for feature in model.features if feature.dropped}

    def place(name: str) -> list[Placement]:
        seen = None if train is None or name in unread else train[name]
        distribution = Distribution(audited[name], test.data.weight, name in dates, codes.get(name, ()))
        return _place(distribution, audited[name].iloc[rows], seen, dated=name in dates)

    placements = spread_by_column(place, model.players, len(test.data))

    def attribution(covered: Covered | None, row: int) -> Attribution | None:
        if covered is None:
            return None
        return covered.explained.attribution(int(covered.at(row)), covered.model.players, covered.groups)

    return [
        Example(
            id=_masked_id(subject, row, number=at + 1),
            why=why,
            label=model.classes[classes[at]] if model.classes else None,
            prediction=predictions[at],
            output=outputs[at],
            points=None if points is None else points[at],
            decision=None if decided is None else model.classes[decided[row]],
            actual=_actual(subject, row),
            exposure=_exposure(subject, row),
            adverse=None if adverse is None else bool(adverse[row]),
            lorax=attribution(explanations.lorax, row),
            shap=attribution(explanations.shap, row),
            distribution={name: placed[at] for name, placed in zip(model.players, placements, strict=True)},
            reasons=reasons.by_row.get(row, []) if reasons else [],
        )
        for at, (row, why) in enumerate(chosen.items())
    ]


def _player_values(subject: ModelSubject) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """In the audited rows, and in any training rows."""
    values = subject.model.player_values
    return values(subject.test.data.X), values(subject.train.data.X) if subject.train else None


def _place(
    distribution: Distribution, values: pd.Series, seen: pd.Series | None, dated: bool
) -> list[Placement]:
    """`seen` has the training rows' values."""
    places = [distribution.place(value) for value in values]
    if seen is None:
        return places
    if dated:
        values, seen = pd.Series(to_days(values)), pd.Series(to_days(seen))
    outside, far = _beyond_training(values, seen)
    return [
        place.model_copy(update={"outside": bool(out), "far_outside": bool(out and far_out)})
        for place, out, far_out in zip(places, outside, far, strict=True)
    ]


def _beyond_training(values: pd.Series, seen: pd.Series) -> tuple[Bools, Bools]:
    """Which values are unlike any that was seen, and which are numbers far from them."""
    blank, new_blank = pd.isna(values.to_numpy()), not pd.isna(seen.to_numpy()).any()
    if not (is_number(values) and is_number(seen)):
        return np.where(blank, new_blank, ~values.isin(seen.unique())), np.zeros(len(values), bool)
    own, known = values.to_numpy(np.float64), seen.to_numpy(np.float64)
    outside = np.where(blank, new_blank, ~((own >= np.fmin.reduce(known)) & (own <= np.fmax.reduce(known))))
    finite = known[np.isfinite(known)]
    if not (outside.any() and len(finite)):
        return outside, outside & ~blank
    low, middle, high = finite.min(), np.median(finite), finite.max()
    # On the long side of a skewed feature, the next extreme can be much further out.
    skew, room = (high - middle) - (middle - low), _BEYOND * (high - low)
    return outside, (own < low - max(room, -skew)) | (own > high + max(room, skew))


def _masked_id(subject: ModelSubject, row: int, number: int) -> str | list[str]:
    found, columns = row_id(subject.test.data, row), shown_id_columns(subject.config)
    if not columns:
        return str(row)
    parts = [
        f"{MASK}-{number}" if column in subject.config.report.redact else part
        for column, part in zip(columns, [found] if isinstance(found, str) else found, strict=True)
    ]
    return parts if len(parts) > 1 else parts[0]


def _exposure(subject: ModelSubject, row: int) -> float | None:
    exposure, columns = subject.test.data.exposure, {subject.config.data.exposure, *subject.model.players}
    return None if exposure is None or subject.once(masked_columns) & columns else float(exposure[row])


def _actual(subject: ModelSubject, row: int) -> Value:
    y, config = subject.test.data.y, subject.config
    if y is None or np.isnan(y[row]) or config.data.target in config.report.redact:
        return None
    return subject.model.classes[int(y[row])] if subject.model.classes else float(y[row])
