"""How the report words the step from the members' scores to the prediction."""

import math

from audit.results.integrity import LEAST_RANK_CORRELATION
from audit.results.numbers import counted
from audit.sections.prose import joined
from audit.sections.results import Results
from audit.sections.wording import UNITS


def map_sentence(results: Results) -> str:
    """What the output is, and how it becomes the prediction. Empty for a model without a map."""
    found = results.integrity.map
    if not found:
        return ""
    units = UNITS[results.model.units]
    if found.averages:
        what = "The output is the mean of the members' scores, with any weights that the model gives them."
        how = f"The prediction comes from their separate scores, through {found.stages}."
    else:
        what = f"The output, in {units}, isn't the model's prediction."
        how = f"It becomes that through {found.stages}."
    return joined(
        what,
        how,
        "A score that lowers the prediction as it rises has its sign changed in the output." * found.negated,
        _rank_sentence(results) if found.averages else "",
    )


def _rank_sentence(results: Results) -> str:
    found = results.integrity.map
    assert found
    if found.rank_correlation is None:
        return "These rows are too few, or too alike, to show how closely the two rank them."
    shown, rows = (
        f"{math.floor(found.rank_correlation * 1e3) / 1e3:.3f}",
        counted(found.ranked_rows, "audited row"),
    )
    limit = f"below {LEAST_RANK_CORRELATION} the prediction would be explained by estimates instead"
    if results.model.task == "multiclass":
        return (
            f"On {rows}, each class's probability has a rank correlation of at least {shown} with the one that "
            f"would follow if every member gave the mean scores; {limit}."
        )
    return f"On {rows}, the output has a rank correlation of {shown} with the prediction; {limit}."
