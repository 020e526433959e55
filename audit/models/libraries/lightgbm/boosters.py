"""Loads, calls and reads LightGBM's models."""

import copy
import re
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import lightgbm
import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.models import links
from audit.models.libraries.family import Input, Meaning, TreeFamily, Unsupported
from audit.models.libraries.lightgbm.category_columns import CategoryColumns
from audit.models.matrices import category_columns, dense, set_bits, with_codes
from audit.models.model import Strays
from audit.models.sharing import FEW_ROWS
from audit.trees.ensemble import Tree

_CALM: dict[str, Any] = {"num_threads": 1, "verbosity": -1}
_ZERO = float(np.float32(1e-35))  # LightGBM reads anything smaller as zero
# The bits of a split's decision_type; above them is what counts as missing.
_CATEGORY, _DEFAULT_LEFT = 1, 2
_NOTHING_IS_MISSING, _ZERO_IS_MISSING = 0, 1


def load(content: bytes) -> lightgbm.Booster:
    text = content.decode("utf-8-sig").replace("\r\n", "\n")
    if "\nend of trees" not in text:
        raise EOFError("the file ends among its trees")
    # With the sizes, LightGBM reads trees on several threads, where a damaged one ends the process.
    return lightgbm.Booster(model_str=re.sub(r"(?m)^tree_sizes=.*\n", "", text, count=1))


def single_threaded(estimator: Any) -> Any:
    if isinstance(estimator, lightgbm.Booster):
        return estimator
    twin = copy.copy(estimator)
    # set_params also writes to a dictionary that the copy would share with the user's model.
    vars(twin).update({name: dict(part) for name, part in vars(twin).items() if type(part) is dict})
    return lightgbm.LGBMModel.set_params(twin, n_jobs=1, **_CALM)


def family(estimator: Any, kind: str) -> TreeFamily:
    return LightGBM(estimator, estimator if kind == "Booster" else estimator.booster_)


