"""What each library's module says about the estimator at the end of a model."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from audit.arrays import Floats, Ints
from audit.config.schema import ModelConfig
from audit.errors import InputError
from audit.models.links import Link
from audit.models.model import Doubt, Strays
from audit.models.routes.route import Points
from audit.results.base import Predicts
from audit.trees.ensemble import Tree


@dataclass(frozen=True)
class Input:
    """What a step wants in one of its columns."""

    kind: Literal["number", "category", "unknown"] = "number"
    levels: tuple[Any, ...] = ()
    # categorical: a pandas category. lost: a category whose levels the model hasn't kept.
    form: Literal["values", "objects", "categorical", "text", "lost"] = "values"
    blank_is_none: bool = False  # it was fitted with None, not NaN, for a missing value
    true_is_one: bool = False  # text: it knows "1" and "0", and not "True" and "False"
    read: bool = True  # False: the column must be there, but is never looked at


@dataclass(frozen=True)
class Meaning:
    """What an estimator's score stands for."""

    predicts: Predicts = "mean"
    quantile: float | None = None
    method: str = "predict"  # the one that gives the score
    note: str | None = None


RISK = "A higher score means that the event is expected sooner."
TIME = "A higher score means that the event is expected later."


class Unsupported(Exception):
    """Why a faster or an independent method doesn't apply, as a sentence."""


@contextmanager
def reading(library: str) -> Iterator[None]:
    """Put this around code that reads a library's stored model, which a later version may lay out otherwise.

    The errors that such a change causes become Unsupported, so that the audit falls back to calling the model.
    """
    try:
        yield
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Unsupported(
            f"This version of {library} stores the model in a way that can't be read ({error!r:.200})."
        ) from error


class Family:
    """An estimator of which only the predictions are known. Subclasses know more.

    `X` is what the estimator itself takes, after any preprocessing: a frame, an array or a sparse matrix.
    """

    link: Link | None = None  # None: nothing adds up to the prediction
    library = "scikit-learn"
    single_precision = False
    labels_unusable = False  # its predict gives scores, not classes
    notes: tuple[str, ...] = ()
    meaning: Meaning | None = None  # None: its library doesn't say
    fits_shares = False  # it has classes, but may have been fitted on shares from 0 to 1
    unplaced = False  # `place` may change which of its columns are categories
    picks_by_name = False  # it takes the columns of its `names` from a frame, in any order and among others
    why_unread: str | None = None  # why an estimator that should have a link has none

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator
        declared = getattr(estimator, "_estimator_type", None) == "regressor"  # scikit-learn before 1.6
        self.says_regression = declared or descends_from(estimator, "RegressorMixin")

    @property
    def title(self) -> str:
        return type(self.estimator).__name__

    @property
    def why_no_link(self) -> str:
        return self.why_unread or f"{self.title} isn't a sum of trees or linear terms that can be read."

    def names(self) -> list[str] | None:
        """Those of the columns that it was fitted on; None if they had none."""
        names = getattr(self.estimator, "feature_names_in_", None)
        return None if names is None else [str(name) for name in names]

    def width(self) -> int | None:
        return getattr(self.estimator, "n_features_in_", None) or len(self.names() or ()) or None

    def inputs(self, width: int) -> Sequence[Input]:
        """What it wants in each of its `width` columns."""
        numbers = library_of(self.estimator) == "sklearn" and not self.why_unread
        return [Input("number" if numbers else "unknown")] * width

    def interface(self) -> Any:
        """The estimator; for a bare booster, an object with scikit-learn's methods."""
        return self.estimator

    def place(self, strays: Strays) -> bool:
        """Settles which columns are categories. True if that changed its `inputs`."""
        return False

    def doubts(self, settings: ModelConfig, fed_directly: bool) -> list[Doubt]:
        """What it hasn't kept of its training. `fed_directly`: it takes the audited columns as a dense table."""
        return []

    def score_without_margin(self) -> None:
        """Makes it predict a rate. Only XGBoost puts something else in the place of an absent base margin."""
        if not self.link or self.link.units != "log":
            raise InputError(
                f"model.base_margin is for a booster with a log link, and this {self.title} isn't one. "
                "Remove the key."
            )

    def raw(self, X: Any) -> Any:
        """The library's own additive scores, where there is a link."""
        raise NotImplementedError

    def outputs(self, X: Any) -> Floats:
        """Those scores in the link's units, as (rows, outputs)."""
        assert self.link
        return self.link.of_raw(np.asarray(self.raw(X)).reshape(X.shape[0], -1).astype(float))


