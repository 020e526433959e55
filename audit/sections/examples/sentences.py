"""The sentences of the examples section."""

import math

from audit.charts.text import Label
from audit.errors import listing
from audit.results.attribution import BAR_ERRORS, Attribution
from audit.results.base import Units
from audit.results.numbers import ABSENT, counted, fixed, number, scientific, score, shared_places, value
from audit.sections.examples.result import Example
from audit.sections.naming import class_phrase
from audit.sections.prose import joined
from audit.sections.reasons.result import Reason
from audit.sections.reasons.sentences import reference_name
from audit.sections.results import Results
from audit.sections.wording import SOURCES, UNITS, score_name

__all__ = [
    "SHAP_KINDS",
    "attributions",
    "bases",
    "beyond_training",
    "contribution_tables",
    "error_note",
    "example_columns",
    "example_lead",
    "examples_lead",
    "largest",
    "largest_feature",
    "lorax_meaning",
    "map_line",
    "method_name",
    "pooled_note",
    "reason_figures",
    "reason_notes",
    "sum_line",
    "why_chosen",
]


def attributions(example: Example) -> dict[str, Attribution]:
    """The example's explanations, by the names of their methods."""
    return {name: made for name, made in [("Lorax", example.lorax), ("SHAP", example.shap)] if made}


def explained_total(results: Results, example: Example, made: Attribution) -> tuple[str, float, Units]:
    """What one of the example's explanations adds up to: its name, its value and its units."""
    if made is example.shap and results.shap_of_prediction:
        return "prediction", example.prediction, results.shap_units
    return "output", example.output, results.model.units


def largest(made: Attribution) -> str:
    return max(made.contributions, key=lambda name: abs(made.contributions[name]))


def bases(results: Results) -> str:
    """The explanations' bases beside the mean output, and why they differ."""
    example, explainers = results.examples[0], results.explainers
    made = {name: part.base for name, part in attributions(example).items()}
    if not made or explainers is None:
        return ""
    if results.shap_of_prediction:
        return _prediction_base(results, example)
    causes = []
    if example.lorax and results.model.additive:
        causes.append("The Lorax base is the intercept: the output if every term were zero.")
    if example.lorax and results.model.route == "mixed":
        causes.append(
            "The Lorax base adds up the members' own: an intercept, or trees' mean over their training rows."
        )
    elif not results.model.additive and (example.lorax or not explainers.background):
        causes.append(
            "The trees' base is an average over the training rows, as they were drawn and weighted, "
            "so resampling, class weights or a change in the population can move it from that mean."
        )
    if example.shap and explainers.background:
        rows = counted(explainers.background_rows, "background row")
        causes.append(
            f"The SHAP base is the mean output over {rows} from the {SOURCES[explainers.background]} data."
        )
    decimals = shared_places([*made.values(), explainers.mean_output], 4)
    starts = {name: fixed(base, decimals) for name, base in made.items()}
    alike = len(set(starts.values())) == 1
    base = (
        next(iter(starts.values()))
        if alike
        else listing(f"{text} for {name}" for name, text in starts.items())
    )
    if results.model.task == "multiclass" and explainers.label is None:
        text, whose = (
            f"Each class has its own base: for {class_phrase(results, example.label)} it is {base}",
            " for the predicted class",
        )
    else:
        text, whose = f"The base is {base}", ""
    if explainers.mean_output is not None:
        text += f", and the audited rows' mean output{whose} is {fixed(explainers.mean_output, decimals)}"
    return " ".join([f"{text}, in {UNITS[results.model.units]}.", *causes])


def _prediction_base(results: Results, example: Example) -> str:
    explainers = results.explainers
    assert explainers and explainers.background and example.shap
    whose = f" for {class_phrase(results, example.label)}" if results.model.task == "multiclass" else ""
    return (
        f"The SHAP base{whose} is {fixed(example.shap.base, shared_places([example.shap.base], 4))}: the mean "
        f"prediction over {counted(explainers.background_rows, 'background row')} from the "
        f"{SOURCES[explainers.background]} data."
    )


SHAP_KINDS = {
    "path_dependent": "exact, and follow the trees' own paths and training counts",
    "interventional": "exact, and interventional",
    "linear": "exact, in the closed form for a linear model",
    "additive": "exact, in the closed form for an additive model",
    "library": "those that the model's own library computes",
    "enumerated": "exact, from the model's predictions for every subset of features",
    "estimated": "estimates, from the model's predictions for a seeded sample of feature orders",
}
_WHY = {
    "named": "named in the config",
    "requested": "explained on request",
    "highest": "among the highest predictions",
    "near_cut_off": "among the nearest to the cut-off",
    "close_call": "among the closest calls",
    "lowest": "among the lowest predictions",
    "error": "among the largest errors",
}


