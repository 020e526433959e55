"""Cells as numbers, whichever decimal and thousands marks they use."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from audit.arrays import Bools, Floats
from audit.config.schema import ReadConfig
from audit.data.parsing.remarks import Remarks, UnreadCells
from audit.data.sources.table import is_mixed, text_of

# As pandas spells them, so that a model trained through pandas sees what it saw then.
PANDAS_BLANKS = (
    "", "NA", "N/A", "n/a", "NaN", "nan", "-NaN", "-nan", "NULL", "null", "None", "<NA>", "NaT",
    "#N/A", "#NA", "#N/A N/A", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN",
)  # fmt: skip
_NO_NUMBER = (*(spelling.lower() for spelling in PANDAS_BLANKS), ".", "\\n", "n.a.", "#null!", "missing")
SPELLED_MISSING = "Words for a missing value were read as missing"

_OTHER = {".": ",", ",": "."}
# A thousands mark has three digits after it, and doesn't follow a lone zero.
_ONLY_A_DECIMAL = re.compile(r"-?(0\.\d+|\d+\.(\d{1,2}|\d{4,}))", re.ASCII)
_TOP_CELLS = 8
_REWRITES = (
    (r"[\x{a0}\x{202f}\x{2009}]", " "),
    ("’", "'"),
    ("−", "-"),
    (r"^\((.+)\)$|^([^-]+\d)-$", r"-\1\2"),
    (r"^([-+]?)[$€£¥₹] ?| ?[$€£¥₹]$", r"\1"),
)
_WORDS = {"true": 1.0, "false": 0.0, "inf": np.inf, "+inf": np.inf, "-inf": -np.inf}
_WORDS |= {"infinity": np.inf, "-infinity": -np.inf}


def flags(mask: pa.Array) -> Bools:
    return np.asarray(mask.fill_null(False).to_numpy(zero_copy_only=False))


def _floats(cells: pa.Array) -> Floats:
    return np.array(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _number(text: str) -> float:
    with suppress(ValueError):
        return float(text)
    return np.nan


def _shape(decimal: str, groupers: Sequence[str]) -> str:
    """A regex for a number with that decimal mark. Its digits may be grouped as in 1,234,567 or India's 12,34,567."""
    grouped = "".join(rf"|[1-9]\d{{0,2}}([{mark}]\d{{2,3}})*[{mark}]\d{{3}}" for mark in groupers)
    return rf"^[-+]?((\d+{grouped})([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?$"


