"""A new file format needs only its Table and its line in the list."""

import gzip
import hashlib

import numpy as np
import pyarrow as pa
from data_files import assert_same, load_loans, loans

from audit.data.sources import opening
from audit.data.sources.formats import FORMATS, FileFormat
from audit.data.sources.table import Batch, Table, plain


class ArrowStream(Table):
    typed = True

    def __init__(self, file, read, wanted):
        self.file, self.title, self.notes = file, file.name, []
        with file.seekable() as stream:
            self.stored = pa.ipc.open_stream(stream).read_all()
        self.columns = self.stored.column_names

    def batches(self, positions):
        yield Batch({at: plain(self.stored[at]) for at in positions}, np.arange(len(self.stored)))


def test_a_new_format_is_unpacked_matched_parsed_and_hashed(tmp_path, monkeypatch):
    line = FileFormat("Arrow stream", rb"\xff{4}", f"{__name__}:ArrowStream")
    monkeypatch.setattr(opening, "FORMATS", [*FORMATS, line])
    rows, sink = pa.Table.from_pandas(loans().rename(columns=str.upper)), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        writer.write(rows)
    (path := tmp_path / "loans.arrows.gz").write_bytes(gzip.compress(sink.getvalue().to_pybytes()))

    found = load_loans(path).test
    assert_same(found, load_loans(loans()).test)
    assert found.source.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
