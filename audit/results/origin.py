"""The files that a model came from, where its name and one hash don't say it all."""

import hashlib
from collections.abc import Mapping

from audit.config.schema import ScoreKind
from audit.results.base import Record


class ModelOrigin(Record):
    files: dict[str, str] = {}  # each one's SHA-256 by its path, for a model of several files
    code: dict[str, str] = {}  # the same for the modules that were imported from `model.code`
    other_versions: list[str] = []  # as in "pandas 2.2.1 (here 3.0.0)"

    @property
    def code_sha256(self) -> str | None:
        return joint_sha256(self.code) if self.code else None


class ChallengerSource(Record):
    """Where a named challenger's scores came from: a model's file, or a column."""

    file: str | None = None
    sha256: str | None = None
    origin: ModelOrigin = ModelOrigin()
    description: str | None = None
    features: list[str] = []
    unseen_levels: list[str] = []  # the features that consist mostly of levels which it never saw
    column: str | None = None
    scores: ScoreKind | None = None  # what the column holds
    notes: list[str] = []


def joint_sha256(hashes: Mapping[str, str]) -> str:
    """The SHA-256 of what `sha256sum` prints for the files, in the order of their paths."""
    lines = "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes))
    return hashlib.sha256(lines.encode(errors="surrogateescape")).hexdigest()


def version_warning(other_versions: list[str]) -> str:
    if not other_versions:
        return ""
    return (
        f"The model was saved with other versions than the audit's: {', '.join(other_versions)}. "
        "It may score differently here than in production. Stored scores in data.score can show whether it does."
    )
