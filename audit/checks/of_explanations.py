"""Findings about the examples, and about the directions that the config expects."""

from itertools import accumulate

from audit.checks.phrases import Outcome, absent, first_few, label, quiet, warn
from audit.results.explanations import Attribution, Dependence, Placement
from audit.results.numbers import counted, number, percent, value
from audit.results.profiles import FeatureProfile
from audit.results.run import Results

NO_EXAMPLES = Outcome("not_applicable", "There are no examples.")
MAIN_FEATURES = 3
APART = 0.25  # of an example's summed absolute contributions
BEYOND = 0.25  # of the training range: a fresh sample's extremes often pass the old ones by a little
REVERSAL = 0.10  # of the curve's own span
NEGLIGIBLE = 0.02  # of the widest curve's span
CONTRARY_ROWS = 0.25


def _shares(attribution: Attribution) -> dict[str, float]:
    """Signed shares of the summed absolute contributions, from the largest down."""
    total = sum(map(abs, attribution.contributions.values())) or 1.0
    ranked = sorted(attribution.contributions.items(), key=lambda item: -abs(item[1]))
    return {name: amount / total for name, amount in ranked}


def _disputed(lorax: Attribution, shap: Attribution) -> str | None:
    first, second = _shares(lorax), _shares(shap)
    for mine, theirs in ((second, first), (first, second)):
        for rank, name in enumerate(list(mine)[:MAIN_FEATURES]):
            here, there = mine[name], theirs.get(name, 0.0)
            demoted = rank == 0 and name not in list(theirs)[:MAIN_FEATURES]
            if (here * there < 0 or demoted) and abs(here - there) >= APART:
                return name
    return None


def disagree(results: Results) -> Outcome:
    if not results.examples:
        return NO_EXAMPLES
    if results.model.route == "linear":
        reason = "A linear model's Lorax contributions start from zero and its SHAP values from the mean."
        return Outcome("not_applicable", f"{reason} They needn't agree.")
    both = [
        (example, example.lorax, example.shap)
        for example in results.examples
        if example.lorax and example.shap
    ]
    if not both:
        return Outcome("not_applicable", "Only one of Lorax and SHAP applies to this model.")
    cases = [
        f"for {example.name}, {label(results, name)} gets "
        f"{number(lorax.contributions.get(name, 0), 2, True)} and {number(shap.contributions.get(name, 0), 2, True)}"
        for example, lorax, shap in both
        if (name := _disputed(lorax, shap))
    ]
    if not cases:
        return quiet(f"Lorax and SHAP broadly agree on the main features of {counted(len(both), 'example')}.")
    return warn(
        f"Lorax and SHAP disagree on a main feature in {len(cases)} of {counted(len(both), 'example')}: "
        f"{first_few(cases, 2)}. Prefer SHAP, which doesn't depend on the order of the splits."
    )


def _beyond(place: Placement, train: FeatureProfile) -> str | None:
    if not place.outside or place.redacted:
        return None
    if place.value is None:
        return "is blank, which it never is in training"
    if train.kind == "category" or not isinstance(place.value, float):
        return "has a value that no training row has"
    if train.minimum is None or train.median is None or train.maximum is None:
        return "is blank in every training row"
    # On the long side of a skewed feature, the next extreme can be much further out.
    skew = (train.maximum - train.median) - (train.median - train.minimum)
    room = BEYOND * (train.maximum - train.minimum)
    if train.minimum - max(room, -skew) <= place.value <= train.maximum + max(room, skew):
        return None
    seen = f"{value(train.minimum, 4)} to {value(train.maximum, 4)}"
    return f"is {value(place.value, 4)}, against {seen} in training"


def outside_data(results: Results) -> Outcome:
    if not results.examples:
        return NO_EXAMPLES
    if not results.evidence.train:
        return absent(results, "drift", "There are no training rows to compare with.")
    profiles = {profile.feature: profile for profile in results.evidence.train.features}
    cases = [
        f"for {example.name}, {label(results, name)} {how}"
        for example in results.examples
        for name, place in example.distribution.items()
        if (how := _beyond(place, profiles[name]))
    ]
    if not cases:
        return quiet(
            "No example has a value far outside the training rows' range, or a level that they lack."
        )
    return warn(f"The model is extrapolating: {first_few(cases, 2)}.")


def _span(curve: Dependence) -> float:
    return max(curve.average, default=0) - min(curve.average, default=0)


def expectation(results: Results, feature: str, direction: str) -> Outcome:
    curve = next((each for each in results.dependence if each.feature == feature), None)
    name, rising = label(results, feature), direction == "increasing"
    if curve is None:
        return absent(results, "dependence", f"There is no dependence curve for {name}.")
    points = [(x, y) for x, y in zip(curve.grid, curve.average, strict=True) if isinstance(x, float)]
    if curve.kind != "number" or len(points) < 2:
        return Outcome(
            "not_applicable", f"{name} doesn't have several ordered values, so it has no direction."
        )
    heights = [y if rising else -y for _, y in points]
    drops = [peak - height for peak, height in zip(accumulate(heights, max), heights, strict=True)]
    end = drops.index(max(drops))
    start = max(range(end + 1), key=lambda at: (heights[at], at))
    span, widest = max(heights) - min(heights), max(map(_span, results.dependence))
    should, contrary = ("rise", "falls") if rising else ("fall", "rises")
    share = curve.falling_share if rising else curve.rising_share
    rows = "" if share is None else f" It {contrary} somewhere for {percent(share, 0)} of rows."
    opening = f"The prediction should {should} with {name}"
    if drops[end] > max(REVERSAL * span, NEGLIGIBLE * widest):
        return warn(
            f"{opening}, but on average it {contrary} by {number(drops[end], 2)} between "
            f"{value(points[start][0], 4)} and {value(points[end][0], 4)}.{rows}"
        )
    if share is not None and share >= CONTRARY_ROWS:
        return warn(f"{opening}. That holds on average, but not row by row.{rows}")
    if span <= NEGLIGIBLE * widest:
        return quiet(f"{opening}, and on average it hardly moves.{rows}")
    return quiet(f"{opening}, and on average it does.{rows}")
