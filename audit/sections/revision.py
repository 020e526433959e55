"""How a section says that its results have changed since an earlier version."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from audit.sections.data.result import FeatureProfile
from audit.sections.results import Results


class Revision(NamedTuple):
    """A change after which the same inputs give other results, so that a replay can't compare those.

    List what changes, in this section or a later one, and no more. With no fields and no checks, the whole
    section changes. The replay itself finds the gates, measures and clauses that follow from them.
    `when` and `names` are given the recorded run and then the replayed one.
    """

    fields: Sequence[str] = ()  # paths in results.json, without list positions, such as "dependence.ice"
    checks: Sequence[str] = ()  # codes; one that ends in a dot stands for all that begin so
    when: Callable[[Results, Results], object] = lambda old, new: True  # whether this run is affected
    # The only features, segments or other named entries whose fields change. If it finds none, nothing does.
    names: Callable[[Results, Results], Collection[str]] | None = None


def hides_rows(old: Results, new: Results) -> bool:
    """Whether `report.min_group` keeps single rows' values out of the run."""
    return new.min_group > 1


def predicts_no_mean(old: Results, new: Results) -> bool:
    """Quantile, survival, ranking and anomaly models were once measured as if they predicted a mean."""
    return new.model.predicts != "mean"


def had_estimates(old: Results, new: Results) -> bool:
    """Whether the recorded SHAP values are estimates, which once came from the shap library."""
    return bool(old.explainers and old.explainers.shap_kind == "estimated")


def now_has(code: str, status: str) -> Callable[[Results, Results], bool]:
    """Whether the replay gives that check that status."""
    return lambda old, new: any((check.code, check.status) == (code, status) for check in new.checks)


def dated(old: Results, new: Results) -> set[str]:
    """The features that hold dates, which were once taken as unordered text."""
    return {each.feature for each in _profiles(new) if each.kind == "date"}


def with_blanks(old: Results, new: Results) -> set[str]:
    """The features that are blank in some rows."""
    return {each.feature for each in _profiles(new) if each.missing}


def is_thin(rows: int, class_shares: Iterable[float]) -> bool:
    """Whether there are under 30 rows, or under five of some class."""
    return rows < 30 or any(round(rows * share) < 5 for share in class_shares)


def interval_ends(field: str, measures: Iterable[str]) -> list[str]:
    return [f"{field}.{measure}.{end}" for measure in measures for end in ("low", "high")]


def _profiles(run: Results) -> list[FeatureProfile]:
    return [each for rows in (run.evidence.test, run.evidence.train) if rows for each in rows.features]
