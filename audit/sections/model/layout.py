"""The words in and around the specification's tables."""

from collections.abc import Sequence

from audit.charts.text import Label
from audit.errors import listing
from audit.results.numbers import counted, fixed, number, places, value
from audit.sections.model.result import (
    Coefficient,
    Constraint,
    Equation,
    Part,
)
from audit.sections.naming import class_phrase
from audit.sections.prose import joined
from audit.sections.results import Results
from audit.sections.wording import SOURCES, UNITS

_LINKS = {
    "logistic": "The logistic function turns its score, in log-odds, into the probability.",
    "exponential": "The exponential of its score is the prediction.",
    "softmax": "Softmax turns the classes' scores into their probabilities.",
    "normal": "The standard normal distribution function turns its score into the probability.",
    "other": "The library's inverse link turns its score into the prediction.",
}
_KINDS = {"passthrough": "Kept unchanged", "drop": "Left out"}
_SCALES = {
    "indicator": "1 where it holds, else 0",
    "scaled": "Per scaled unit",
    "evidence": "Per unit of its bin's value",
    "encoded": "Per unit as encoded",
    "withheld": "Withheld",
    "intercept": "",
}


def to_prediction(results: Results) -> str:
    if found := results.integrity.map:
        return f"The prediction comes from the scores of the estimators inside it, through {found.stages}."
    return _LINKS.get(results.specification.link or "", "") if results.specification else ""


def part_name(part: Part) -> str:
    return _KINDS.get(part.kind, part.kind)


def takes(part: Part, results: Results, label: Label) -> str:
    if part.role == "detail":
        return ""
    if part.role == "training":
        return "Training rows only"
    if part.role == "combiner":
        return "The members' scores"
    if part.follows:
        return "The output above" + (f", {counted(part.width, 'column')}" if part.width else "")
    if not part.width:
        return "The same columns"
    features = results.model.features
    if set(part.takes) == set(features) and len(features) > 3:
        return f"All {len(features):,} features"
    others = (part.width or 0) - len(part.takes)
    encoded = [counted(others, "encoded column")] if others > 0 else []
    return listing([*map(label, part.takes), *encoded], 12)


def settings(part: Part) -> str:
    """With what a reader must know of them."""
    listed = "; ".join(f"{name} = {text}" for name, text in part.hyperparameters.items())
    if listed and part.note:
        return f"{listed}. {part.note}"
    return listed or part.note or ("" if part.kind in _KINDS else "None")


def parts_note(parts: Sequence[Part]) -> str:
    alike = max(part.copies for part in parts)
    withheld = any("not shown" in text for part in parts for text in part.hyperparameters.values())
    return joined(
        "Rows meet the parts from the top down, except that branches and members work side by side."
        if any(part.role == "branches" for part in parts)
        or sum(part.role == "estimator" for part in parts) > 1
        else "",
        f"The first of {alike:,} members that were fitted alike is shown." if alike > 1 else "",
        "Defaults are those of the installed version. Settings for threads, logging and the like are left out.",
        "A value that could be a path, a secret or data is not shown." if withheld else "",
    )


def constraint_reach(constraint: Constraint, label: Label) -> str:
    if constraint.of_feature:
        return "The feature, with the others held fixed"
    inputs = listing(map(label, constraint.inputs), 4) or "the features"
    return f"This column's own effect alone, which isn't the whole effect of {inputs}"


def equation_title(equation: Equation, results: Results) -> str:
    of_member = f" of {equation.name}" if equation.name else ""
    units = UNITS[equation.units]
    if not equation.of_prediction and equation.units == "value":
        units = "the estimator's own units"
    of_class = (
        f" {'of' if equation.units == 'log_odds' else 'for'} {class_phrase(results, equation.of_class)}"
    )
    return f"Coefficients{of_member}, in {units}{of_class if equation.of_class else ''}"


def coefficient_name(coefficient: Coefficient, label: Label) -> str:
    """With the readable name of the feature that it starts with."""
    name, first = coefficient.name, next(iter(coefficient.inputs), "")
    if first and name.startswith((f"{first}: ", f"{first} is ")):
        return label(first) + name.removeprefix(first)
    return label(name)


def per(coefficient: Coefficient) -> str:
    if coefficient.reference:
        return f"Against ‘{coefficient.reference}’"
    if coefficient.unit is None:
        return _SCALES[coefficient.scale]
    if coefficient.scale == "indicator":
        return f"{number(1 / coefficient.unit)} higher where it holds"
    size = value(abs(coefficient.unit), 4)
    return "Per unit" if coefficient.unit == 1 else f"Per {'fall of ' * (coefficient.unit < 0)}{size} units"


def inflation(coefficient: Coefficient, above: Coefficient | None) -> str:
    """Once for the columns that share it."""
    if above and above.grouped and coefficient.grouped and above.inputs == coefficient.inputs:
        return ""
    if coefficient.collinear:
        return "infinite"
    return "" if coefficient.scale == "intercept" else fixed(coefficient.inflation, 2)


def equation_note(equation: Equation, results: Results) -> str:
    assert results.specification
    scales = {each.scale for each in equation.coefficients}
    least = results.min_group
    rows = f"{equation.inflation_rows:,} {SOURCES.get(equation.inflation_on or '')} rows"
    return joined(
        f"The {equation.left_out:,} smallest coefficients aren't stored." if equation.left_out else "",
        ""
        if equation.of_prediction
        else "They give this estimator's own score, before the wrapper changes it.",
        "Each multiplies the column as the estimator takes it; its scale was read from the rows.",
        "A scaled unit isn't stated where it may be a range, which would give away the extremes."
        if "scaled" in scales
        else "",
        f"Columns that are redacted, or that set under {least} rows apart, are withheld."
        if "withheld" in scales
        else "",
        *equation.notes,
        f"The variance inflation factor (VIF), on {rows}, is 1 for a column that the others say nothing of; "
        "above 5 or 10 is usually thought high."
        if equation.inflation_on
        else "",
        "A feature's several columns share the generalised factor, to the power of one over their degrees of freedom."
        if equation.inflation_on and any(each.grouped for each in equation.coefficients)
        else "",
    )


def coefficient_cells(coefficient: Coefficient, with_error: object) -> list[str]:
    """To three places, so that they line up, unless they are very large or need more for two digits."""
    estimate, error = coefficient.value, coefficient.error
    decimals = max(min(3, places(estimate or 1, 5)), places(error or estimate or 0, 2))
    return [fixed(figure, decimals) for figure in ([estimate, error] if with_error else [estimate])]


def own_settings(part: Part) -> str:
    """For a model of one part, which needs no table."""
    if part.note:
        return settings(part)
    return f"Not at their defaults: {settings(part)}" if part.hyperparameters else "All at their defaults"


def own_name(part: Part, above: Part | None) -> str:
    """The names that its author gave it and any branch that it starts; not those that make_pipeline gives."""
    names, before = part.name.split("/"), above.name.split("/") if above else []
    new = [name for at, name in enumerate(names) if names[: at + 1] != before[: at + 1]]
    return "/".join(name for name in new if name.partition("-")[0] not in (part.kind.lower(), "pipeline"))


def features(names: Sequence[str], label: Label) -> str:
    return listing(map(label, names), 12)


def constraints_note(results: Results) -> str:
    model = results.model
    of_class = f" for {class_phrase(results, model.classes[1])}" if model.task == "binary" else ""
    return (
        f"The score is the estimator's own{of_class}. These are the constraints that it was given; "
        "the way that any steps turn a feature was read from the rows."
    )
