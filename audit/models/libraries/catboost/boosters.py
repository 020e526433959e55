"""Loads, calls and reads CatBoost's models."""

import json
import tempfile
import threading
from collections.abc import Sequence
from functools import partial, update_wrapper
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import catboost
import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.errors import InputError
from audit.models import links
from audit.models.libraries.family import RISK, TIME, Input, Meaning, TreeFamily, Unsupported
from audit.models.matrices import dense, level_text
from audit.trees.ensemble import Tree

# Everything but predicting goes through CatBoost's logger, which belongs to the process.
_one_at_a_time = threading.Lock()
_PROBES = 128
_RANKING = ("Pair", "Query", "Yeti", "Stochastic", "LambdaMart", "GroupQuantile")  # how their names start
_BOOLEANS = ["0", "1", "False", "True"]


def load(content: bytes) -> catboost.CatBoost:
    # CatBoost reads JSON only from a file, and a model from `blob` has no parameters.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        path.write_bytes(content)
        return catboost.CatBoost().load_model(str(path), "cbm" if content.startswith(b"CBM1") else "json")


def single_threaded(estimator: Any) -> Any:
    twin = object.__new__(type(estimator))  # copy.copy would copy the trees
    vars(twin).update(vars(estimator))
    for name in ("predict", "predict_proba"):
        if method := getattr(estimator, name, None):
            setattr(twin, name, update_wrapper(partial(method, thread_count=1), method))
    # CatBoost's own pickling would lose those two.
    twin.__reduce_ex__ = lambda _: (single_threaded, (estimator,))
    return twin


def family(estimator: Any, kind: str) -> TreeFamily:
    return CatBoost(estimator, bare=kind == "CatBoost")


