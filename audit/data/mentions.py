"""Where a config names columns and features, and the one spelling that each name gets."""

from collections.abc import Callable, Sequence
from typing import Any

from audit.config.schema import Config
from audit.config.yaml_parsing import Keys
from audit.data.names import locate

ROLES = ("target", "date", "weight", "exposure", "score")
# Where names are found: * is every item of a list or value of a mapping, and {} every key of a mapping.
COLUMN_KEYS = (
    *(f"data.{role}" for role in ROLES),
    "data.id.*",
    "segments.*.column.*",
    "protected.*",
    "grades.column",
    "report.redact.*",
    "gates.*.segment.*",
)
FEATURE_KEYS = (
    "dependence.features.*",
    "dependence.pairs.*.*",
    "expect.{}",
    "gates.*.feature",
    "data.read.verbatim.{}",
    "data.special.{}",
    "scenarios.*.{}",
)
LABEL_KEYS = ("data.labels.{}",)
VALUE_KEYS = ("data.values.{}",)
REASON_KEYS = ("reasons.codes.{}",)


def _visit(node: Any, steps: Sequence[str], keys: Keys, change: Callable[[Keys, str], str]) -> Any:
    """A copy of part of the config, with `change` applied to each name that the remaining `steps` lead to."""
    if node is None:
        return None
    if not steps:
        return change(keys, node)
    step, *rest = steps
    if step == "*" and isinstance(node, dict):
        return {name: _visit(item, rest, (*keys, name), change) for name, item in node.items()}
    if step == "*":
        return [_visit(item, rest, (*keys, at), change) for at, item in enumerate(node)]
    if step == "{}":
        return {change((*keys, name), name): value for name, value in node.items()}
    return node | {step: _visit(node[step], rest, (*keys, step), change)} if step in node else node


def _rewritten(config: Config, places: Sequence[str], change: Callable[[Keys, str], str]) -> dict[str, Any]:
    settings = config.model_dump(by_alias=True, exclude_unset=True)
    for place in places:
        settings = _visit(settings, place.split("."), (), change)
    return settings


def mentions(config: Config, places: Sequence[str]) -> list[tuple[Keys, str]]:
    """Each name that the config gives at these `places`, with the key that holds it."""
    found = []

    def collect(keys: Keys, name: str) -> str:
        found.append((keys, name))
        return name

    _rewritten(config, places, collect)
    return found


def respelled(config: Config, features: Sequence[str], columns: Sequence[str]) -> Config:
    """The config with one spelling for each column: the model's, or else the first that the config uses."""
    places = (*COLUMN_KEYS, *FEATURE_KEYS, *LABEL_KEYS, *VALUE_KEYS, *REASON_KEYS)
    names = [name for _, name in mentions(config, places)]
    as_feature, as_column = locate(names, features), locate([*features, *names], columns)
    spelling: dict[int, str] = {}
    for name, positions in as_column.items():
        if len(positions) == 1:
            spelling.setdefault(positions[0], name)

    def change(keys: Keys, name: str) -> str:
        if name in features or (keys[0] == "reasons" and name in config.patterns):
            return name
        if len(as_column[name]) == 1:
            return spelling[as_column[name][0]]
        return features[as_feature[name][0]] if len(as_feature[name]) == 1 else name

    return Config.model_validate(_rewritten(config, places, change))


def segment_columns(config: Config) -> list[str]:
    """The columns that `segments` and `protected` name, each once."""
    return list(
        dict.fromkeys([*(name for segment in config.segments for name in segment.columns), *config.protected])
    )


def grouping_columns(config: Config) -> list[str]:
    """The segments' columns, and that of the grades."""
    graded = [config.grades.column] if config.grades and config.grades.column is not None else []
    return list(dict.fromkeys([*segment_columns(config), *graded]))
