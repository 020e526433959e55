"""Choosing the rows that get a page each, and describing them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.config.reader import MASK
from audit.data.ids import find_rows, row_id
from audit.errors import InputError
from audit.methods.attribution import for_classes
from audit.methods.columns import is_number
from audit.methods.distribution import Distribution
from audit.methods.explanations import Covered, Explanations, GivenReasons
from audit.methods.scored import TIE_DECIMALS, Scored
from audit.methods.subject import Subject
from audit.results.base import Value
from audit.results.explanations import Attribution, Example, Placement
from audit.results.run import Results
from audit.threads import spread

Why = Literal["named", "highest", "lowest", "error"]


def choose(subject: Subject, named: Sequence[int]) -> dict[int, list[Why]]:
    """Each example's row, with every reason why it was chosen. Ties go to the earlier row."""
    settings, scored = subject.config.examples, subject.test.scored
    scores = scored.scores
    if scores.ndim == 2:
        scores = scores.max(axis=1) if subject.explained_class is None else scores[:, subject.explained_class]
    rows: dict[Why, Sequence[int]] = {
        "named": named,
        "highest": _largest(scores, settings.highest),
        "lowest": _largest(-scores, settings.lowest),
        "error": _largest(_errors(scored), settings.errors),
    }
    chosen: dict[int, list[Why]] = {}
    for why, picked in rows.items():
        for row in dict.fromkeys(picked):
            chosen.setdefault(row, []).append(why)
    if not chosen:
        subject.gaps["examples"] = "The config selects no examples."
    return chosen


def revisit(subject: Subject, baseline: Results | None) -> dict[int, list[Why]]:
    """The rows of the baseline's examples, where an ID still means the same row."""
    config, data = subject.config, subject.test.data
    if baseline is None or baseline.data.id_columns != config.data.id:
        return {}
    masked = set(config.data.id) & {*config.report.redact, *baseline.presentation.redacted}
    if masked or not (
        config.data.id or (data.source.sha256 and data.source.sha256 == baseline.data.test.sha256)
    ):
        return {}
    rows: dict[int, list[Why]] = {}
    for example in baseline.examples:
        with suppress(InputError):
            rows[find_rows(data, [example.id])[0]] = ["named"]
    return rows


def describe(
    subject: Subject,
    chosen: Mapping[int, list[Why]],
    explanations: Explanations,
    reasons: GivenReasons | None,
) -> list[Example]:
    if not chosen:
        return []
    model, test = subject.model, subject.test
    rows = np.array(list(chosen))
    classes, decided, adverse = explanations.classes[rows], test.scored.decided, test.scored.adverse
    outputs, predictions = for_classes(model, test.called.take(rows), classes)
    placements = spread(lambda name: _place(subject, name, rows), model.names)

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
    scale = np.abs(values[~np.isnan(values)]).max(initial=0.0) or 1.0
    order = np.argsort(-np.round(values / scale, TIE_DECIMALS), kind="stable")[:count]
    return [int(row) for row in order if not np.isnan(values[row])]


def _errors(scored: Scored) -> Floats:
    """How far each row's score is from its label; NaN where it has none."""
    data, policy, scores = scored.data, scored.policy, scored.scores
    if data.y is None:
        return np.full(len(data), np.nan)
    if policy.task == "regression":
        return np.abs(data.y - scores * (1.0 if data.exposure is None else data.exposure))
    if policy.task == "binary":
        given = np.where(data.y == policy.positive, scores, float(policy.probabilistic) - scores)
    else:
        given = scores[np.arange(len(data)), np.nan_to_num(data.y).astype(np.int64)]
    return np.where(np.isnan(data.y), np.nan, -given)


def _place(subject: Subject, name: str, rows: Ints) -> list[Placement]:
    if name in subject.config.report.redact:
        return [Placement(redacted=True)] * len(rows)
    data = subject.test.data
    distribution, values = Distribution(data.X[name], data.weight), data.X[name].iloc[rows]
    outside = _outside(values, subject.train.data.X[name]) if subject.train else [False] * len(rows)
    return [
        distribution.place(value).model_copy(update={"outside": beyond})
        for value, beyond in zip(values, outside, strict=True)
    ]


def _outside(values: pd.Series, seen: pd.Series) -> list[bool]:
    within = values.between(seen.min(), seen.max()) if is_number(values) else values.isin(seen.unique())
    return list(map(bool, np.where(values.isna(), not seen.isna().any(), ~within)))


def _masked_id(subject: Subject, row: int, number: int) -> str | list[str]:
    found, columns = row_id(subject.test.data, row), subject.config.data.id
    if not columns:
        return found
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
