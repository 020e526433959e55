"""Groups of rows whose risk is higher or lower than the model learned."""

from functools import partial

from sklearn import ensemble

from study.sound import fitted
from study.trials import Defect, Trial, borrowers, with_outcomes

_MODELS = {
    "default": ("classifier", ensemble.HistGradientBoostingClassifier, 1.2),
    "loss": ("regression", ensemble.HistGradientBoostingRegressor, 0.5),
    "claims": ("rate model", partial(ensemble.HistGradientBoostingRegressor, loss="poisson"), 1.6),
}
_SHAPES = {
    "a range": (lambda rows: 1.0 * (rows.tenure <= 10), "tenure"),
    "a level": (lambda rows: 1.0 * (rows.region == "west"), "west"),
    "two features": (lambda rows: 1.0 * ((rows.age > 55) & (rows.savings == 0)), "savings"),
    "three features": (
        lambda rows: 1.0 * ((rows.age <= 50) & (rows.region == "north") & (rows.enquiries > 1)),
        "north",
    ),
    "a pair that neither feature shows": (
        lambda rows: 1.4 * (((rows.age > 47) == (rows.tenure > 45)) - 0.5),
        "tenure",
    ),
}


def changed(target, where, random):
    _, make, size = _MODELS[target]
    test, model = (
        borrowers(random, 8000),
        fitted(make(max_iter=40, max_depth=3), borrowers(random, 4000), target),
    )
    test = with_outcomes(test.assign(risk=test.risk + size * where(test)), random)
    return Trial(
        model, test, target=target, settings={"data": {"exposure": "years"}} if target == "claims" else {}
    )


DEFECTS = [
    Defect(
        "performance.weak_spot",
        f"Risk raised by {shape}; {_MODELS[target][0]}",
        partial(changed, target, where),
        named_by,
        ("weak_spots",),
    )
    for shape, (where, named_by) in _SHAPES.items()
    for target in _MODELS
    if target != "claims" or shape == "a level"
]
