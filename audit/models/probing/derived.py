"""Decides which of the columns that mix inputs are one derived feature, and what a reader is to call it."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from audit.errors import listing
from audit.models.feeder import Feeder
from audit.models.probing.encoding import Unlearnable
from audit.models.probing.origins import Origin, origins, values_at
from audit.models.probing.probe import Probe
from audit.results.attribution import POOLED, SEVERAL_VALUES
from audit.stats.columns import label_text

_FEW_INPUTS = 4  # beyond this, a mix means nothing to a reader unless it has a name
_FEW_FEATURES = 8  # made from the same inputs; more than that are the columns of one encoding
_SHORTEST_STEM = 3
_MOST_CODES = 24  # an input with more different numbers than this is an amount
_BEFORE_A_LEVEL = r"\)?(?:[_=:]|\[(?:T\.)?)"  # as in job_pilot, job=pilot and a formula's C(job)[T.pilot]
# What scikit-learn calls the columns of an array, and the branches that nobody named.
_PLACEHOLDER = re.compile(r"^\d*$|(^| |__)x\d+($|[ ^])|^column_\d+$")
_UNNAMED_PART = re.compile(r"(pipeline|functiontransformer|remainder)(-\d+)?")


class Mix(NamedTuple):
    """A derived feature in one member."""

    name: str  # the step's own; empty if it has none that says anything
    part: str
    inputs: tuple[int, ...]
    columns: list[int]  # encoded
    origins: list[Origin]  # one has its value. Several are its one-hot bins. With none, it has no one value.

    @property
    def key(self) -> tuple[str, tuple[int, ...]]:
        """Members that share this share the player."""
        return self.name, self.inputs


def mixes(probe: Probe, features: Sequence[str]) -> list[Mix]:
    """The member's derived features, in the order of its columns. Raises Unlearnable for any without a meaning."""
    found, mixed = origins(probe), np.flatnonzero(probe.needs.sum(axis=1) > 1).tolist()
    # A rare bin may not have been seen to change with every input of the feature that it is cut from.
    needs: dict[tuple[int, int], Any] = defaultdict(bool)
    for column, origin in found.items():
        needs[origin.key] = needs[origin.key] | probe.needs[column]
    groups: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for column in mixed:
        inputs = np.flatnonzero(needs[found[column].key] if column in found else probe.needs[column])
        groups[tuple(inputs.tolist())].append(column)
    made: list[Mix] = []
    for shared, columns in groups.items():
        levels = {features[at]: _levels(probe, at) for at in shared}
        traced = {column: _without_level(found.get(column), levels) for column in columns}
        made += _of_same_inputs(shared, traced, features)
    return sorted(made, key=lambda mix: mix.columns[0])


def _levels(probe: Probe, at: int) -> list[str]:
    """An input's text values, or its numbers if they are few enough to be codes."""
    if probe.stock[at].dtype == object:
        return [label_text(value) for value in probe.stock[at] if not pd.isna(value)]
    own = probe.own_values[at]
    return [label_text(value) for value in own] if len(own) <= _MOST_CODES else []


def _without_level(origin: Origin | None, levels: dict[str, list[str]]) -> Origin | None:
    """A name such as job_pilot would show a level, which may be too rare to be shown. It gets a number instead."""
    if origin is None:
        return None
    for feature, known in levels.items():
        for rest in re.findall(f"(?={re.escape(feature)}{_BEFORE_A_LEVEL}(.*))", origin.name):
            if rest.startswith(tuple(known)):
                return origin._replace(name=str(origin.column))
    return origin


def _of_same_inputs(
    inputs: tuple[int, ...], columns: dict[int, Origin | None], features: Sequence[str]
) -> Iterator[Mix]:
    """Groups the encoded columns that are made from the same inputs, each of which comes with its origin.

    One-hot bins of one thing are one feature. Any other column with a name of its own is another, and the
    unnamed rest together make a last one.
    """
    distinct = {origin.key: origin for origin in columns.values() if origin}

    def mix(name: str, among: list[Origin]) -> Mix:
        keys = {origin.key for origin in among}
        made = [at for at, origin in columns.items() if origin and origin.key in keys]
        return Mix(name, among[0].tap.part, inputs, made, among)

    rest, found = list(distinct.values()), []
    flags = [origin for origin in rest if origin.flags is not None]
    if stem := _bins_of(flags):
        rest = [origin for origin in rest if origin.flags is None]
        whole = [origin for origin in rest if origin.name == stem]  # the value that the bins were cut from
        rest = [origin for origin in rest if origin.name != stem]
        found.append(mix(stem, flags + whole)._replace(origins=whole[:1] or flags))
    if len(rest) <= _FEW_FEATURES:
        names = [_own_name(origin, rest) for origin in rest]
        found += [mix(name, [origin]) for name, origin in zip(names, rest, strict=True) if name]
        rest = [origin for name, origin in zip(names, rest, strict=True) if not name]
    taken = {column for each in found for column in each.columns}
    if unnamed := [column for column in columns if column not in taken]:
        single = len(rest) == 1 and all(columns[column] for column in unnamed)
        found.append(Mix("", "", inputs, unnamed, rest if single else []))
    for each in found:
        _require_meaning(each, features, [columns[column] for column in each.columns])
    yield from found


