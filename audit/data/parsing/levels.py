"""Which of a model's levels or classes a piece of text means."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from audit.config.typed import as_text

LONG = 2**53  # a float holds every whole number below it
_TYPESET = str.maketrans("‘’“”–—", "''\"\"--", "\u200b\u200e\u200f\ufeff")


def loose(text: str) -> str | Decimal:
    """A key shared by spellings of the same value: 'Yes ' and 'yes', '1.0', '1' and 'TRUE'."""
    folded = " ".join(unicodedata.normalize("NFKC", text).translate(_TYPESET).casefold().split())
    folded = folded.removesuffix(" 00:00:00").removesuffix("t00:00:00")
    try:
        number = Decimal({"true": "1", "false": "0"}.get(folded, folded))
    except InvalidOperation:
        return folded
    return number if number.is_finite() and "_" not in folded else folded


class Levels:
    def __init__(self, levels: Sequence[Any]) -> None:
        self.values = [level for level in levels if not pd.isna(level)]
        self.exact = {as_text(level): at for at, level in enumerate(self.values)}
        alike = defaultdict(list)
        for text, at in self.exact.items():
            alike[loose(text)].append(at)
        self.alike = {key: found[0] for key, found in alike.items() if len(found) == 1}
        # Set if every level is a different number, so that cells can be read as any numbers are.
        self.numbers = {float(key): at for key, at in self.alike.items() if isinstance(key, Decimal)}
        if len(self.numbers) < len(self.values):
            self.numbers = {}
        else:
            single = {
                float(level): at for at, level in enumerate(self.values) if isinstance(level, np.float32)
            }
            self.numbers |= single

    @cached_property
    def has_long_integers(self) -> bool:
        """Whether a level has more digits than a float keeps, and was no float in training."""
        return any(
            abs(key) >= LONG and not isinstance(self.values[at], float) for key, at in self.numbers.items()
        )

    def find(self, text: str) -> int | None:
        return self.exact.get(text, self.exact.get(text.strip(), self.alike.get(loose(text))))
