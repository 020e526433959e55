"""Checks a run's folder, or its PDF alone, against the hashes and signatures that it carries."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from audit.errors import InputError
from audit.record import pack
from audit.record.manifest import (
    CONFIG,
    MANIFEST,
    PDF,
    RESULTS,
    SIGNED_PDF,
    Manifest,
    parse_manifest,
    sha256,
)
from audit.record.signing import Signature, read_signatures
from audit.record.stored import read_file


@dataclass
class Verification:
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    signatures: list[Signature] = field(default_factory=list)

    @property
    def proven(self) -> str:
        """What a verification without problems shows, and what it doesn't."""
        if any(signature.trusted for signature in self.signatures):
            return "nothing checked here has changed since a signer whom you trust signed it."
        if self.signatures:
            return (
                "nothing checked here has changed since it was signed, but not who signed: anyone can make "
                "a certificate in any name. To check that, give a certificate you trust with --trust."
            )
        return (
            "no accidental change. Hashes don't catch someone who also rewrote the manifest: "
            "only a signature does, and there is none."
        )


def verify(source: Path, trust: Sequence[Path] = ()) -> Verification:
    """With `trust`, every signature must lead to one of those certificates, and there must be one."""
    found = Verification()
    if source.is_dir():
        _check_folder(source, trust, found)
    else:
        pdf = read_file(source)
        if b"%PDF" not in pdf[:8] and not pdf.rstrip().endswith(b"%%EOF"):
            raise InputError(f"{source} isn't a PDF. Give a run's folder or its PDF.")
        if _check_pdf(source.name, pdf, trust, found):
            found.notes.append(f"{source.name} and its attachments match their hashes.")
    if trust and not found.signatures:
        found.problems.append("There is no signature to check against --trust.")
    return found


def _check_folder(folder: Path, trust: Sequence[Path], found: Verification) -> None:
    if not any((folder / name).exists() for name in (MANIFEST, RESULTS, PDF)):
        raise InputError(f"{folder} isn't a run: it has no {MANIFEST}. Give a run's folder or its PDF.")
    present = {
        path.relative_to(folder).as_posix(): _file_hash(path)
        for path in sorted(folder.rglob("*"))
        if path.is_symlink() or not path.is_dir()
    }
    manifest = parse_manifest(read_file(folder / MANIFEST)) if present.get(MANIFEST) else None
    if manifest is None:
        state = "changed" if MANIFEST in present else "removed"
        found.problems.append(f"{MANIFEST} was {state}, so the other files can't be checked.")
        return
    found.problems += _changes(manifest["files"], present)
    if not found.problems:
        found.notes.append(f"All {len(manifest['files'])} files match {MANIFEST}, and none was added.")

    # The copy of the manifest inside a PDF is what a signature covers, so the folder's must agree with it.
    intact = present.get(PDF) and present[PDF] == manifest["files"].get(PDF)
    for name in [PDF] * bool(intact) + [SIGNED_PDF] * (SIGNED_PDF in present):
        pdf = read_file(folder / name)
        if attached := _check_pdf(name, pdf, trust, found):
            files = {**attached["files"], PDF: sha256(pack.sealed_part(pdf) or b"")}
            found.problems += _disagreements(name, {**attached, "files": files}, manifest)


def _file_hash(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _changes(recorded: dict[str, str], present: dict[str, str | None]) -> Iterator[str]:
    for name, digest in recorded.items():
        if present.get(name) != digest:
            yield f"{name} was {'changed' if name in present else 'removed'}."
    for name in present:
        if name not in recorded and name not in (MANIFEST, SIGNED_PDF):
            yield f"{name} was added."


def _disagreements(pdf_name: str, attached: Manifest, manifest: Manifest) -> Iterator[str]:
    if attached != manifest:
        yield f"{MANIFEST} differs from the copy inside {pdf_name}: one was rewritten, or is another run's."
    for name in sorted({*attached["files"], *manifest["files"]}):
        if attached["files"].get(name) != manifest["files"].get(name):
            yield f"{name} isn't as {pdf_name} records it."


def _check_pdf(name: str, pdf: bytes, trust: Sequence[Path], found: Verification) -> Manifest | None:
    """The attached manifest, if the PDF is as it was written but for signatures."""
    original = pack.sealed_part(pdf)
    if original is None:
        found.problems.append(f"{name} was changed, or wasn't written by model-audit.")
        return None
    if (original != pdf or name == SIGNED_PDF) and not _check_signatures(name, pdf, original, trust, found):
        return None
    attached = pack.attachments(original)
    manifest = parse_manifest(attached.get(MANIFEST, b""))
    if manifest is None or any(
        sha256(attached.get(file, b"")) != manifest["files"].get(file) for file in (CONFIG, RESULTS)
    ):
        found.problems.append(f"{name}: the attachments were changed.")
        return None
    return manifest


def _check_signatures(
    name: str, pdf: bytes, original: bytes, trust: Sequence[Path], found: Verification
) -> bool:
    signatures = read_signatures(pdf, original, trust)
    if not signatures:
        found.problems.append(f"{name} was changed: it has no readable signature that accounts for that.")
    for signature in signatures:
        if signature.fault:
            found.problems.append(f"{name} {signature.fault} (signature of {signature.signer}).")
        elif trust and not signature.trusted:
            found.problems.append(f"{name}: {signature}")
        else:
            found.notes.append(f"{name}: {signature}")
    found.signatures += signatures
    return bool(signatures) and not any(signature.fault for signature in signatures)
