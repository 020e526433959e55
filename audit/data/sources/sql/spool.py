"""Arrays kept on disk, so that a query's rows needn't fit in memory."""

import mmap
import tempfile

import pyarrow as pa


class Spool:
    """Its file has no name, so no other program can open it, and not even a crash leaves it behind."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `close`
        self._places: list[tuple[int, int, pa.Schema]] = []

    def add(self, cells: pa.Array) -> None:
        batch = pa.record_batch([cells], ["cells"])
        try:
            self._places.append((self._file.tell(), self._file.write(batch.serialize()), batch.schema))
            self._file.flush()
        except OSError as error:
            error.filename = tempfile.gettempdir()
            raise

    def arrays(self) -> list[pa.Array]:
        """All that were added, in order. They are read from disk as they are used, and outlive `close`."""
        if not self._places:
            return []
        content = pa.py_buffer(mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ))
        return [
            pa.ipc.read_record_batch(content.slice(start, size), schema)["cells"]
            for start, size, schema in self._places
        ]

    def close(self) -> None:
        self._file.raw.close()  # with no second try at writing to a full disk
