"""A booster's contents, with its trees' arrays read in place: ten times as fast as through XGBoost's JSON."""

from typing import Any

import numpy as np

# The part of UBJSON that XGBoost writes.
_NUMBERS = {
    ord(mark): np.dtype(f">{code}")
    for mark, code in zip("iUIlLdD", ("i1", "u1", "i2", "i4", "i8", "f4", "f8"), strict=True)
}
_CONSTANTS = {ord("Z"): None, ord("T"): True, ord("F"): False}
_OBJECT, _OBJECT_END, _ARRAY, _TYPED, _TEXT = b"{}[$S"
_LENGTH = 9  # bytes: a mark and a 64-bit number


def read_dump(content: bytes) -> Any:
    return _value(content, 0)[0]


def _value(content: bytes, at: int) -> tuple[Any, int]:
    """The value that starts here, and where it ends."""
    mark, at = content[at], at + 1
    if mark == _ARRAY and content[at] == _TYPED:
        dtype, (count, start) = _NUMBERS[content[at + 1]], _length(content, at + 3)
        return np.frombuffer(content, dtype, count, start), start + count * dtype.itemsize
    if mark == _TEXT:
        return _text(content, at)
    if mark == _OBJECT:
        fields = {}
        while content[at] != _OBJECT_END:
            key, at = _text(content, at)
            fields[key], at = _value(content, at)
        return fields, at + 1
    if mark == _ARRAY:
        count, at = _length(content, at + 1)
        items = []
        for _ in range(count):
            item, at = _value(content, at)
            items.append(item)
        return items, at
    if mark in _CONSTANTS:
        return _CONSTANTS[mark], at
    return np.frombuffer(content, _NUMBERS[mark], 1, at).item(), at + _NUMBERS[mark].itemsize


def _length(content: bytes, at: int) -> tuple[int, int]:
    return int.from_bytes(content[at + 1 : at + _LENGTH]), at + _LENGTH


def _text(content: bytes, at: int) -> tuple[str, int]:
    size, start = _length(content, at)
    return content[start : start + size].decode(), start + size
