"""Monotone constraints, carried from the estimator's columns back to the features."""

from collections.abc import Iterator, Mapping

import numpy as np

from audit.errors import listing
from audit.models.specification.encoded import Encoded
from audit.models.specification.reader import Reader
from audit.sections.model.result import Constraint
from audit.sections.model.senses import Sample, sense_of, trend


def constraints(reader: Reader, columns: Encoded, rows: Sample, member: str) -> Iterator[Constraint]:
    """One for a feature whose columns all bind it the same way, and otherwise one for each column."""
    directions, found = reader.directions(), set[str]()
    loose = {name for at in reader.interacting() for name in columns.inputs[at]}
    for at, sign in directions.items():
        inputs = columns.inputs[at]
        alone = len(inputs) == 1 and inputs[0] not in loose
        whole = _of_feature(inputs[0], directions, columns, rows) if alone else 0
        if whole:
            name, sign = inputs[0], whole
            if name in found:
                continue
            found.add(name)
        else:
            sense = sense_of(columns, at, rows)
            name = sense.name or f"A withheld column of {listing(inputs, 4) or 'the features'}"
            # The column's direction is turned to that of the amount whose name it goes by.
            amounts = rows.numbers(name) if name == sense.source else None
            way = 0 if amounts is None else trend(amounts, columns.column(at))
            name = f"{name}, as encoded" if name == sense.source and not way else name
            sign *= way or 1
        yield Constraint(
            name=name,
            member=member,
            inputs=list(inputs),
            direction="rises" if sign > 0 else "falls",
            of_feature=bool(whole),
        )


def _of_feature(name: str, directions: Mapping[int, int], columns: Encoded, rows: Sample) -> int:
    """The one way in which all the columns that an amount goes into let it move the score; 0 if there is none."""
    amounts = rows.numbers(name) if name in rows.X else None
    if amounts is None:
        return 0
    ways, filled = set(), ~np.isnan(amounts)
    for at, inputs in enumerate(columns.inputs):
        if name in inputs:
            values = columns.column(at)[filled]
            if len(inputs) > 1:
                return 0
            # A column that only flags blanks doesn't change as the amount rises.
            if len(np.unique(values)) > 1:
                ways.add(directions.get(at, 0) * trend(amounts[filled], values))
    return ways.pop() if len(ways) == 1 else 0
