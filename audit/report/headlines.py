"""A few plain words for each check that needs attention.

They go by the check's code and aren't stored, so that runs of every version have them.
"""

from audit.results.checks import Check
from audit.sections.listed import BY_NAME
from audit.sections.naming import label
from audit.sections.prose import capital
from audit.sections.results import Results
from audit.verdict.gates import gates_of, measured

HEADLINES = {
    "additivity.lorax": "The Lorax contributions don't add up",
    "additivity.shap": "The SHAP values don't add up",
    "additivity.reasons": "The values behind the reasons don't add up",
    "shap.cross_check": "The SHAP values disagree with a second computation",
    "model.fidelity": "The model's structure couldn't be relied on",
    "model.score_match": "The model isn't shown to give the stored scores",
    "model.repeatable": "A row doesn't always get the same score",
    "data.levels": "The model doesn't know these categories",
    "data.overlap": "Audited rows repeat training rows",
    "data.special_codes": "Some numbers seem to be codes",
    "data.missingness": "Blanks predict the outcome",
    "data.outliers": "Some values are extreme",
    "data.drift": "The data has shifted since training",
    "performance.skill": "The model ranks backwards",
    "performance.overfit": "Training figures overstate the model",
    "performance.calibration": "The model is miscalibrated",
    "performance.period": "Some periods stand apart",
    "performance.weak_spot": "The model has a weak spot",
    "grades.backtest": "Some grades fail their back-test",
    "challenger.better": "Another model does better",
    "importance.dominant": "A feature may leak the outcome",
    "importance.overfit": "Some features matter mainly in training",
    "importance.impurity_bias": "The trees' own ranking of features misleads",
    "importance.correlated": "Important features overlap",
    "patterns.unused": "A group of features is empty",
    "protected.used": "Protected characteristics are among the inputs",
    "protected.proxy": "A feature may be a proxy",
    "segments.gap": "Some groups fare differently",
    "explanations.disagree": "The two kinds of explanation disagree",
    "examples.outside_data": "An example lies outside the training data",
}


def headline_of(results: Results, check: Check) -> str:
    if check.kind == "gate":
        gate = gates_of(results).get(check.code)
        name = capital(measured(gate, results)) if gate else "A measure"
        absence = results.absence("performance")
        if absence and absence.cause == "no_labels" and check.message.endswith(absence.reason):
            return f"{name} can't be judged without labels"
        broken = "fail" in (check.status, *(case.status for case in check.cases if check.status == "waived"))
        return f"{name} breaks its limit" if broken else f"{name} isn't shown to meet its limit"
    if check.code.startswith("expect."):
        return f"{label(results, check.code.removeprefix('expect.'))} doesn't always act as expected"
    if check.code == "data.drift" and check.message.startswith("Drift can't be ruled out"):
        return "Drift couldn't be fully judged"
    if check.code == "data.drift" and results.model.absent:  # nobody knows when it was trained
        return "The population has shifted"
    if check.code == "performance.calibration" and [case.name for case in check.cases] == ["certainty"]:
        return "The model is sometimes certain and wrong"
    return HEADLINES.get(check.code) or BY_NAME[check.section].title
