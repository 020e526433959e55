"""A result's table, for a notebook."""

from html import escape

import pandas as pd


def table_html(caption: str, table: pd.DataFrame) -> str:
    return f"<p>{escape(caption)}</p>{table.to_html(max_rows=30, max_cols=30)}"
