"""A Model's `predict`, `output` and `decide`, which need nothing but calls to the estimator."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.config.schema import ModelConfig
from audit.errors import InputError, listing
from audit.models import links
from audit.models.feeder import Feeder
from audit.models.libraries.family import Family, Meaning
from audit.models.libraries.registry import known_class
from audit.models.matrices import codes_in
from audit.models.model import Model
from audit.models.routes.route import Route, RowFunction
from audit.models.scores import LABELS_ONLY, best_scoring, indicators, require_finite, require_probabilities
from audit.models.tasks import IF_A_CLASSIFIER, SEVERAL_TARGETS, classes_of, task_of
from audit.stats.columns import label_text


def scoring_model(
    estimator: Any, family: Family, feeder: Feeder, meaning: Meaning, settings: ModelConfig
) -> Model:
    """A Model that can be called, and has no features or route yet. `estimator` has scikit-learn's methods."""
    classes = classes_of(estimator, family, meaning, settings, lambda: _count_scores(estimator, feeder))
    scorer, link = _Scorer(estimator, family, feeder, classes), family.link
    says_regression = settings.task or family.says_regression or meaning.predicts != "mean"
    model = Model(
        description="",
        task=task_of(classes),
        features=(),
        named=False,
        classes=classes,
        units=link.units if link else "value",
        predict=scorer.calling(meaning.method if hasattr(estimator, meaning.method) else "predict_proba"),
        output=scorer.output,
        decide=None,
        inverse_link=link.inverse if link else None,
        tweedie_power=link.tweedie_power if link else None,
        predicts=meaning.predicts,
        quantile=meaning.quantile,
        unsettled=None if classes or says_regression else "task",
        notes=(*family.notes, meaning.note) if meaning.note else family.notes,
    )
    if classes:
        model = _classifier(model, scorer)
    return model if model.inverse_link else in_predicted_units(model)


def _classifier(model: Model, scorer: "_Scorer") -> Model:
    """The model with the best score that it offers: probabilities, or else margins, or else its labels alone."""
    estimator, family, link = scorer.estimator, scorer.family, scorer.family.link
    lists_classes = getattr(estimator, "classes_", None) is not None
    gives_labels = hasattr(estimator, "predict") and not family.labels_unusable
    by_pairs = model.outputs > 2 and getattr(family.estimator, "decision_function_shape", "") == "ovo"
    if hasattr(estimator, "predict_proba") and link is not links.MARGIN:
        model = replace(model, predict=scorer.probabilities("predict_proba"))
    elif link and (link.units == "log_odds" or family.fits_shares):  # a regressor that predicts a probability
        model, gives_labels = replace(model, predict=scorer.probabilities("predict")), False
    elif link:
        model = replace(model, predict=scorer.output, probabilistic=False)
        gives_labels &= lists_classes
    elif hasattr(estimator, "decision_function") and not by_pairs:
        model = replace(model, predict=scorer.calling("decision_function"), probabilistic=False)
    elif lists_classes:
        model = replace(model, predict=scorer.indicators, probabilistic=False).noted(LABELS_ONLY)
    else:
        model = replace(model, predict=scorer.answers, probabilistic=False, unsettled="scores")
    if not gives_labels:
        return deciding_by_score(model)
    # Only a library's own class has a link. Anyone else's predict may have rules that its scores don't show.
    return replace(model, decide=scorer.decide, decides_by_score=link is not None)


def deciding_by_score(model: Model) -> Model:
    return replace(
        model,
        decide=lambda rows: best_scoring(model.predict(rows), model.probabilistic),
        decides_by_score=True,
    )


def in_predicted_units(model: Model) -> Model:
    """The model with its prediction as the output to explain, for want of a score that adds up."""
    link = links.VALUE if not model.classes else links.PROBABILITY if model.probabilistic else links.MARGIN
    return replace(model, units=link.units, output=model.predict, inverse_link=None, map=None)


def only_called(model: Model, why: str) -> Model:
    """The model as one that can only be called, whatever further rows may show."""
    impurity = None if model.derived else model.impurity  # its derived features are no longer players
    return replace(
        in_predicted_units(model),
        route=Route(),
        why_opaque=why,
        learn=None,
        impurity=impurity,
        coefficients=None,
    )


