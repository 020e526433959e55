"""Finds the model's features and the config's columns among a table's columns."""

from dataclasses import replace

from audit.config.schema import Config
from audit.data.align import find_features, name_by_order, with_spaces, without_unread
from audit.data.dataset_reader import ColumnPlan
from audit.data.feeding.category_columns import with_category_columns
from audit.data.loading.problems import ProblemList
from audit.data.mentions import COLUMN_KEYS, ROLES, grouping_columns, mentions
from audit.data.names import locate
from audit.data.outcome_lookup import OutcomeLookup
from audit.data.sources.table import Table
from audit.models.model import Model

_NEEDED_IN_TRAINING_ROWS = (("data", "weight"), ("data", "exposure"))
_IF_DERIVED = " To hide a feature that the model derives, redact one of its inputs."


def matched_model(config: Config, model: Model, table: Table | None, problems: ProblemList) -> Model | None:
    """The model with the features that it takes from the audited `table`. None if they can't be named."""
    data = config.data
    roles = [*data.id, *filter(None, (getattr(data, role) for role in ROLES))]
    if not model.named and model.names != data.features:
        # If data.features is set, it didn't fit the model, and that has been noted.
        if table is None or data.features or problems.in_doubt("data"):
            return None
        named = _named_by_table(config, model, table, roles, problems)
        if named is None:
            return None
        model = named
    if table is None:
        return model
    with problems.collecting():
        model = with_category_columns(with_spaces(model, table), table)
    return without_unread(model, table, roles)


def _named_by_table(
    config: Config, model: Model, table: Table, roles: list[str], problems: ProblemList
) -> Model | None:
    taken = {at for found in locate(roles, table.columns).values() for at in found}
    rest = [name for at, name in enumerate(table.columns) if at not in taken]
    with problems.collecting("data", "features"):
        return name_by_order(model, rest, table.title, spare=grouping_columns(config))
    return None


def plan_columns(
    config: Config, model: Model | None, table: Table, problems: ProblemList, *, audited: bool
) -> ColumnPlan:
    """What to read from the table. Training rows, which aren't `audited`, may lack most other columns."""
    data = config.data
    positions, faults = find_features(model, table) if model else ({}, [])
    problems.add((), *faults)
    features = [feature for feature in model.features if feature.name in positions] if model else []
    positions |= _named_columns(config, table, problems, audited=audited)
    # Without the model, it isn't known what the target should hold.
    usable = [role for role in ROLES if (role != "target" or model) and (role != "score" or audited)]
    notes = []
    has_ids = all(name in positions for name in data.id)
    if data.target and data.target not in positions and not (data.outcomes and has_ids):
        notes.append(f"There is no column {data.target}, so these rows have no labels.")
    if respelt := sum(table.columns[at] != name for name, at in positions.items()):
        notes.append(f"Column names matched despite spaces or letter case: {respelt:,}.")
    return ColumnPlan(
        positions=positions,
        features=features,
        classes=model.classes if model else (),
        id=data.id if has_ids else [],
        roles={role: getattr(data, role) for role in usable if getattr(data, role) in positions},
        segments=[name for name in grouping_columns(config) if name in positions and audited],
        binned=[segment.columns[0] for segment in config.segments if segment.bins],
        audited=audited,
        notes=notes,
    )


def with_outcomes(plan: ColumnPlan, outcomes: OutcomeLookup | None) -> ColumnPlan:
    """Training rows may have their own labels, or no IDs."""
    return replace(plan, outcomes=outcomes) if plan.id and "target" not in plan.roles else plan


def _named_columns(config: Config, table: Table, problems: ProblemList, *, audited: bool) -> dict[str, int]:
    """The position of each column that the config names."""
    named = mentions(config, COLUMN_KEYS)
    found = locate([name for _, name in named], table.columns)
    joined = config.data.target if config.data.outcomes or problems.in_doubt("data", "outcomes") else None
    for keys, name in named:
        # A target that comes from data.outcomes isn't in this table, though it may be named or redacted.
        if name == joined and not found[name] and keys[0] in ("data", "report"):
            continue
        if len(found[name]) > 1:
            problems.add((), table.why_not_found(name, found[name]))
        elif not found[name] and (audited or keys in _NEEDED_IN_TRAINING_ROWS):
            advice = _IF_DERIVED if keys[:2] == ("report", "redact") else ""
            problems.add(keys, table.why_not_found(name, []) + advice)
    return {name: places[0] for name, places in found.items() if len(places) == 1}
