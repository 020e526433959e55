"""A few of a column's cells as they were typed, on which the ways to read it are tried."""

import re
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from audit.data.parsing.spelling import MISSING_WORDS

TRIAL_ROWS = 100
_OF_EACH_SHAPE = 12
# Cells that can be read in more than one way may be rare, so each kind is looked for in the whole file.
_SHAPES = (
    r"",
    r"^\s|\s$",
    r"^\s*(0\d+|\d+\.0+)\s*$",
    r"^\s*(TRUE|FALSE)\s*$",
    r"[^-+\d.,e\s]",
    rf"^\s*({'|'.join(map(re.escape, sorted(MISSING_WORDS)))})\s*$",
)


@dataclass
class CellSample:
    head: list[str | None] = field(default_factory=list)  # the first rows; None is an empty cell
    by_shape: dict[str, dict[str, None]] = field(default_factory=dict)
    has_blanks: bool = False

    @property
    def distinct(self) -> list[str | None]:
        cells = dict.fromkeys(cell for found in self.by_shape.values() for cell in found)
        return [*cells, *[None] * self.has_blanks]

    def add(self, text: pa.Array) -> None:
        self.head += text[: TRIAL_ROWS - len(self.head)].to_pylist()
        self.has_blanks |= text.null_count > 0
        wanted = [shape for shape in _SHAPES if len(self.by_shape.setdefault(shape, {})) < _OF_EACH_SHAPE]
        if not wanted:
            return
        # In a column of numbers nearly every cell is distinct and has none of the shapes, so one search goes first.
        distinct = pc.unique(text.filter(pc.match_substring_regex(text, "|".join(wanted))))
        for shape in wanted:
            found, matching = self.by_shape[shape], distinct.filter(pc.match_substring_regex(distinct, shape))
            for cell in matching[:_OF_EACH_SHAPE].to_pylist():
                if len(found) < _OF_EACH_SHAPE:
                    found[cell] = None
