"""How the dependence section's results have changed, from the oldest change on."""

from audit.sections.results import Results
from audit.sections.revision import Revision, hides_rows


def _on_another_grid(old: Results, new: Results) -> set[str]:
    grids = {curve.feature: curve.grid for curve in new.dependence}
    return {curve.feature for curve in old.dependence if curve.grid != grids.get(curve.feature)}


def _paired_on_another_grid(old: Results, new: Results) -> set[str]:
    grids = {pair.features: pair.grids for pair in new.pairs}
    return {name for pair in old.pairs if pair.grids != grids.get(pair.features) for name in pair.features}


REVISIONS = [
    # 0.2.0: each line is the mean of several rows, and local effects are taken between rounded values.
    Revision(["dependence.ice", "dependence.ale.grid", "dependence.ale.effect"], when=hides_rows),
    # 0.2.0: grids leave out rare values, order dates in time, and use quantiles for skewed features.
    Revision(["dependence", "comparison.dependence"], names=_on_another_grid),
    Revision(["pairs"], names=_paired_on_another_grid),
    # 0.2.0: a wrong sign is found however small the effect.
    Revision(checks=["expect."]),
]
