"""What the report says of scores that come without their model."""

from audit.results.numbers import counted
from audit.sections.naming import class_phrase
from audit.sections.prose import joined
from audit.sections.results import Results

_OF_TRAINING_ROWS = (
    "The rows that this report calls training rows are those given for comparison: the model may not have been "
    "fitted on them."
)


def reading(results: Results) -> str:
    """How the scores were read, as it follows "read as"."""
    label = class_phrase(results, results.model.positive_class)
    return {
        "probabilities": f"probabilities of {label}",
        "percentages": f"probabilities of {label} in per cent, and shown from 0 to 1",
        "rising_points": f"points, of which more make {label} more likely",
        "falling_points": f"points, of which more make {label} less likely",
        "rates": "predicted outcomes per unit of exposure",
        "counts": "predicted outcomes over each row's exposure, and shown per unit of exposure",
        None: "predictions of the outcome, in its units" if results.data.target else "plain numbers",
    }[results.model.scores]


def lead(results: Results) -> str:
    model, settings = results.model, results.provenance.settings
    inferred = str(model.scores).endswith("points") and not settings["model"]["scores"]
    inputs = "The config lists none of its inputs, so none was examined."
    if model.features:
        inputs = (
            f"The config lists {counted(len(model.features), 'column')} as its input; that wasn't checked."
        )
    return joined(
        f"The model itself wasn't available, so this audit is of its scores. They are read as {reading(results)}.",
        "That direction was taken from the outcomes." if inferred else "",
        inputs,
        _OF_TRAINING_ROWS if results.data.train else "",
        "The audit can't say what drives the scores, why a row got its score, or whether the model made them.",
    )
