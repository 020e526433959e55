"""manifest.json: what went into a run, and the hash of everything that came out."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from audit.report.index.describing import index_entry
from audit.sections.results import Results

MANIFEST = "manifest.json"
RESULTS = "results.json"
CONFIG = "config.yaml"
HTML = "report.html"
PDF = "report.pdf"
DOCX = "report.docx"
SIGNED_PDF = "report.signed.pdf"

Manifest = dict[str, Any]


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def input_hashes(results: Results) -> dict[str, dict[str, Any]]:
    provenance, data = results.provenance, results.data
    inputs = {
        **({} if results.model.absent else {"model": (results.model.file, results.model.sha256)}),
        **{role: (source.file, source.sha256) for role, source in data.sources.items()},
        "config": (provenance.config_file, provenance.config_sha256),
        "templates": (None, provenance.templates_sha256),
    }
    if results.notes:
        inputs["notes"] = results.notes.file, results.notes.sha256
    if provenance.rendered_from:
        inputs["rendered_from"] = RESULTS, provenance.rendered_from.results_sha256
    hashes: dict[str, dict[str, Any]] = {
        role: {"file": file, "sha256": digest} for role, (file, digest) in inputs.items()
    }
    for role, source in data.sources.items():
        if source.files:
            hashes[role]["files"] = source.files
    models = [("model", "code", results.model.origin, provenance.settings["model"])]
    for each in results.challengers:
        if each.source and each.source.file:
            role, settings = f"challenger {each.name}", provenance.settings["challengers"][each.name]
            hashes[role] = {"file": each.source.file, "sha256": each.source.sha256}
            models.append((role, f"code of {role}", each.source.origin, settings))
    for role, code_role, origin, settings in models:
        if origin.files:
            hashes[role]["files"] = origin.files
        if origin.code:
            hashes[code_role] = {"file": settings["code"], "sha256": origin.code_sha256, "files": origin.code}
    return hashes


def manifest_bytes(results: Results, files: Mapping[str, bytes]) -> bytes:
    recorded = {"name", "created", "version", "libraries", "seed", "settings"}
    return _with_checksum(
        {
            "format": results.format,
            "status": results.status,
            "inputs": input_hashes(results),
            "files": {name: sha256(files[name]) for name in sorted(files)},
            **results.provenance.model_dump(mode="json", include=recorded),
            "summary": index_entry(results).model_dump(mode="json"),  # all that the index needs to read
        }
    )


def parse_manifest(content: bytes) -> Manifest | None:
    """None if any byte has changed since the manifest was written."""
    body, _, checksum = content.rpartition(b',\n  "checksum": "')
    try:
        manifest = json.loads(content)
        del manifest["checksum"]
        # Hashing the bytes as they are is many times faster than writing the JSON again.
        whole = checksum == sha256(body + b"\n}\n").encode() + b'"\n}\n' and isinstance(
            manifest["files"], dict
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return manifest if whole else None


def _with_checksum(manifest: Manifest) -> bytes:
    """The checksum tells damage to the manifest from damage to a file that it lists."""
    return _dump({**manifest, "checksum": sha256(_dump(manifest))})


def _dump(manifest: Manifest) -> bytes:
    return (json.dumps(manifest, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()
