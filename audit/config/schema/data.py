"""The keys that say where the rows are, how to read them, and what their columns mean."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from audit.config.ranges import range_kind, require_no_zone
from audit.config.schema.part import ConfigPart, key
from audit.config.typed import (
    SCALAR,
    SCALARS,
    AlsoTyped,
    Encoding,
    Paths,
    Separator,
    Text,
    Texts,
    VariableName,
    one_alone,
)

SourceKey = Literal["path", "train", "outcomes"]
SOURCE_KEYS: tuple[SourceKey, ...] = ("path", "train", "outcomes")


class ReadConfig(ConfigPart):
    separator: Separator | None = key(None, "The character between cells, or the word tab.")
    decimal: Literal[".", ","] | None = key(None, "The decimal mark.")
    thousands: Literal[",", ".", " ", "'"] | None = key(None, "The mark between groups of digits.")
    float32: bool | None = key(None, "Whether the model takes its numbers as float32.")
    verbatim: dict[Text, bool] = key(
        {}, "By feature: true gives the model its cells as typed, and false tidies them."
    )
    day_first: bool | None = key(None, "Whether 01/02/2024 in data.date is 1 February.")
    header_row: int | None = key(None, "The line or row with the column names, from 1.", ge=1, le=1000)
    columns: Texts = key([], "The column names of a text file or a sheet that has none, in its order.")
    sheet: Text | None = key(None, "The name of the workbook's sheet.")
    missing: Texts = key([], "Further spellings of a missing value, such as '?' or -999.")
    encoding: Encoding | None = key(
        None, "A text file's encoding, such as cp1250, if it isn't UTF-8, UTF-16 or Windows-1252."
    )

    @model_validator(mode="after")
    def _marks_differ(self) -> Self:
        if self.decimal and self.decimal == self.thousands:
            raise ValueError("The decimal and thousands marks must differ.")
        return self


class ConditionConfig(ConfigPart):
    values: Texts = key(
        [], "The values to keep; null is a blank cell. They can stand alone, without this key.", alias="in"
    )
    start: Text | None = key(None, "The lowest number, date or text to keep.", alias="from")
    end: Text | None = key(None, "The highest. A date or a month is kept to its end.", alias="to")

    @property
    def ends(self) -> list[str]:
        return [end for end in (self.start, self.end) if end is not None]

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, given: Any) -> Any:
        if isinstance(given, list):
            return {"in": ["null" if value is None else value for value in given]}
        return given if isinstance(given, dict) else {"in": [] if given is None else given}

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if bool(self.values) == bool(self.ends):
            raise ValueError("Give a value, a list of values, or a range such as {from: 1, to: 5}.")
        for text in (*self.values, *self.ends):
            require_no_zone(text)
        if self.ends:
            range_kind(self.ends)
        return self

    @model_serializer
    def _as_typed(self) -> Any:
        ends = {name: end for name, end in (("from", self.start), ("to", self.end)) if end is not None}
        return ends or one_alone(self.values)


class SqlConfig(ConfigPart):
    url_env: VariableName = key(..., "The name of the environment variable that holds the SQLAlchemy URL.")
    query: str = key(..., "One SELECT. It is stored with the run.")

    @model_validator(mode="before")
    @classmethod
    def _holds_no_url(cls, given: Any) -> Any:
        """Refuses a URL before any other check can, since their messages repeat what was typed."""
        if not isinstance(given, dict) or any(name == "url" or "://" in name for name in given):
            raise ValueError(
                "Put the URL in an environment variable, and write "
                "{url_env: WAREHOUSE_URL, query: select * from loans}."
            )
        return given


class SourceConfig(ConfigPart):
    path: Paths = key(
        [], "A [data file](data.md), a folder, a pattern such as 2026/*.csv, or a list of them."
    )
    sql: SqlConfig | None = key(None, "A [query](sql.md), in place of path.")
    where: dict[Text, Annotated[ConditionConfig, AlsoTyped(SCALAR, {"type": "array"}, {"type": "null"})]] = (
        key({}, "The rows to keep, by column: {split: test, opened: {from: 2026-01-01, to: 2026-06-30}}.")
    )
    read: ReadConfig = key(ReadConfig(), "Settles what can't be told from the files.")

    @model_validator(mode="after")
    def _files_or_a_query(self) -> Self:
        if self.path and self.sql:
            raise ValueError("Give path or sql, not both.")
        return self

    @property
    def given(self) -> bool:
        """Whether it says where its rows are. Rows handed over in Python need no path."""
        return bool(self.path or self.sql)


class FurtherSourceConfig(SourceConfig):
    """A path alone, or the keys with which `data` names its own rows. Its `read` changes `data.read`."""

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, given: Any) -> Any:
        return given if isinstance(given, dict | SourceConfig) else {"path": given}

    @model_validator(mode="after")
    def _of_the_files_alone(self) -> Self:
        if of_model := sorted(self.read.model_fields_set & {"float32", "verbatim"}):
            raise ValueError(
                f"Move {' and '.join(of_model)} to data.read, as the model takes all rows alike."
            )
        return self

    @model_serializer(mode="wrap")
    def _as_typed(self, serialize: SerializerFunctionWrapHandler) -> Any:
        keys = {name: value for name, value in serialize(self).items() if name in self.model_fields_set}
        return keys["path"] if list(keys) == ["path"] else keys


FurtherSource = Annotated[FurtherSourceConfig, AlsoTyped({"type": "string"}, SCALARS)]


class DataConfig(SourceConfig):
    train: FurtherSource | None = key(None, "The training rows. Adds importance on them, and drift.")
    outcomes: FurtherSource | None = key(
        None, "Rows that hold the target, joined on data.id. A row without a match has no label."
    )
    id: Texts = key([], "The column or columns that name a row. Without it, rows are numbered from 0.")
    target: Text | None = key(None, "The true outcome. Without it, what needs labels is not applicable.")
    sample: Literal["in_sample", "holdout", "out_of_time"] | None = key(
        None, "How the rows relate to training. Unstated, the report doesn't call them held out."
    )
    date: Text | None = key(None, "A column of dates, for the period covered and the results by period.")
    weight: Text | None = key(None, "A column of weights, for every metric and average.")
    exposure: Text | None = key(None, "For rate models: the expected count is the prediction times this.")
    score: Text | None = key(
        None,
        "A column of stored scores that the model must reproduce. Without a model, they are audited alone.",
    )
    features: Texts | None = key(
        None,
        "A model's columns in its order, if it stores no names. With scores alone, the inputs to examine.",
    )
    labels: dict[Text, Text] = key({}, "Readable names for the report, by column.")
    values: dict[Text, dict[Text, Text]] = key(
        {}, "Readable names for levels and classes, by column: {SEX: {1: Male, 2: Female}}."
    )
    special: dict[Text, dict[float, Text]] = key(
        {}, "Codes that aren't amounts, by feature: {age: {-9: No record}}. {age: {}} says that it has none."
    )

    def source(self, name: SourceKey) -> SourceConfig:
        """The audited rows' source for "path", or else the one of that name, with the `read` that applies."""
        if name == "path":
            return self
        own = getattr(self, name) or SourceConfig()
        # Outcomes are another table, so the layout of the audited one says nothing about them.
        unshared = {"columns", "header_row", "separator", "sheet"} if name == "outcomes" else set()
        read = self.read.model_dump(exclude_unset=True, exclude=unshared)
        read |= own.read.model_dump(exclude_unset=True)
        return own.model_copy(update={"read": ReadConfig.model_construct(**read)})

    @field_validator("id", "features")
    @classmethod
    def _each_once(cls, names: list[str] | None) -> list[str] | None:
        seen = set()
        for name in names or []:
            if name in seen:
                raise ValueError(f"'{name}' is listed twice.")
            seen.add(name)
        return names
