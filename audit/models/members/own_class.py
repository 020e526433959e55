"""A user's own class that averages several fitted models. Its map is found by trial, and then proved on the rows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from audit.arrays import Floats
from audit.errors import InputError, listing
from audit.models.calling import quiet
from audit.models.feeder import Feeder
from audit.models.libraries.family import Unsupported
from audit.models.libraries.registry import Families
from audit.models.maps import ScoreFunction
from audit.models.members.joining import joined, reproduces, scoring_method
from audit.models.members.responses import Response, added
from audit.models.members.sklearn_wrappers import INVERSE_LINK, mean_stage, response_of
from audit.models.members.stand_ins import (
    Handover,
    MemberCall,
    NamedColumns,
    held_models,
    is_table,
    with_stand_ins,
)
from audit.models.model import Model
from audit.models.predicting import only_called
from audit.models.wrappers import unwrap
from audit.results.base import Units

_TRIAL_ROWS = 64  # beyond one for each weight
_FITS = 1e-6  # a class may add up in float32


class _Curve(NamedTuple):
    function: ScoreFunction
    inverse: ScoreFunction
    stage: str
    units: Units  # of what it takes


_EXPIT = _Curve(expit, logit, INVERSE_LINK, "log_odds")
_EXP = _Curve(np.exp, np.log, "the exponential", "log")
_EXPM1 = _Curve(np.expm1, np.log1p, "the exponential less 1", "transformed_target")
_LOGIT = _Curve(logit, expit, "the log-odds", "probability")
# What people do to each member's answer, and then to the weighted sum of those.
_FORMS = [
    (None, None),
    (_LOGIT, _EXPIT),
    (None, _EXPIT),
    (None, _EXP),
    (None, _EXPM1),
    (_EXP, None),
    (_EXPM1, None),
]


def with_own_members(model: Model, feeder: Feeder, families: Families) -> Model:
    """The model, ready to learn its map from rows if it holds several models."""
    holder = unwrap(feeder.caller.estimator)[1]
    if len(held_models(holder)) < 2:
        return model
    return replace(model, learn=partial(_learn, holder, feeder, families))


def _learn(holder: Any, feeder: Feeder, families: Families, model: Model, rows: pd.DataFrame) -> Model:
    holds = f"{type(holder).__name__} holds several models"
    why = f"{holds}, and no weighted mean of them was found to give its predictions."
    prediction = model.predict(rows)
    try:
        with quiet(), np.errstate(all="ignore"):
            for response, note in _candidates(holder, feeder.fed(model.feed), families, model, rows):
                if reproduces(model, response, feeder, families, rows, prediction):
                    ready = replace(model, learn=None).noted(note)
                    return joined(ready, response, feeder, families, inferred=True).learned(rows)
    except Unsupported as reason:
        why = str(reason)
    except InputError:
        why = f"{holds}, but what it does with them can't be followed."
    return only_called(model, why)


def _candidates(
    holder: Any, feeder: Feeder, families: Families, model: Model, rows: pd.DataFrame
) -> Iterator[tuple[Response, str]]:
    """What the class may be doing, judging by made-up answers from its members, and a sentence that says so."""
    method = scoring_method(model, holder)
    trial = rows.iloc[np.arange(len(held_models(holder)) + _TRIAL_ROWS) % len(rows)]
    random, calls, answers = np.random.default_rng(0), list[MemberCall](), list[Floats]()

    def made_up(call: MemberCall) -> Floats:
        shape = np.shape(call.real())
        several = len(shape) == 2 and shape[1] > 1
        calls.append(call)
        answers.append(
            random.dirichlet(np.full(shape[1], 5.0), shape[0]) if several else random.uniform(0.1, 0.9, shape)
        )
        return answers[-1].copy()

    def outputs(scores: Any) -> Floats:
        return np.asarray(scores, np.float64).reshape(len(trial), -1)[:, -model.outputs :]

    def tried(X: Any) -> Floats:
        del calls[:], answers[:]  # the feeder may try the rows in more than one form
        made = outputs(getattr(with_stand_ins(holder, made_up), method)(X))
        return np.stack([made, *map(outputs, answers)], axis=-1)

    # The first column is what the class made of the members' answers, which are in the others.
    table = feeder.encoded(tried, trial).reshape(-1, len(calls) + 1)
    if len(calls) < 2 or len({id(call.member) for call in calls}) < len(calls):
        raise Unsupported(families.of(holder).why_no_link)
    parts = _parts(holder, method, calls, [answer.shape[1:] for answer in answers], families)
    floored = not model.classes and _has_floor(holder, method, feeder, trial)
    for inner, outer in _FORMS if model.outputs == 1 else _FORMS[:1]:
        given = inner.function(table[:, 1:]) if inner else table[:, 1:]
        if fit := _weights(given, outer.inverse(table[:, 0]) if outer else table[:, 0]):
            # An option of the call may have asked the members for their scores before the link.
            for each in (parts, list(map(_before_link, parts))):
                response = _assembled(each, inner, outer, *fit).after(feeder.steps)
                yield (_with_floor(response) if floored else response), _note(calls, fit[0], families)


def _has_floor(holder: Any, method: str, feeder: Feeder, rows: pd.DataFrame) -> bool:
    """Whether it predicts 0 where its members' answers are negative, which none of the rows may show."""
    twin = with_stand_ins(holder, lambda call: np.full(np.shape(call.real()), -100.0))
    try:
        return not np.any(feeder.encoded(getattr(twin, method), rows[:2]))
    except InputError:
        return False


