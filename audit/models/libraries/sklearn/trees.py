"""scikit-learn's trees, forests, gradient boosting and histogram boosting."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.errors import InputError
from audit.models import links
from audit.models.libraries.family import Input, TreeFamily, Unsupported, descends_from
from audit.models.matrices import dense, set_bits
from audit.models.routes.shap_reference import PART_NODES
from audit.models.steps import category
from audit.models.tasks import SEVERAL_TARGETS
from audit.trees.ensemble import Tree


def family(estimator: Any, kind: str) -> TreeFamily | None:
    name = kind.removesuffix("Classifier").removesuffix("Regressor")
    if name in ("DecisionTree", "ExtraTree", "RandomForest", "ExtraTrees"):
        return Forest(estimator)
    if name == "GradientBoosting":
        return Boosting(estimator)
    return HistogramBoosting(estimator) if name == "HistGradientBoosting" else None


class _SklearnTrees(TreeFamily):
    def matrix(self, X: Any, columns: Ints) -> Floats:
        return dense(X, columns, np.float32)

    def impurity(self) -> Floats | None:
        return self.estimator.feature_importances_

    def raw(self, X: Any) -> Any:
        if hasattr(self.estimator, "classes_"):
            return self.estimator.decision_function(X)
        predicted = self.estimator.predict(X)
        return np.log(predicted) if self.link.units == "log" else predicted


def _tree(fitted: Any, value: Floats, output: int = 0) -> Tree:
    tree = fitted.tree_
    return Tree(
        left=tree.children_left,
        right=tree.children_right,
        column=tree.feature,
        threshold=tree.threshold,
        missing_left=tree.missing_go_to_left,
        cover=tree.weighted_n_node_samples,
        value=value,
        output=output,
    )


class Forest(_SklearnTrees):
    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.link = links.PROBABILITY if hasattr(estimator, "classes_") else links.VALUE
        self.members = getattr(estimator, "estimators_", [estimator])
        self.first = int(len(getattr(estimator, "classes_", ())) == 2)  # the first class that is an output

    def raw(self, X: Any) -> Any:
        if self.link.units == "value":
            return self.estimator.predict(X)
        return self.estimator.predict_proba(X)[:, self.first :]

    def trees(self) -> tuple[list[Tree], Floats]:
        if self.estimator.n_outputs_ > 1:
            raise InputError(SEVERAL_TARGETS)
        trees = [_tree(one, one.tree_.value[:, 0, self.first :] / len(self.members)) for one in self.members]
        return trees, np.zeros(trees[0].value.shape[1])

    def shap_parts(self, output: int) -> Iterator[tuple[Any, float, int]]:
        score = output + self.first
        if not hasattr(self.estimator, "estimators_"):
            yield self.estimator, 1.0, score
            return
        size = max(1, PART_NODES // max(one.tree_.node_count for one in self.members))
        for start in range(0, len(self.members), size):
            part = copy.copy(self.estimator)
            part.estimators_ = self.members[start : start + size]
            yield part, len(part.estimators_) / len(self.members), score


class Boosting(_SklearnTrees):
    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.link = _boosting_link(estimator)

    def trees(self) -> tuple[list[Tree], Floats]:
        model = self.estimator
        constant = model.init_ == "zero" or type(model.init_).__name__ in (
            "DummyClassifier",
            "DummyRegressor",
        )
        if not constant or getattr(model.init_, "strategy", None) in ("stratified", "uniform"):
            raise Unsupported(
                f"The boosting starts from a {type(model.init_).__name__}, not from a constant."
            )
        trees = [
            _tree(one, one.tree_.value[:, 0] * model.learning_rate, output)
            for stage in model.estimators_
            for output, one in enumerate(stage)
        ]
        # The starting constant is found as any row's score minus the sum of its trees.
        row = np.zeros((1, model.n_features_in_), np.float32)
        steps = [[one.predict(row, check_input=False)[0] for one in stage] for stage in model.estimators_]
        return trees, np.ravel(self.raw(row)) - model.learning_rate * np.sum(steps, axis=0)

    def shap_parts(self, output: int) -> Iterator[tuple[Any, float, int]]:
        # shap refuses several classes and most starting points, but reads each tree.
        for one in self.estimator.estimators_[:, output]:
            yield one, self.estimator.learning_rate, 0


class HistogramBoosting(_SklearnTrees):
    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.link = _boosting_link(estimator)
        flags = estimator.is_categorical_
        self.is_category = np.zeros(estimator.n_features_in_, bool) if flags is None else flags
        # Its trees count the category columns first.
        self.order = np.argsort(~self.is_category, kind="stable")
        # scikit-learn has no public way to these trees. Every private name is here, so that the model falls
        # back to its predictions at once if one has changed.
        self.stages = estimator._predictors
        self.baseline = estimator._baseline_prediction
        self.preprocess = estimator._preprocess_X
        self.encoder = (
            estimator._preprocessor.named_transformers_["encoder"] if self.is_category.any() else None
        )

    def inputs(self, width: int) -> Sequence[Input]:
        inputs = [Input()] * width
        if self.encoder:
            for at, levels in zip(self.order, self.encoder.categories_, strict=False):
                inputs[at] = category(levels)
        return inputs

    def matrix(self, X: Any, columns: Ints) -> Floats:
        return dense(self.preprocess(X, reset=False), np.argsort(self.order)[columns])

    def trees(self) -> tuple[list[Tree], Floats]:
        trees = [self._tree(one, k) for stage in self.stages for k, one in enumerate(stage)]
        return trees, self.baseline.ravel()

    def _tree(self, predictor: Any, output: int) -> Tree:
        nodes = predictor.nodes
        leaf = nodes["is_leaf"].astype(bool)
        sets = {
            int(at): set_bits(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][at]])
            for at in np.flatnonzero(nodes["is_categorical"].astype(bool) & ~leaf)
        }
        return Tree(
            left=np.where(leaf, -1, nodes["left"].astype(np.int64)),
            right=nodes["right"],
            column=self.order[nodes["feature_idx"]],
            threshold=nodes["num_threshold"],
            missing_left=nodes["missing_go_to_left"],
            cover=nodes["count"],
            value=nodes["value"][:, None],
            output=output,
            categories=sets,
        )

    def impurity(self) -> Floats:
        nodes = np.concatenate([one.nodes for stage in self.stages for one in stage])
        splits = nodes[nodes["is_leaf"] == 0]
        return np.bincount(self.order[splits["feature_idx"]], splits["gain"], len(self.order)).astype(float)

    def shap_parts(self, output: int) -> Iterator[tuple[Any, float, int]]:
        if self.is_category.any():
            raise Unsupported("The shap library misreads histogram boosting's categories.")
        part = copy.copy(self.estimator)
        part._predictors = [[stage[output]] for stage in self.stages]
        part._baseline_prediction = np.zeros((1, 1))
        yield part, 1.0, 0


def _boosting_link(estimator: Any) -> links.Link:
    loss = estimator.loss
    if hasattr(estimator, "classes_"):
        if len(estimator.classes_) > 2:
            return links.SOFTMAX
        return links.logit(2.0 if loss == "exponential" or descends_from(loss, "ExponentialLoss") else 1.0)
    if isinstance(loss, str):
        return {"poisson": links.log(1.0), "gamma": links.log(2.0)}.get(loss, links.VALUE)
    # Histogram boosting also takes one of scikit-learn's own loss objects.
    if not descends_from(loss.link, "LogLink"):
        return links.VALUE
    powers = {"HalfPoissonLoss": 1.0, "HalfGammaLoss": 2.0}
    return links.log(powers.get(type(loss).__name__, getattr(loss.closs, "power", None)))
