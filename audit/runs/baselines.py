"""Which run a baseline of `latest` means."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audit.config.reader import ConfigFile
from audit.progress import log
from audit.record.folders import Destination
from audit.record.latest import past_runs, split_latest
from audit.record.owners import REPORTS

if TYPE_CHECKING:
    from audit.data.inputs import Inputs
    from audit.data.scores_alone import ScoresAlone
    from audit.monitoring.timeline import PastRun


def baseline_options(
    config_file: ConfigFile, destination: Destination, past: Sequence["PastRun"], created: datetime
) -> dict[str, Any]:
    """Tells `prepare` whether there is a run to compare with. `past` has the runs at the destination."""
    baseline, where = config_file.config.baseline, config_file.where("baseline")
    if baseline is None or (named := split_latest(baseline)) is None:
        return {"compared": baseline is not None}
    history, file = named
    stem = Path(config_file.file or config_file.name).stem
    if destination.dated:
        # For cards.yaml, reports/cards/latest means its own history, even if another cards.yaml took that folder.
        own = history.resolve() in (destination.path.resolve(), destination.path.with_name(stem).resolve())
    else:
        # A run with --out adds nothing to its history, which a fresh workspace therefore lacks.
        own = history.parent.name == REPORTS.name and stem in history.name
    history, runs = (
        (destination.path, past) if own and destination.dated else (history, past_runs(history, created))
    )
    if runs:
        return {"earlier": LatestBaseline(history.absolute(), file, runs, own, created, where)}
    if own:
        log.warning("%s: %s has no earlier run, so there is no baseline yet.", where, history)
    return {"compared": not own}


@dataclass(frozen=True)
class LatestBaseline:
    """The choice waits for the rows, since it depends on their date."""

    history: Path  # absolute, as a cluster's worker has a working directory of its own
    file: str  # inside the run's folder, if the config names one
    runs: Sequence["PastRun"]
    own: bool  # whether it is the audited model's history
    created: datetime
    where: str  # the key's place in the config

    def chosen_for(self, inputs: "Inputs | ScoresAlone") -> Path | None:
        """The newest run that passed, of those with earlier data. None if no run has earlier data."""
        from audit.data.inputs import Inputs
        from audit.data.scored import measurable
        from audit.monitoring.timeline import Timeline
        from audit.sections.data.data_date import data_date

        rows, sha256 = (
            (inputs.test, inputs.loaded.sha256) if isinstance(inputs, Inputs) else (inputs.test.data, None)
        )
        day = data_date(rows.dates, inputs.config, self.created.date())
        slot = Timeline(self.runs).slot(day, self.created, sha256)
        runs = [point[-1] for point in slot.earlier]
        # An object has no hash that would tell a rerun from a retrained model.
        if not self.own or (isinstance(inputs, Inputs) and not sha256 and not slot.later):
            runs += slot.replaced
        if not runs:
            log.warning("%s: no run has earlier data, so there is no baseline.", self.where)
            return None
        # Nights that passed while their labels were still to come have no performance to compare with.
        labelled = [run for run in runs if run.entry.labelled] if measurable(rows).any() else []
        which = " with labels" if 0 < len(labelled) < len(runs) else ""
        runs = labelled or runs
        if passed := [run for run in runs if run.entry.status == "pass"]:
            run = self.history / passed[-1].folder
            earlier = " before this data" if slot.later or slot.replaced else ""
            log.info("The baseline is %s, the newest run%s that passed%s.", run, which, earlier)
        else:
            # With no baseline, a gate on a change could never pass. Against the newest run, a drop would fail
            # once and then be accepted. So the oldest run is used.
            run = self.history / runs[0].folder
            log.warning(
                "%s: no run%s has passed yet, so the baseline is the oldest, %s.", self.where, which, run
            )
        return run / self.file
