"""Tries each scenario on a few rows, so that its mistakes are found before anything slow runs."""

import numpy as np
import pandas as pd

from audit.arrays import Ints
from audit.data.date_features import date_features
from audit.data.inputs import Inputs
from audit.data.loading.problems import ProblemList
from audit.data.scored import Scored
from audit.data.scores_alone import ScoresAlone
from audit.sections.setting import policy_of
from audit.sections.stress.changing import RowChanger, amounts
from audit.sections.subject import Subject
from audit.stats.columns import is_number
from audit.stats.sampling import sample, take

_TRIAL_ROWS = 200


def try_scenarios(inputs: Inputs | ScoresAlone) -> None:
    """One InputError lists every problem."""
    config = inputs.config
    if not config.scenarios or "stress" in config.skip:
        return
    problems = ProblemList(inputs.config_file)
    if isinstance(inputs, ScoresAlone):
        problems.add(
            ("scenarios",), "Changed rows need the model to score them. Set model.path, or remove it."
        )
    else:
        changer, X = RowChanger(_unscored(inputs), inputs.model), inputs.test.X
        for name, declared in config.scenarios.items():
            ends = [_ends(X[each], changer) for each in declared if is_number(X[each])]
            rows = take(X, np.unique(np.concatenate([sample(len(X), _TRIAL_ROWS, config.seed), *ends])))
            sound = {}
            for feature, change in declared.items():
                with problems.collecting("scenarios", name, feature):
                    changer.column(feature, change, rows)
                    sound[feature] = change
            with problems.collecting("scenarios", name):
                changer.scored(sound, rows)
    problems.raise_if_any()


def _unscored(inputs: Inputs) -> Subject:
    """Special codes and levels follow from the rows alone, so no score is needed yet."""
    sides = [data for data in (inputs.test, inputs.train) if data]
    test, *train = (Scored(data, policy_of(inputs), np.empty(0), None) for data in sides)
    dates = date_features(inputs.model, *(data.X for data in sides))
    return Subject(config=inputs.config, test=test, train=next(iter(train), None), date_features=dates)


def _ends(column: pd.Series, changer: RowChanger) -> Ints:
    """The rows with the lowest and the highest amount, which a model is most likely to refuse."""
    rows = np.flatnonzero(amounts(column, changer.codes.get(str(column.name), ())))
    values = column.to_numpy()[rows]
    return rows[[values.argmin(), values.argmax()]] if len(rows) else rows