class CatBoost(TreeFamily):
    library = "CatBoost"

    def __init__(self, estimator: Any, bare: bool) -> None:
        super().__init__(estimator)
        if estimator.get_embedding_feature_indices():
            raise InputError("The model takes embeddings, and an audit takes one value in each cell.")
        self.bare = bare
        parameters = _parameters(estimator)
        loss = parameters.get("loss_function", {})
        self.loss, self.loss_settings = loss.get("type", ""), loss.get("params", {})
        self.classes = list(estimator.classes_) or (
            [0, 1] if self.loss in ("Logloss", "CrossEntropy") else []
        )
        self.link, self.meaning = self._link(), self._meaning()
        self.says_regression = not self.classes
        self.categories = estimator.get_cat_feature_indices()
        self.texts = estimator.get_text_feature_indices()
        # Its values for other shapes of tree often don't add up to its own predictions.
        self.has_own_shap = (
            parameters.get("tree_learner_options", {}).get("grow_policy", "SymmetricTree") == "SymmetricTree"
        )
        self.hashes: dict[str, int] = {}
        self.codes: dict[int, int] = {}  # for each hash that a split tests

    @property
    def title(self) -> str:
        return f"CatBoost model ({self.loss})" if self.bare else super().title

    def _link(self) -> links.Link:
        if self.loss == "MultiClassOneVsAll":
            return links.one_against_all(len(self.classes))
        if self.loss == "MultiClass" or len(self.classes) > 2:
            return links.multinomial(len(self.classes))
        if self.classes:
            return links.logit()
        if self.loss == "Tweedie":
            power = self.loss_settings.get("variance_power")
            return links.log(float(power) if power else None)
        return links.log(1.0) if self.loss == "Poisson" else links.VALUE

    def _meaning(self) -> Meaning | None:
        if self.loss == "Quantile":
            return Meaning("quantile", float(self.loss_settings.get("alpha", 0.5)))
        if self.loss == "LogLinQuantile":
            return Meaning("quantile", note="Its score is the logarithm of the quantile.")
        if self.loss in ("Cox", "SurvivalAft"):
            return Meaning("survival", note=RISK if self.loss == "Cox" else TIME)
        return Meaning("ranking") if self.loss.startswith(_RANKING) else None

    def names(self) -> list[str] | None:
        names = self.estimator.feature_names_
        return None if all(name in ("", str(at)) for at, name in enumerate(names)) else list(names)

    def width(self) -> int:
        return len(self.estimator.feature_names_)

    def inputs(self, width: int) -> Sequence[Input]:
        inputs = [Input("category", form="text") if at in self.texts else Input() for at in range(width)]
        probes = self._probes(width)
        for at in self.categories:
            digits = self._tells_apart(probes, at, "1", "0") and not self._tells_apart(
                probes, at, "True", "False"
            )
            inputs[at] = Input("category", form="text", true_is_one=digits)
        return inputs

    def _probes(self, width: int) -> Any:
        """Made-up rows that reach many of the splits."""
        random, borders = np.random.default_rng(0), self.estimator.get_borders()
        rows = np.empty((_PROBES, width), object)
        for at in range(width):
            choices = [*borders.get(at, ()), np.finfo(np.float32).max]
            rows[:, at] = random.choice(
                _BOOLEANS if at in (*self.categories, *self.texts) else choices, _PROBES
            )
        return rows

    def _tells_apart(self, probes: Any, column: int, *levels: str) -> bool:
        """Whether the model scores these spellings differently. Only that shows if it was fitted on True or on 1."""
        rows = np.vstack([probes, probes])
        rows[:, column] = np.repeat(levels, len(probes))
        first, second = np.split(self.raw(rows), 2)
        return not np.array_equal(first, second)

    def interface(self) -> Any:
        if not self.bare:
            return self.estimator

        def predicting(kind: str) -> Any:
            return partial(self.estimator.predict, prediction_type=kind)

        if not self.classes:
            return SimpleNamespace(
                predict=predicting("Exponent" if self.link.units == "log" else "RawFormulaVal")
            )
        return SimpleNamespace(
            classes_=self.classes, predict=predicting("Class"), predict_proba=predicting("Probability")
        )

    def raw(self, X: Any) -> Any:
        return catboost.CatBoost.predict(self.estimator, X, "RawFormulaVal", thread_count=1)

    def matrix(self, X: Any, columns: Ints) -> Floats:
        is_category = np.isin(columns, self.categories)
        values = np.empty((X.shape[0], len(columns)))
        values[:, ~is_category] = dense(X, columns[~is_category], np.float32)
        for at in np.flatnonzero(is_category):
            column = X.iloc[:, columns[at]] if isinstance(X, pd.DataFrame) else X[:, columns[at]]
            places, distinct = pd.factorize(column)
            hashes = self._hashes([level_text(value) for value in distinct])
            values[:, at] = np.array([*(self.codes.get(hashed, np.nan) for hashed in hashes), np.nan])[places]
        return values

    def _hashes(self, levels: list[str]) -> list[int]:
        """CatBoost keeps only the hashes of levels, and tells them only in a dump that is made with data."""
        with _one_at_a_time:
            if new := [level for level in levels if level not in self.hashes]:
                pool = catboost.Pool(np.array(new, object)[:, None], cat_features=[0], thread_count=1)
                for entry in _dump(_smallest_model(), pool)["features_info"]["cat_features_hash"]:
                    self.hashes[entry["value"]] = entry["hash"]
        return [self.hashes[level] for level in levels]

    def trees(self) -> tuple[list[Tree], Floats]:
        if self.texts:
            raise Unsupported("CatBoost's splits on free text can't be read.")
        dump = _dump(self.estimator)
        self.has_own_shap = "oblivious_trees" in dump  # a sum of models has no parameters to say so
        info = dump["features_info"]
        if info.get("ctrs"):
            raise Unsupported(
                "CatBoost splits on target statistics of the categories, which only it can compute."
            )
        self.numbers = {feature["feature_index"]: feature for feature in info.get("float_features", ())}
        scale, bias = dump["scale_and_bias"]
        trees = [self._symmetric(tree, scale) for tree in dump.get("oblivious_trees", ())]
        trees += [self._nested(tree, scale) for tree in dump.get("trees", ())]
        return trees, np.zeros(trees[0].value.shape[1]) + (bias or 0)

    def _split(self, split: dict[str, Any]) -> tuple[int, float, bool, int]:
        """The column, the threshold, whether NaN goes left, and the one code that goes right or else -1."""
        if split["split_type"] == "OneHotFeature":
            code = self.codes.setdefault(split["value"] % 2**32, len(self.codes))
            return self.categories[split["cat_feature_index"]], 0.0, False, code
        feature = self.numbers[split["float_feature_index"]]
        missing_left = feature["nan_value_treatment"] != "AsTrue"
        return feature["flat_feature_index"], float(np.float32(split["border"])), missing_left, -1

    def _symmetric(self, stored: dict[str, Any], scale: float) -> Tree:
        # The last split listed is the root, and each level repeats one split.
        levels = [self._split(split) for split in reversed(stored["splits"] or ())]
        leaves = 2 ** len(levels)
        splits = np.repeat([*levels, _LEAF], 2 ** np.arange(len(levels) + 1), axis=0)
        weights = np.array(stored["leaf_weights"], float)
        cover = np.concatenate(
            [weights.reshape(2**level, -1).sum(axis=1) for level in range(len(levels) + 1)]
        )
        value = np.reshape(stored["leaf_values"], (leaves, -1)) * scale
        left = np.concatenate([2 * np.arange(leaves - 1) + 1, np.full(leaves, -1)])
        return _tree(left, splits, cover, np.vstack([np.zeros_like(value[1:]), value]))

    def _nested(self, root: dict[str, Any], scale: float) -> Tree:
        nodes, left = [root], []
        for node in nodes:
            left.append(len(nodes) if "split" in node else -1)
            nodes += [node["left"], node["right"]] if "split" in node else []
        cover = np.array([node.get("weight", 0) for node in nodes], float)
        value = np.zeros((len(nodes), np.size(nodes[-1]["value"])))
        for at in reversed(range(len(nodes))):
            if left[at] < 0:
                value[at] = nodes[at]["value"]
            else:
                cover[at] = cover[left[at]] + cover[left[at] + 1]
        splits = np.array([self._split(node["split"]) if "split" in node else _LEAF for node in nodes])
        return _tree(np.array(left), splits, cover, value * scale)

    def impurity(self) -> Floats:
        with _one_at_a_time:
            return self.estimator.get_feature_importance(type="PredictionValuesChange", thread_count=1)

    def own_shap(self, X: Any) -> Floats:
        model, (scale, bias) = self.estimator, self.estimator.get_scale_and_bias()
        pool = catboost.Pool(
            X, cat_features=self.categories, text_features=self.texts or None, thread_count=1
        )
        with _one_at_a_time:
            if scale != 1:  # which it refuses to explain
                model = model.copy()
                model.set_scale_and_bias(1.0, [part / scale for part in np.ravel(bias)])
            values = model.get_feature_importance(pool, type="ShapValues", thread_count=1)
        return scale * values.reshape(len(values), -1, values.shape[-1])

    def shap_parts(self, output: int) -> Any:
        raise Unsupported(
            "CatBoost's own SHAP values, which shap uses, are unreliable on non-symmetric trees."
        )


