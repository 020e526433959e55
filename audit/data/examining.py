"""What only the audited rows can tell about a model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.errors import InputError, listing
from audit.models.libraries.xgboost.missing_codes import lost_missing_code
from audit.models.model import Model, Start
from audit.models.predicting import deciding_by_score, in_predicted_units
from audit.models.scores import LABELS_ONLY, are_probabilities, indicators, require_probabilities
from audit.models.steadiness import evenly_spread, unsteadiness
from audit.models.tasks import IF_A_CLASSIFIER

_TRIAL_ROWS = 5_000
_MOST_LABELS = 50
# Row sampling moves the first tree's ratio of actual to predicted outcomes by about this much, as a logarithm.
_SAMPLING_MISFIT = 0.15
_SIMILAR = np.log(1.5)


def examined(model: Model, rows: Dataset, config: Config) -> Model:
    """The model with what the rows show of it. An InputError names the key that would settle a doubt."""
    y = rows.y if rows.exposure is None else None  # counts over an exposure are never classes
    model, X = with_task_settled(model, rows.X, y, config.model.threshold), _trial_rows(rows.X)
    if model.start and rows.exposure is not None:
        model = _without_base_margin(model, model.start, float(rows.exposure.mean()))
    # An empty list, written out, says that no number stands for a blank.
    read = config.data.read
    if model.lost_missing and (read.missing or "missing" not in read.model_fields_set):
        _require_no_missing_code(model, X)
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


def _noted(model: Model, note: str) -> Model:
    return replace(model, notes=(*model.notes, note))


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
    return _noted(model, "It has no classes and model.task isn't set, so it is audited as a regression.")


def _as_classifier(model: Model, X: pd.DataFrame, threshold: float | None) -> Model:
    """Its predict gives labels, probabilities or some other score."""
    predict, decide, count = model.predict, model.decide, len(model.classes)
    assert decide
    if _gives_labels(model, X):
        labelling = replace(model, predict=lambda rows: indicators(decide(rows), count))
        return _noted(in_predicted_units(labelling), LABELS_ONLY)
    scores = predict(X)
    if are_probabilities(scores):
        if not 0 <= (threshold or 0) <= 1:
            raise InputError("The model's scores are probabilities, so model.threshold must be from 0 to 1.")
        model = replace(model, predict=lambda rows: require_probabilities(predict(rows)), probabilistic=True)
        model = _noted(model, "Its predictions lie from 0 to 1, and are read as probabilities.")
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


def _without_base_margin(model: Model, start: Start, mean_exposure: float) -> Model:
    """Stops unless the first tree shows that it was grown from the model's own start."""
    if start.prediction == 1:  # a margin of zero gives the same scores
        return model
    # A margin of log(exposure) also looks like that start, if the mean exposure happens to be near it.
    lookalike = mean_exposure > 0 and abs(np.log(start.prediction / mean_exposure)) < _SIMILAR
    if start.misfit > (0 if lookalike else _SAMPLING_MISFIT):
        raise InputError(
            "XGBoost doesn't keep whether it was fitted with log(exposure) as its base margin, and reading it "
            f"wrongly would scale every prediction by {start.prediction:.3g} or its inverse. Set "
            "model.base_margin: true if it was, or false if it was fitted on rates."
        )
    return _noted(model, "Its first tree fits its own base score, so it is scored without a base margin.")


def _require_no_missing_code(model: Model, X: pd.DataFrame) -> None:
    if found := lost_missing_code(model, X):
        feature, code = found
        cause = "as a sparse matrix does" if code == 0 else "through XGBoost's `missing`"
        raise InputError(
            f"The model's trees suggest that {code:.0f} in '{feature}' stood for a blank in training, {cause}. "
            f"The model hasn't kept that. If it did, add {code:.0f} to data.read.missing. If it is "
            "an ordinary number to the model, set data.read.missing: []."
        )