def why_chosen(example: Example) -> str:
    return listing(_WHY[why] for why in example.why)


def examples_lead(results: Results) -> str:
    examples, opening = results.examples, "One row is explained."
    if len(examples) > 1:
        predictions = [example.prediction for example in examples]
        low, high = (fixed(end(predictions), shared_places(predictions, 4)) for end in (min, max))
        classes = ", each for its own predicted class" if len({each.label for each in examples}) > 1 else ""
        rows = counted(len(examples), "row")
        opening = f"{rows} are explained one by one, with predictions from {low} to {high}{classes}."
    if not results.data.id_columns and results.provenance.settings.get("data", {}).get("id"):
        opening += " Examples go by row number, from 0, not by ID."
    output = f"the model's own output in {UNITS[results.model.units]}"
    if results.shap_of_prediction:
        lorax = f" for SHAP, and {output} for Lorax" if examples[0].lorax else ""
        output = f"the prediction{lorax}"
    return (
        f"{opening} Each explanation starts from a base and adds the features' contributions, "
        f"to reach {output}."
    )


def lorax_meaning(results: Results) -> str:
    if results.model.route == "linear":
        return "A Lorax contribution is the coefficient times the row's value, as the model encodes it."
    if results.model.route == "additive":
        return (
            "A Lorax contribution is what the model adds to its output for the bin that the feature's value is in, "
            "with an equal share of any term that the feature has jointly with others."
        )
    if results.model.route == "mixed":
        return (
            "A Lorax contribution adds up the members' own. Trees credit each step of the row's path to the feature "
            "that split there, and other members give their term for the feature, such as coefficient times value."
        )
    return (
        "A Lorax contribution is how far a feature moved the output on the row's way down the trees: "
        "each step is credited to the feature that split there."
    )


def pooled_features(results: Results, example: Example) -> list[str]:
    """The masked features, whose contributions the example gives only as one sum."""
    made = example.lorax or example.shap
    return [name for name in results.model.players if name not in made.contributions] if made else []


def pooled_note(results: Results) -> str:
    pooled = pooled_features(results, results.examples[0])
    if not pooled:
        return ""
    cover = listing(
        name for name in pooled if name not in (*results.presentation.redacted, *results.model.derived)
    )
    return joined(
        f'"Redacted features" stands for {listing(pooled, 20)}, '
        "for which no value, separate contribution or reason is shown.",
        cover and f"Without {cover} among them, a redacted value could be worked out from the output.",
    )


def example_columns(results: Results) -> list[tuple[str, float]]:
    columns = [
        ("Example", 15.0),
        ("Why it was chosen", 26),
        ("Largest contribution", 26),
        ("Prediction", -11),
    ]
    if results.model.task != "regression":
        columns.append(("Decided", -11))
    if results.data.exposure:
        columns.append(("Exposure", -11))
    return [*columns, ("Actual", -11)]


def largest_feature(example: Example, label: Label) -> str:
    made = example.shap or example.lorax
    return label(largest(made)) if made and any(made.contributions.values()) else ABSENT


def example_lead(results: Results, example: Example, label: Label) -> str:
    prediction = score(example.prediction, results.model.threshold)
    decided = f"Its {score_name(results, example.label)} is {prediction}"
    if example.decision is not None:
        decided += f", and the decision is {class_phrase(results, example.decision)}"
    if example.adverse is not None:
        decided += f", which is {'adverse' if example.adverse else 'favourable'}"
    # Beside a decision of "class b", a bare "b" is clear enough.
    actual = class_phrase(results, str(example.actual)).removeprefix("class ")
    actual = actual if results.model.classes else value(example.actual)
    return joined(
        f"This row is {why_chosen(example)}. {decided}.",
        "" if example.points is None else f"The scorecard gives it {value(example.points, 4)} points.",
        _expected(results, example),
        "" if example.actual is None else f"The actual outcome is {actual}.",
        _largest_contribution(results, example, label),
    )


def _expected(results: Results, example: Example) -> str:
    if example.exposure is None:
        return ""
    total = number(example.prediction * example.exposure)
    return f"Over its exposure of {value(example.exposure, 3)}, that comes to {total}."


