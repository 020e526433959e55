"""Notes on audits that ended without a run, for the index. A model's next audit files its note away."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from audit.errors import InputError, TimeLimitError
from audit.progress import log
from audit.record.folders import folder_stamp, replace_file
from audit.record.owners import OWNER

SUFFIX = ".error.json"
ERRORS = "errors"  # in a history, the folder of its earlier notes


def note_attempt(history: Path, created: datetime, error: BaseException | None = None) -> None:
    """Stores only the kind of error, since a message can hold data and paths. No error means unfinished."""
    if error is None:
        ending = "unfinished"
    elif isinstance(error, InputError):
        ending = "bad_input"
    elif isinstance(error, TimeLimitError):
        ending = "out_of_time"
    else:
        ending = "stopped" if isinstance(error, KeyboardInterrupt) else "broke_down"
    note = {"name": history.name, "created": created.isoformat(), "ending": ending}
    with suppress(OSError):  # on a full disk, the audit's own error is the one to report
        history.parent.mkdir(parents=True, exist_ok=True)
        _file_away(history, created)
        replace_file(_note(history), json.dumps(note).encode() + b"\n")


@contextmanager
def ending_noted(history: Path, created: datetime) -> Iterator[None]:
    """Notes how the block failed, or clears the note, and brings the index up to date."""
    try:
        yield
    except BaseException as error:
        note_attempt(history, created, error)
        try:
            refresh_index(history.parent)
        except Exception as trouble:  # it must not hide the audit's own error
            log.warning("Couldn't update the index of %s: %s.", history.parent, trouble)
        raise
    with suppress(OSError):
        _note(history).unlink()
    refresh_index(history.parent)


def refresh_index(root: Path) -> None:
    from audit.record.history import refresh_history  # loads the libraries that draw

    refresh_history(root)


def _file_away(history: Path, created: datetime) -> None:
    """Moves another audit's note into the history. A folder given with --out must stay empty."""
    with suppress(OSError, ValueError, TypeError, KeyError):  # there is none, or it is someone else's file
        note = json.loads(_note(history).read_bytes())
        made = datetime.fromisoformat(note["created"])
        if (history / OWNER).exists() and (made, note["ending"]) != (created, "unfinished"):
            (history / ERRORS).mkdir(exist_ok=True)
            _note(history).replace(history / ERRORS / f"{folder_stamp(made)}.json")


def _note(history: Path) -> Path:
    return history.with_name(history.name + SUFFIX)
