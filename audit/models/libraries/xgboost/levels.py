"""The training levels that XGBoost stores from 3.1 on. Early versions clip those that aren't ASCII."""

from functools import cache
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import pandas as pd
import xgboost

from audit.models.matrices import Clipped


def training_levels(stored: dict[str, Any]) -> tuple[Any, ...] | None:
    """A column's training levels; None if too little of them is left to tell them apart."""
    if "offsets" not in stored:
        return tuple(np.asarray(stored["values"]).tolist())
    content = bytes(int(value) % 256 for value in stored["values"])
    spans = list(pairwise(map(int, stored["offsets"])))
    whole = tuple(content[start:end].decode(errors="replace") for start, end in spans)
    if content.isascii() or not ("\ufffd" in "".join(whole) or _counts_characters()):
        return whole
    return _clipped_levels(content, spans)


def _clipped_levels(content: bytes, spans: list[tuple[int, int]]) -> tuple[str, ...] | None:
    """The spans count characters, but the text was cut at as many bytes, so the last levels are incomplete."""
    text = content.decode(errors="ignore")
    levels: list[str] = []
    for start, end in spans:
        if end <= len(text):
            levels.append(text[start:end])
            continue
        kept = content[len(text[:start].encode()) :] if start <= len(text) else b""
        # The stand-in begins with the same bytes, which are all that XGBoost compares.
        mended = max(((kept + tail * 3).decode(errors="ignore") for tail in (b"\xa0", b"\x80")), key=len)
        levels.append(clipped := Clipped(mended.ljust(end - start, "?")))
        clipped.start = kept
    cut = [level for level in levels if isinstance(level, Clipped)]
    return None if any(len(a) == len(b) for a, b in combinations(cut, 2)) else tuple(levels)


@cache
def _counts_characters() -> bool:
    """Whether this XGBoost mistakes a level's length in characters for its length in bytes."""
    probe = xgboost.DMatrix(pd.DataFrame({"a": pd.Categorical(["é"])}), enable_categorical=True, nthread=1)
    stored: Any = probe.get_categories(export_to_arrow=True).to_arrow()[0][1]
    return bool(stored.buffers()[2].size == 1)
