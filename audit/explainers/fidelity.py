"""The model's own outputs, how precise they are, and whether our reading of the model reproduces them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.errors import InputError
from audit.models.maps import mixed
from audit.models.model import Model
from audit.models.predicting import only_called
from audit.models.routes.route import Route
from audit.results.integrity import UNSTEADY, Agreement
from audit.results.numbers import counted
from audit.stats.sampling import sample, take
from audit.threads import slices

DOUBLE = 1e-9  # of the output's scale
SINGLE = 2.0**-24  # float32's relative rounding error
# The roundings allowed to a float32 computation that we can't see into.
_UNSEEN_ROUNDINGS = 256
_BATCH_CELLS = 4_000_000
_SPOT_ROWS = 256
_STEP = DOUBLE / 100  # well inside the tolerance
_LAST_BITS = 2  # two libraries' exponentials differ by this many units in the last place
_MISREAD = "The model's structure, as read, doesn't reproduce its own predictions."
NO_STRUCTURE = "The audit calls the model itself for every prediction, so there is no copy to compare."


@dataclass(frozen=True)
class Called:
    """What the user's own object says of some rows. Both arrays are (rows, outputs)."""

    X: pd.DataFrame
    prediction: Floats
    output: Floats
    tolerance: float  # in the output's units
    link_tolerance: float | None  # in the prediction's
    mapped: Agreement | None = None  # the members' own scores, through the model's map, beside its prediction

    def take(self, rows: Ints | slice) -> "Called":
        return replace(self, X=take(self.X, rows), prediction=self.prediction[rows], output=self.output[rows])


def as_seen_by(model: Model, called: Called) -> Called:
    """The same answers, with the prediction for an output if the model is a view of that alone."""
    prediction = called.prediction
    if not model.route.calls_only or model.to_prediction or np.array_equal(called.output, prediction):
        return called
    rounding = max(_rounding(model, prediction), called.link_tolerance or 0.0)
    return Called(called.X, prediction, prediction, _tolerance(model, prediction, rounding), None)


def spot_check(model: Model, X: pd.DataFrame) -> Called | None:
    """Calls the model's `output` on every row, but checks the route on a sample only. None if the sample
    disagrees.

    Use it only where additivity is then checked on every row, since that tests the route on all of them.
    """
    if model.map and model.map.inferred:
        tried, fidelity = call(model, X)
        return None if fidelity and fidelity.disagreeing_rows else tried
    scores, output = _scores_and_output(model, X)
    if not np.isfinite(scores).all():
        return None
    extremes = [output.argmin(axis=0), output.argmax(axis=0)]
    tried, fidelity = call(
        model, take(X, np.unique(np.concatenate([sample(len(X), _SPOT_ROWS, 0), *extremes])))
    )
    if fidelity and fidelity.disagreeing_rows:
        return None
    prediction = model.to_prediction(scores) if model.to_prediction else output
    return replace(tried, X=X, prediction=prediction, output=output)


def _scores_and_output(model: Model, X: pd.DataFrame) -> tuple[Floats, Floats]:
    """The model's own numbers for what its route rebuilds, and its output. They differ only under a map."""
    if model.map and model.map.predict:
        scores = model.map.scores(X)
        return scores, mixed(scores, model.map.mix)
    output = model.output(X)
    return output, output


def verify(model: Model, frames: Sequence[pd.DataFrame]) -> tuple[Model, list[Called], Agreement | None]:
    """Calls the model on each frame. If its route gets any row wrong, the model returned can only be called."""
    calls, agreements = zip(*(call(model, X) for X in frames), strict=True)
    fidelity = merge([agreement for agreement in agreements if agreement])
    if fidelity and fidelity.disagreeing_rows:
        model = made_opaque(model)
        calls = tuple(call(model, X)[0] for X in frames)
    return model, list(calls), fidelity


def made_opaque(model: Model) -> Model:
    return only_called(model, UNSTEADY[model.unsteady] if model.unsteady else _MISREAD)


def agreement(ours: Floats, theirs: Floats, tolerance: float, against: str) -> Agreement:
    gaps = np.abs(ours - theirs).reshape(len(ours), -1).max(axis=1, initial=0.0)
    return Agreement(
        rows=len(gaps),
        difference=finite(gaps.max(initial=0.0)),
        tolerance=tolerance,
        disagreeing_rows=int(np.sum(~(gaps <= tolerance))),
        against=against,
    )


def merge(parts: Sequence[Agreement]) -> Agreement | None:
    """The worst part, with the counts of all."""
    if not parts:
        return None
    worst = max(parts, key=lambda part: (part.disagreeing_rows > 0, part.difference is None, part.difference))
    counts = {name: sum(getattr(part, name) for part in parts) for name in ("rows", "disagreeing_rows")}
    return worst.model_copy(update=counts)


def finite(number: float) -> float | None:
    return float(number) if np.isfinite(number) else None


