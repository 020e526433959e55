"""Choosing the rows that get a page each, and describing them."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.config.reader import MASK
from audit.data.ids import find_rows, row_id
from audit.data.scored import errors
from audit.errors import InputError
from audit.explain.attribution import for_classes
from audit.results.attribution import Attribution
from audit.results.base import Value
from audit.sections.examples.distribution import Distribution
from audit.sections.examples.result import Example, Placement
from audit.sections.explanations import Covered, Explanations, GivenReasons
from audit.sections.privacy.stored import shown_id_columns
from audit.sections.results import Results
from audit.sections.subject import Subject
from audit.stats.columns import is_number
from audit.stats.dates import to_days
from audit.threads import spread

Why = Literal["named", "highest", "lowest", "error"]
_BEYOND = 0.25  # of the training range: a fresh sample's extremes often pass the old ones by a little


def choose(subject: Subject, named: Sequence[int]) -> dict[int, list[Why]]:
    """Each example's row, with every reason why it was chosen. Ties go to the earlier row."""
    settings, scores = subject.config.examples, subject.test.scored.order
    if scores.ndim == 2:
        scores = scores.max(axis=1) if subject.explained_class is None else scores[:, subject.explained_class]
    rows: dict[Why, Sequence[int]] = {
        "named": named,
        "highest": _largest(scores, settings.highest),
        "lowest": _largest(-scores, settings.lowest),
        "error": _largest_errors(subject),
    }
    chosen: dict[int, list[Why]] = {}
    for why, picked in rows.items():
        for row in dict.fromkeys(picked):
            chosen.setdefault(row, []).append(why)
    if not chosen:
        subject.gaps["examples"] = "No row is chosen as an example."
    return chosen


def revisit(subject: Subject, baseline: Results | None) -> dict[int, list[Why]]:
    """The rows of the baseline's examples, where an ID still means the same row."""
    config, data = subject.config, subject.test.data
    columns = shown_id_columns(config)
    if baseline is None or baseline.data.id_columns != columns:
        return {}
    masked = set(columns) & {*config.report.redact, *baseline.presentation.redacted}
    same_file = data.source.sha256 and data.source.sha256 == baseline.data.test.sha256
    if masked or not (columns or same_file):
        return {}
    rows: dict[int, list[Why]] = {}
    for example in baseline.examples:
        with suppress(InputError):
            rows[find_rows(data.ids[columns], [example.id])[0]] = ["named"]
    return rows


def describe(
    subject: Subject,
    chosen: Mapping[int, list[Why]],
    explanations: Explanations,
    reasons: GivenReasons | None,
    dates: Collection[str],
) -> list[Example]:
    """Redacted values are still here; `privacy.stored` takes them out."""
    if not chosen:
        return []
    model, test = subject.model, subject.test
    rows = np.array(list(chosen))
    classes, decided, adverse = explanations.classes[rows], test.scored.decided, test.scored.adverse
    outputs, predictions = for_classes(model, test.called.take(rows), classes)
    placements = spread(lambda name: _place(subject, name, rows, name in dates), model.names)

    def attribution(covered: Covered | None, row: int) -> Attribution | None:
        if covered is None:
            return None
        return covered.explained.attribution(int(covered.at(row)), model.names, subject.groups)

    return [
        Example(
            id=_masked_id(subject, row, number=at + 1),
            why=why,
            label=model.classes[classes[at]] if model.classes else None,
            prediction=predictions[at],
            output=outputs[at],
            decision=None if decided is None else model.classes[decided[row]],
            actual=_actual(subject, row),
            adverse=None if adverse is None else bool(adverse[row]),
            lorax=attribution(explanations.lorax, row),
            shap=attribution(explanations.shap, row),
            distribution={name: placed[at] for name, placed in zip(model.names, placements, strict=True)},
            reasons=reasons.by_row.get(row, []) if reasons else [],
        )
        for at, (row, why) in enumerate(chosen.items())
    ]


def _largest(values: Floats, count: int) -> list[int]:
    if not count:
        return []
    order = np.argsort(-values, kind="stable")[:count]
    return [int(row) for row in order if not np.isnan(values[row])]


def _largest_errors(subject: Subject) -> list[int]:
    config, scored = subject.config, subject.test.scored
    why_not = scored.policy.why_unjudged
    if config.data.target in config.report.redact:
        why_not = "No example is chosen for its error, as that would give away its redacted outcome."
    if why_not and config.examples.errors:
        subject.gaps["examples.errors"] = why_not
    return [] if why_not else _largest(errors(scored), config.examples.errors)


def _place(subject: Subject, name: str, rows: Ints, dated: bool) -> list[Placement]:
    data = subject.test.data
    distribution, values = Distribution(data.X[name], data.weight, dated), data.X[name].iloc[rows]
    places = [distribution.place(value) for value in values]
    if not subject.train:
        return places
    seen = subject.train.data.X[name]
    if dated:
        values, seen = pd.Series(to_days(values)), pd.Series(to_days(seen))
    return [
        place.model_copy(update={"outside": bool(outside), "far_outside": bool(outside and far)})
        for place, outside, far in zip(places, _outside(values, seen), _far(values, seen), strict=True)
    ]


def _outside(values: pd.Series, seen: pd.Series) -> Bools:
    ordered = is_number(values) and is_number(seen)
    within = values.between(seen.min(), seen.max()) if ordered else values.isin(seen.unique())
    return np.where(values.isna(), not seen.isna().any(), ~within)


def _far(values: pd.Series, seen: pd.Series) -> Bools:
    if not (is_number(values) and is_number(seen)):
        return np.zeros(len(values), bool)
    low, middle, high = seen[np.isfinite(seen)].agg(["min", "median", "max"])
    # On the long side of a skewed feature, the next extreme can be much further out.
    skew, room = (high - middle) - (middle - low), _BEYOND * (high - low)
    return np.asarray(values.notna() & ~values.between(low - max(room, -skew), high + max(room, skew)))


def _masked_id(subject: Subject, row: int, number: int) -> str | list[str]:
    found, columns = row_id(subject.test.data, row), shown_id_columns(subject.config)
    if not columns:
        return str(row)
    parts = [
        f"{MASK}-{number}" if column in subject.config.report.redact else part
        for column, part in zip(columns, [found] if isinstance(found, str) else found, strict=True)
    ]
    return parts if len(parts) > 1 else parts[0]


def _actual(subject: Subject, row: int) -> Value:
    y, config = subject.test.data.y, subject.config
    if y is None or np.isnan(y[row]) or config.data.target in config.report.redact:
        return None
    return subject.model.classes[int(y[row])] if subject.model.classes else float(y[row])
