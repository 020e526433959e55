"""Runs a query in a read-only transaction, and hands on its rows a batch at a time."""

import logging
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote

from sqlalchemy import URL, Connection, create_engine, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.pool import NullPool

from audit.config.schema import SqlConfig
from audit.data.sources.sql.failures import failure_to_connect, failure_to_read
from audit.data.sources.sql.statement import single_statement
from audit.errors import InputError

CELLS_PER_FETCH = 200_000
_FEWEST_ROWS = 100
_READ_ONLY = {
    **dict.fromkeys(("postgresql", "cockroachdb", "redshift", "oracle"), "SET TRANSACTION READ ONLY"),
    **dict.fromkeys(("mysql", "mariadb"), "START TRANSACTION READ ONLY"),
    "sqlite": "PRAGMA query_only = ON",
}

TakeBatch = Callable[[Sequence[Sequence[Any]]], None]


def fetch(sql: SqlConfig, take: TakeBatch) -> list[str]:
    """Calls `take` with each batch of rows, and returns the columns' names."""
    with _silenced():
        outcome = _names_or_failure(sql, take)
    # Raised only here, so that neither a chained exception nor a frame of the traceback holds the URL.
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


@contextmanager
def _silenced() -> Iterator[None]:
    """Drivers name the host and the user in their logs and warnings, each under a logger of its own."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def _names_or_failure(sql: SqlConfig, take: TakeBatch) -> list[str] | Exception:
    try:
        url = _url(sql.url_env)
        statement = single_statement(sql.query, url.get_backend_name())
    except InputError as error:
        return InputError(*error.problems)
    try:
        connection = create_engine(_opening_read_only(url), poolclass=NullPool).connect()
    except Exception as error:
        return failure_to_connect(error, sql.url_env, url)
    rows = 0
    try:
        batches = _batches(connection, statement)
        names = next(batches)
        for batch in batches:
            rows += len(batch)
            try:
                take(batch)
            except (OSError, InputError) as error:  # ours, and not the driver's
                return error.with_traceback(None)
        return list(names)
    except MemoryError:
        return MemoryError()
    except Exception as error:
        return failure_to_read(error, sql.url_env, url, sql.query, rows)
    finally:
        with suppress(Exception):
            connection.close()  # it rolls back


def _url(variable: str) -> URL:
    if not (text := os.environ.get(variable, "").strip()):
        raise InputError(f"The environment variable {variable} isn't set. Set it to the database's URL.")
    with suppress(ArgumentError, ValueError):
        url = make_url(text)
        if "@" not in (url.host or ""):  # or the end of the password would be looked up as a host
            return url
    raise InputError(
        f"{variable} doesn't hold a SQLAlchemy URL. Write it as KIND://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any @ in the password as %40."
    )


def _opening_read_only(url: URL) -> URL:
    """SQLite would otherwise create a file that is missing."""
    if url.get_backend_name() != "sqlite":
        return url
    file = url.database or ":memory:"
    is_uri = "uri" in url.query and file.startswith("file:")
    opened = url if is_uri else url.set(database=f"file:{quote(file)}")
    return opened.update_query_dict({"mode": "ro", "uri": "true"})


def _batches(connection: Connection, statement: str) -> Iterator[Sequence[Any]]:
    """The columns' names, and then the batches."""
    if read_only := _READ_ONLY.get(connection.dialect.name):
        connection.exec_driver_sql(read_only)
    # Sent as it is and without parameters, so that neither SQLAlchemy nor the driver reads :name or %.
    options = {"stream_results": True, "no_parameters": True}
    result = connection.exec_driver_sql(statement, execution_options=options)
    yield (names := list(result.keys()))
    yield from result.partitions(max(CELLS_PER_FETCH // max(len(names), 1), _FEWEST_ROWS))
