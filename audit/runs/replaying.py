"""`verify --replay`: a run computed again as of its recorded date, from the files that a validator has."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import yaml

from audit.config.copying import with_settings
from audit.config.reader import ConfigFile, read_config
from audit.config.schema import Config, ModelConfig
from audit.config.typed import is_registry_uri
from audit.data.loading.queried_labels import labelled_as_recorded
from audit.data.loading.tables import reading_only
from audit.errors import InputError, listing
from audit.record.folders import folder_stamp, run_order
from audit.record.latest import dated_runs, manifest_of, split_latest
from audit.record.replay.comparing import compare_results
from audit.record.replay.excuses import Excuse, following_sections
from audit.record.replay.inputs import compare_inputs
from audit.record.replay.refits import refitted_benchmarks
from audit.record.stored import parse_results, stored_bytes
from audit.record.verifying import Verification
from audit.results.inputs import Provenance
from audit.runs.child import within
from audit.runs.first_release import settings_asked_for, with_old_defaults
from audit.runs.recorded_files import recorded_files
from audit.runs.running import compute_results
from audit.sections.comparison.result import Comparison
from audit.sections.results import Results
from audit.version import __version__

Pinned = TypeVar("Pinned", bound=ModelConfig)


def replay_run(
    source: Path, config: Path, jobs: int | None, found: Verification, overrides: Sequence[str] = ()
) -> None:
    """Adds its findings to `found`, which holds those of `verify`. `source` is a run's folder or its PDF."""
    config_file = read_config(config, overrides=overrides)
    try:
        content = stored_bytes(source)
        _replay(parse_results(content, source), json.loads(content), config_file, jobs, found)
    except InputError as error:
        if not found.problems:
            raise
        found.problems.append(f"Replay wasn't possible: {' '.join(error.problems)}")


def _replay(
    recorded: Results, stored: dict[str, Any], config_file: ConfigFile, jobs: int | None, found: Verification
) -> None:
    config, made = config_file.config, recorded.provenance
    _compare_configs(config_file, made, found)
    baseline = _recorded_baseline(config, recorded)
    absent = [
        name
        for name in config.report.frameworks
        if name.lower().endswith((".yaml", ".yml")) and not Path(name).exists()
    ]
    frameworks = [name for name in config.report.frameworks if name not in absent]
    # No page is drawn, so nobody need have the logo, the templates or the notes.
    pageless = dict.fromkeys(["notes", "report.logo", "report.templates", "report.word_template"])
    pageless |= {"report.frameworks": frameworks}
    version = _recorded_version(config, recorded, found)
    config_file = replace(config_file, config=with_settings(config, pageless | version))

    version_differs = (
        f"Replay: the versions differ. The run was made by model-audit {made.version}, and this is {__version__}. "
        "The changelog lists the faults fixed between them; to repeat the run as it was, use its own version."
    )
    other_version = [version_differs] if made.version != __version__ else []
    try:
        replayed = _computed(config_file, recorded, baseline, jobs, found)
    except InputError as error:
        raise InputError(*error.problems, *other_version) from None

    left_out = list(refitted_benchmarks(recorded, replayed, config.gates, found))
    if recorded.comparison and baseline is None:
        left_out += _without_baseline(recorded, replayed, recorded.comparison, found)
    if absent:
        left_out.append(
            Excuse("frameworks", fields=["frameworks"], names={Path(name).stem for name in absent})
        )
        files = listing(Path(name).name for name in absent)
        found.notes.append(f"Replay: without {files}, that part of the regulatory index wasn't replayed.")
    compare_inputs(recorded, replayed, found)
    earlier_problems = len(found.problems)
    compare_results(
        stored=stored,
        recorded=recorded,
        replayed=replayed,
        gates=config.gates,
        left_out=left_out,
        found=found,
    )
    if len(found.problems) > earlier_problems:
        found.problems += other_version


