"""The sentences about dependence curves and examples."""

from audit.errors import listing
from audit.report.wording import SOURCES, UNITS
from audit.results.explanations import Attribution, Dependence
from audit.results.numbers import counted, fixed, number, shared_places, value
from audit.results.run import Results


def span(curve: Dependence) -> float:
    return max(curve.average) - min(curve.average)


def course(curve: Dependence, digits: int = 3) -> str:
    """Where a dependence curve is lowest and highest."""
    if not span(curve):
        return f"stays at {number(curve.average[0], digits)}"
    ends = sorted(curve.average.index(end(curve.average)) for end in (min, max))
    if curve.kind == "category":
        ends.sort(key=lambda at: curve.average[at])
    start, end = (f"{number(curve.average[at], digits)} ({_where(curve, at)})" for at in ends)
    return f"{'ranges' if curve.kind == 'category' else 'moves'} from {start} to {end}"


def _where(curve: Dependence, at: int) -> str:
    if curve.grid[at] is None:
        return "when missing"
    return f"{'for' if curve.kind == 'category' else 'at'} {value(curve.grid[at], 4)}"


def steepest(curves: list[Dependence]) -> Dependence:
    return max(curves, key=span)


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
