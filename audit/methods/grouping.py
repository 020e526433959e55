"""Which rows form each segment's groups."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from audit.arrays import Ints
from audit.config.schema import Config, SegmentConfig
from audit.methods.columns import MISSING, is_number, text_codes
from audit.models.base import label_text
from audit.results.numbers import places

CROSS = " × "
MOST_GROUPS = 1_000
# A numeric column with more values than this, and no bins, is cut at its quartiles.
MOST_NUMERIC_LEVELS = 12


@dataclass(frozen=True)
class Grouping:
    codes: Ints  # each row's group
    names: list[str]  # no group is empty

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.names))


def segment_specs(config: Config) -> list[SegmentConfig]:
    """The config's segments, then each protected column that isn't one already."""
    alone = {spec.columns[0] for spec in config.segments if len(spec.columns) == 1}
    extra = [name for name in dict.fromkeys(config.protected) if name not in alone]
    return [*config.segments, *(SegmentConfig.model_validate(name) for name in extra)]


def _occupied(codes: Ints, names: list[str]) -> Grouping:
    used = np.bincount(codes, minlength=len(names)) > 0
    return Grouping(
        (np.cumsum(used) - 1)[codes], [name for name, keep in zip(names, used, strict=True) if keep]
    )


def _bins_for(name: str, config: Config) -> list[float]:
    """A column's bins hold wherever it is used: alone, in an intersection, or as a protected column."""
    return next((s.bins for s in config.segments if s.columns == [name] and s.bins), [])


def _bin_names(edges: list[float]) -> list[str]:
    texts = [label_text(edge) for edge in edges]
    return [f"under {texts[0]}", *(f"{a} to under {b}" for a, b in pairwise(texts)), f"{texts[-1]} and over"]


def group_column(column: pd.Series, edges: list[float], quantiles: int = 4) -> Grouping:
    if is_number(column):
        values = column.to_numpy(dtype=float)
        present = values[~np.isnan(values)]
        levels = np.unique(present)
        if not edges and len(levels) > MOST_NUMERIC_LEVELS:
            cuts = np.quantile(present, np.arange(1, quantiles) / quantiles, method="higher")
            cuts = np.maximum(cuts, levels[1])  # a cut at the smallest value would leave nothing below it
            decimals = places(np.diff(np.unique([levels[0], *cuts])).min(), 2)
            edges = sorted({round(float(cut), decimals) for cut in cuts})
        if edges:
            codes, names = np.searchsorted(edges, values, side="right"), _bin_names(edges)
        else:
            shown = levels.astype(bool) if column.dtype == bool else levels
            codes, names = np.searchsorted(levels, values), [label_text(level) for level in shown]
        codes[np.isnan(values)] = -1
    else:
        codes, names = text_codes(column)
    blank = "(blank)" if MISSING in names else MISSING
    return _occupied(np.where(codes < 0, len(names), codes), [*names, blank])


def group_columns(frame: pd.DataFrame, config: Config) -> dict[str, Grouping]:
    named = dict.fromkeys(name for spec in segment_specs(config) for name in spec.columns)
    return {name: group_column(frame[name], _bins_for(name, config)) for name in named}


def cross(parts: list[Grouping]) -> Grouping:
    result = parts[0]
    for part in parts[1:]:
        count = len(part.names)
        cells, codes = np.unique(result.codes.astype(np.int64) * count + part.codes, return_inverse=True)
        result = Grouping(codes, [result.names[c // count] + CROSS + part.names[c % count] for c in cells])
    return result


def find_group(spec: SegmentConfig, names: list[str], config: Config) -> int | None:
    """The group that `reference` means: by its name, or for a binned column by any value inside the bin."""

    def plain(text: str) -> str:
        return re.sub(r"\s*[×,/]\s*", ",", text.strip().casefold())

    wanted = spec.reference or ""
    if wanted in names:
        return names.index(wanted)
    if re.fullmatch(r"-?\d+(\.\d+)?", wanted):
        edges, number = _bins_for(spec.columns[0], config), float(wanted)
        wanted = _bin_names(edges)[np.searchsorted(edges, number, "right")] if edges else label_text(number)
    return next((index for index, name in enumerate(names) if plain(name) == plain(wanted)), None)