def _compare_configs(config_file: ConfigFile, made: Provenance, found: Verification) -> None:
    # The keys as they were given, since leaving one out can differ from writing its default.
    same = yaml.safe_load(config_file.public_yaml()) == yaml.safe_load(made.config)
    given = {each.key for each in config_file.overrides}
    lacking = listing(f"--set {key}" for key in made.overridden if key not in given)
    advice = (
        f"The run was made with {lacking}. Give verify the same, or replay the run's own config.yaml, "
        "which holds the values that were in force."
    )
    if config_file.sha256 != made.config_sha256:
        settings = "but its settings are the same" if same else "and its keys or their values differ"
        found.notes.append(f"Replay: the config isn't the recorded file, {settings}.")
        if lacking and not same and config_file.file == made.config_file:
            found.notes.append(advice)
    elif lacking and not given:
        raise InputError(advice)
    elif given and not same:
        found.notes.append("Replay: with --set, the config's keys or their values differ from the run's.")


def _recorded_version(config: Config, recorded: Results, found: Verification) -> dict[str, Any]:
    """The settings that name the registry's versions that were used, since an alias may have moved on."""
    settings, challengers = recorded.provenance.settings, dict(config.challengers)

    def pinned(model: Pinned, file: str | None, recorded_path: str | None) -> Pinned:
        asked, used = model.path, Path(file or "")
        if not (asked and is_registry_uri(used)) or asked == used or asked.as_posix() != recorded_path:
            return model
        found.notes.append(f"Replay: it used {used.as_posix()}, which {asked.as_posix()} was at the time.")
        return model.model_copy(update={"path": used})

    for each in recorded.challengers:
        if each.source and each.name in challengers:
            path = settings["challengers"][each.name]["path"]
            challengers[each.name] = pinned(challengers[each.name], each.source.file, path)
    model = pinned(config.model, recorded.model.file, settings["model"].get("path"))
    return {"model": model, "challengers": challengers}


def _computed(
    config_file: ConfigFile, recorded: Results, baseline: Path | None, jobs: int | None, found: Verification
) -> Results:
    of_first_release = "revisions" not in recorded.provenance.model_fields_set
    config = with_old_defaults(config_file.config, recorded) if of_first_release else config_file.config
    files = recorded_files(config, recorded, found)
    sides = {"path": recorded.data.test, "train": recorded.data.train}
    sources = {key: source for key, source in sides.items() if source}
    while True:
        try:
            compute = partial(
                compute_results,
                replace(config_file, config=config),
                created=recorded.provenance.created,
                jobs=jobs,
                compared=baseline is not None,
                earlier=baseline,
            )
            compute = partial(labelled_as_recorded, sources, compute)
            return within(config.time_limit, partial(reading_only, files, compute))
        except InputError as error:
            if not (of_first_release and (assumed := settings_asked_for(error, config, recorded))):
                raise
            config = with_settings(config, assumed)
            found.notes.append(
                f"Replay: this version would ask for {listing(assumed)}. It took what the run had assumed, "
                "which doesn't show that the assumption was right."
            )


def _without_baseline(
    recorded: Results, replayed: Results, comparison: Comparison, found: Verification
) -> list[Excuse]:
    found.notes.append(
        f"Replay: the baseline, the run of {comparison.old.created:%Y-%m-%d %H:%M} UTC, isn't here, "
        "so the comparison and the gates on it weren't replayed. For those, set baseline to that run or its PDF."
    )
    gates = [check.code for check in recorded.checks if check.section == "comparison"]
    return [
        # The baseline's examples are explained again, so they count in the reconciliation's figures.
        Excuse("comparison", fields=["comparison", "integrity"], checks=gates),
        following_sections(recorded, replayed, ["comparison"]),
    ]


def _recorded_baseline(config: Config, recorded: Results) -> Path | None:
    """The baseline that the run used. `latest` has moved on since, so it is looked for among that history's runs."""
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
