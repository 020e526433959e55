"""A whole audit from Python."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr

from audit.runs.running import run_audit
from audit.sections.results import Results


class AuditRun(Results):
    """The results, exactly as results.json holds them, and the folder that they were written to."""

    _folder: Path = PrivateAttr()

    @property
    def folder(self) -> Path:
        return self._folder

    def __repr__(self) -> str:
        return f"AuditRun(title={self.title!r}, status={self.status!r}, folder={str(self.folder)!r})"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        from audit.report.notebook import summary_html

        return summary_html(self)


def run(
    config: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    model: Any = None,
    data: Any = None,
    train: Any = None,
    jobs: int | None = None,
) -> AuditRun:
    """Audits a model and writes the run's folder. A failed check doesn't raise: see `status`.

    `model`, `data` and `train` take objects in place of the config's paths.
    """
    results, folder = run_audit(config, out, model=model, data=data, train=train, jobs=jobs)
    finished = AuditRun.model_construct(**dict(results))
    finished._folder = folder
    return finished