class LightGBM(TreeFamily):
    library = "LightGBM"
    has_own_shap = True

    def __init__(self, estimator: Any, booster: lightgbm.Booster) -> None:
        super().__init__(estimator)
        self.booster, self.bare = booster, estimator is booster
        # This stops at the best iteration, as predict does.
        text, _, self.parameters = booster.model_to_string().partition("\nend of trees")
        self.header, *self.stored = map(_fields, text.split("\nTree="))
        self.scores = int(self.header["num_tree_per_iteration"])
        self.objective, *self.options = self.header.get("objective", "custom").split()
        rounds = len(self.stored) // self.scores
        if rounds < booster.current_iteration():
            self.notes = (
                f"The model is audited at its best iteration, {rounds} of {booster.current_iteration()}.",
            )
        self.labels_unusable = self.objective == "custom"
        self.link = self._link(1 / rounds if "average_output" in self.header else 1.0)
        self.zero_is_missing = np.zeros(self.width(), bool)
        self.meaning = self._meaning()
        self.fits_shares = self.bare and self.objective == "cross_entropy"
        unknown_loss = self.bare and self.objective == "custom"
        self.says_regression = not unknown_loss and self.link.units != "log_odds"
        declared = [int(at) for at in re.findall(r"\d+", self._parameter("categorical_feature"))]
        self.columns = CategoryColumns(
            self.header["feature_infos"].split(), booster.pandas_categorical or [], declared
        )
        self.unplaced = self.columns.in_doubt

    @property
    def title(self) -> str:
        return f"LightGBM booster ({self.objective})" if self.bare else super().title

    def _parameter(self, name: str) -> str:
        found = re.search(rf"(?m)^\[{name}: (.*)\]$", self.parameters)
        return found[1] if found else ""

    def _link(self, average: float) -> links.Link:
        """`average` turns the trees' sum into their mean, in random forest mode, and is 1 otherwise."""
        settings = dict(option.partition(":")[::2] for option in self.options)
        scale = average * float(settings.get("sigmoid", 1))
        powers = {
            "poisson": 1.0,
            "gamma": 2.0,
            "tweedie": float(self._parameter("tweedie_variance_power") or 1.5),
        }
        if self.objective in ("binary", "cross_entropy"):
            link = links.logit()
        elif self.objective == "multiclass":
            link = links.multinomial(self.scores)
        elif self.objective == "multiclassova":
            link = links.one_against_all(self.scores)
        elif self.objective in powers:
            link = links.log(powers[self.objective])
        elif self.objective == "cross_entropy_lambda":
            link = links.Link("margin", lambda margins: np.logaddexp(0, margins))
        elif "sqrt" in settings:
            link = links.Link("margin", lambda roots: roots * np.abs(roots))
        elif self.objective == "custom" and (self.scores > 1 or hasattr(self.estimator, "classes_")):
            return links.MARGIN
        else:
            link = links.VALUE
        return link.scaled(scale)

    def _meaning(self) -> Meaning | None:
        if self.objective == "quantile":
            level = self._parameter("alpha")
            return Meaning("quantile", float(level) if level else None)
        return Meaning("ranking") if self.objective in ("lambdarank", "rank_xendcg") else None

    def names(self) -> list[str] | None:
        names = self.booster.feature_name()
        unnamed = ([f"{prefix}{at}" for at in range(len(names))] for prefix in ("Column_", ""))
        return None if names in unnamed else names

    def width(self) -> int:
        return int(self.header["max_feature_idx"]) + 1

    def inputs(self, width: int) -> Sequence[Input]:
        return self.columns.inputs()

    def place(self, strays: Strays) -> bool:
        return self.columns.place(strays)

    def interface(self) -> Any:
        if not self.bare:
            return self.estimator
        if self.scores > 1 or self.objective in ("binary", "cross_entropy"):
            return SimpleNamespace(classes_=range(max(2, self.scores)), predict_proba=self._predict)
        return SimpleNamespace(predict=self._predict)

    def _predict(self, X: Any, **options: Any) -> Any:
        return self.booster.predict(X, **options, **_CALM)

    def raw(self, X: Any) -> Any:
        # For a few plain rows, the wrapper's checks take several times as long as the booster that it calls.
        direct = self.bare or (isinstance(X, np.ndarray) and X.dtype == np.float64 and len(X) <= FEW_ROWS)
        return self._predict(X, raw_score=True) if direct else self.estimator.predict(X, raw_score=True)

    def matrix(self, X: Any, columns: Ints) -> Floats:
        X = with_codes(X, dict(zip(category_columns(X), self.booster.pandas_categorical or (), strict=False)))
        exact = isinstance(X, pd.DataFrame) or X.dtype == np.float64 or X.dtype == object
        values = dense(X, columns, np.float64 if exact else np.float32)
        tiny = np.abs(values) <= _ZERO
        np.copyto(values, np.where(self.zero_is_missing[columns], np.nan, 0.0), where=tiny)
        return values

    def trees(self) -> tuple[list[Tree], Floats]:
        if any(stored.get("is_linear") == "1" for stored in self.stored):
            self.has_own_shap = False
            raise Unsupported("LightGBM's linear trees have a linear model in each leaf, not a value.")
        trees = [self._tree(stored, at % self.scores) for at, stored in enumerate(self.stored)]
        return trees, np.zeros(self.scores)

    def _tree(self, stored: dict[str, str], output: int) -> Tree:
        """LightGBM numbers splits and leaves apart, and writes leaf n as ~n. Here the leaves follow the splits."""

        def numbers(key: str, dtype: Any = np.int64) -> Any:
            return (
                np.fromstring(stored.get(key, ""), dtype, sep=" ") if stored.get(key) else np.zeros(0, dtype)
            )

        leaves = numbers("leaf_value", float)
        splits = len(leaves) - 1

        def padded(values: Any, fill: int = 0) -> Any:
            return np.concatenate([values[:splits], np.full(len(leaves), fill, values.dtype)])

        def children(key: str) -> Ints:
            child = numbers(key)
            return padded(np.where(child < 0, splits + ~child, child), -1)

        rule, column = numbers("decision_type"), numbers("split_feature")
        threshold = numbers("threshold", float)
        is_set, missing = (rule & _CATEGORY) > 0, rule >> 2
        self.zero_is_missing[column[~is_set & (missing == _ZERO_IS_MISSING)]] = True
        # A column that had no blanks in training has any later blank read as zero.
        missing_left = ~is_set & np.where(
            missing == _NOTHING_IS_MISSING, threshold >= 0, (rule & _DEFAULT_LEFT) > 0
        )
        bounds, words = numbers("cat_boundaries"), numbers("cat_threshold")
        sets = {
            int(node): set_bits(words[bounds[int(threshold[node])] : bounds[int(threshold[node]) + 1]])
            for node in np.flatnonzero(is_set)
        }
        cover = np.concatenate([numbers("internal_count"), numbers("leaf_count")]) if splits else np.ones(1)
        value = np.concatenate([np.zeros(splits), leaves])[:, None]
        left, right = children("left_child"), children("right_child")
        return Tree(
            left=left,
            right=right,
            column=padded(column),
            threshold=padded(threshold),
            missing_left=padded(missing_left),
            cover=cover,
            value=value,
            output=output,
            categories=sets,
        )

    def impurity(self) -> Floats:
        return self.booster.feature_importance("gain")

    def own_shap(self, X: Any) -> Floats:
        # A sparse matrix's values come back in another shape.
        values = self._predict(X.toarray() if hasattr(X, "toarray") else X, pred_contrib=True)
        return values.reshape(len(values), self.scores, -1)


def _fields(block: str) -> dict[str, str]:
    return dict(line.partition("=")[::2] for line in block.split("\n"))