class _Scorer:
    def __init__(self, estimator: Any, family: Family, feeder: Feeder, classes: tuple[str, ...]) -> None:
        self.estimator, self.family, self.feeder, self.classes = estimator, family, feeder, classes
        self.listed_in = "its classes_" if hasattr(estimator, "classes_") else "model.classes"  # for messages

    def calling(self, method: str) -> RowFunction:
        return lambda rows: self._outputs(_numbers(self._call(method, rows), rows))

    def probabilities(self, method: str) -> RowFunction:
        # The boosting libraries' one-against-all probabilities aren't meant to add up.
        add_up = not known_class(self.family.estimator)[0]
        return lambda rows: self._outputs(
            require_probabilities(_numbers(self._call(method, rows), rows), add_up)
        )

    def output(self, rows: pd.DataFrame) -> Floats:
        return self._outputs(require_finite(self.feeder.encoded(self.family.outputs, rows), rows))

    def indicators(self, rows: pd.DataFrame) -> Floats:
        return indicators(self.decide(rows), len(self.classes))

    def answers(self, rows: pd.DataFrame) -> Floats:
        """From a predict that may give labels, one score, or a probability for each class."""
        given = self._call("predict", rows)
        if given.shape[1] > 1:
            return self._outputs(require_probabilities(_numbers(given, rows), add_up=True))
        if len(self.classes) > 2 or isinstance(given[0, 0], str | bytes):
            return indicators(self._positions(given), len(self.classes))
        return _numbers(given, rows)

    def decide(self, rows: pd.DataFrame) -> Ints:
        return self._positions(self._call("predict", rows))

    def _call(self, method: str, rows: pd.DataFrame) -> Any:
        return self.feeder.whole(lambda X: _table(getattr(self.estimator, method)(X), X), rows)

    def _positions(self, labels: Any) -> Ints:
        if labels.shape[1] > 1:
            raise InputError(
                "The model's predict gives several values for each row, and must give one label."
            )
        places, distinct = pd.factorize(labels[:, 0], use_na_sentinel=False)
        # Classes that are taken to be 0 and 1 may be predicted as False and True.
        if labels.dtype == bool and "True" not in self.classes:
            distinct = distinct.astype(int)
        known = codes_in(self.classes, np.array([label_text(label) for label in distinct], object))
        if (known < 0).any():
            raise InputError(
                f"The model predicts '{distinct[known.argmin()]}', which isn't one of its classes "
                f"({listing(self.classes)}). What its predict returns must be listed in {self.listed_in}."
            )
        return known[places]

    def _outputs(self, scores: Floats) -> Floats:
        """The scores with a column for each of the model's outputs. Any other number of columns is an error."""
        if len(self.classes) == scores.shape[1] == 2:
            scores = scores[:, 1:]
        if scores.shape[1] == (len(self.classes) if len(self.classes) > 2 else 1):
            return np.ascontiguousarray(scores)
        gives = f"The model gives {scores.shape[1]} numbers for each row"
        if self.classes:
            raise InputError(
                f"{gives}, but is taken to have {len(self.classes)} classes. List them all in {self.listed_in}, in the "
                "order of its scores. If it predicts several targets, audit each target's model on its own."
            )
        if self.family.says_regression:
            raise InputError(SEVERAL_TARGETS)
        raise InputError(f"{gives}, and an audit takes one target. {IF_A_CLASSIFIER}")


def _table(answers: Any, X: Any) -> Any:
    return np.asarray(answers).reshape(X.shape[0], -1)


def _numbers(answers: Any, rows: pd.DataFrame) -> Floats:
    try:
        scores = np.asarray(answers, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The model predicts something other than numbers. {IF_A_CLASSIFIER}") from error
    return require_finite(scores, rows)


def _count_scores(estimator: Any, feeder: Feeder) -> int:
    """How many numbers the model gives for a made-up row; 0 if it can't score one."""
    cells = [wanted.levels[0] if wanted.levels else 0.0 for wanted in feeder.inputs]
    method = getattr(estimator, "predict_proba", None) or estimator.predict
    try:
        return int(feeder.whole(lambda X: np.size(method(X)), pd.DataFrame([cells]))) if cells else 0
    except InputError:
        return 0
