"""Sound models of mixed kinds. The audited labels are drawn from each model's own scores, so it is right."""

import numpy as np
from sklearn import ensemble, linear_model, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer

from study.trials import FEATURES, Trial, borrowers

GRADES = {
    "default": {"A": 0.06, "B": 0.12, "C": 0.25, "D": 1},
    "loss": {"A": 50, "B": 62, "C": 75, "D": 1000},
    "claims": {"A": 0.25, "B": 0.35, "C": 0.5, "D": 100},
}
_BOOSTING = {"max_iter": 40, "max_depth": 3}
KINDS = [
    ("default", lambda: linear_model.LogisticRegression()),
    ("loss", lambda: ensemble.RandomForestRegressor(30, max_features=0.5)),
    ("claims", lambda: ensemble.HistGradientBoostingRegressor(loss="poisson", **_BOOSTING)),
    ("default", lambda: ensemble.RandomForestClassifier(50)),
    ("default", lambda: ensemble.HistGradientBoostingClassifier(**_BOOSTING)),
    ("loss", lambda: linear_model.LinearRegression()),
    ("claims", lambda: linear_model.PoissonRegressor(alpha=1e-4)),
    ("stage", lambda: ensemble.RandomForestClassifier(20, min_samples_leaf=20)),
    ("default", lambda: CalibratedClassifierCV(ensemble.HistGradientBoostingClassifier(**_BOOSTING), cv=2)),
    ("loss", lambda: ensemble.HistGradientBoostingRegressor(**_BOOSTING)),
    ("default", lambda: tree.DecisionTreeClassifier(max_depth=5, min_samples_leaf=50)),
]


def fitted(estimator, train, target="default", features=FEATURES):
    """The estimator after the usual preprocessing. A model of claims is fitted on their rate."""
    numbers = [SimpleImputer(strategy="median")]
    if hasattr(estimator, "fit_intercept"):
        numbers.append(QuantileTransformer(n_quantiles=100))
    levels = [name for name in features if name == "region"]
    steps = make_column_transformer(
        (make_pipeline(*numbers), [name for name in features if name not in levels]),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), levels),
    )
    model = make_pipeline(steps, estimator)
    model.set_params(**{name: 0 for name in model.get_params() if name.endswith("random_state")})
    if target != "claims":
        return model.fit(train[features], train[target])
    weights = {f"{model.steps[-1][0]}__sample_weight": train.years}
    return model.fit(train[features], train.claims / train.years, **weights)


def with_own_labels(model, rows, target, random):
    """The rows, with outcomes drawn from the model's own predictions."""
    X = rows[list(model.feature_names_in_)]
    if target == "claims":
        return rows.assign(claims=random.poisson(model.predict(X) * rows.years))
    if target == "loss":
        return rows.assign(loss=model.predict(X) + random.normal(0, 15, len(rows)))
    passed = model.predict_proba(X).cumsum(axis=1)[:, :-1] <= random.random((len(rows), 1))
    return rows.assign(**{target: passed.sum(axis=1)})


def sound_trial(seed):
    random = np.random.default_rng([1, seed])
    target, make = KINDS[seed % len(KINDS)]
    train, test = borrowers(random, 4000), borrowers(random, int(random.choice([500, 2000, 8000])))
    model = fitted(make(), train, target)
    data = {"date": "opened", "sample": "holdout"} | ({"exposure": "years"} if target == "claims" else {})
    settings = {"data": data, "protected": "sex", "seed": seed, "grades": GRADES.get(target)}
    if target in ("default", "loss"):
        settings |= {
            "model": {"adverse": "high", "threshold": 0.3 if target == "default" else 80},
            "reasons": {},
        }
    return Trial(model, with_own_labels(model, test, target, random), train, target, settings)
