"""Loads, calls and reads XGBoost's models."""

import codecs
import copy
from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import xgboost
from scipy import sparse
from scipy.special import logit

from audit.arrays import Floats, Ints
from audit.config.schema import ModelConfig
from audit.models import links
from audit.models.libraries.family import (
    RISK,
    TIME,
    Family,
    Input,
    LinearFamily,
    Meaning,
    TreeFamily,
    Unsupported,
)
from audit.models.libraries.xgboost.base_margin import start_of, without_base_margin
from audit.models.libraries.xgboost.dump import read_dump
from audit.models.libraries.xgboost.levels import training_levels
from audit.models.libraries.xgboost.missing_codes import require_no_missing_code
from audit.models.matrices import category_columns, dense, with_codes
from audit.models.model import Doubt
from audit.trees.ensemble import Tree

_LOGISTIC = ("binary:logistic", "reg:logistic")
# The objectives with a log link, and the Tweedie power of each where it has a fixed one.
_LOG = {
    "count:poisson": 1.0,
    "reg:gamma": 2.0,
    "reg:tweedie": None,
    "survival:cox": None,
    "survival:aft": None,
}


def load(content: bytes) -> xgboost.Booster:
    text = content.removeprefix(codecs.BOM_UTF8).lstrip()
    return xgboost.Booster(model_file=bytearray(text if text.startswith(b"{") else content))


def single_threaded(estimator: Any) -> Any:
    if isinstance(estimator, xgboost.Booster):
        booster = xgboost.Booster(model_file=estimator.save_raw("ubj"))  # twice as fast as copy()
        booster.set_param({"nthread": 1, "device": "cpu"})
        # The copy's own config lacks the settings of training.
        vars(booster)["training_config"] = vars(estimator).get("training_config") or estimator.save_config()
        return booster
    twin = copy.copy(estimator)
    twin.n_jobs, twin.device = 1, "cpu"
    for name, part in vars(estimator).items():
        if isinstance(part, xgboost.Booster):
            setattr(twin, name, single_threaded(part))
    return twin


def lacks_wrapper_settings(estimator: Any) -> bool:
    """True of a bare booster, and of a wrapper that read its booster from a file and so has no n_estimators."""
    if isinstance(estimator, xgboost.Booster):
        return True
    return estimator.n_estimators is None and estimator.base_score is not None


def family(estimator: Any, kind: str) -> Family:
    booster = estimator if kind == "Booster" else estimator.get_booster()
    learner = read_dump(bytes(booster.save_raw("ubj")))["learner"]
    linear = learner["gradient_booster"]["name"] == "gblinear"
    return (LinearBooster if linear else TreeBooster)(estimator, booster, learner)