def _bins_of(flags: list[Origin]) -> str:
    """What these columns are the one-hot bins of, going by their names; empty if they are no such thing."""
    # No row is in two bins at once.
    if len(flags) < 2 or (np.array([origin.flags for origin in flags]).sum(axis=0) > 1).any():
        return ""
    shared = os.path.commonprefix([origin.name for origin in flags])  # noqa: RUF071 (names, not paths)
    stem = re.match(r"(.*[^_=: ])[_=: ]", shared)
    return stem[1] if stem and len(stem[1]) >= _SHORTEST_STEM else ""


def _own_name(origin: Origin, siblings: list[Origin]) -> str:
    """The column's name, or else its branch's. Empty if they say nothing, as pca0 and pipeline-1 don't."""
    name, part, kind = origin.name.strip(), origin.tap.part, type(origin.tap.step).__name__.lower()
    stems = Counter(re.sub(r"\d+$", "", each.name) for each in siblings if each.name[-1:].isdigit())
    stem = re.sub(r"\d+$", "", name)
    only_numbered = stem != name and (stem == kind or stems[stem] > 1)
    if not (only_numbered or _PLACEHOLDER.search(name)):
        return name
    only_column = not origin.column and sum(each.tap.place == origin.tap.place for each in siblings) == 1
    part_is_named = not _UNNAMED_PART.fullmatch(part) and kind not in part
    return part if not name and only_column and part_is_named else ""


def _require_meaning(mix: Mix, features: Sequence[str], made_at: list[Origin | None]) -> None:
    """Raises for a mix that a reader couldn't make sense of, so that the model is explained by its inputs instead.

    Those are principal components and the like, a nameless mix of many inputs, and an input that is filled or
    scaled by all the others.
    """
    is_named = mix.name and mix.name not in features
    components = not mix.origins and len(mix.columns) > 1 and len(mix.inputs) >= min(len(features), 3)
    keeps_all = mix.name in features and len(mix.inputs) == len(features)
    if is_named or not (len(mix.inputs) > _FEW_INPUTS or components or keeps_all):
        return
    steps = dict.fromkeys(type(origin.tap.step).__name__ for origin in made_at if origin)
    who = f"The pipeline's {listing(steps)} step mixes" if len(steps) == 1 else "The pipeline's steps mix"
    raise Unlearnable(f"{who} {len(mix.inputs)} inputs into columns that have no meaning of their own.")


def player_names(found: Sequence[Mix], features: Sequence[str]) -> list[str]:
    """The plainest name for each that no feature and no other derived feature has."""

    def choices(mix: Mix) -> list[str]:
        """Three names, from the plainest to the most exact."""
        inputs = [features[at] for at in mix.inputs]
        if not mix.name:
            return [" × ".join(inputs)] * 3
        if mix.name in inputs:
            return [f"{mix.name} (with {listing(name for name in inputs if name != mix.name)})"] * 3
        in_part = (
            f"{mix.part}__{mix.name}" if mix.part and not _UNNAMED_PART.fullmatch(mix.part) else mix.name
        )
        return [mix.name, in_part, f"{mix.name} ({listing(inputs)})"]

    options, taken, names = [choices(mix) for mix in found], {*features, POOLED}, []
    wanted = [Counter(level) for level in zip(*options, strict=True)]
    for own in options:
        free = [name for name, uses in zip(own, wanted, strict=True) if uses[name] == 1 and name not in taken]
        name, number = free[0] if free else own[-1], 1
        while name in taken:
            number += 1
            name = f"{own[-1]} ({number})"
        taken.add(name)
        names.append(name)
    return names


def values_of(feeder: Feeder, found: Sequence[Mix], rows: pd.DataFrame) -> list[pd.Series]:
    """As `Dataset.X` holds columns: float64, or text with NaN for a blank."""
    wanted = [origin for mix in found for origin in mix.origins]
    columns = iter(values_at(feeder, wanted, rows) if wanted else ())
    return [_value(mix, [next(columns) for _ in mix.origins], len(rows)) for mix in found]


def _value(mix: Mix, columns: list[pd.Series], rows: int) -> pd.Series:
    """One column is the value itself. Several are one-hot bins, and a row's value is then its bin's name."""
    if len(columns) == 1:
        column = columns[0].infer_objects()
        if column.dtype.kind in "fiub":
            return pd.Series(column.to_numpy(np.float64, na_value=np.nan))
        places, distinct = pd.factorize(column)
        return pd.Series(np.array([*map(str, distinct), np.nan], object)[places], dtype=object)
    shown = np.full(rows, "other" if columns else SEVERAL_VALUES if mix.inputs else "constant", object)
    for origin, column in zip(mix.origins, columns, strict=True):
        shown[column.to_numpy() == 1] = origin.name[len(mix.name) + 1 :]
    return pd.Series(shown, dtype=object)
