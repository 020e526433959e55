"""The part of a Model that needs nothing but calls to the estimator."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.errors import InputError, listing
from audit.models import links
from audit.models.base import Model, label_text
from audit.models.family import Family, codes_in
from audit.models.frames import Feeder

MAX_CLASSES = 1_000
SEVERAL_TARGETS = "The model predicts several targets at once. Audit each target's model on its own."


def scoring_model(estimator: Any, family: Family, feeder: Feeder) -> Model:
    scorer = _Scorer(estimator, family, feeder)
    classes, link = scorer.classes, family.link
    probabilistic, notes = True, family.notes
    if not classes:
        predict = scorer.calling("predict")
    elif hasattr(estimator, "predict_proba") and link is not links.MARGIN:
        predict = scorer.calling("predict_proba")
    else:
        probabilistic = False
        by_pairs = len(classes) > 2 and getattr(family.estimator, "decision_function_shape", "") == "ovo"
        if link:
            predict = scorer.output
        elif hasattr(estimator, "decision_function") and not by_pairs:
            predict = scorer.calling("decision_function")
        else:
            predict = scorer.indicators
            notes += (
                "The model has no score for each class, so a class scores 1 where it is predicted, else −1.",
            )

    def best_scoring(rows: pd.DataFrame) -> Ints:
        scores = predict(rows)
        return scores.argmax(axis=1) if len(classes) > 2 else (scores[:, 0] > 0.5 * probabilistic).astype(int)

    decides = hasattr(estimator, "predict") and not family.labels_unusable
    model = Model(
        description="",
        task="regression" if not classes else "binary" if len(classes) == 2 else "multiclass",
        features=(),
        named=False,
        classes=classes,
        units=link.units if link else "value",
        predict=predict,
        output=scorer.output,
        decide=None if not classes else scorer.decide if decides else best_scoring,
        inverse_link=link.inverse if link else None,
        probabilistic=probabilistic,
        tweedie_power=link.tweedie_power if link else None,
        notes=notes,
    )
    return model if model.inverse_link else in_predicted_units(model)


def in_predicted_units(model: Model) -> Model:
    link = links.VALUE if not model.classes else links.PROBABILITY if model.probabilistic else links.MARGIN
    return replace(model, units=link.units, output=model.predict, inverse_link=None)


class _Scorer:
    def __init__(self, estimator: Any, family: Family, feeder: Feeder) -> None:
        self.estimator, self.family, self.feeder = estimator, family, feeder
        self.classes = _classes(estimator)

    def calling(self, method: str) -> Any:
        def scores(X: Any) -> Floats:
            return self._checked(_table(getattr(self.estimator, method)(X), X))

        return lambda rows: self.feeder.whole(scores, rows)

    def output(self, rows: pd.DataFrame) -> Floats:
        link = self.family.link
        assert link
        return self.feeder.encoded(lambda X: self._checked(link.of_raw(_table(self.family.raw(X), X))), rows)

    def indicators(self, rows: pd.DataFrame) -> Floats:
        return self._checked(np.where(self.decide(rows)[:, None] == np.arange(len(self.classes)), 1.0, -1.0))

    def decide(self, rows: pd.DataFrame) -> Ints:
        chosen = self.feeder.whole(lambda X: np.asarray(self.estimator.predict(X)).reshape(len(X)), rows)
        places, distinct = pd.factorize(chosen, use_na_sentinel=False)
        known = codes_in(self.classes, np.array([label_text(label) for label in distinct], object))
        if (known < 0).any():
            raise InputError(
                f"The model predicts '{distinct[known.argmin()]}', which isn't one of its classes "
                f"({listing(self.classes)}). Its classes_ must list what its predict returns."
            )
        return known[places]

    def _checked(self, scores: Floats) -> Floats:
        if len(self.classes) == scores.shape[1] == 2:
            scores = scores[:, 1:]
        if scores.shape[1] != (len(self.classes) if len(self.classes) > 2 else 1):
            raise InputError(
                f"The model gives {scores.shape[1]} numbers for each row. An audit takes one target, with "
                "one score, or one for each class in classes_. Audit each target's model on its own."
            )
        if not np.isfinite(scores).all():
            raise InputError(
                "The model gives a missing or infinite score for some rows. Look for blanks or extreme "
                "values that it wasn't fitted to handle."
            )
        return np.ascontiguousarray(scores)


def _table(scores: Any, X: Any) -> Floats:
    return np.asarray(scores, np.float64).reshape(X.shape[0], -1)


def _classes(estimator: Any) -> tuple[str, ...]:
    labels = getattr(estimator, "classes_", None)
    if labels is None or not len(labels):
        return ("0", "1") if hasattr(estimator, "predict_proba") else ()
    if np.ndim(labels[0]):
        raise InputError(SEVERAL_TARGETS)
    if not 2 <= len(labels) <= MAX_CLASSES:
        raise InputError(f"An audit takes 2 to {MAX_CLASSES:,} classes, and the model has {len(labels):,}.")
    return tuple(map(label_text, labels))
