"""Findings about the model itself."""

from audit.results.checks import Case
from audit.results.integrity import UNSTEADY
from audit.sections.judgement import Judgement, not_applicable, passed, warn
from audit.sections.results import Results


def repeatable(results: Results) -> Judgement:
    """Whether a row keeps its score when it is scored again. If not, the integrity checks may fail for that
    reason.
    """
    if results.model.absent:
        return not_applicable("There is no model to score the rows again.")
    if (unsteady := results.model.unsteady) is None:
        return passed("Rows that were scored again, in other batches, kept their scores.")
    message = f"{UNSTEADY[unsteady]} The figures and explanations here may not hold for another scoring."
    return warn(message, [Case(name=unsteady, message=message)], "high")
