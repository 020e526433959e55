"""How the comparison section's results have changed, from the oldest change on."""

from audit.sections.results import Results
from audit.sections.revision import Revision, hides_rows


def _unclear(old: Results, new: Results) -> set[str]:
    changes = [*new.comparison.measures, *new.comparison.details] if new.comparison else []
    return {change.measure for change in changes if change.verdict == "unclear"}


REVISIONS = [
    # 0.2.0: the baseline's curves are copied only as far as they give no row away.
    Revision(
        [f"comparison.dependence.{field}" for field in ("old_grid", "old_average", "largest_gap")],
        when=hides_rows,
    ),
    # 0.2.0: a change without an interval is unclear.
    Revision(["comparison.measures.verdict", "comparison.details.verdict"], names=_unclear),
]
