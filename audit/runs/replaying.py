"""`verify --replay`: a run computed again as of its recorded date, from the files that a validator has."""

from dataclasses import replace
from pathlib import Path

from audit.config.reader import ConfigFile, read_config
from audit.config.schema import Config
from audit.errors import InputError, listing
from audit.record.folders import folder_stamp, run_order
from audit.record.latest import dated_runs, manifest_of, split_latest
from audit.record.replay import compare_replay
from audit.record.stored import read_results
from audit.record.verifying import Verification
from audit.runs.running import compute_results
from audit.sections.comparison.result import Comparison
from audit.sections.results import Results

# Besides the comparison itself: its examples are reconciled too, and its gates count in the rest.
_NEEDS_BASELINE = {"comparison", "integrity", "status", "frameworks"}


def replay_run(source: Path, config: Path, jobs: int | None, found: Verification) -> None:
    """Adds its findings to those of `verify`."""
    config_file = read_config(config)
    try:
        _replay(read_results(source), config_file, jobs, found)
    except InputError as error:
        if not found.problems:
            raise
        found.problems.append(f"Replay wasn't possible: {' '.join(error.problems)}")


def _replay(recorded: Results, config_file: ConfigFile, jobs: int | None, found: Verification) -> None:
    config, left_out = config_file.config, set()
    if config_file.sha256 != recorded.provenance.config_sha256:
        same = config_file.public_settings() == recorded.provenance.settings
        settings = "but its settings are the same" if same else "and its settings differ"
        found.notes.append(f"Replay: the config isn't the recorded file, {settings}.")

    baseline = _recorded_baseline(config, recorded)
    if recorded.comparison and baseline is None:
        left_out |= _NEEDS_BASELINE
        found.notes.append(
            f"Replay: the baseline, the run of {recorded.comparison.old.created:%Y-%m-%d %H:%M} UTC, isn't here, "
            "so the comparison and the gates on it weren't replayed. For those, set baseline to that run or its PDF."
        )
    absent = [
        name
        for name in config.report.frameworks
        if name.lower().endswith((".yaml", ".yml")) and not Path(name).exists()
    ]
    if absent:
        left_out.add("frameworks")
        found.notes.append(
            f"Replay: without {listing(Path(name).name for name in absent)}, the regulatory index wasn't replayed."
        )
    frameworks = [name for name in config.report.frameworks if name not in absent]
    # No page is drawn, so nobody need have the logo or the templates.
    report = config.report.model_copy(update={"logo": None, "templates": None, "frameworks": frameworks})
    config = config.model_copy(update={"report": report})
    replayed = compute_results(
        replace(config_file, config=config),
        recorded.provenance.created,
        jobs,
        compared=baseline is not None,
        earlier=baseline,
    )
    compare_replay(recorded, replayed, found, left_out)


def _recorded_baseline(config: Config, recorded: Results) -> Path | None:
    """A baseline such as `latest` has moved on since. The run that it meant then was among its neighbours."""
    baseline, comparison = config.baseline, recorded.comparison
    if not (baseline and comparison):
        return None
    if named := split_latest(baseline):
        history = named[0]
    elif not baseline.exists():
        return None
    else:
        folder = (baseline if baseline.is_dir() else baseline.parent).resolve()
        if not run_order(folder.name) or _is_old_run(folder, comparison):
            return baseline
        history = folder.parent
    runs = [*dated_runs(history.resolve().parent / comparison.old.name), *dated_runs(history)]
    return next((run for run in runs if _is_old_run(run, comparison)), None)


def _is_old_run(run: Path, comparison: Comparison) -> bool:
    """Several runs can date from one second, so its verdict and inputs count too."""
    if not run.name.startswith(folder_stamp(comparison.old.created)) or not (manifest := manifest_of(run)):
        return False
    hashes = {None, *(entry["sha256"] for entry in manifest["inputs"].values())}
    return manifest["status"] == comparison.old.status and all(
        each.old in hashes for each in comparison.inputs
    )
