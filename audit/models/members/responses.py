"""What one method of a model returns, written as a function of the scores of the members inside it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import block_diag

from audit.arrays import Floats
from audit.models.libraries.family import Unsupported
from audit.models.maps import Leeway, ScoreFunction, mixed
from audit.results.base import Units

_MEAN_OF: dict[Units, Units] = {"log_odds": "mean_log_odds", "log": "mean_log"}
_UNLIKE = "The models inside it give their scores in different units, so they have no mean score to explain."


class Innermost(NamedTuple):
    """An estimator whose scores are a sum of trees or terms, with all the steps on the way to it."""

    estimator: Any
    steps: tuple[Any, ...]
    shared: int  # how many of those steps, from the first, also feed other members
    loading: Floats  # (its outputs, scores): what it adds to each of the scores


def _rounding(values: Floats, relative: float) -> Floats:
    """The same allowance for every row, since a small sum may come from large terms that cancelled."""
    return np.full(values.shape, relative * np.abs(values).max())


@dataclass(frozen=True)
class Response:
    """It is built from the inside out: a member's own scores, `then` a function of them, or several `added`.

    The scores are `offset` plus each member's outputs times its loading. The response is `value(scores)`. What
    the audit explains is `scores @ mix`, which is linear in the members, so their contributions add up to it.
    """

    members: tuple[Innermost, ...]
    offset: Floats  # (scores,)
    mix: Floats  # (scores, outputs): the linear function of the scores that gets explained
    units: Units  # of that function
    scale: Hashable  # scores can be averaged only where this is the same
    value: ScoreFunction | None = None  # None: the scores are the response
    leeway: Leeway = _rounding
    stages: tuple[str, ...] = ()  # what `value` does, in words
    negated: bool = False

    @classmethod
    def of_member(cls, estimator: Any, steps: Sequence[Any], outputs: int, units: Units) -> "Response":
        """An estimator's own additive scores."""
        member = Innermost(estimator, tuple(steps), 0, np.eye(outputs))
        return cls((member,), np.zeros(outputs), np.eye(outputs), units, units)

    @property
    def outputs(self) -> int:
        return self.mix.shape[1]

    def __call__(self, scores: Floats) -> Floats:
        return self.value(scores) if self.value else scores

    def after(self, steps: Sequence[Any]) -> "Response":
        """The same, with these steps before all of its members."""
        members = tuple(
            one._replace(steps=(*steps, *one.steps), shared=one.shared + len(steps)) for one in self.members
        )
        return replace(self, members=members)

    def then(self, function: ScoreFunction, stage: str | None, units: Units | None = None) -> "Response":
        """This response, put through a function that keeps its shape. The scores stay as they are."""

        def leeway(scores: Floats, relative: float) -> Floats:
            """Moves each of the function's inputs by its own leeway, and adds up how far the result moves."""
            given, errors = self(scores), self.leeway(scores, relative)
            made = function(given)
            total = relative * np.abs(made)
            for only in np.eye(self.outputs):
                up, down = (np.abs(function(given + sign * only * errors) - made) for sign in (1, -1))
                total += np.fmax(up, down)
            return total

        return replace(
            self,
            value=lambda scores: function(self(scores)),
            leeway=leeway,
            stages=(*self.stages, stage) if stage else self.stages,
            units=units or self.units,
        )

    def unmapped(self) -> "Response":
        """The scores themselves, of a response that has one for each output."""
        return replace(self, value=None, leeway=_rounding, stages=())

    def turned(self, falling: Any) -> "Response":
        """With the sign changed for each output that is `falling`, so that a higher one means a higher response."""
        if not np.any(falling):
            return self
        return replace(self, mix=self.mix * np.where(falling, -1.0, 1.0), units="score", negated=True)


def averaged(parts: Sequence[Response], weights: Any, stage: str) -> Response:
    """The weighted mean of responses. With `weights` of None they count alike."""
    shares = np.ones(len(parts)) if weights is None else np.asarray(weights, np.float64)
    return added(parts, [np.eye(parts[0].outputs) * share for share in shares / shares.sum()], 0.0, stage)


def added(parts: Sequence[Response], weights: Sequence[Floats], constant: Any, stage: str) -> Response:
    """A constant, plus each response times its weights, which are (its outputs, the sum's outputs).

    A sum of responses that are just scores is a score itself, so `stage` names the sum only if they aren't.
    """
    if any(part.outputs != len(matrix) for part, matrix in zip(parts, weights, strict=True)):
        raise Unsupported("The models inside it weren't all fitted on the same classes.")
    counted = [(part, matrix) for part, matrix in zip(parts, weights, strict=True) if matrix.any()]
    if not counted:
        raise Unsupported("It gives no weight to any of the models inside it.")
    parts, weights = zip(*counted, strict=True)
    constant = np.zeros(weights[0].shape[1]) + constant
    if any(part.value for part in parts):
        stages = (*_common([part.stages for part in parts], ("each member's own map",)), stage)
        return replace(_mapped_apart(parts, weights, constant), stages=stages)
    members = tuple(
        one._replace(loading=one.loading @ matrix) for part, matrix in counted for one in part.members
    )
    offset = constant + sum(part.offset @ matrix for part, matrix in counted)
    units, scale = (_common([getattr(part, name) for part in parts], "score") for name in ("units", "scale"))
    return Response(members, offset, np.eye(len(offset)), units, scale)


def _mapped_apart(parts: Sequence[Response], weights: Sequence[Floats], constant: Floats) -> Response:
    """A sum of parts that each have a map of their own, such as a mean of probabilities.

    No contributions add up to such a sum. So the parts' scores are kept side by side, and their weighted mean is
    what gets explained.
    """
    if len({part.scale for part in parts}) > 1:
        raise Unsupported(_UNLIKE)
    joined = np.vstack(weights)
    if (joined != 0).sum(axis=1).max() > 1:
        raise Unsupported("It makes each class's score from its members' probabilities for all the classes.")
    ends = np.cumsum([len(part.offset) for part in parts])
    spans = [slice(end - len(part.offset), end) for part, end in zip(parts, ends, strict=True)]
    places = np.eye(ends[-1])
    members = tuple(
        one._replace(loading=one.loading @ places[span])
        for part, span in zip(parts, spans, strict=True)
        for one in part.members
    )

    def value(scores: Floats) -> Floats:
        each = zip(parts, spans, weights, strict=True)
        return constant + sum(mixed(part(scores[..., span]), matrix) for part, span, matrix in each)

    def leeway(scores: Floats, relative: float) -> Floats:
        each = zip(parts, spans, weights, strict=True)
        carried = sum(part.leeway(scores[..., span], relative) @ abs(matrix) for part, span, matrix in each)
        return carried + relative * np.abs(value(scores))

    negative = bool((joined < 0).any())
    units: Units = "score" if negative else _common([part.units for part in parts], "score")
    several = len(joined) > len(constant)
    return Response(
        members=members,
        offset=np.concatenate([part.offset for part in parts]),
        mix=block_diag(*(part.mix for part in parts)) @ (joined / np.abs(joined).sum(axis=0)),
        units=_MEAN_OF.get(units, units) if several else units,
        scale=parts[0].scale,
        value=value,
        leeway=leeway,
        negated=negative or any(part.negated for part in parts),
    )


def _common(found: Sequence[Any], otherwise: Any) -> Any:
    return found[0] if len(set(found)) == 1 else otherwise