def _largest_contribution(results: Results, example: Example, label: Label) -> str:
    made = example.shap or example.lorax
    if not made or not any(made.contributions.values()):
        return ""
    size = made.contributions[feature := largest(made)]
    total = explained_total(results, example, made)[0]
    tied = sum(abs(other) == abs(size) for other in made.contributions.values()) > 1
    # On a log scale, a contribution is a factor on the prediction: what a rating table calls a relativity.
    multiplies = explained_total(results, example, made)[2] == "log" and not results.integrity.map
    factor = f" That multiplies the prediction by {number(math.exp(size))}." if multiplies else ""
    return (
        f"By {'SHAP' if example.shap else 'Lorax'}, {'a joint' if tied else 'the'} largest contribution is "
        f"from {label(feature)}, and it {'raises' if size > 0 else 'lowers'} the {total}.{factor}"
    )


def beyond_training(example: Example) -> str:
    outside = [name for name, place in example.distribution.items() if place.outside]
    return f"Beyond what the training rows hold: {listing(outside, 4)}." if outside else ""


def method_name(results: Results, method: str) -> str:
    estimated = method == "SHAP" and results.explainers and results.explainers.shap_kind == "estimated"
    return f"{method}, estimated" if estimated else method


def error_note(made: Attribution | None) -> str:
    return (
        f"The figures under ± are {BAR_ERRORS} standard errors of the SHAP estimates."
        if made and made.errors
        else ""
    )


def reason_figures(reason: Reason, decimals: int) -> str:
    size = fixed(reason.contribution, decimals)
    return size if reason.error is None else f"{size} ± {fixed(BAR_ERRORS * reason.error, decimals)}"


def _other_reference(results: Results, example: Example) -> str:
    """Says so, unless the reasons and the SHAP chart start from the same rows."""
    reasons, explainers = results.reasons, results.explainers
    if not (reasons and explainers and example.shap):
        return ""
    everyone = reasons.reference == "all" and reasons.whole_reference
    if everyone and (explainers.background, explainers.background_rows) == ("test", reasons.reference_rows):
        return ""
    charts = "the training rows"
    if explainers.background:
        charts = (
            f"a background of {counted(explainers.background_rows, f'{SOURCES[explainers.background]} row')}"
        )
    return (
        f"Reasons are measured against {reference_name(reasons)} and the SHAP chart against {charts}, "
        "so their figures can differ."
    )


def reason_notes(results: Results, example: Example) -> str:
    masked = bool(pooled_features(results, example))
    return joined(
        _other_reference(results, example),
        "Reasons that involve a masked feature are left out." if masked else "",
        f"Estimates ± {BAR_ERRORS} standard errors." if example.reasons[0].error is not None else "",
        "† Its range overlaps that of another factor, listed or not, so its place is uncertain."
        if any(reason.uncertain for reason in example.reasons)
        else "",
    )


def sum_line(results: Results, example: Example, made: Attribution) -> str:
    """The base and the contributions beside the output."""
    name, reached, units = explained_total(results, example, made)
    terms = [made.base, sum(made.contributions.values()), reached]
    decimals = shared_places(terms, 6)
    base, total, output = (fixed(term, decimals) for term in terms)
    # This only keeps the line true as printed. The additivity checks judge the residual.
    sign = "=" if abs(made.residual) < 10**-decimals else "against"
    return (
        f"base {base} + contributions {total} {sign} {name} {output}, in {UNITS[units]}; "
        f"residual {scientific(made.residual)}."
    )


def map_line(results: Results, example: Example) -> str:
    """The step from the example's output to its prediction."""
    found = results.integrity.map
    assert found
    output, prediction = (fixed(x, shared_places([x], 6)) for x in (example.output, example.prediction))
    start = f"the scores whose mean is {output} give" if found.averages else f"output {output} gives"
    stages = (
        f"a change of sign, then {found.stages}" if found.negated and not found.averages else found.stages
    )
    return f"through {stages}, {start} a {score_name(results, example.label)} of {prediction}."


def contribution_tables(
    results: Results, example: Example
) -> list[tuple[str, list[str], list[tuple[str, list[str]]]]]:
    """Where the charts sum the smallest features or patterns: the noun, the headings and all, largest first."""
    methods, tables = attributions(example), []
    headings = [
        f"{method_name(results, method)}, in {UNITS[explained_total(results, example, made)[2]]}"
        for method, made in methods.items()
    ]
    for noun, field in [("feature", "contributions"), ("pattern", "groups")]:
        columns: list[dict[str, float]] = [getattr(made, field) for made in methods.values()]
        sizes = {name: abs(x) for column in columns for name, x in column.items()}
        if len(sizes) > results.presentation.num_features:
            decimals = shared_places(sizes.values(), 4)
            rows = [
                (name, [fixed(column.get(name), decimals, signed=True) for column in columns])
                for name in sorted(sizes, key=lambda name: -sizes[name])
            ]
            tables.append((noun, headings, rows))
    return tables
