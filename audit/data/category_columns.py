"""Which of a table's columns hold the levels that a model lists without saying whose they are."""

from audit.data.table import Table
from audit.models.base import Model


def with_category_columns(model: Model, table: Table) -> Model:
    return model
