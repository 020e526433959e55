"""How the dependence section's results have changed, from the oldest change on."""

from audit.results.base import Value
from audit.sections.results import Results
from audit.sections.revision import Revision, hides_rows
from audit.stats.special_codes import CODE


def _on_another_grid(old: Results, new: Results) -> set[str]:
    grids = {curve.feature: curve.grid for curve in new.dependence}
    return {curve.feature for curve in old.dependence if curve.grid != grids.get(curve.feature)}


def _paired_on_another_grid(old: Results, new: Results) -> set[str]:
    grids = {pair.features: pair.grids for pair in new.pairs}
    return {name for pair in old.pairs if pair.grids != grids.get(pair.features) for name in pair.features}


def _with_codes(old: Results, new: Results) -> set[str]:
    return {curve.feature for curve in new.dependence if _has_codes(curve.grid)}


def _paired_with_codes(old: Results, new: Results) -> set[str]:
    return {name for pair in new.pairs if any(map(_has_codes, pair.grids)) for name in pair.features}


def _has_codes(grid: list[Value]) -> bool:
    return any(isinstance(point, str) and point.startswith(CODE) for point in grid)


REVISIONS = [
    # 0.2.0: each line is the mean of several rows, and local effects are taken between rounded values.
    Revision(["dependence.ice", "dependence.ale.grid", "dependence.ale.effect"], when=hides_rows),
    # 0.2.0: grids leave out rare values, order dates in time, and use quantiles for skewed features.
    Revision(["dependence", "comparison.dependence"], names=_on_another_grid),
    Revision(["pairs"], names=_paired_on_another_grid),
    # 0.2.0: a wrong sign is found however small the effect.
    Revision(checks=["expect."]),
    # 0.2.0: a special code is a point of its own, outside the curve and its direction.
    Revision(["dependence", "comparison.dependence"], checks=["expect."], names=_with_codes),
    Revision(["pairs"], names=_paired_with_codes),
]
