"""Formats that aren't read, known by their first bytes so that the refusal can name them."""

import os
import re
from pathlib import Path

from audit.data.sources.formats import READABLE
from audit.errors import InputError

_SIGNATURES = {
    "a Feather file of version 1": rb"FEA1\0",
    "an Arrow stream": rb"\xff\xff\xff\xff",
    "a SAS transport file of version 8 or from PROC CPORT": rb"HEADER RECORD\*{7}|\*\*COMPRESSED\*\*",
    "a SAS catalog": rb"\0{12}\xc2\xea\x81\x63",
    "an SPSS file": rb"\$FL[23]@",
    "an R data file": rb"RD[XA][23]\n|X\n\0\0",
    "a pickle": rb"\x80[\x02-\x05]",
    "a NumPy array": rb"\x93NUMPY",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an HDF5 file": rb"\x89HDF",
    "an Avro file": rb"Obj\x01",
    "an ORC file": rb"ORC.{0,32}[\0-\x08]",
    "an SQLite database": rb"SQLite format 3\0",
    "a DuckDB database": rb".{8}DUCK.\0",
    "an Access database": rb"\0\x01\0\0Standard (Jet|ACE) DB",
    "a tar archive": rb".{257}ustar(\0|  \0)",
    "a 7-Zip archive": rb"7z\xbc\xaf",
    "a RAR archive": rb"Rar!\x1a",
    "a PDF": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff",
    # Not if a table follows: some exports put one line of JSON above the header.
    "JSON": rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{])(?!.*\n(\w|"[^\n:]*\n))',
    "XML or HTML": rb"(\xef\xbb\xbf)?\s*<(?i:\?xml|!doctype|html|table)\b",
    "a Git LFS pointer": rb"version https://git-lfs",
}
# These documents are zip archives, and each is known by a file inside it.
_PARTS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "a Numbers or Pages document",
}
_HOW_TO_QUERY = (
    "To read a database, put its URL in an environment variable such as WAREHOUSE_URL, and give the config's data "
    "this in place of a path: sql: {url_env: WAREHOUSE_URL, query: select * from TABLE}."
)


def refuse_url(path: Path) -> None:
    """The message about a missing file would repeat any password. As a path, a URL has lost one of its slashes."""
    if any(re.fullmatch(r"\w[\w+]+:", part) for part in path.parts[:-1]) and not os.path.lexists(path):
        raise InputError(f"A path can't be a URL. {_HOW_TO_QUERY}")


def refuse_by_start(file: str, start: bytes) -> None:
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            raise _refusal(file, kind)


def refuse_by_parts(file: str, parts: list[str]) -> None:
    for part, kind in _PARTS.items():
        if part in parts:
            raise _refusal(file, kind)


def _refusal(file: str, kind: str) -> InputError:
    if kind == "an SQLite database":
        return InputError(
            f"{file} is {kind}. {_HOW_TO_QUERY} For this file, the URL is sqlite:/// and its path."
        )
    return InputError(f"{file} is {kind}, which can't be read as data. Give the table as {READABLE}.")
