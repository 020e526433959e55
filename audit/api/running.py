"""A whole audit from Python."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr

from audit.runs.running import run_audit
from audit.sections.results import Results


class AuditRun(Results):
    """What `audit.run` returns: the fields of results.json as typed attributes, and the run's folder.

    Attributes
    ----------
    status : {"pass", "fail"}
        "fail" if any check fails the run.
    checks : list
        Each check's `code`, `status` and `message`.
    performance : dict
        By measure, its `value` on the audited rows, and the `low` and `high` ends of its 95% interval.
    folder : Path
        Where the report and the results were written.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = LinearRegression().fit(X, y)
    >>> config = {"data": {"target": "y"}, "report": {"formats": ["html"]}}
    >>> results = audit.run(config, model=model, data=X.assign(y=y))
    >>> round(results.performance["r2"].value, 2)
    0.52
    """

    _folder: Path = PrivateAttr()

    @property
    def folder(self) -> Path:
        return self._folder

    def __repr__(self) -> str:
        return f"AuditRun(title={self.title!r}, status={self.status!r}, folder={str(self.folder)!r})"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        from audit.report.document import notebook_summary

        return notebook_summary(self)


def run(
    config: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    model: Any = None,
    data: Any = None,
    train: Any = None,
    jobs: int | None = None,
) -> AuditRun:
    """Audits a model, and writes the report and its results to a folder.

    Parameters
    ----------
    config : str, Path or mapping
        A YAML config's path, or a mapping with the same keys.
    out : str or Path, optional
        A new or empty folder for the run. By default, a dated folder under `reports/`.
    model : estimator, str or Path, optional
        Used in place of `model.path`. An object has no file to hash, so use a path for a run that will be filed.
    data : DataFrame, array, str, Path or list of paths, optional
        The rows to audit, in place of `data.path`. A Polars frame, lazy or not, and a DuckDB relation are
        computed once, whole. `data.where` still applies.
    train : DataFrame, array, str, Path or list of paths, optional
        The training rows, in place of `data.train`.
    jobs : int, optional
        The most threads to use. By default, one for each core.

    Returns
    -------
    AuditRun
        A failed check doesn't raise an error, so look at its `status`.

    Raises
    ------
    InputError
        If the config, the model or the data can't be used.
    TimeoutError
        If the config's `time_limit` runs out. With that key the audit runs in a second process, so a model or
        rows that are given as objects must be ones that cloudpickle can copy.

    Examples
    --------
    >>> import audit
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = LinearRegression().fit(X, y)
    >>> config = {"data": {"target": "y"}, "report": {"formats": ["html"]}}
    >>> results = audit.run(config, "first-run", model=model, data=X.assign(y=y))
    >>> results.status, (results.folder / "report.html").exists()
    ('pass', True)
    """
    results, folder = run_audit(config, out, model=model, data=data, train=train, jobs=jobs)
    finished = AuditRun.model_construct(**dict(results))
    finished._folder = folder
    return finished