_LEAF = (0, 0.0, False, -1)


def _tree(left: Ints, splits: Floats, cover: Floats, value: Floats) -> Tree:
    """Each right child follows its left one, except at a one-hot split: a set's members go left."""
    column, threshold, missing_left, code = splits.T
    one_hot = code >= 0
    sets = {int(node): [int(code[node])] for node in np.flatnonzero(one_hot)}
    return Tree(
        left=left + one_hot,
        right=left + ~one_hot,
        column=column.astype(np.int64),
        threshold=threshold,
        missing_left=missing_left > 0,
        cover=cover,
        value=value,
        categories=sets,
    )


def _parameters(model: Any) -> dict[str, Any]:
    """Those of its training. A sum of models keeps only its loss, under a key of its own."""
    stored = model.get_metadata()
    parameters = json.loads(stored.get("params") or "{}")
    if "loss_function" in stored:
        parameters["loss_function"] = json.loads(stored["loss_function"])
    return parameters


def _dump(model: Any, pool: Any = None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json", pool=pool)
        return json.loads(path.read_bytes())


def _smallest_model() -> Any:
    model = catboost.CatBoostRegressor(1, depth=1, thread_count=1, silent=True, allow_writing_files=False)
    return model.fit([["a"], ["b"]], [0, 1], cat_features=[0])
