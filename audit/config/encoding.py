"""The encoding of a config or a text table."""

from typing import IO

import chardet

# What Excel and Notepad write in the West. With more candidates, a file with few accents is often misjudged.
_CANDIDATES = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_BLOCK = 1 << 20


def encoding_of(stream: IO[bytes]) -> str:
    """Judged by the first line that isn't plain ASCII, however late it comes."""
    blocks = iter(lambda: stream.read(_BLOCK) + stream.readline(_BLOCK), b"")
    lines = (line for block in blocks if not block.isascii() for line in block.splitlines(keepends=True))
    sample = next((line for line in lines if not line.isascii()), b"")
    return chardet.detect(sample, include_encodings=_CANDIDATES, compat_names=False)["encoding"] or "utf-8"
