"""The sentences of the model section."""

from audit.errors import listing
from audit.results.inputs import ModelInfo, Patterns
from audit.results.numbers import counted, value
from audit.sections.model import bin_layout, layout, scores_alone
from audit.sections.naming import label
from audit.sections.prose import joined
from audit.sections.results import Results
from audit.sections.wording import UNITS, score_name

__all__ = ["model_kind", "model_lead", "specified", "unmatched"]

# Templates reach the words of the specification's tables as `say.specified`.
specified = {
    function.__name__: function
    for function in (
        bin_layout.bin_table,
        bin_layout.bins_note,
        layout.coefficient_cells,
        layout.coefficient_name,
        layout.constraint_reach,
        layout.constraints_note,
        layout.equation_note,
        layout.equation_title,
        layout.features,
        layout.inflation,
        layout.own_name,
        layout.own_settings,
        layout.part_name,
        layout.parts_note,
        layout.per,
        layout.settings,
        layout.takes,
    )
}


def model_lead(results: Results) -> str:
    model = results.model
    if model.absent:
        return scores_alone.lead(results)
    features = counted(len(model.features_read), "feature")
    return joined(
        f"The model, {model.description}, gives the {score_name(results)} from {features}.",
        _unread(results),
        _size(model),
        f"Its {'SHAP values' if results.shap_of_prediction else 'explanations'} are in {UNITS[results.shap_units]}.",
        layout.to_prediction(results),
    )


def _unread(results: Results) -> str:
    names = [label(results, name) for name in results.model.dropped]
    return f"It is also given {listing(names)}, which it doesn't read." if names else ""


def _size(model: ModelInfo) -> str:
    if not model.trees:
        return ""
    text = f"It has {counted(model.trees, 'tree')}"
    if model.nodes and model.depth is not None:
        text += f" with {counted(model.nodes, 'node')}, up to {model.depth} deep"
    return f"{text}."


def model_kind(model: ModelInfo) -> str:
    """What follows from a model predicting something other than the mean outcome; empty if it doesn't."""
    if model.quantile is not None:
        return (
            f"This is a quantile model: it aims to be at or above {value(100 * model.quantile)}% of outcomes, "
            "not at their mean. So it is judged by pinball loss and coverage."
        )
    if model.predicts == "mean":
        return ""
    article = "an" if model.predicts == "anomaly" else "a"
    return (
        f"This is {article} {model.predicts} model, so its score isn't a mean outcome. "
        "The explanations describe that score, and the report has no measure of how well it predicts."
    )


def unmatched(patterns: Patterns) -> str:
    """The features that match no pattern, and the patterns that match no feature."""
    lone = [name for name in patterns.members if name not in patterns.regexes]
    return joined(
        f"Matching no pattern, and standing alone: {listing(lone)}." if lone else "",
        f"Matching no feature: {listing(patterns.unused)}." if patterns.unused else "",
    )