class TreeFamily(Family):
    link: Link
    has_own_shap = False

    def trees(self) -> tuple[list[Tree], Floats]:
        """The trees and the offset, which add up to the raw scores. May raise Unsupported."""
        raise NotImplementedError

    def matrix(self, X: Any, columns: Ints) -> Floats:
        """Those columns as the trees compare them."""
        raise NotImplementedError

    def impurity(self) -> Floats | None:
        raise NotImplementedError

    def own_shap(self, X: Any) -> Floats:
        """The library's path-dependent values of its raw scores: (rows, scores, columns and the base)."""
        raise NotImplementedError

    def shap_parts(self, output: int) -> Iterable[tuple[Any, float, int]]:
        """Without `own_shap`: models for shap to read, each with its weight and its score for `output`."""
        raise NotImplementedError


class AdditiveFamily(Family):
    """An estimator whose raw score is an intercept plus terms, each of which takes one or a few columns of X."""

    link: Link


class Term(NamedTuple):
    """The columns of `LinearFamily.values` that are made from the same columns of X, such as a formula's a:b."""

    name: str
    inputs: tuple[int, ...]  # positions in X
    columns: tuple[int, ...]  # positions in the values


class LinearFamily(AdditiveFamily):
    binned = False  # its values come from bins, so a term is a step function of its input

    def weights(self) -> tuple[Floats, Floats]:
        """The coefficients (outputs, columns) and the intercepts of the raw scores."""
        raise NotImplementedError

    def values(self, X: Any) -> Any:
        """The numbers that the coefficients multiply, as an array or a sparse matrix."""
        if sparse.issparse(X):
            return sparse.csr_array(X, dtype=np.float64)
        # By column, as a frame's values lie and as the route multiplies them.
        values = X.to_numpy(np.float64, na_value=np.nan) if isinstance(X, pd.DataFrame) else X
        return np.asfortranarray(values, np.float64)

    def column_names(self) -> list[str] | None:
        """The library's names for the columns of `values`."""
        return self.names()

    def terms(self) -> list[Term] | None:
        """None if the values are the columns of X themselves."""
        return None

    def some_values(self, X: Any, columns: Sequence[int]) -> Any:
        """Those columns of `values`, which ascend and make up whole terms. A formula needn't make the others."""
        return self.values(X)[:, list(columns)]

    def points(self) -> Points | None:
        """A scorecard's, by column of X."""
        return None

    def raw(self, X: Any) -> Any:
        # Where nothing public gives the sum, the fidelity check compares its inverse link with predict.
        weights, intercept = self.weights()
        return self.values(X) @ weights.T + intercept


class TermTable(NamedTuple):
    """A term that is looked up by the bins of its inputs."""

    inputs: tuple[int, ...]  # positions in X
    scores: Floats  # an axis for each input, and a last one for the outputs


class TableFamily(AdditiveFamily):
    def tables(self) -> tuple[list[TermTable], Floats]:
        """The terms and the intercepts, which add up to the raw scores."""
        raise NotImplementedError

    def bins(self, X: Any) -> Ints:
        """Each row's place along every axis of every table, in the order of `tables`: (rows, axes)."""
        raise NotImplementedError


def library_of(thing: Any) -> str:
    return type(thing).__module__.partition(".")[0]


def libraries_of(thing: Any) -> list[str]:
    """The library of its class, and then of each ancestor."""
    return [ancestor.__module__.partition(".")[0] for ancestor in type(thing).__mro__]


def predicts(thing: Any) -> bool:
    """Whether it is an object with one of scikit-learn's methods for predicting."""
    return not isinstance(thing, type) and (hasattr(thing, "predict") or hasattr(thing, "predict_proba"))


def not_fitted(estimator: Any) -> InputError:
    return InputError(
        f"The model ({type(estimator).__name__}) hasn't been fitted. Save it after calling fit."
    )


def descends_from(thing: Any, *classes: str) -> bool:
    """By name, so that their libraries needn't be imported."""
    return any(ancestor.__name__ in classes for ancestor in type(thing).__mro__)
