"""Any fitted estimator becomes a Model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from audit.config.schema import ModelConfig
from audit.errors import InputError, listing
from audit.models.calling import Caller, quiet
from audit.models.feeder import Feeder
from audit.models.libraries.family import Family, descends_from, library_of, not_fitted, predicts
from audit.models.libraries.registry import LIBRARIES, Families, known_class
from audit.models.matrices import Clipped
from audit.models.meanings import meaning_of
from audit.models.members.joining import with_members
from audit.models.members.own_class import with_own_members
from audit.models.model import MAX_FEATURES, Feature, Model, Strays
from audit.models.predicting import scoring_model
from audit.models.routes.routing import Member, routed
from audit.models.steps import Column, Trace, stored_inputs
from audit.models.training_clues import fitted_with_pandas_output, kept_levels, landings
from audit.models.wrappers import is_pipeline, members, unwrap, wrapper_kind


def adapt(
    estimator: Any,
    names: Sequence[str] | None = None,
    settings: ModelConfig | None = None,
    sparse_rows: bool = False,
) -> Model:
    """The estimator as a `Model`.

    `names` are for one that stores no feature names. With `sparse_rows`, it gets its rows as a sparse matrix.
    """
    settings = settings or ModelConfig()
    with quiet():
        _require_fitted(estimator)
        caller, families = Caller(estimator), Families()
        if settings.base_margin:
            families.of(unwrap(caller.estimator)[1]).score_without_margin()
        model = _adapt(caller, families, settings, sparse_rows)
    return model if names is None or model.named else model.renamed(names)


def _adapt(caller: Caller, families: Families, settings: ModelConfig, sparse_rows: bool) -> Model:
    estimator = caller.estimator
    steps, final = unwrap(estimator)
    family = families.of(final)
    interface = family.interface() if estimator is final else estimator
    _require_scores(interface, final)
    names, width = stored_inputs(estimator, families)
    if width > MAX_FEATURES:
        raise InputError(f"The model has {width:,} features, and the limit is {MAX_FEATURES:,}.")
    if fitted_with_pandas_output(estimator, families):
        caller.sklearn_config["transform_output"] = "pandas"
    trace = Trace(estimator, width, families)
    # The rows go first to code that isn't known, or that doesn't say what it takes.
    foreign = not width or not known_class([*steps, final][0])[0]
    feeder = Feeder(caller, steps, trace.inputs, names, foreign=foreign, sparse_rows=sparse_rows)
    libraries = [known for name, known in LIBRARIES.items() if name in {*caller.libraries, library_of(final)}]
    unplaced = _unplaced(estimator, families, width)

    def placed(strays: Strays) -> Model | None:
        """`Model.placed`: the model adapted anew, if the data moves any of its categories."""
        changed = [inner.place(partial(_by_owner, strays, columns)) for inner, columns in unplaced]
        with quiet():
            return _adapt(caller, families, settings, sparse_rows) if any(changed) else None

    model = replace(
        scoring_model(interface, family, feeder, meaning_of(estimator, families), settings),
        description=_description(estimator, families),
        features=_features(names or [f"x{at}" for at in range(width)], trace),
        named=bool(names),
        fitted=(feeder, families),
        kept_levels=partial(kept_levels, estimator),
        landings=lambda rows: int(feeder.whole(lambda X: [landings(estimator, Families(), X)], rows)[0]),
        averaged=_is_averaged(estimator),
        libraries=tuple(library.package for library in libraries),
        loses_spaces=any(library.loses_spaces for library in libraries),
        splits_on_values=any(library.splits_on_values for library in libraries),
        doubts=tuple(family.doubts(settings, fed_directly=not (steps or sparse_rows))),
        fits_shares=family.fits_shares,
        placed=placed if unplaced else None,
    )
    if wrapper_kind(final):
        return with_members(model, estimator, feeder, families)
    if family.link is None:
        model = replace(model, why_opaque=family.why_no_link)
        return model if known_class(final)[0] else with_own_members(model, feeder, families)
    return routed(model, [Member(family, feeder, trace.columns)])


def _unplaced(estimator: Any, families: Families, width: int) -> list[tuple[Family, list[Column]]]:
    """Each estimator inside that isn't sure which of its columns are categories, with those columns."""
    final = unwrap(estimator)[1]
    if inner := members(final):
        return [] if final is not estimator else [x for one in inner for x in _unplaced(one, families, width)]
    columns = families.of(final).unplaced and Trace(estimator, width, families).columns
    return [(families.of(final), columns)] if columns else []


def _by_owner(strays: Strays, columns: list[Column], at: int, values: list[Any] | range) -> float:
    """`strays` for one encoded column. A column that a step has computed from an input is taken to be a number."""
    return strays(columns[at].owner, values) if columns[at].raw else float(not isinstance(values, range))


def _features(names: list[str], trace: Trace) -> tuple[Feature, ...]:
    named = list(zip(names, trace.inputs, strict=True))
    if lost := [f"'{name}'" for name, wanted in named if wanted.form == "lost"]:
        raise InputError(
            f"The model hasn't kept the levels that {listing(lost)} had in training, so its category splits "
            "can't be matched to the data. Fit it with the newest XGBoost, or save it in a Pipeline after an "
            "OrdinalEncoder that has the training levels in their order."
        )
    return tuple(
        Feature(
            name,
            wanted.kind,
            () if any(isinstance(level, Clipped) for level in wanted.levels) else wanted.levels,
            dropped=at not in trace.read,
        )
        for at, (name, wanted) in enumerate(named)
    )


def _require_fitted(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise InputError(f"The model is the class {estimator.__name__}. Save an object of it, once fitted.")
    final = unwrap(estimator)[1]
    if known_class(final)[0] and hasattr(final, "fit") and not _is_fitted(final):
        raise not_fitted(estimator)


def _require_scores(interface: Any, final: Any) -> None:
    if predicts(interface):
        return
    remedy = "Save the fitted estimator itself, in a Pipeline if it has preprocessing."
    if descends_from(final, "LocalOutlierFactor"):
        remedy = "Fit it with novelty=True, so that it can score new rows."
    raise InputError(
        f"The model is a {type(interface).__name__}, which has neither predict nor predict_proba. {remedy}"
    )


def _is_fitted(estimator: Any) -> bool:
    for method in ("is_fitted", "__sklearn_is_fitted__"):
        if hasattr(estimator, method):
            return bool(getattr(estimator, method)())
    return any(name.endswith("_") for name in vars(estimator))


def _is_averaged(estimator: Any) -> bool:
    final = unwrap(estimator)[1]
    averaging = ("DecisionTree", "ExtraTree", "RandomForest", "Bagging")
    return known_class(final)[1].startswith(averaging) or any(map(_is_averaged, members(final)))


def _description(estimator: Any, families: Families) -> str:
    steps, final = unwrap(estimator)
    text = families.of(final).title
    if inner := members(final):
        text += f" of {listing(dict.fromkeys(families.of(unwrap(member)[1]).title for member in inner))}"
    if steps:
        text += f" after {listing(dict.fromkeys(type(step).__name__ for step in steps))}"
    if estimator is not final and not is_pipeline(estimator):
        text += f", in a {type(estimator).__name__}"
    return text
