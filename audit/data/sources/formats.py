"""The file formats that can be read. A new one is a `Table` in a module of its own, and a line here."""

from typing import NamedTuple


class FileFormat(NamedTuple):
    name: str  # for messages
    signature: bytes | None  # a regex for the file's first bytes, once it is unpacked; None for plain text
    # Where its Table is, so that its library is imported only when needed. It takes `open_table`'s arguments.
    table: str


TEXT = FileFormat("CSV", None, "audit.data.sources.delimited:Delimited")
FORMATS = [
    TEXT,
    FileFormat("Parquet", rb"PAR1", "audit.data.sources.parquet:Parquet"),
    FileFormat("Excel", rb"PK\x03\x04|\xd0\xcf\x11\xe0", "audit.data.sources.workbook:Workbook"),
]
READABLE = f"{', '.join(each.name for each in FORMATS[:-1])} or {FORMATS[-1].name}"
