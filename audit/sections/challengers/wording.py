"""What the finding and the section both say."""

from audit.results.numbers import interval, point
from audit.sections.challengers.result import Contest
from audit.sections.wording import measure_name

IN_SAMPLE = (
    "The audited rows are training rows, which flatter whichever model memorises most, so they can't show "
    "which is better."
)


def contest_measure(key: str | None) -> str:
    return "normalised Gini" if key == "normalised_gini" else measure_name(key or "")


def beside_the_model(contest: Contest, claim: str) -> str:
    """'The challenger bureau does best: its AUC is 0.81 against the model's 0.78, a difference of ...'."""
    key = contest.by or ""
    gap = contest.difference[key]
    own, model = (point(each[key], like=gap) for each in (contest.measures, contest.model))
    who = contest.name if contest.kind == "benchmark" else f"challenger {contest.name}"
    return (
        f"The {who} {claim}: its {contest_measure(key)} is {own} against the model's {model}, a difference of "
        f"{point(gap, signed=True)} (95% interval {interval(gap, signed=True)})"
    )


def ranks_in_reverse(contest: Contest) -> bool:
    if contest.kind == "benchmark" or contest.by in (None, "pinball_loss"):
        return False
    high = contest.measures[contest.by or ""].high
    return high is not None and high < (0.5 if contest.by == "roc_auc" else 0)


def is_misread(contest: Contest) -> bool:
    """Whether a poor showing may be the fault of how it was fed or read, and so says nothing for the model."""
    return ranks_in_reverse(contest) or bool(contest.source and contest.source.unseen_levels)
