"""A model taken apart into its wrappers, steps and final estimators, in the order that rows meet them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

from audit.models.libraries.family import libraries_of
from audit.models.libraries.registry import LIBRARIES, Families, known_class
from audit.models.specification.reader import Reader
from audit.models.steps import places_in
from audit.models.wrappers import Selection, is_pipeline, members, wrapped, wrapper_kind


class Picking:
    """The step by which a ColumnTransformer hands some of its columns to one of its parts."""

    def __init__(self, places: Sequence[int]) -> None:
        self.places = list(places)

    def transform(self, X: Any) -> Any:
        return getattr(X, "iloc", X)[:, self.places]

    def get_feature_names_out(self, names: Sequence[str]) -> list[str]:
        return [names[at] for at in self.places]


@dataclass(frozen=True, kw_only=True)
class Position:
    """Where in the model something is."""

    path: tuple[str, ...] = ()  # the names that its pipelines and ensembles give it
    depth: int = 0
    before: tuple[Any, ...] = ()  # the steps between the model's inputs and it
    takes: Sequence[str] | None = None  # the columns that its holder hands it, if they have names
    follows: bool = False  # it comes straight after a step
    carried: Sequence[str] = ()  # those that the first step of its chain takes
    member: str = ""  # which of several members it belongs to
    copies: int = 1  # how many members were fitted alike, as on folds
    repeat: bool = False  # it belongs to one of those other than the first

    def inside(self, name: str, **changes: Any) -> "Position":
        changes.setdefault("carried", changes.get("takes") or self.carried)
        changes.setdefault("follows", self.follows and "depth" not in changes)
        return replace(self, path=(*self.path, name) if name else self.path, **changes)


@dataclass(frozen=True)
class Piece:
    # training: a sampler, which acts only then. combiner: a stack's last estimator. detail: see `Reader.inner`.
    role: Literal["wrapper", "branches", "step", "training", "estimator", "combiner", "detail"]
    thing: Any  # for columns that are only kept or left out, "passthrough" or "drop"
    reader: Reader
    at: Position

    @property
    def changes_scores(self) -> bool:
        return self.role == "wrapper" and wrapped(self.thing) is None


def reader_of(thing: Any, families: Families) -> Reader:
    """That of the nearest library among its class's ancestors, if that library's folder has one."""
    library = next((name for name in libraries_of(thing) if name in LIBRARIES), None)
    module = f"audit.models.libraries.{library}.specification"
    kind = import_module(module).READER if library and find_spec(module) else Reader
    return kind(thing, partial(families.of, thing))


def pieces(estimator: Any, inputs: Sequence[str], families: Families) -> list[Piece]:
    """`inputs` are the names of the columns that the model takes."""
    return list(_Walk(families).model(estimator, Position(takes=inputs, carried=inputs)))


class _Walk:
    def __init__(self, families: Families) -> None:
        self.families = families

    def _piece(self, role: Any, thing: Any, at: Position) -> Iterator[Piece]:
        reader = reader_of(thing, self.families)
        yield Piece(role, thing, reader, at)
        for name, inner in reader.inner().items():
            yield Piece("detail", inner, reader_of(inner, self.families), at.inside(name, depth=at.depth + 1))

    def model(self, thing: Any, at: Position) -> Iterator[Piece]:
        if is_pipeline(thing):
            *steps, (name, last) = thing.steps
            found, at = self._chain(steps, at)
            yield from found
            yield from self.model(last, at.inside(name))
        elif inner := list(_held(thing, replace(at, depth=at.depth + 1, follows=False))):
            yield from self._piece("wrapper", thing, at)
            for member, position in inner:
                yield from self.model(member, position)
            if hasattr(thing, "final_estimator_"):
                last = at.inside("final_estimator", depth=at.depth + 1, takes=None)
                yield from self._piece("combiner", thing.final_estimator_, last)
        else:
            yield from self._piece("estimator", thing, at)

    def _chain(self, steps: Sequence[tuple[str, Any]], at: Position) -> tuple[list[Piece], Position]:
        """The steps' pieces, and the position of what follows them."""
        found: list[Piece] = []
        for name, step in steps:
            if hasattr(step, "transform"):
                found += self._step(step, at.inside(name))
                at = replace(at, before=(*at.before, step), takes=None, follows=True)
            elif not isinstance(step, str | None):
                found += self._piece("training", step, at.inside(name))
        return found, at

    def _step(self, step: Any, at: Position) -> Iterator[Piece]:
        kind = known_class(step)[1]
        if is_pipeline(step):
            yield from self._chain(step.steps, at)[0]
        elif kind == "FrozenEstimator":
            yield from self._step(step.estimator, at)
        elif kind == "FeatureUnion":
            yield from self._piece("branches", step, at)
            for name, part in step.transformer_list:
                yield from self._step(part, at.inside(name, depth=at.depth + 1))
        elif kind == "ColumnTransformer":
            yield from self._piece("branches", step, at)
            names = at.takes or getattr(step, "feature_names_in_", [""] * step.n_features_in_)
            for name, part, chosen in step.transformers_:
                if places := places_in(step, chosen):
                    before, takes = (*at.before, Picking(places)), [str(names[each]) for each in places]
                    yield from self._step(
                        part, at.inside(name, depth=at.depth + 1, before=before, takes=takes)
                    )
        else:
            unchanged = kind == "FunctionTransformer" and step.func is None
            yield from self._piece("step", "passthrough" if unchanged else step, at)


def _held(thing: Any, at: Position) -> Iterator[tuple[Any, Position]]:
    """The models that a wrapper holds."""
    kind, inner = wrapper_kind(thing), members(thing)

    def member(name: str, **changes: Any) -> Position:
        return at.inside(name, member=f"{at.member}, {name}" if at.member else name, **changes)

    def alike(name: str, place: int, count: int, **changes: Any) -> Position:
        return member(
            f"{name} {place + 1}", copies=at.copies * count, repeat=at.repeat or place > 0, **changes
        )

    if (only := wrapped(thing)) is not None:
        yield only, at
    elif kind == "Bagging":
        for place, (model, columns) in enumerate(
            zip(thing.estimators_, thing.estimators_features_, strict=True)
        ):
            takes = at.takes and [at.takes[column] for column in columns]
            before = (*at.before, Selection(columns))
            yield model, alike("member", place, len(thing.estimators_), before=before, takes=takes)
    elif len(inner) == 1:
        yield inner[0], at
    elif kind == "Calibrated":
        yield from ((model, alike("fold", place, len(inner))) for place, model in enumerate(inner))
    elif kind == "OneVsRest":
        yield from (
            (model, member(f"class {name}")) for name, model in zip(thing.classes_, inner, strict=True)
        )
    elif inner:
        names = [name for name, model in getattr(thing, "estimators", ()) if not isinstance(model, str)]
        names = names if len(names) == len(inner) else [f"member {place + 1}" for place in range(len(inner))]
        yield from ((model, member(name)) for name, model in zip(names, inner, strict=True))