def _with_floor(response: Response) -> Response:
    units: Units | None = None if response.value else "score"
    return response.then(lambda values: np.maximum(values, 0.0), "a floor at 0", units)


def _note(calls: list[MemberCall], weights: Floats, families: Families) -> str:
    titles = listing(dict.fromkeys(families.of(unwrap(call.member)[1]).title for call in calls))
    shares = (
        "equal weights" if len(set(weights)) == 1 else f"the weights {listing(f'{w:.4g}' for w in weights)}"
    )
    return (
        f"It combines {len(calls):,} fitted models ({titles}) with {shares}. That was found by trial, "
        "and reproduces its prediction for every audited row."
    )


def _parts(
    holder: Any, method: str, calls: list[MemberCall], shapes: list[tuple[int, ...]], families: Families
) -> list[Response]:
    """Each member's response, after the step that gives it its input. Those given one object share the step."""
    steps: dict[int, Any] = {}
    for call in calls:
        if id(call.X) not in steps:
            names = families.of(unwrap(call.member)[1]).names()
            steps[id(call.X)] = (
                Handover(holder, method, call.member, shapes) if is_table(call.X) else NamedColumns(names)
            )
    return [response_of(call.member, call.method, families).after([steps[id(call.X)]]) for call in calls]


def _weights(given: Floats, made: Floats) -> tuple[Floats, float] | None:
    """The weights and the constant by which the columns of `given` add up to `made`, if there are any."""
    if not np.isfinite(made).all():
        return None
    design = np.column_stack([given, np.ones(len(given))])
    fitted = np.linalg.lstsq(design, made, rcond=None)[0]
    if np.abs(design @ fitted - made).max() > _FITS * np.abs(made).max():
        return None
    count = given.shape[1]
    if np.allclose(fitted, [1 / count] * count + [0], rtol=0, atol=_FITS):
        return np.full(count, 1 / count), 0.0
    fitted = fitted.round(12)  # so that 0.3 is 0.3, whatever the solver's rounding
    return (fitted[:-1], float(fitted[-1])) if fitted[:-1].any() else None


def _assembled(
    parts: list[Response], inner: _Curve | None, outer: _Curve | None, weights: Floats, constant: float
) -> Response:
    if inner:
        parts = [_through(part, inner) for part in parts]
    counted = weights[weights != 0]
    is_mean = not constant and (counted > 0).all() and np.isclose(counted.sum(), 1)
    stage = (
        mean_stage(len(counted), "members", counted)
        if is_mean
        else f"a weighted sum of {len(counted)} members"
    )
    total = added(parts, [weight * np.eye(parts[0].outputs) for weight in weights], constant, stage)
    return _through(total, outer) if outer else total


def _through(response: Response, curve: _Curve) -> Response:
    if curve is _LOGIT and response.units == "log_odds" and response.stages == (INVERSE_LINK,):
        return _before_link(response)
    units = "score" if response.value or curve is _LOGIT else curve.units
    return response.then(curve.function, curve.stage, units)


def _before_link(response: Response) -> Response:
    return response.unmapped() if response.stages == (INVERSE_LINK,) else response
