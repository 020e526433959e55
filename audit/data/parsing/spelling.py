"""The ways in which a text cell can be read, for a model that doesn't list its levels."""

import re
from dataclasses import dataclass

from audit.data.parsing.levels import Levels
from audit.data.parsing.numbers import PANDAS_BLANKS

MISSING_WORDS = frozenset(PANDAS_BLANKS) - {""}
SPREADSHEET_BOOLEANS = {"TRUE": "True", "FALSE": "False"}


@dataclass(frozen=True)
class Spelling:
    """The defaults tidy a cell, as a person reading the file would."""

    trimmed: bool = True
    words: frozenset[str] = frozenset()  # the words for a missing value that are levels here
    python_booleans: bool = True  # a spreadsheet's TRUE is "True"
    plain_numbers: bool = False  # 007 and 7.0 are "7"
    blank: str | None = None  # the level that an empty cell stands for
    like: Levels | None = None  # a cell takes the spelling of whichever of these it resembles

    def read(self, cell: str | None) -> str | None:
        """None is a missing value."""
        bare = (cell or "").strip()
        if not bare:
            return self.blank if cell is None or self.trimmed else cell
        assert cell is not None
        if bare in MISSING_WORDS and bare not in self.words:
            return None
        if self.like and (found := self.like.find(cell)) is not None:
            return str(self.like.values[found])
        text = bare if self.trimmed else cell
        if self.python_booleans:
            text = SPREADSHEET_BOOLEANS.get(text, text)
        return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", text) if self.plain_numbers else text


VERBATIM = Spelling(trimmed=False, words=MISSING_WORDS, python_booleans=False)
