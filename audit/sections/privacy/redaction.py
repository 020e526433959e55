"""Examples without the values that `report.redact` names, or anything from which those follow.

Contributions add up to the output, so hiding one gives it away by subtraction, and the output gives it away
to a reader who knows every other value. So a further feature is hidden as cover, and only the sum is stored.
"""

from collections.abc import Collection, Mapping, Sequence

from audit.errors import InputError, listing
from audit.results.attribution import POOLED, Attribution
from audit.results.inputs import ModelInfo
from audit.sections.examples.result import Example, Placement
from audit.sections.importance.leading import input_sizes
from audit.sections.results import Results

_COVER = 0.5  # of the redacted features' mean absolute SHAP value
# A sum over features with fewer values than this can be taken apart by trying every combination.
_MANY_VALUES = 20
_COARSE_COVERS = 3


def hidden_features(results: Results, redact: Collection[str], baseline: Results | None) -> set[str]:
    """The redacted features, their cover, and whatever the model derives from either."""
    inputs = _hidden_inputs(results, set(redact) & set(results.model.features), baseline)
    return inputs | set(results.model.made_from(inputs))


def _hidden_inputs(results: Results, redacted: set[str], baseline: Results | None) -> set[str]:
    """A derived feature is no cover, since a reader can work it out from its inputs."""
    size = {entry.feature: entry.mean for entry in results.importance.shap}
    for example in results.examples:
        for name, amount in example.shap.contributions.items() if example.shap else ():
            size[name] = size.get(name) or abs(amount)
    needed = _COVER * sum(size.get(name, 0.0) for name in [*redacted, *results.model.made_from(redacted)])
    size = input_sizes(size, results.model.derived)
    if not needed:
        return redacted
    others = [name for name in size if size[name] and name not in redacted]
    if not others and set(size) == redacted and len(redacted) > 1:
        return redacted
    if not others:
        raise InputError(
            f"report.redact: the prediction follows from {listing(sorted(redacted))} alone, so an example would "
            "give the value away. Choose none with 'examples: {highest: 0}', or take it out of report.redact."
        )
    assert results.evidence.test
    coarse = {each.feature for each in results.evidence.test.features if each.distinct < _MANY_VALUES}
    # A binned feature adds one of a few terms, which the model section lists.
    card = results.specification and results.specification.scorecard
    coarse |= {each.name for each in card.features if len(each.bins) < _MANY_VALUES} if card else set()
    # Prefer the baseline's cover. With two different covers, each report would show what the other hides.
    before = {name for example in baseline.examples for name in _masked(example)} if baseline else set()

    def preference(name: str) -> tuple[bool, bool, bool, float]:
        too_small = size[name] < needed
        return too_small, name not in before, name in coarse, abs(size[name] - needed)

    others.sort(key=preference)
    return redacted | set(others[: _COARSE_COVERS if others[0] in coarse else 1])


def redacted(example: Example, hidden: Collection[str], patterns: Mapping[str, Sequence[str]]) -> Example:
    if not hidden:
        return example
    touched = {pattern for pattern, members in patterns.items() if set(members) & set(hidden)}
    factors = touched if patterns else hidden
    places = {
        name: Placement(redacted=True) if name in hidden else place
        for name, place in example.distribution.items()
    }
    # To be close to a hidden factor would give that factor's size away.
    reasons = [
        reason.model_copy(update={"close_to": [name for name in reason.close_to if name not in factors]})
        for reason in example.reasons
        if reason.factor not in factors
    ]
    # Beside the output, the rounding in a scorecard's total would tell which bins the hidden features are in.
    masked = {"distribution": places, "reasons": reasons, "points": None}
    return _pooled(example, hidden, touched).model_copy(update=masked)


def pooled_alike(first: Example, second: Example, *models: ModelInfo) -> tuple[Example, Example]:
    """Two runs' explanations of one row, with every contribution that either run hides summed into one in both."""
    hidden = _masked(first) | _masked(second)
    hidden |= {name for model in models for name in model.made_from(hidden)}
    return _pooled(first, hidden, ()), _pooled(second, hidden, ())


def _masked(example: Example) -> set[str]:
    return {name for name, place in example.distribution.items() if place.redacted}


def _pooled(example: Example, features: Collection[str], patterns: Collection[str]) -> Example:
    def pool(made: Attribution | None) -> Attribution | None:
        return made and made.model_copy(
            update={
                "contributions": _summed(made.contributions, features),
                # If one pattern holds all the hidden features, its sum reveals nothing more and can stay.
                "groups": _summed(made.groups, patterns if len(patterns) > 1 else ()),
                # An error follows from the feature's value as a contribution does.
                "errors": {name: error for name, error in made.errors.items() if name not in features},
                "group_errors": {
                    name: error for name, error in made.group_errors.items() if name not in patterns
                },
            }
        )

    return example.model_copy(update={"lorax": pool(example.lorax), "shap": pool(example.shap)})


def _summed(amounts: dict[str, float], names: Collection[str]) -> dict[str, float]:
    kept = {name: amount for name, amount in amounts.items() if name not in names and name != POOLED}
    rest = [amount for name, amount in amounts.items() if name not in kept]
    return kept | {POOLED: sum(rest)} if rest else kept
