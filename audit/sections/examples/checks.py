"""Findings about the examples."""

from audit.errors import listing
from audit.results.attribution import Attribution
from audit.results.checks import Case
from audit.results.numbers import counted, number, value
from audit.sections.data.result import FeatureProfile
from audit.sections.examples.result import Placement
from audit.sections.judgement import Judgement, absent, not_applicable, passed, warn
from audit.sections.naming import label
from audit.sections.prose import capital, first_few
from audit.sections.results import Results

MAIN_FEATURES = 3
APART = 0.25  # of an example's summed absolute contributions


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


def disagree(results: Results) -> Judgement:
    if results.model.additive:
        kind = "A linear" if results.model.route == "linear" else "An additive"
        reason = f"{kind} model's Lorax contributions start from zero and its SHAP values from the mean."
        return not_applicable(f"{reason} They needn't agree.")
    if results.model.route == "mixed":
        reason = "Some members' Lorax contributions start from zero, and their SHAP values from the mean."
        return not_applicable(f"{reason} They needn't agree.")
    if results.shap_of_prediction:
        return not_applicable("SHAP values are of the prediction here, so Lorax has nothing to agree with.")
    both = [
        (example, example.lorax, example.shap)
        for example in results.examples
        if example.lorax and example.shap
    ]
    if not both:
        return not_applicable("Only one of Lorax and SHAP applies to this model.")
    cases = {
        example.name: f"for {example.name}, {label(results, name)} gets "
        f"{number(lorax.contributions.get(name, 0), 2, True)} and {number(shap.contributions.get(name, 0), 2, True)}"
        for example, lorax, shap in both
        if (name := _disputed(lorax, shap))
    }
    if not cases:
        return passed(
            f"Lorax and SHAP broadly agree on the main features of {counted(len(both), 'example')}."
        )
    return warn(
        f"Lorax and SHAP disagree on a main feature in {len(cases)} of {counted(len(both), 'example')}: "
        f"{first_few(list(cases.values()), 2)}. Prefer SHAP, which averages over every order of the features.",
        _cases(cases),
    )


def _cases(phrases: dict[str, str]) -> list[Case]:
    return [Case(name=name, message=f"{capital(text)}.") for name, text in phrases.items()]


def _beyond(place: Placement, train: FeatureProfile | None) -> str | None:
    """A derived feature has no profile."""
    if not place.outside or place.redacted:
        return None
    if place.value is None:
        return "is blank, which it never is in training"
    if train and (train.missing == 1 or not train.distinct):
        return "is blank in every training row"
    if train.kind == "category" if train else isinstance(place.value, str):
        return "has a value that no training row has"
    return f"is {value(place.value, 4)}, far outside the training rows' range" if place.far_outside else None


def outside_data(results: Results) -> Judgement:
    if not results.evidence.train:
        return absent(results, "data.train", "There are no training rows to compare with.")
    profiles = {profile.feature: profile for profile in results.evidence.train.features}
    cases = {}
    for example in results.examples:
        beyond = {name: _beyond(place, profiles.get(name)) for name, place in example.distribution.items()}
        for name, how in beyond.items():
            # An input that is out of range takes what is derived from it along, and is the one to check.
            if how and not any(map(beyond.get, results.model.derived.get(name, ()))):
                cases[f"{example.name}: {name}"] = f"for {example.name}, {label(results, name)} {how}"
    if cases:
        return warn(f"The model is extrapolating: {first_few(list(cases.values()), 2)}.", _cases(cases))
    masked = [
        label(results, name) for name, place in results.examples[0].distribution.items() if place.redacted
    ]
    if len(masked) == len(results.examples[0].distribution):
        return not_applicable("All of the examples' values are masked.")
    unexamined = f" Masked values weren't examined: {listing(masked)}." if masked else ""
    return passed(
        f"No example shows a value far outside the training rows' range, or a level that they lack.{unexamined}"
    )
