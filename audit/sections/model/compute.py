"""The model's specification: its parts, constraints, coefficients and bins."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd
from scipy import special

from audit.models.calling import quiet
from audit.models.libraries.family import library_of
from audit.models.libraries.registry import LIBRARIES
from audit.models.model import Model
from audit.models.specification.encoded import Encoded, encoded, input_names
from audit.models.specification.parts import Piece, pieces
from audit.results.absence import Absence
from audit.sections.model.binnings import binned
from audit.sections.model.constraints import constraints
from audit.sections.model.discretion import Discretion
from audit.sections.model.equations import equation
from audit.sections.model.hyperparameters import Wording
from audit.sections.model.result import Constraint, Equation, ModelResult, Part, Specification
from audit.sections.model.scorecard import Placed, scorecard
from audit.sections.model.senses import Sample
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import ModelSubject, Subject

# Of members that were fitted alike, as in bagging, only so many have their coefficients and bins read.
MOST_REPEATS = 9
_INVERSE_LINKS = {
    "logistic": special.expit,
    "exponential": np.exp,
    "softmax": lambda scores: special.softmax(scores, axis=-1),
    "normal": special.ndtr,
}


def compute(subject: Subject, results: Results) -> Computed:
    if not isinstance(subject, ModelSubject) or not subject.model.fitted:
        return Computed(ModelResult())
    specifier = _Specifier(subject)
    with quiet():
        return Computed(ModelResult(specification=specifier.specification()), specifier.absences)


class _Specifier:
    def __init__(self, subject: ModelSubject) -> None:
        self.subject, self.model, self.rows = subject, subject.model, Sample(subject)
        self.absences: list[Absence] = []
        self.constraints: list[Constraint] = []
        self.equations: list[Equation] = []
        self.placed: list[tuple[Piece, Placed]] = []

    def specification(self) -> Specification:
        model, rules = self.model, self.rows.rules
        assert model.fitted
        feeder, families = model.fitted
        found = pieces(feeder.caller.estimator, input_names(model, self.subject.test.data.X), families)
        repeats = list(dict.fromkeys(piece.at.member for piece in found if piece.at.repeat))[:MOST_REPEATS]
        read = [piece for piece in found if not piece.at.repeat or piece.at.member in repeats]
        for piece in read:
            if piece.role in ("step", "estimator") and model.task != "multiclass":
                with self._reading("bins", piece):
                    bins = binned(piece, self.subject, rules)
                    self.placed += [(piece, Placed(each, piece.at.member, piece.at.repeat)) for each in bins]
        estimators = [piece for piece in read if piece.role == "estimator"]
        is_wrapped = any(piece.changes_scores for piece in found)
        for piece in estimators:
            with self._reading("constraints", piece):
                self._constraints(piece)
            with self._reading("coefficients", piece):
                self._equation(piece, is_wrapped)
        base = estimators[0].reader.base_points()
        return Specification(
            parts=[_part(piece, rules) for piece in found if not piece.at.repeat],
            link=_link(model),
            constraints=self.constraints,
            unchanged=_unchanged(model, self.subject.test.data.X, rules),
            equations=self.equations,
            scorecard=scorecard([each for _, each in self.placed], self.subject, rules, base)
            if self.placed
            else None,
        )

    @contextmanager
    def _reading(self, what: str, piece: Piece) -> Iterator[None]:
        """A part may be anyone's code, or a version that keeps things otherwise. The audit goes on without it."""
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:
            part = f"model.{what}"
            reason = f"The {what} of {_title(piece)} couldn't be read ({type(error).__name__})."
            if all(each.part != part for each in self.absences):
                self.absences.append(Absence(part=part, cause="not_applicable", reason=reason))

    def _constraints(self, piece: Piece) -> None:
        if not piece.at.repeat and piece.reader.directions():
            columns = encoded(self.model, piece.at.before, self.rows.X, None)
            self.constraints += constraints(piece.reader, columns, self.rows, piece.at.member)

    def _equation(self, piece: Piece, is_wrapped: bool) -> None:
        if not (weights := piece.reader.weights()):
            return
        model, at = self.model, piece.at
        columns = encoded(model, at.before, self.rows.X, weights.family)
        blank = Equation(
            name=at.member,
            units=weights.family.link.units,
            of_class=model.classes[1] if model.task == "binary" else None,
            of_prediction=not is_wrapped,
            repeat=at.repeat,
            coefficients=[],
        )
        evidence = []
        for place, (binner, each) in enumerate(self.placed):
            if binner.at.member == at.member and (column := _column_of(each, columns)) is not None:
                evidence.append(column)
                self.placed[place] = binner, each._replace(coefficient=float(weights.values[0, column]))
        self.equations.append(equation(weights, columns, self.rows, evidence, blank))


