"""The sentences of the frameworks section."""

from collections import Counter

from audit.results.inputs import Framework
from audit.results.numbers import counted

__all__ = ["COVERAGE", "coverage_lead"]


COVERAGE = {"computed": "Computed here", "supplied": "Supplied by the owner", "missing": "Missing"}


def coverage_lead(frameworks: list[Framework]) -> str:
    kinds = Counter(clause.coverage for framework in frameworks for clause in framework.clauses)
    return (
        f"Of {counted(kinds.total(), 'requirement')}, this report computes evidence for {kinds['computed'] or 'none'}, "
        f"the owner supplies it for {kinds['supplied'] or 'none'}, "
        f"and it is missing for {kinds['missing'] or 'none'}."
    )
