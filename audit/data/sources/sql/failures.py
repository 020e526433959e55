"""Why a database gave no rows, in words that hold no part of its URL."""

import re
from pathlib import PurePath
from urllib.parse import quote, quote_plus

from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError, NoSuchModuleError

from audit.errors import InputError

# A driver that can't connect names the host, its address or the user, so its words are never passed on.
_CAUSES = {
    r"password|authenticat|access denied|login failed|logon denied|role .* does not exist|pg_hba": (
        "the server refused the user or the password"
    ),
    r"database .* does not exist|unknown database|cannot open database": "the server has no such database",
    r"unable to open database file": "the file doesn't exist, or can't be read",
    r"translate host|resolve host|not known|unknown .*host|getaddrinfo": "the host's name wasn't found",
    r"timeout|timed out": "the server didn't answer in time",
    r"too many|slots are reserved": "the server has too many connections",
    r"starting up|shutting down|recovery mode": "the server is starting or stopping",
    r"\bssl\b|\btls\b|certificate": "the TLS connection couldn't be set up",
    r"refused|unreachable|no route|can't c(onnect|reate a connection)|is the server running": (
        "no server answers at its host and port"
    ),
    r"invalid (connection option|dsn)|unexpected keyword": "the driver doesn't know one of its options",
}
_ADDRESS = r"\b\d{1,3}(?:\.\d{1,3}){3}\b|(?<![\w:])(?:[0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}\b|\w+://\S+"
_MASK = "***"
_MOST_CHARACTERS = 400


def failure_to_connect(error: Exception, variable: str, url: URL) -> InputError:
    if isinstance(error, NoSuchModuleError):
        return InputError(
            f"SQLAlchemy doesn't know the kind of database that {variable} names. "
            "Check the spelling before its '://', or install that database's SQLAlchemy dialect."
        )
    if isinstance(error, ImportError):
        driver = f", {error.name}," if error.name else ""
        return InputError(
            f"The driver for {variable}{driver} can't be imported. Install it, or name another."
        )
    cause = _driver_error(error)
    said = re.sub(r'"[^"]*"', '""', _words(cause))  # or a user called 'timeout' would mislead
    reason = next(
        (reason for sign, reason in _CAUSES.items() if re.search(sign, said, re.IGNORECASE)),
        f"the driver raised {type(cause).__name__}, whose text is withheld since it may hold the URL",
    )
    return InputError(f"Can't connect to the database in {variable}: {reason}.")


def failure_to_read(error: Exception, variable: str, url: URL, query: str, rows: int) -> Exception:
    if isinstance(error, DBAPIError) and error.connection_invalidated:
        return ConnectionError(
            f"the connection to the database in {variable} was lost after {rows:,} rows. Run again"
        )
    cause = _driver_error(error)
    # PostgreSQL's drivers go on to quote the query, with the cursor's declaration in front.
    said = re.sub(r"\nLINE \d+:.*\n *\^", "", _words(cause))
    said = " ".join(_masked(said, url, query).split())[:_MOST_CHARACTERS].rstrip(".")
    return InputError(f"The query failed on the database in {variable}: {said or type(cause).__name__}.")


def _driver_error(error: Exception) -> BaseException:
    return error.orig if isinstance(error, DBAPIError) and error.orig else error


def _words(cause: BaseException) -> str:
    """MySQL's drivers give a number and a message, which `str` would put in further quotes."""
    return " ".join(map(str, cause.args))


def _masked(text: str, url: URL, query: str) -> str:
    """A word that the query spells too is left, such as a table with its database's name: it is no secret."""
    options = [value for values in url.normalized_query.values() for value in values]
    whole = {str(part) for part in (url.username, url.password, url.host, url.port, url.database) if part}
    # A server may name only the first part of a host or a user, and a driver the end of a path.
    places = (url.username, url.host, PurePath(url.database or "").name, *options)
    pieces = {
        piece for place in places for piece in re.split(r"[./\\@:;=,{}]", place or "") if len(piece) > 2
    }
    parts = {
        spell(part) for part in (*whole, *options, *pieces) for spell in (str, quote, quote_plus) if part
    }
    for part in sorted(parts, key=len, reverse=True):
        word = re.compile(rf"(?<![^\W_]){re.escape(part)}(?![^\W_])", re.IGNORECASE)
        if not word.search(query):
            text = word.sub(_MASK, text)
    return re.sub(_ADDRESS, _MASK, text)