class _XGBoost(Family):
    library = "XGBoost"
    single_precision = True
    link: links.Link

    def __init__(self, estimator: Any, booster: xgboost.Booster, learner: dict[str, Any]) -> None:
        super().__init__(estimator)
        self.booster, self.learner, self.bare = booster, learner, estimator is booster
        self.objective = learner["objective"]["name"]
        self.scores = max(int(learner["learner_model_param"][key]) for key in ("num_class", "num_target"))
        self.link = self._link()
        self.missing = np.nan if getattr(estimator, "missing", None) is None else estimator.missing
        self.gradient_booster = learner["gradient_booster"]
        self.model = self.gradient_booster.get("gbtree", self.gradient_booster)["model"]
        self.levels = {
            at: training_levels(stored) for at, stored in enumerate(self.model.get("cats", {}).get("enc", ()))
        }
        self.rounds = booster.num_boosted_rounds()
        best = booster.attr("best_iteration")
        if best is not None and "trees" in self.model and int(best) + 1 < self.rounds:
            self.notes += (f"The model is audited at its best iteration, {int(best) + 1} of {self.rounds}.",)
            self.rounds = int(best) + 1
        self.span = (0, self.rounds if "trees" in self.model else 0)
        self.meaning = self._meaning()
        self.fits_shares = self.bare and self.objective == "binary:logistic"
        self.says_regression = self.objective not in (*_LOGISTIC, "binary:logitraw")

    @property
    def title(self) -> str:
        return f"XGBoost booster ({self.objective})" if self.bare else super().title

    def _link(self) -> links.Link:
        if self.objective in _LOGISTIC:
            return links.logit()
        if self.objective.startswith("multi:"):
            return links.multinomial(self.scores)
        if self.objective in _LOG:
            tweedie = self.learner["objective"].get("tweedie_regression_param")
            return links.log(float(tweedie["tweedie_variance_power"]) if tweedie else _LOG[self.objective])
        if self.objective.startswith("binary:") and (self.bare or hasattr(self.estimator, "classes_")):
            return links.MARGIN
        if self.objective == "binary:hinge":
            return links.Link("margin", lambda margins: (margins > 0).astype(float))
        return links.VALUE

    def _meaning(self) -> Meaning | None:
        if self.objective == "reg:quantileerror":
            levels = self.learner["objective"]["quantile_loss_param"]["quantile_alpha"]
            return Meaning("quantile", round(float(levels.strip("[]()").split(",")[0]), 6))
        if self.objective.startswith("survival:"):
            return Meaning("survival", note=RISK if self.objective == "survival:cox" else TIME)
        return Meaning("ranking") if self.objective.startswith("rank:") else None

    def _base_score(self) -> Floats:
        stored = self.learner["learner_model_param"]["base_score"].strip("[]").split(",")
        return np.zeros(self.scores) + np.array(stored, np.float32)

    def doubts(self, settings: ModelConfig, fed_directly: bool) -> list[Doubt]:
        doubts: list[Doubt] = []
        if settings.base_margin is None and (power := self.link.tweedie_power):
            start = start_of(self.learner, self.model, float(self._base_score()[0]), power)
            doubts.append(partial(without_base_margin, start))
        # Only a wrapper keeps `missing`, so otherwise any number may have stood for a blank.
        any_number = lacks_wrapper_settings(self.estimator) and np.isnan(self.missing)
        # Without names, it may have been fitted on a sparse matrix, whose zeros it took as missing.
        if fed_directly and (any_number or not self.booster.feature_names):
            doubts.append(partial(require_no_missing_code, only_zero=not any_number))
        return doubts

    def score_without_margin(self) -> None:
        super().score_without_margin()
        # A base margin takes the place of log(base_score). The booster is the audit's own copy.
        self.booster.set_param({"base_score": 1.0})
        self.learner["learner_model_param"]["base_score"] = "1"
        self.notes += ("It is scored with a base margin of zero, so its prediction is a rate.",)

    def names(self) -> list[str] | None:
        names = list(self.booster.feature_names or ())
        return None if names == [str(at) for at in range(len(names))] else names

    def width(self) -> int:
        return int(self.booster.num_features())

    def inputs(self, width: int) -> Sequence[Input]:
        took_codes = not self.booster.feature_names  # it was fitted on an array

        def wanted(at: int, kind: str) -> Input:
            levels = self.levels.get(at, ())
            if kind != "c" or (took_codes and levels == ()):
                return Input()
            return Input("category", levels, "categorical") if levels else Input("category", form="lost")

        return [wanted(at, kind) for at, kind in enumerate(self.booster.feature_types or [""] * width)]

    def interface(self) -> Any:
        if not self.bare:
            return self.estimator
        if not self.objective.startswith(("binary:", "multi:")):
            return SimpleNamespace(predict=self._predict)
        classes = range(max(2, self.scores))
        if self.objective == "multi:softmax":
            inverse = links.SOFTMAX.inverse
            assert inverse
            return SimpleNamespace(
                classes_=classes, predict_proba=lambda X: inverse(self.raw(X).astype(float))
            )
        return SimpleNamespace(classes_=classes, predict_proba=self._predict)

    def _predict(self, X: Any, **options: Any) -> Any:
        data = xgboost.DMatrix(X, missing=self.missing, nthread=1, enable_categorical=True)
        return self.booster.predict(data, iteration_range=self.span, validate_features=False, **options)

    def raw(self, X: Any) -> Any:
        return (
            self._predict(X, output_margin=True)
            if self.bare
            else self.estimator.predict(X, output_margin=True)
        )

    def matrix(self, X: Any, columns: Ints) -> Floats:
        levels = {at: self.levels.get(at) or X.dtypes.iloc[at].categories for at in category_columns(X)}
        values = dense(with_codes(X, levels), columns, np.float32, absent=np.nan)
        if not np.isnan(self.missing):
            values[values == np.float32(self.missing)] = np.nan
        return values


