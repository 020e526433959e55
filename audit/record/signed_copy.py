"""Adds the signed copy of the PDF to a run."""

from pathlib import Path
from typing import Any

from audit.errors import InputError
from audit.record.folders import locked, replace_file
from audit.record.manifest import PDF, RESULTS, SIGNED_PDF
from audit.record.signing import add_signature
from audit.record.stored import read_file
from audit.record.verifying import verify


def sign_run(folder: Path, signer: Any) -> Path:
    """A second signer's signature joins the first in the same file."""
    if not (folder / PDF).is_file():
        raise InputError(
            f"There is no {folder / PDF}. Give a run's folder: `model-audit render` makes one from a PDF or {RESULTS}."
        )
    signed = folder / SIGNED_PDF
    with locked(folder):
        if problems := verify(folder).problems:
            raise InputError(f"{folder} doesn't verify, so it wasn't signed. Restore it first.", *problems)
        replace_file(signed, add_signature(read_file(signed if signed.exists() else folder / PDF), signer))
    return signed
