"""Mistakes in data.special that only the rows can show."""

from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.stats.columns import is_number


def problems(config: Config, test: Dataset | None) -> list[tuple[str, str]]:
    return [
        ("data.special", f"'{name}' is a category, so none of its values is taken as an amount. Remove it.")
        for name in config.data.special
        if test is not None and name in test.X and not is_number(test.X[name])
    ]
