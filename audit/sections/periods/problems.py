"""A mistake in the config's periods, found before anything slow runs."""

from audit.config.messages import Problems
from audit.config.schema import Config
from audit.data.dataset import Dataset


def problems(config: Config, test: Dataset | None) -> Problems:
    if config.periods and not config.data.date:
        yield "periods", "Periods need a column of dates. Set data.date, or remove this key."
