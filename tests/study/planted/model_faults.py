"""Faults of fitting, sampling and fairness."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, tree

from study.sound import fitted
from study.trials import FEATURES, Defect, Trial, borrowers, with_outcomes

_LINEAR = {"default": linear_model.LogisticRegression, "loss": linear_model.LinearRegression}
_TREE = {"default": tree.DecisionTreeClassifier, "loss": tree.DecisionTreeRegressor}
_CUT_OFF = {"default": 0.25, "loss": 75}


def memorised(target, random):
    train = borrowers(random, 2000)
    return Trial(fitted(_TREE[target](), train, target), borrowers(random, 2000), train, target)


def class_weights(random):
    model = fitted(linear_model.LogisticRegression(class_weight={0: 1, 1: 2}), borrowers(random, 3000))
    return Trial(model, borrowers(random, 3000))


def moved_outcome(random):
    test, train = borrowers(random, 2000), borrowers(random, 3000)
    return Trial(fitted(_LINEAR["loss"](), train, "loss"), test.assign(loss=test.loss + 6), target="loss")


def drifted(target, random):
    test, train = borrowers(random, 2000), borrowers(random, 3000)
    return Trial(
        fitted(_LINEAR[target](), train, target), test.assign(income=1.35 * test.income), train, target
    )


def repeated(target, random):
    test, train = borrowers(random, 1900), borrowers(random, 3000)
    return Trial(fitted(_LINEAR[target](), train, target), pd.concat([test, train[:100]]), train, target)


def stand_in(target, random):
    def draw(rows):
        frame = borrowers(random, rows)
        hours = random.normal(np.where(frame.sex == "F", -1, 1), 1.5)
        return with_outcomes(frame.assign(hours=hours, risk=frame.risk - 0.5 * hours), random)

    model = fitted(_LINEAR[target](), draw(3000), target, [*FEATURES, "hours"])
    settings = {"protected": "sex", "model": {"adverse": "high", "threshold": _CUT_OFF[target]}}
    return Trial(model, draw(3000), target=target, settings=settings)


def noise_in_a_forest(random):
    train = borrowers(random, 1500)
    model = fitted(ensemble.RandomForestRegressor(20), train, "loss", ["arrears", "region", "savings"])
    return Trial(model, borrowers(random, 2000), train, "loss")


def _for_both(code, shape, plant, named_by, *sections):
    return [
        Defect(code, f"{shape}; {task}", partial(plant, target), named_by, sections)
        for target, task in (("default", "classifier"), ("loss", "regression"))
    ]


DEFECTS = [
    *_for_both("performance.overfit", "A full-depth tree", memorised, "much worse", "performance"),
    Defect(
        "performance.calibration",
        "Events weighted twice; classifier",
        class_weights,
        "bands",
        ("performance",),
    ),
    Defect(
        "performance.calibration",
        "Outcomes up by 0.3 SD; regression",
        moved_outcome,
        "bands",
        ("performance",),
    ),
    *_for_both("data.drift", "Incomes up by 35%", drifted, "income", "drift"),
    *_for_both("data.overlap", "5% are training rows", repeated, "repeated", "data"),
    *_for_both("protected.proxy", "An input 1.3 SD apart by sex", stand_in, "hours", "segments"),
    *_for_both("segments.gap", "An input 1.3 SD apart by sex", stand_in, "sex = F", "segments"),
    Defect(
        "importance.overfit",
        "A noise column in a forest; regression",
        noise_in_a_forest,
        "savings",
        ("importance",),
    ),
]
