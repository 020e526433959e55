"""A table's rows as Datasets, whole or in batches."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from audit.arrays import Floats, Ints
from audit.config.schema import ReadConfig
from audit.config.typed import as_text
from audit.data.dataset import Dataset
from audit.data.feeding.choices import Feeding
from audit.data.feeding.dtypes import holding_blanks
from audit.data.feeding.level_counts import LevelCounts
from audit.data.feeding.misread_levels import misread_levels
from audit.data.limits import MAX_CELLS, MAX_CLASS_SCORES, MAX_FILE_BYTES, MAX_ROWS
from audit.data.outcome_lookup import Matching, OutcomeLookup
from audit.data.parsing.cells import ColumnParser
from audit.data.parsing.levels import Levels
from audit.data.parsing.remarks import Remarks
from audit.data.sources.table import Batch, Table
from audit.errors import InputError
from audit.models.model import Feature, Model
from audit.models.tasks import class_hint
from audit.results.inputs import Source

Part = dict[tuple[str, str], Any]  # a batch's arrays, by role and column name

_PLACES = ("place", "")
_MATCHES = ("outcome", "")
_NUMERIC = ("integer", "floating", "mixed-integer-float")
# A frame within either size is copied into one block, which is quicker to slice.
_FEW_CELLS, _FEW_ROWS = 5_000_000, 20_000


@dataclass(frozen=True)
class ColumnPlan:
    """What to take from a table. Every name here has a position."""

    positions: dict[str, int]
    features: Sequence[Feature] = ()
    classes: tuple[str, ...] = ()
    id: Sequence[str] = ()
    roles: dict[str, str] = field(default_factory=dict)  # target, date, weight, exposure, score: its column
    segments: Sequence[str] = ()
    binned: Sequence[str] = ()  # the segments that must be numbers
    audited: bool = True  # training rows may share or lack IDs
    notes: Sequence[str] = ()
    outcomes: OutcomeLookup | None = None  # gives the labels, in place of a target
    may_be_empty: bool = False
    scores_stand_alone: bool = False  # no model is behind the score, so a 0 there may be a code for no score


class DatasetReader:
    """Reads a table by a plan. If later rows change how earlier ones should be read, it starts again."""

    def __init__(
        self, table: Table, plan: ColumnPlan, read: ReadConfig | None = None, texts: set[str] | None = None
    ) -> None:
        """`texts` collects the columns of unstated type that hold text. Readers may share one set."""
        read = read or ReadConfig()
        self.table, self.plan = table, plan
        self.columns = ColumnParser(table, read, set() if texts is None else texts, plan.audited)
        self.feeding = Feeding(self.columns, read)
        self.columns.numbers.spared = _never_missing(plan)
        self.source = Source(file=None, sha256=None)
        self.problems: list[str] = []  # of the last full pass
        self.level_counts = LevelCounts(())  # likewise, and only of the audited rows
        self._matching: Matching | None = None
        self._classes = 0  # of the model that is to score the rows

    def whole(self) -> Dataset:
        """All the rows. Faulty cells don't raise an error, so look at `problems` afterwards."""
        if self.table.size > MAX_FILE_BYTES:
            raise self._too_large(f"{MAX_FILE_BYTES:,} bytes")
        self._limit(self.table.rows or 0)
        no_rows = Batch(dict.fromkeys(self.plan.positions.values(), pa.array([], pa.string())), np.arange(0))
        joined = _joined(self._settle(keep=True) or [self._convert(no_rows)])
        places = joined[_PLACES]
        dataset = self._dataset(joined, len(places), 0)
        if self.plan.audited:
            self.problems += self._repeated_ids(dataset.ids, places) or self._shared_outcomes(joined)
        return dataset

    def survey(self) -> Dataset:
        """Makes every decision and finds every problem, keeping only the first batch of rows."""
        self._settle(keep=False)
        return next(iter(self))

    def __iter__(self) -> Iterator[Dataset]:
        """The rows in batches, after `survey`."""
        start = 0
        for batch, part in self._pass():
            if part:
                yield self._dataset(part, len(batch.places), start)
                start += len(batch.places)

    def _pass(self, sampling: bool = False) -> Iterator[tuple[Batch, Part]]:
        self.columns.begin(sampling)
        self._matching = None if self.plan.outcomes is None else Matching(self.plan.outcomes)
        for batch in self.table.batches(sorted(set(self.plan.positions.values()))):
            yield batch, self._convert(batch) if len(batch.places) else {}

    def _settle(self, keep: bool) -> list[Part]:
        """Passes over the table until no decision changes, and sets `source` and `problems` from the last pass.

        With `keep`, it returns that pass's batches.
        """
        weight = self.plan.roles.get("weight")
        while True:
            parts, used, filtered_out, unlabelled, any_weight = [], 0, 0, 0, False
            left_out: Counter[str] = Counter()
            self.level_counts = LevelCounts(self.plan.features if self.plan.audited else ())
            for batch, part in self._pass(sampling=True):
                self.level_counts.add({name: part[role, name] for role, name in part if role == "feature"})
                used += len(batch.places)
                left_out += batch.left_out
                filtered_out += batch.filtered_out
                if part and (labels := self._labels(part)) is not None:
                    unlabelled += int(np.isnan(labels).sum())
                if part and weight:
                    any_weight |= bool(part["weight", weight].any())
                if keep:
                    self._limit(used + left_out.total())
                    parts += [part] if part else []
            if not self.columns.revised():
                break
        if not (used or self.plan.may_be_empty):
            raise InputError(self.table.why_empty())
        self.problems = self.columns.remarks.problems
        if weight and not any_weight:
            self.problems.append(f"{self.table.title}: every weight in '{weight}' is 0. Check data.weight.")
        counts = {
            "rows_read": used + filtered_out + left_out.total(),
            "rows_used": used,
            "filtered_out": filtered_out,
            "left_out": dict(sorted(left_out.items())),
            "unlabelled": unlabelled,
            "notes": [*self.table.notes, *self.plan.notes, *self.columns.remarks.notes],
        }
        self.source = self.table.recorded().model_copy(update=counts)
        if self._matching:
            self._record_outcomes(self._matching)
        return parts

    def _record_outcomes(self, matching: Matching) -> None:
        joined = matching.recorded(self.source)
        if self.plan.audited:
            matching.outcomes.audited = matching
            self.problems += matching.problems(self.table.title)
        elif why_not := matching.why_not_for_training():
            self.plan = replace(self.plan, outcomes=None, notes=[*self.plan.notes, why_not])
            joined = self.source.model_copy(update={"unlabelled": 0, "notes": [*self.source.notes, why_not]})
        self.source = joined

    def _labels(self, part: Part) -> Floats | None:
        if self.plan.outcomes is not None:
            return self.plan.outcomes.labels(part[_MATCHES])
        return part.get(("target", self.plan.roles.get("target", "")))

    def _convert(self, batch: Batch) -> Part:
        plan, columns = self.plan, self.columns
        columns.turn_to(batch)
        cells = {name: batch.cells[at] for name, at in plan.positions.items()}
        part: Part = {_PLACES: batch.places}
        for feature in plan.features:
            part["feature", feature.name] = columns.feature(cells[feature.name], feature)
            if feature.name in plan.segments or (feature.kind == "unknown" and not self.table.typed):
                columns.observe(cells[feature.name], feature.name)
            elif self.table.typed and not pa.types.is_floating(cells[feature.name].type):
                columns.observe_blanks(part["feature", feature.name], feature.name)
        # Segments come before roles, since a segment that turns out to be text clears its column's faults.
        for name in plan.segments:
            if ("feature", name) not in part:
                read = columns.number if name in plan.binned else columns.segment
                part["segment", name] = read(cells[name], name)
        for name in plan.id:
            part["id", name] = columns.identifier(cells[name], name, plan.audited)
        if self._matching:
            ids = {name: part["id", name] for name in plan.id}
            part[_MATCHES] = self._matching.add(ids, columns.numbered_ids)
        for role, name in plan.roles.items():
            if role == "date":
                part[role, name] = columns.date(cells[name], name)
            elif role in ("weight", "exposure"):
                part[role, name] = columns.amount(cells[name], name, role)
            elif role == "target" and plan.classes:
                part[role, name] = columns.label(cells[name], name, plan.classes)
            else:
                part[role, name] = columns.number(cells[name], name)
        return part

    def _dataset(self, part: Part, rows: int, start: int) -> Dataset:
        plan = self.plan
        roles = {role: part[role, name] for role, name in plan.roles.items()}
        features = {feature.name: feature for feature in plan.features}
        groups = {
            name: self._grouping(part["feature", name], features[name])
            if name in features
            else part["segment", name]
            for name in plan.segments
        }
        return Dataset(
            X=_frame({name: part["feature", name] for name in features}, rows),
            ids=_frame({name: part["id", name] for name in plan.id}, rows),
            source=self.source,
            y=self._labels(part),
            weight=roles.get("weight"),
            exposure=roles.get("exposure"),
            score=roles.get("score"),
            dates=pd.Series(roles["date"], name=plan.roles["date"]) if "date" in roles else None,
            segments=_frame(groups, rows) if groups else None,
            start=start,
        )

    def _grouping(self, values: Any, feature: Feature) -> Any:
        """A feature's values as numbers or text."""
        codes, distinct = pd.factorize(values)
        if values.dtype != object:
            if self.columns.spelled.get(feature.name) != np.dtype(bool) or feature.name in self.plan.binned:
                return values
            distinct = distinct.astype(bool)
        elif feature.levels and pd.api.types.infer_dtype(distinct) in _NUMERIC:
            return values.astype(float)
        return np.array([*map(as_text, distinct), np.nan], object)[codes]

    def for_model(self, model: Model, read: Callable[[], Dataset]) -> tuple[Model, Dataset]:
        """The model as it takes this table's columns, and the rows as it was trained on them.

        `read` makes a full pass, and gives the rows or their first batch.
        """
        self._classes = len(model.classes)
        rows = read()
        if self.feeding.settle(model, rows.X, self._stored_types(model)):
            rows = read()
        if self.columns.remarks.has_fault(self.plan.roles.get("target")) and (hint := class_hint(model)):
            self.problems.append(hint.strip())
        self.problems += misread_levels(model, self.columns.non_ascii, self.table) or self.feeding.problems
        if self.plan.audited and not self.table.typed and not self.problems:
            self.feeding.settle_precision(model, rows.X)
        choices = Remarks(self.table)
        for what, name in self.feeding.choices:
            choices.note(what, name)
        self.source = self.source.model_copy(update={"notes": [*self.source.notes, *choices.notes]})
        return self.feeding.fitted(model), replace(rows, source=self.source)

    def _stored_types(self, model: Model) -> dict[str, Any]:
        """As pandas would read them. One blank changes a whole column's type, even for rows far from it."""
        gappy = self.columns.gappy
        if not self.table.typed:
            spelled = self.columns.spelled
            return {name: dtype for name, dtype in spelled.items() if dtype is not None and name not in gappy}
        positions = {name: self.plan.positions[name] for name in model.names}
        kept = self.table.dtypes(list(positions.values()))
        return {
            name: holding_blanks(kept[at]) if name in gappy else kept[at]
            for name, at in positions.items()
            if at in kept
        }

    def _repeated_ids(self, ids: pd.DataFrame, places: Ints) -> list[str]:
        if ids.columns.empty or not (again := ids.duplicated() & (ids != "").all(axis=1)).any():
            return []
        first = ids[again].iloc[0]
        rows = self.table.listed_places(places[(ids == first).all(axis=1).to_numpy()].tolist())
        others = f" In all, {again.sum():,} rows repeat an ID." if again.sum() > 1 else ""
        return [
            f"{self.table.title}: the ID '{' / '.join(first)}' is on {rows}, but an ID "
            f"must name one row. Add a column to data.id, or remove the repeats.{others}"
        ]

    def _shared_outcomes(self, part: Part) -> list[str]:
        if self.plan.outcomes is None:
            return []
        matches = part[_MATCHES]
        if not (again := pd.Index(matches).duplicated() & (matches >= 0)).any():
            return []
        shared = matches[again][0]
        return [
            f"{self.table.title}: the IDs on {self.table.listed_places(part[_PLACES][matches == shared].tolist())} "
            f"all match '{self.plan.outcomes.id_at(shared)}' in {self.plan.outcomes.title}. "
            "Store the IDs as text there."
        ]

    def _limit(self, rows: int) -> None:
        if rows > MAX_ROWS or rows * len(self.plan.positions) > MAX_CELLS:
            raise self._too_large(f"{MAX_ROWS:,} rows or {MAX_CELLS:,} cells")
        if rows * self._classes > MAX_CLASS_SCORES:
            raise self._too_large(
                f"{MAX_CLASS_SCORES:,} rows times classes, which is {MAX_CLASS_SCORES // self._classes:,} rows "
                f"for the model's {self._classes:,} classes"
            )

    def _too_large(self, limit: str) -> InputError:
        return InputError(f"{self.table.title} is over the limit of {limit}. Audit a sample of it.")