class TreeBooster(_XGBoost, TreeFamily):
    has_own_shap = True

    def _in_use(self) -> list[dict[str, Any]]:
        return self.model["trees"][: self.model["iteration_indptr"][self.rounds]]

    def trees(self) -> tuple[list[Tree], Floats]:
        stored = self._in_use()
        if stored and int(stored[0]["tree_param"]["size_leaf_vector"]) > 1:
            self.has_own_shap = False
            raise Unsupported("XGBoost's trees with several outputs in a leaf can't be read.")
        dropped = self.gradient_booster.get("weight_drop", self.model.get("weight_drop", ()))
        weights = dropped if len(dropped) else np.ones(len(stored))
        return list(map(_tree, stored, self.model["tree_info"], weights)), self._offset()

    def _offset(self) -> Floats:
        start = self._base_score()
        if self.objective in _LOGISTIC:
            return logit(start)
        return np.log(start) if self.objective in _LOG else start

    def impurity(self) -> Floats:
        gains = np.zeros(self.width())
        for tree in self._in_use():
            if len(tree.get("loss_changes", ())) == len(split := tree["left_children"] >= 0):
                gains += np.bincount(tree["split_indices"][split], tree["loss_changes"][split], len(gains))
        return gains

    def own_shap(self, X: Any) -> Floats:
        return self._predict(X, pred_contribs=True, strict_shape=True)


class LinearBooster(_XGBoost, LinearFamily):
    def weights(self) -> tuple[Floats, Floats]:
        stored = np.array(self.model["weights"], np.float32).astype(np.float64).reshape(-1, self.scores)
        # The intercept is the score of a row of zeros: its share of base_score varies between versions.
        intercept = self._predict(np.zeros((1, self.width())), output_margin=True)
        return stored[:-1].T, np.ravel(intercept).astype(float)

    def values(self, X: Any) -> Any:
        if sparse.issparse(X):
            return super().values(X)
        return np.nan_to_num(self.matrix(X, np.arange(X.shape[1])))


def _tree(stored: dict[str, Any], output: int, weight: float) -> Tree:
    left, right = stored["left_children"].astype(np.int64), stored["right_children"].astype(np.int64)
    missing_left = stored["default_left"].astype(bool)
    condition = stored["split_conditions"].astype(np.float64)
    sets = {
        node: stored["categories"][start : start + size]
        for node, start, size in zip(
            stored["categories_nodes"], stored["categories_segments"], stored["categories_sizes"], strict=True
        )
    }
    # XGBoost sends a set's members right.
    if nodes := list(sets):
        left[nodes], right[nodes], missing_left[nodes] = right[nodes], left[nodes], ~missing_left[nodes]
    below = np.nextafter(condition, -np.inf)  # it compares with <
    cover, value = stored["sum_hessian"], condition[:, None] * weight
    return Tree(
        left=left,
        right=right,
        column=stored["split_indices"],
        threshold=below,
        missing_left=missing_left,
        cover=cover,
        value=value,
        output=output,
        categories=sets,
    )