def _unchanged(model: Model, X: pd.DataFrame, rules: Discretion) -> dict[str, str]:
    """A rule for rare rows makes a derived feature of the column that it changes, even if no audited row is one."""
    values = model.player_values(X)
    return {
        made.name: model.names[at]
        for made in model.derived
        for at in made.inputs
        if made.name not in rules.redacted and values[made.name].equals(values[model.names[at]])
    }


def _column_of(placed: Placed, columns: Encoded) -> int | None:
    """The only column that is made from the binned feature, if it holds the bins' values as they are."""
    own = [at for at, inputs in enumerate(columns.inputs) if inputs == (placed.bins.name,)]
    if len(own) != 1:
        return None
    values, applied = np.unique(columns.column(own[0])), np.array(placed.bins.applied, float)
    if len(values) > len(applied) + 1:
        return None
    known = np.isclose(values[:, None], applied).any(axis=1)
    # Unseen levels may get a value that is no bin's.
    return own[0] if known.all() or (known.sum() == len(values) - 1 > 1) else None


def _title(piece: Piece) -> str:
    if piece.role == "estimator":
        return piece.reader.family().title
    return piece.thing if isinstance(piece.thing, str) else type(piece.thing).__name__


def _part(piece: Piece, rules: Discretion) -> Part:
    at, settings, note = piece.at, dict[str, str](), ""
    if not isinstance(piece.thing, str | None):
        library = library_of(piece.thing) in LIBRARIES
        may_hold_values = not library or piece.role in ("step", "detail")
        wording = Wording(
            rules, library, may_hold_values, may_hold_values and rules.hides(at.carried or None)
        )
        try:
            holds_parts = piece.role in ("wrapper", "branches") or bool(piece.reader.inner())
            found = piece.reader.settings() | (_stack_weights(piece) if piece.role == "combiner" else {})
            settings, note = wording.settings(found, holds_parts), piece.reader.note
        except Exception:  # anyone's code, which nothing has called before
            note = "Its settings couldn't be read."
    width = getattr(piece.thing, "n_features_in_", None) if at.takes is None else len(at.takes)
    return Part(
        name="/".join(at.path),
        kind=_title(piece),
        role=piece.role,
        depth=at.depth,
        follows=at.follows,
        takes=_known(at.takes or (), rules),
        width=int(width) if isinstance(width, int | np.integer) else None,
        copies=at.copies,
        hyperparameters=settings,
        note=note,
    )


def _stack_weights(piece: Piece) -> dict[str, list[float]]:
    if not (weights := piece.reader.weights()):
        return {}
    figures = {"fitted coefficients": weights.values, "fitted intercept": weights.intercept}
    return {name: each.ravel().round(4).tolist() for name, each in figures.items() if each is not None}


def _known(columns: Sequence[str], rules: Discretion) -> list[str]:
    """Other columns' names may hold levels."""
    return [name for name in columns if name in rules.names]


def _link(model: Model) -> str | None:
    if model.inverse_link is None:
        return None
    scores = np.linspace(-1, 1.5, 2 * model.outputs).reshape(2, -1)
    with np.errstate(all="ignore"):
        made = model.inverse_link(scores)
    return next((name for name, link in _INVERSE_LINKS.items() if np.allclose(made, link(scores))), "other")
