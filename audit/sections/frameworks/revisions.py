"""How the frameworks section's results have changed, from the oldest change on."""

from audit.sections.results import Results
from audit.sections.revision import Revision


def _stricter_clauses(old: Results, new: Results) -> set[str]:
    """The clauses that now count as missing, in whole or in part."""
    return {each.clause for index in new.frameworks for each in index.clauses if each.coverage == "missing"}


REVISIONS = [
    # 0.2.0: a clause is computed only if all that it asks for is, so some were split and others need more.
    Revision(["frameworks.clauses"], names=_stricter_clauses),
    # 0.2.0: challengers and benchmarks supply the clause on benchmarking.
    Revision(["frameworks.clauses"], names=lambda old, new: {"V, conceptual soundness"}),
    # 0.2.0: scenarios and sensitivity supply the clause on sensitivity analysis.
    Revision(["frameworks.clauses"], names=lambda old, new: {"3.3"}),
]
