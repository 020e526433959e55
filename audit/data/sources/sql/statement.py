"""A query must be one statement that reads. Some drivers would run a second, even after a COMMIT."""

import re
from collections.abc import Iterator

from audit.errors import InputError

_READING = ("select", "with", "values", "table", "from", "(")
_PLAIN_QUOTES = r"""'[^']*'|"[^"]*\""""
_ESCAPING_QUOTES = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`"""
_BRACKETS = rf"{_PLAIN_QUOTES}|`[^`]*`|\[[^\]]*\]"
_DOLLARS = rf"[eE]'(?:[^'\\]|\\.|'')*'|{_PLAIN_QUOTES}|\$(?P<tag>(?:[^\W\d]\w*)?)\$.*?\$(?P=tag)\$"
# By dialect, how it quotes text and names, in which a semicolon ends nothing.
_QUOTED = {
    **dict.fromkeys(("postgresql", "cockroachdb", "duckdb"), _DOLLARS),
    **dict.fromkeys(
        ("mysql", "mariadb", "bigquery", "databricks", "redshift", "snowflake"), _ESCAPING_QUOTES
    ),
    **dict.fromkeys(("sqlite", "mssql"), _BRACKETS),
}
_NESTED_COMMENTS = ("postgresql", "cockroachdb", "duckdb", "mssql")


def single_statement(query: str, dialect: str) -> str:
    """The query as it was typed, up to a last semicolon, which some databases refuse."""
    tokens = list(_tokens(query, dialect))
    if not tokens or tokens[0][0].lower() not in _READING:
        raise InputError("The query must start with SELECT or WITH, since an audit only reads.")
    end = next((at for at, token in enumerate(tokens) if token[0] == ";"), len(tokens))
    if any(token[0] != ";" for token in tokens[end:]):
        raise InputError("The query holds several statements. Give one SELECT, with any steps under WITH.")
    return query[: tokens[end].start()] if tokens[end:] else query


def _tokens(query: str, dialect: str) -> Iterator[re.Match[str]]:
    """Its words, signs and quoted texts, without comments."""
    line_comment = r"(?:--(?=\s|$)|#)[^\n]*" if dialect in ("mysql", "mariadb") else r"--[^\n\r]*"
    token = re.compile(
        rf"(?P<comment>{line_comment})|/\*|{_QUOTED.get(dialect, _PLAIN_QUOTES)}|\w[\w$]*|\S", re.S
    )
    in_comment = re.compile(r"\*/|/\*" if dialect in _NESTED_COMMENTS else r"\*/")
    at = depth = 0
    while found := (in_comment if depth else token).search(query, at):
        at = found.end()
        if found[0] == "/*":
            depth += 1
        elif depth:
            depth -= 1
        elif not found["comment"]:
            yield found