class Numbers:
    """1.234 can be read two ways. The column's other values settle which, or else other columns."""

    def __init__(self, read: ReadConfig, separator: str | None) -> None:
        self.given = read.decimal or _OTHER.get(read.thousands or "")
        self.thousands, self.separator, self._missing = read.thousands, separator, read.missing
        # By column, numbers that count as values there even if data.read.missing lists them.
        self.spared: dict[str, set[float]] = {}
        self.shown: dict[str, str] = {}  # the decimal mark that a column's own values prove
        self._shown_under: dict[str, str | None] = {}  # the separator of the file that proved it
        # Each is a column, the mark seen, the file's separator and the decimal mark taken.
        self.assumed: set[tuple[str, str, str | None, str | None]] = set()

    def revised(self) -> bool:
        """Whether this pass took a mark for granted that later rows have changed. Starts the next pass."""
        assumed, self.assumed = self.assumed, set()
        return any(self._decimal(name, mark, separator) != taken for name, mark, separator, taken in assumed)

    def missing(self, name: str) -> list[str]:
        """The config's spellings of a missing value that hold in this column."""
        return [text for text in self._missing if _number(text) not in self.spared.get(name, ())]

    def forget(self, name: str) -> None:
        """The column turned out to be text, so it proves nothing."""
        self.shown.pop(name, None)
        self.assumed = {entry for entry in self.assumed if entry[0] != name}

    def read(self, cells: pa.Array, name: str, remarks: Remarks | UnreadCells) -> tuple[Floats, Bools]:
        """The values, NaN where missing, and which cells are neither numbers nor missing."""
        kind = cells.type
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
            values, bad = _floats(cells), np.zeros(len(cells), bool)
        elif pa.types.is_decimal(kind):  # through text, which rounds correctly
            values, bad = _floats(cells.cast(pa.string())), np.zeros(len(cells), bool)
        elif is_mixed(cells):
            stored = cells.field(1)
            values, bad = self._parse(pc.if_else(stored.is_null(), cells.field(0), None), name, remarks)
            values = np.where(flags(stored.is_valid()), _floats(stored), values)
        else:
            values, bad = self._parse(text_of(cells), name, remarks)
        if listed := self.missing(name):
            marked = np.isin(values, list(map(_number, listed)))
            values[marked] = np.nan
            remarks.note(SPELLED_MISSING, name, marked.sum())
        return values, bad

    def _parse(self, text: pa.Array, name: str, remarks: Remarks | UnreadCells) -> tuple[Floats, Bools]:
        values = self._plain(text, name)
        if values is None:
            text = pc.utf8_trim_whitespace(text)
            spelled = pc.is_in(text, pa.array(self.missing(name), pa.string()))
            text = pc.ascii_lower(text)
            spelled = pc.or_(spelled, pc.is_in(text, pa.array(_NO_NUMBER)))
            remarks.note(SPELLED_MISSING, name, flags(pc.and_(spelled, pc.not_equal(text, ""))).sum())
            text = pc.if_else(spelled, None, text)
            values = self._plain(text, name)
        if values is None:
            values = self._formatted(text, name, remarks)
            bad = np.isnan(values) & flags(text.is_valid())
        else:
            bad = np.zeros(len(text), bool)
            # Arrow reads the word nan as a number.
            remarks.note(SPELLED_MISSING, name, np.isnan(values).sum() - text.null_count)
        if (self.given or self.shown.get(name)) == ",":
            remarks.note("The decimal mark is a comma", name)
        return values, bad

    def _plain(self, text: pa.Array, name: str) -> Floats | None:
        """The quick way, for ungrouped numbers whose decimal mark is known or not needed."""
        decimal = self.given or self.shown.get(name)
        if decimal != "." and pc.any(pc.match_substring(text, ".")).as_py():
            return None if decimal else self._with_proven_point(text, name)
        try:
            return _floats(pc.replace_substring(text, ",", ".") if decimal == "," else text)
        except pa.ArrowInvalid:
            return None

    def _with_proven_point(self, text: pa.Array, name: str) -> Floats | None:
        """The quick way for a column's first numbers, if one near the top shows that its point marks decimals."""
        if not any(_ONLY_A_DECIMAL.fullmatch(cell or "") for cell in text[:_TOP_CELLS].to_pylist()):
            return None
        try:
            values = _floats(text)
        except pa.ArrowInvalid:
            return None
        self.shown[name], self._shown_under[name] = ".", self.separator
        return values

    def _formatted(self, text: pa.Array, name: str, remarks: Remarks | UnreadCells) -> Floats:
        """The slow way, for thousands marks, currency signs, bracketed negatives and words such as true."""
        typed = text
        if pc.any(pc.match_substring_regex(text, r"[^-+\d.,e]|-$")).as_py():
            for pattern, replacement in _REWRITES:
                text = pc.replace_substring_regex(text, pattern, replacement)
        fits = {}
        for mark in [self.given] if self.given else _OTHER:
            groupers = [self.thousands] if self.thousands else [_OTHER[mark], " ", "'"]
            fits[mark] = flags(pc.match_substring_regex(text, _shape(mark, groupers)))
        decimal = self.given or self._settle(text, fits, name, remarks)
        chosen = pc.if_else(fits[decimal], text, None)
        digits = pc.replace_substring_regex(chosen, f"[{_OTHER[decimal]} ']|^[+]", "")
        dressed = pc.not_equal(digits, pc.utf8_ltrim(typed, "+"))
        remarks.note(
            "Numbers were read without their thousands marks or currency signs", name, flags(dressed).sum()
        )
        values = _floats(pc.replace_substring(digits, ",", "."))
        words = pc.index_in(text, pa.array(list(_WORDS)))
        return np.where(flags(words.is_valid()), _floats(pa.array(_WORDS.values()).take(words)), values)

    def _settle(
        self, text: pa.Array, fits: dict[str, Bools], name: str, remarks: Remarks | UnreadCells
    ) -> str:
        """The decimal mark to read these cells by. `fits` says which of them are numbers under each mark."""
        proofs = {mark: int((fits[mark] & ~fits[_OTHER[mark]]).sum()) for mark in fits}
        if any(proofs.values()) and name not in self.shown:
            self.shown[name], self._shown_under[name] = max(proofs, key=proofs.__getitem__), self.separator
        if name in self.shown:
            if not proofs[self.shown[name]] and {self.separator, self._shown_under[name]} == {",", ";"}:
                # Such files tend to have different marks, so the one proves nothing of the other.
                usual = "." if self.separator == "," else ","
                grouped = fits[self.shown[name]] & flags(pc.match_substring(text, _OTHER[self.shown[name]]))
                why = "which is ambiguous, as another file has the other decimal mark. Save the files alike."
                remarks.fault(name, grouped & (usual != self.shown[name]), text, why)
            return self.shown[name]
        decimal = None
        for mark in _OTHER:
            doubtful = fits["."] & flags(pc.match_substring(text, mark))
            if doubtful.any():
                decimal = self._decimal(name, mark, self.separator)
                self.assumed.add((name, mark, self.separator, decimal))
                if decimal is None:
                    remarks.fault(
                        name,
                        doubtful,
                        text,
                        f"which is ambiguous: '{mark}' may mark decimals or thousands. "
                        'Set data.read.decimal to "." or ",".',
                    )
        return decimal or "."

    def _decimal(self, name: str, seen: str, separator: str | None) -> str | None:
        """The column's decimal mark, going by the other columns if need be. `seen` is the mark in its cells."""
        if name in self.shown:
            return self.shown[name]
        marks = set(self.shown.values())
        if seen == "." and separator == ",":
            marks.add(".")  # programs that separate cells by commas write decimal points
        return marks.pop() if len(marks) == 1 else None