def call(model: Model, X: pd.DataFrame) -> tuple[Called, Agreement | None]:
    """The model's own answers, and how well its route reproduces them, if it has one that can."""
    prediction = model.predict(X)
    rebuilt = _rebuilt(model.route, X) if np.isfinite(prediction).all() else None
    if not model.to_prediction:
        scores = output = prediction
    elif rebuilt and model.inverse_link and len(X) > 4 * _SPOT_ROWS:
        scores = output = _output_beside(model, X, prediction, rebuilt[0])
    else:
        scores, output = _scores_and_output(model, X)
    if len(broken := np.flatnonzero(~np.isfinite(prediction + output).all(axis=1))):
        raise InputError(
            f"The model's output is missing or infinite for {counted(len(broken), 'row')}, first for row {broken[0]} "
            "(counting from 0). Look for missing or extreme values there."
        )
    ours, rounding = rebuilt or (None, _rounding(model, output))
    tolerance = _tolerance(model, scores, rounding)
    called = Called(X, prediction, output, tolerance, _link_tolerance(model, prediction, output, tolerance))
    if model.map and model.map.predict:
        mapped = _mapped(model, scores, prediction)
        found = mapped if ours is None else agreement(ours, scores, tolerance, "its members' own scores")
        failed = mapped.disagreeing_rows and not found.disagreeing_rows
        return replace(called, mapped=mapped), mapped if failed else found
    if ours is None:
        return called, None
    found = agreement(ours, output, tolerance, "the model's own output")
    if model.inverse_link and called.link_tolerance is not None and not found.disagreeing_rows:
        linked = agreement(
            model.inverse_link(ours), prediction, called.link_tolerance, "the model's prediction"
        )
        found = linked if linked.disagreeing_rows else found
    return called, found


def _output_beside(model: Model, X: pd.DataFrame, prediction: Floats, ours: Floats) -> Floats:
    """The model's own output, without a second call for the rows whose prediction already shows it.

    It shows it if our output gives that prediction to the last bits, and a slightly different one wouldn't. That
    is relied on only if, on a sample, our outputs are the model's bit for bit.
    """
    assert model.inverse_link
    step, slack = _STEP * np.abs(ours).max(), _LAST_BITS * np.spacing(np.abs(prediction))
    with np.errstate(all="ignore"):
        gap, moved = (np.abs(model.inverse_link(each) - prediction) for each in (ours, ours + step))
    shown = ((gap <= slack) & (moved > 2 * slack)).all(axis=1)
    shown[sample(len(X), _SPOT_ROWS, 0)] = False
    asked = np.flatnonzero(~shown)
    if 2 * len(asked) < len(X) and np.array_equal(model.output(take(X, asked)), ours[asked]):
        return ours
    return model.output(X)


def _tolerance(model: Model, scores: Floats, rounding: float) -> float:
    scale = max(float(np.abs(scores).max()), 1.0 if model.task != "regression" else 0.0)
    return max(DOUBLE * scale, rounding)


def _mapped(model: Model, scores: Floats, prediction: Floats) -> Agreement:
    """The figures are the largest gap's and its tolerance's, among the rows that disagree if there are any."""
    assert model.map
    gaps, allowed = model.map.gaps(
        scores, prediction, model.route.single_precision or model.single_precision_rows
    )
    wrong = ~(gaps <= allowed)
    worst = np.where(wrong | ~wrong.any(), gaps, -1.0).argmax()  # NaN comes first
    return Agreement(
        rows=len(gaps),
        difference=finite(gaps.flat[worst]),
        tolerance=finite(allowed.flat[worst]) or 0.0,
        disagreeing_rows=int(wrong.any(axis=1).sum()),
        against="the model's prediction",
    )


def _rebuilt(route: Route, X: pd.DataFrame) -> tuple[Floats, float] | None:
    """The route's outputs, and how far the library's rounding may put its own from them."""
    if not route.rebuilds:
        return None
    batches = slices(len(X), max(1, _BATCH_CELLS // max(X.shape[1], 1)))
    parts = [route.rebuilt(take(X, rows)) for rows in batches]
    unit = SINGLE if route.single_precision else float(np.finfo(np.float64).eps)
    return np.concatenate([part.outputs for part in parts]), unit * max(part.error_scale for part in parts)


def _rounding(model: Model, values: Floats) -> float:
    """The error to expect if the values were computed in float32, or else 0.

    Values that also fit in float16, such as 0.5, are just round, and say nothing of how they were computed.
    """
    with np.errstate(over="ignore"):
        single = (values.astype(np.float32) == values).all() and (values.astype(np.float16) != values).any()
    return (
        float(_UNSEEN_ROUNDINGS * SINGLE * np.abs(values).max())
        if single or model.single_precision_rows
        else 0.0
    )


def _link_tolerance(model: Model, prediction: Floats, output: Floats, tolerance: float) -> float | None:
    if not model.inverse_link:
        return None
    # A softmax moves by less than its inputs do. With one output, see how far the tolerance moves the link.
    carried = tolerance
    if model.outputs == 1:
        carried = float(np.abs(model.inverse_link(output + tolerance) - model.inverse_link(output)).max())
    own = 8 * SINGLE if model.route.single_precision else DOUBLE
    return carried + own * max(float(np.abs(prediction).max()), float(model.task != "regression"))
