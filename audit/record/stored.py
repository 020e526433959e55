"""results.json, written and read."""

import json
from pathlib import Path

from pydantic import ValidationError

from audit.errors import InputError
from audit.record import pack
from audit.record.manifest import MANIFEST, RESULTS, parse_manifest, sha256
from audit.sections.results import FORMAT, Results

_WANTED = "Give a run's folder, its results.json or its PDF."


def results_bytes(results: Results) -> bytes:
    return results.model_dump_json(by_alias=True).encode() + b"\n"


def read_results(source: str | Path) -> Results:
    """From a run's folder, its results.json or its PDF."""
    return parse_results(stored_bytes(Path(source)), Path(source))


def stored_bytes(source: Path) -> bytes:
    """The run's results.json, refused if it no longer matches the manifest that came with it."""
    if source.is_dir():
        held = {name: read_file(source / name) for name in (RESULTS, MANIFEST) if (source / name).exists()}
    elif (content := read_file(source)).startswith(b"%PDF"):
        held = pack.attachments(content)
    else:
        return content
    if RESULTS not in held:
        raise InputError(f"{source} holds no readable {RESULTS}. {_WANTED}")
    manifest = parse_manifest(held.get(MANIFEST, b""))
    if manifest and manifest["files"].get(RESULTS) != sha256(held[RESULTS]):
        raise InputError(
            f"{source}: {RESULTS} has changed since the run. Restore it or, to use it as it is, "
            "give the path of the file itself."
        )
    return held[RESULTS]


def parse_results(content: bytes, source: Path) -> Results:
    try:
        stored = json.loads(content)
        newer = stored["format"] > FORMAT
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(f"{source} is damaged, or isn't the results of a run. {_WANTED}") from None
    if newer:
        raise InputError(
            f"{source} is in format {stored['format']}, and this version of model-audit reads up to "
            f"format {FORMAT}. Upgrade model-audit."
        )
    try:
        return Results.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{source}: can't read '{'.'.join(map(str, first['loc']))}' ({first['msg']}). "
            "Restore the file or, if a later model-audit wrote it, upgrade."
        ) from None


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from None
