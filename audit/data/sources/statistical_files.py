"""SAS and Stata files, as pandas reads them, a batch at a time."""

import io
import re
import struct
import warnings
from abc import abstractmethod
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from audit.config.schema import ReadConfig
from audit.config.typed import as_text
from audit.data.sources.data_file import DataFile
from audit.data.sources.table import BATCH_CELLS, Batch, Table, from_pandas, mixed
from audit.errors import InputError

_FIRST_ROWS = 1000
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, AssertionError, struct.error)
_CARD = 80  # bytes; a transport file is padded with spaces to a whole number of these
_PANDAS_ZERO = 16.0**-65  # what pandas makes of a transport file's 0
_SAS_EPOCH = np.datetime64("1960-01-01", "ms")
_MILLISECONDS_BY_FORMAT = {
    r"DATETIME|DATEAMPM|[BE]8601D[TNZ]|IS8601D[TNZ]": 1000,
    r"DATE|(DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY)[BCDNPS]?|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]|([BE]|IS)8601DA": 86_400_000,
}


class StatisticalFile(Table):
    file: DataFile
    typed = True
    kind: str  # for messages

    def __init__(self, file: DataFile, read: ReadConfig, wanted: Collection[str]) -> None:
        self.file, self.title, self.notes, self.encoding = file, file.name, [], read.encoding
        with closing(self.frames(_FIRST_ROWS)) as frames:
            first = next(frames)
        self.columns, self._dtypes = [str(name) for name in first.columns], list(first.dtypes)
        self.rows = len(first) if len(first) < _FIRST_ROWS else None

    @abstractmethod
    def read(self, stream: IO[bytes], rows: int, **options: Any) -> Iterator[pd.DataFrame]:
        """The file's rows, so many at a time. The last frame is empty, and shows the columns if no other has."""

    def cells(self, column: pd.Series) -> pa.Array:
        return from_pandas(column)

    def frames(self, rows: int | None = None, **options: Any) -> Generator[pd.DataFrame, None, None]:
        with self.file.seekable() as stream:
            frames = self.read(stream, rows or max(BATCH_CELLS // len(self.columns), 1), **options)
            while True:
                with self._naming_damage():
                    frame = next(frames, None)
                if frame is None:
                    return
                yield frame

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except UnicodeError:
            remedy = "Set data.read.encoding to its encoding, such as cp1252."
            raise InputError(f"{self.title} has text that can't be decoded. {remedy}") from None
        except _DAMAGE as error:
            raise InputError(
                f"Can't read {self.title} as {self.kind}: {str(error).strip().rstrip('.')}. "
                "Export it again, or as Parquet or CSV."
            ) from None

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        done = 0
        for frame in self.frames():
            if len(frame):
                cells = {at: self.cells(frame.iloc[:, at]) for at in positions}
                yield Batch(cells, 1 + done + np.arange(len(frame)))
                done += len(frame)

    def dtypes(self, positions: Sequence[int]) -> dict[int, Any]:
        return {at: self._dtypes[at] for at in positions}


class Sas(StatisticalFile):
    kind = "a SAS data set"

    def read(self, stream: IO[bytes], rows: int, **options: Any) -> Iterator[pd.DataFrame]:
        with pd.read_sas(
            stream, format="sas7bdat", encoding=self.encoding or "infer", chunksize=rows
        ) as file:
            done = 0
            for frame in file:
                done += len(frame)
                yield frame
            if done != file.row_count:
                raise ValueError("it is cut short")
            yield pd.DataFrame(columns=file.column_names)


class SasTransport(StatisticalFile):
    """pandas misreads such a file's zeros, can miscount its last rows, and leaves its dates as numbers."""

    kind = "a SAS transport file of version 5"

    def read(self, stream: IO[bytes], rows: int, **options: Any) -> Iterator[pd.DataFrame]:
        with pd.read_sas(stream, format="xport", encoding=self.encoding or "utf-8", chunksize=rows) as file:
            file.nobs = _transported_rows(stream, file.record_length)
            units = {
                name: unit
                for name, field in zip(file.columns, file.fields, strict=True)
                for formats, unit in _MILLISECONDS_BY_FORMAT.items()
                if field["ntype"] == "numeric" and re.fullmatch(formats, field["nform"].decode().upper())
            }
            for frame in file:
                frame = frame.replace({_PANDAS_ZERO: 0.0, -_PANDAS_ZERO: 0.0})
                for name, unit in units.items():
                    milliseconds = (frame[name].to_numpy() * unit).round()
                    frame[name] = _SAS_EPOCH + milliseconds.astype("timedelta64[ms]")
                yield frame
            yield pd.DataFrame(columns=file.columns)


def _transported_rows(stream: IO[bytes], width: int) -> int:
    """How many rows of `width` bytes follow, less the padding at the end. The stream is left where it stands."""
    start, size, last = stream.tell(), 0, b""
    while block := stream.read(_CARD << 16):
        if b"HEADER RECORD*******MEMBER" in block:
            raise ValueError("it holds several data sets")
        size, last = size + len(block), block[-_CARD:]
    stream.seek(start, io.SEEK_SET)
    padding = min(len(last) - len(last.rstrip(b" ")), _CARD - 1)
    rows = -((padding - size) // width)
    if size % _CARD or rows * width > size:
        raise ValueError("it is cut short")
    return max(rows, 0)


class Stata(StatisticalFile):
    """A cell with a value label keeps both its code and its label, since a model may take either."""

    kind = "a Stata file"

    def read(self, stream: IO[bytes], rows: int, **options: Any) -> Iterator[pd.DataFrame]:
        with pd.read_stata(stream, chunksize=rows, **{"convert_categoricals": False} | options) as file:
            yield from file
            yield pd.DataFrame(columns=list(file.variable_labels()))

    def cells(self, column: pd.Series) -> pa.Array:
        labels = self._labels.get(str(column.name))
        if not labels:
            return from_pandas(column)
        places, codes = pd.factorize(column)
        spelled = pa.array([as_text(labels[code]) for code in codes], pa.string())
        text = spelled.take(pa.array(places, mask=places < 0))
        complete = all(isinstance(label, str) for label in labels.values())
        return mixed(text, from_pandas(column).cast(pa.float64()), labelled=complete)

    def dtypes(self, positions: Sequence[int]) -> dict[int, Any]:
        return super().dtypes([at for at in positions if self.columns[at] not in self._labels])

    @cached_property
    def _labels(self) -> dict[str, dict[Any, Any]]:
        """By column that has labels, the label of each of its values, or else the value itself."""
        with (
            self.file.seekable() as stream,
            self._naming_damage(),
            pd.read_stata(stream, iterator=True) as file,
        ):
            sets = file.value_labels().values()
        if not sets:
            return {}
        if all(len(set(labels.values())) == len(labels) for labels in sets):
            return self._labels_of(self.columns)
        # pandas refuses a column in which two codes share a label. That one keeps only its codes.
        found: dict[str, dict[Any, Any]] = {}
        for name, dtype in zip(self.columns, self._dtypes, strict=True):
            with suppress(InputError):
                found |= self._labels_of([name]) if pd.api.types.is_numeric_dtype(dtype) else {}
        return found

    def _labels_of(self, names: list[str]) -> dict[str, dict[Any, Any]]:
        found: dict[str, dict[Any, Any]] = {}
        both = (self.frames(columns=names, convert_categoricals=convert) for convert in (False, True))
        for coded, labelled in zip(*both, strict=True):
            for name in labelled.select_dtypes("category"):
                codes = coded[name].dropna().drop_duplicates()
                found.setdefault(name, {}).update(zip(codes, labelled[name][codes.index], strict=True))
        return {name: labels for name, labels in found.items() if str in map(type, labels.values())}
