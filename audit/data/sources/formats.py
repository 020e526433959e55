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
    FileFormat("Feather", rb"ARROW1\0", "audit.data.sources.arrow_files:Feather"),
    FileFormat("SAS", rb"\0{12}\xc2\xea\x81\x60", "audit.data.sources.statistical_files:Sas"),
    FileFormat("SAS", rb"HEADER RECORD\*{7}LIBRARY", "audit.data.sources.statistical_files:SasTransport"),
    FileFormat(
        "Stata", rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0", "audit.data.sources.statistical_files:Stata"
    ),
]
*_OTHERS, _LAST = dict.fromkeys(each.name for each in FORMATS)
READABLE = f"{', '.join(_OTHERS)} or {_LAST}"
