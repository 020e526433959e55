"""The index over a folder of runs, and each model's `latest` link."""

from collections.abc import Iterator
from pathlib import Path

from audit.errors import InputError
from audit.progress import log
from audit.record.folders import replace_file, replace_link, run_order
from audit.record.manifest import MANIFEST
from audit.record.stored import read_results
from audit.report.index import index_html
from audit.results.run import Results

_SIGNATURE = b"\n<!-- written by model-audit -->\n"


def refresh_history(root: Path) -> None:
    """Whoever writes last looks again afterwards, so runs that finish together need no lock.

    The runs are safe by now, so trouble here is logged and fails none of them.
    """
    try:
        shown = None
        while (runs := _runs(root)) != shown:
            _link_latest(runs)
            _write_index(root, runs)
            shown = runs
    except OSError as error:
        log.warning("Couldn't update the index of %s: %s.", root, error.strerror)


def _runs(root: Path) -> list[Path]:
    """Each model's from oldest to newest."""
    dated = [found.parent for found in root.glob(f"*/*/{MANIFEST}") if run_order(found.parent.name)]
    single = [found.parent for found in root.glob(f"*/{MANIFEST}") if not found.parent.name.startswith(".")]
    return sorted(single) + sorted(dated, key=lambda run: (run.parent, run_order(run.name)))


def _link_latest(runs: list[Path]) -> None:
    for model, newest in {run.parent: run for run in runs if run_order(run.name)}.items():
        link = model / "latest"
        if link.exists() and not link.is_symlink():
            log.warning("%s isn't a link, so it was left as it is. The newest run is %s.", link, newest)
        elif link.resolve() != newest.resolve():
            try:
                replace_link(link, newest.name)
            except OSError as error:
                log.warning("Couldn't point %s at %s: %s.", link, newest.name, error.strerror)


def _write_index(root: Path, runs: list[Path]) -> None:
    index = root / "index.html"
    if index.exists() and not index.read_bytes().endswith(_SIGNATURE):
        log.warning("%s wasn't written by model-audit, so it was left as it is.", index)
    elif runs:
        replace_file(index, index_html(_readable(root, runs)).encode() + _SIGNATURE)


def _readable(root: Path, runs: list[Path]) -> Iterator[tuple[str, Results]]:
    for run in runs:
        try:
            yield run.relative_to(root).as_posix(), read_results(run)
        except InputError as error:
            log.warning("Left out of the index: %s", error)