def _never_missing(plan: ColumnPlan) -> dict[str, set[float]]:
    """data.read.missing may list 0 for a model's features, but an outcome or a weight of 0 is still a value."""
    coded = {feature.name for feature in plan.features}
    if plan.scores_stand_alone and "score" in plan.roles:
        coded.add(plan.roles["score"])
    spared = {name: {0.0} for name in plan.positions if name not in coded}
    if "target" in plan.roles:
        spared[plan.roles["target"]] = {0.0, *Levels(plan.classes).numbers}
    return spared


def _joined(parts: list[Part]) -> Part:
    """Empties `parts`, newest first, so that their memory is given back as the whole is filled."""
    if len(parts) == 1:
        return parts[0]
    end = sum(len(part[_PLACES]) for part in parts)
    whole = {key: np.empty(end, values.dtype) for key, values in parts[0].items()}
    while parts:
        part = parts.pop()
        start = end - len(part[_PLACES])
        for key, values in part.items():
            whole[key][start:end] = values
        end = start
    return whole


def _frame(columns: dict[str, Any], rows: int) -> pd.DataFrame:
    # With the dtype stated, pandas leaves objects as they are.
    series = {name: pd.Series(values, dtype=values.dtype, copy=False) for name, values in columns.items()}
    small = rows <= _FEW_ROWS or rows * len(columns) <= _FEW_CELLS
    return pd.DataFrame(series, index=pd.RangeIndex(rows), copy=small)
