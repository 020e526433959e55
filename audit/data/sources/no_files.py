"""A folder that is still waiting for its first file."""

from collections.abc import Collection, Iterator, Sequence

from audit.data.sources.table import Batch, Table
from audit.results.inputs import Source
from audit.results.origin import joint_sha256


class NoFiles(Table):
    """It has whatever columns are wanted, and no rows."""

    def __init__(self, title: str, wanted: Collection[str]) -> None:
        self.title, self.columns = title, list(dict.fromkeys(wanted))
        self.notes = ["The folder holds no file yet."]

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        return iter(())

    def recorded(self) -> Source:
        return Source(file=self.title, sha256=joint_sha256({}))
