"""The sentences of the examples section."""

from audit.errors import listing
from audit.results.attribution import Attribution
from audit.results.numbers import counted, fixed, shared_places, value
from audit.sections.dependence.result import Dependence
from audit.sections.examples.result import Example
from audit.sections.results import Results
from audit.sections.wording import SOURCES, UNITS

__all__ = ["SHAP_KINDS", "bases", "largest", "why_chosen"]


def _where(curve: Dependence, at: int) -> str:
    if curve.grid[at] is None:
        return "when missing"
    return f"{'for' if curve.kind == 'category' else 'at'} {value(curve.grid[at], 4)}"


def largest(made: Attribution) -> str:
    return max(made.contributions, key=lambda name: abs(made.contributions[name]))


def bases(results: Results) -> str:
    """The explanations' bases beside the mean output, and why they differ."""
    example, explainers = results.examples[0], results.explainers
    made = {name: part.base for name, part in [("Lorax", example.lorax), ("SHAP", example.shap)] if part}
    causes = []
    if example.lorax and results.model.route == "linear":
        causes.append("The Lorax base is the intercept: the output if every feature were zero.")
    if results.model.route != "linear" and (example.lorax or not explainers.background):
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
            f"Each class has its own base: for class {example.label} it is {base}",
            " for the predicted class",
        )
    else:
        text, whose = f"The base is {base}", ""
    if explainers.mean_output is not None:
        text += f", and the audited rows' mean output{whose} is {fixed(explainers.mean_output, decimals)}"
    return " ".join([f"{text}, in {UNITS[results.model.units]}.", *causes]) if made else ""


SHAP_KINDS = {
    "path_dependent": "exact, and follow the trees' own paths and training counts",
    "interventional": "exact, and interventional",
    "linear": "exact, in the closed form for a linear model",
    "library": "those that the model's own library computes",
    "enumerated": "exact, from the model's predictions for every subset of features",
    "estimated": "estimates, from the model's predictions for a seeded sample of feature orders",
}
_WHY = {
    "named": "named in the config",
    "highest": "among the highest scores",
    "lowest": "among the lowest scores",
    "error": "among the largest errors",
}


def why_chosen(example: Example) -> str:
    return listing(_WHY[why] for why in example.why)
