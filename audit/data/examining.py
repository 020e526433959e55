"""What only the audited rows can tell about a model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.errors import InputError, listing
from audit.models.model import AuditedRows, Model
from audit.models.predicting import deciding_by_score, in_predicted_units
from audit.models.scores import LABELS_ONLY, are_probabilities, indicators, require_probabilities
from audit.models.steadiness import unsteadiness
from audit.models.tasks import IF_A_CLASSIFIER
from audit.stats.sampling import evenly_spread

_TRIAL_ROWS = 5_000
_MOST_LABELS = 50


def examined(model: Model, rows: Dataset, config: Config) -> Model:
    """The model with what the rows show of it. An InputError names the key that would settle a doubt."""
    y = rows.y if rows.exposure is None else None  # counts over an exposure are never classes
    model, X = with_task_settled(model, rows.X, y, config.model.threshold), _trial_rows(rows.X)
    # An empty list, written out, says that no number stands for a blank.
    read = config.data.read
    no_codes = not read.missing and "missing" in read.model_fields_set
    seen = AuditedRows(
        X, y=rows.y, exposure=rows.exposure, target=config.data.target, no_missing_codes=no_codes
    )
    for settle in model.doubts:
        model = settle(model, seen)
    model = model.learned(rows.X)
    return replace(model, unsteady=unsteadiness(model, X))


def with_task_settled(
    model: Model, X: pd.DataFrame, y: Floats | None = None, threshold: float | None = None
) -> Model:
    """For a model that doesn't say what it predicts. `y` is as in `Dataset`, and `threshold` is the cut-off."""
    if model.unsettled == "task":
        model = _as_regression(model, _trial_rows(X), y)
    elif model.unsettled == "scores":
        model = _as_classifier(model, _trial_rows(X), threshold)
    return replace(model, unsettled=None)


def _trial_rows(X: pd.DataFrame) -> pd.DataFrame:
    return X.iloc[evenly_spread(len(X), _TRIAL_ROWS)].reset_index(drop=True)


def _as_regression(model: Model, X: pd.DataFrame, y: Floats | None) -> Model:
    """Stops if the outcomes look like classes: two values, or a few of which the model only ever gives one."""
    if y is not None:
        outcomes = np.sort(pd.unique(y[~np.isnan(y)]))
        few = 0 < len(outcomes) <= _MOST_LABELS and (outcomes % 1 == 0).all()
        two = len(outcomes) == 2 or np.isin(outcomes, (0, 1)).all()
        if few and (two or np.isin(model.predict(X), outcomes).all()):
            raise InputError(
                f"The model doesn't say what it predicts, and the target holds only "
                f"{listing(f'{value:g}' for value in outcomes)}. {IF_A_CLASSIFIER} "
                "Otherwise set model.task: regression."
            )
    return model.noted("It has no classes and model.task isn't set, so it is audited as a regression.")


def _as_classifier(model: Model, X: pd.DataFrame, threshold: float | None) -> Model:
    """Its predict gives labels, probabilities or some other score."""
    predict, decide, count = model.predict, model.decide, len(model.classes)
    assert decide
    if _gives_labels(model, X):
        labelling = replace(model, predict=lambda rows: indicators(decide(rows), count))
        return in_predicted_units(labelling).noted(LABELS_ONLY)
    scores = predict(X)
    if are_probabilities(scores):
        if not 0 <= (threshold or 0) <= 1:
            raise InputError("The model's scores are probabilities, so model.threshold must be from 0 to 1.")
        model = replace(model, predict=lambda rows: require_probabilities(predict(rows)), probabilistic=True)
        model = model.noted("Its predictions lie from 0 to 1, and are read as probabilities.")
    elif threshold is None:
        raise InputError(
            f"The model's predictions run from {scores.min():.4g} to {scores.max():.4g}, so they aren't "
            "probabilities. If they are scores, set model.threshold to the cut-off. If they are labels, "
            "list them under model.classes."
        )
    return deciding_by_score(in_predicted_units(model))


def _gives_labels(model: Model, X: pd.DataFrame) -> bool:
    assert model.decide
    try:
        model.decide(X)
    except InputError:
        return False
    return True
