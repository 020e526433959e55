"""The `render` command: a stored run drawn again, perhaps with other notes or templates."""

import json
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError

from audit.config.typed import Format
from audit.errors import InputError, listing
from audit.record.folders import Destination
from audit.record.manifest import sha256
from audit.record.stored import parse_results, stored_bytes
from audit.record.writing import run_files
from audit.report.formats import require_support
from audit.report.notes.reading import read_notes
from audit.report.presentation import read_overrides, templates_sha256
from audit.results.inputs import RenderedFrom
from audit.sections.results import FORMAT, Results
from audit.version import __version__


def render_run(
    source: Path,
    out: Path,
    notes: Path | None = None,
    templates: Path | None = None,
    formats: str | None = None,
) -> Path:
    """`formats` is a list with commas. Without notes or templates, results.json is carried over byte for byte."""
    asked = None if formats is None else _formats(formats)
    destination = Destination(out)
    destination.check()
    stored = stored_bytes(source)
    results = parse_results(stored, source)
    asked = list(dict.fromkeys(asked or ["html", "pdf", *results.presentation.formats]))
    require_support(asked)
    presentation = results.presentation.model_copy(update={"formats": asked})
    results = results.model_copy(update={"presentation": presentation})
    if notes or templates:
        stored = _amended(stored, results, notes, templates)
        results = parse_results(stored, source)
    return destination.publish(run_files(results, stored), results.provenance.created)


def _formats(typed: str) -> list[Format]:
    try:
        return TypeAdapter(list[Format]).validate_python([name.strip() for name in typed.split(",")])
    except ValidationError as error:
        known = get_args(get_args(Format)[0])
        raise InputError(
            f"--formats: '{error.errors()[0]['input']}' isn't a format. "
            f"Choose among {listing(known)}, with commas between them."
        ) from None


def _amended(stored: bytes, results: Results, notes: Path | None, templates: Path | None) -> bytes:
    """The JSON itself is changed, since writing `results` would add today's defaults to an older run's record."""
    record: dict[str, Any] = json.loads(stored) | {
        "format": FORMAT
    }  # older formats lack the fields added here
    presentation, earlier = results.presentation, results.provenance.rendered_from
    if notes:
        record["notes"] = read_notes(notes, [check.code for check in results.checks]).model_dump(mode="json")
    if templates:
        presentation = presentation.model_copy(update={"templates": read_overrides(templates, "--templates")})
    record["presentation"] |= presentation.model_dump(include={"formats", "templates"})
    origin = RenderedFrom(
        results_sha256=earlier.results_sha256 if earlier else sha256(stored), version=__version__
    )
    record["provenance"] |= {
        "templates_sha256": templates_sha256(presentation),
        "rendered_from": origin.model_dump(),
    }
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
