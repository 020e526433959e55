"""A few plain words for each check that needs attention.

They go by the check's code and aren't stored, so that runs of every version have them.
"""

from audit.results.checks import Check
from audit.sections.headlines import HEADLINES
from audit.sections.listed import BY_NAME
from audit.sections.naming import label
from audit.sections.prose import capital
from audit.sections.results import Results
from audit.verdict.gates import gates_of, measured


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
