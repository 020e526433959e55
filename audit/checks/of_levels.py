"""The finding that a feature's levels aren't those that the model was trained on."""

from audit.checks.phrases import Outcome, fail, first_few, label, quiet
from audit.data.unseen import MOST_ROWS
from audit.results.checks import Case
from audit.results.numbers import percent
from audit.results.run import Results


def levels(results: Results) -> Outcome:
    shares = results.data.unseen_levels
    if not shares:
        return Outcome("not_applicable", "No feature that the model uses is a category with values.")
    cases = [
        Case(name=name, message=f"{label(results, name)} in {percent(share, 0)} of its filled rows")
        for name, share in sorted(shares.items(), key=lambda item: -item[1])
        if share > MOST_ROWS
    ]
    if not cases:
        return quiet("No feature was found to consist mostly of levels that the model never saw.")
    return fail(
        f"The model doesn't know the levels of {first_few([case.message for case in cases])}. "
        "Its scores there are a fallback: check whether the values were recoded since training.",
        cases,
    )
