"""Opens and reads `data.outcomes`."""

from dataclasses import replace
from typing import NamedTuple

from audit.config.schema import Config
from audit.data.dataset_reader import ColumnPlan, DatasetReader
from audit.data.loading.problems import ProblemList
from audit.data.loading.tables import configured_table
from audit.data.names import locate
from audit.data.outcome_lookup import OutcomeLookup
from audit.data.sources.table import Table
from audit.errors import InputError

_KEYS = ("data", "outcomes")


class OutcomeTable(NamedTuple):
    table: Table
    plan: ColumnPlan


def outcome_table(config: Config, audited: Table | None, problems: ProblemList) -> OutcomeTable | None:
    """None if there is none, or if it can't be used."""
    data = config.data
    if not data.outcomes:
        return None
    with problems.collecting(*_KEYS):
        if not (data.id and data.target):
            raise InputError("Set data.id, by which they are joined, and data.target, the column to take.")
        if audited and locate([data.target], audited.columns)[data.target]:
            raise InputError(
                f"{audited.title} has the column '{data.target}' too, so it isn't clear which labels to use. "
                "Remove this key, or give the outcomes' column a name of its own and set data.target to it."
            )
        if table := configured_table(config, "outcomes", None, problems, model=None):
            positions = table.positions([*data.id, data.target])
            plan = ColumnPlan(positions, id=data.id, roles={"target": data.target}, may_be_empty=True)
            return OutcomeTable(table, plan)
    return None


def read_outcomes(
    config: Config, opened: OutcomeTable | None, classes: tuple[str, ...], problems: ProblemList
) -> OutcomeLookup | None:
    if opened:
        with problems.collecting(*_KEYS):
            table, plan = opened
            reader = DatasetReader(table, replace(plan, classes=classes), config.data.source("outcomes").read)
            rows = reader.whole()
            if reader.problems:
                raise InputError(*reader.problems)
            return OutcomeLookup(rows, table.title, reader.columns.numbered_ids)
    return None
