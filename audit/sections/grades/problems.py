"""Mistakes in the config's grades, found before anything slow runs."""

from audit.config.messages import Problems
from audit.config.schema import MOST_GRADES, Config
from audit.data.dataset import Dataset


def problems(config: Config, test: Dataset | None) -> Problems:
    name = config.grades and config.grades.column
    if test is None or test.segments is None or name not in test.segments:
        return
    if (count := test.segments[name].nunique()) > MOST_GRADES:
        remedy = "To cut the score into grades, give each one's highest score, as in {A: 0.01, B: 1}."
        yield "grades.column", f"'{name}' has {count:,} values; the limit is {MOST_GRADES} grades. {remedy}"
    elif not count:
        yield "grades.column", f"'{name}' is blank in every row. Name the column that holds the grades."
