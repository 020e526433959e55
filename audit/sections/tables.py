"""What the sections' CSV tables share."""

from typing import Any

from audit.results.base import Estimate

Row = dict[str, Any]


def estimate_cells(name: str, estimate: Estimate | None) -> Row:
    estimate = estimate or Estimate(value=None)
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
