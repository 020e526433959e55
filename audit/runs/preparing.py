"""Everything that can be found wrong before anything slow runs."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from audit.config.reader import ConfigFile
from audit.config.schema import Config
from audit.data.challengers.loading import load_challengers
from audit.data.inputs import Inputs, load_inputs
from audit.data.level_names import level_names
from audit.data.scored import labelled_rows
from audit.data.scores_alone import ScoresAlone, has_scores_alone, load_scores
from audit.data.sources.frames import in_memory
from audit.data.sources.sql.query import each_query_once
from audit.errors import InputError
from audit.pipeline import Prepared
from audit.progress import log, stage
from audit.record.stored import read_results
from audit.report.notes.reading import read_notes
from audit.report.presentation import load_presentation
from audit.runs.baselines import LatestBaseline
from audit.sections.results import Results
from audit.sections.setting import policy_of
from audit.sections.stress.trying import try_scenarios
from audit.stats.policy import class_scores
from audit.stats.sampling import pick, take
from audit.stats.scorers import UndefinedMetric, make_scorer
from audit.verdict.judging import check_codes, preflight

_TRIAL_ROWS = 200


@each_query_once()
def prepare(
    config_file: ConfigFile,
    *,
    model: Any = None,
    data: Any = None,
    train: Any = None,
    compared: bool = True,
    earlier: Path | LatestBaseline | None = None,
) -> Prepared:
    """Objects stand in for the config's paths. One InputError lists every problem.

    Unless `compared`, the config's baseline isn't read. `earlier` is the run to read in its place.
    """
    problems: list[str] = []
    inputs: Inputs | ScoresAlone | None = None
    baseline, challengers, notes = None, [], None

    @contextmanager
    def collecting(key: str | None = None) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            problems.extend(
                f"{config_file.where(key)}: {found}" if key else found for found in error.problems
            )

    with stage("Reading the inputs"):
        data, train = in_memory(data), in_memory(train)
        with collecting():
            if has_scores_alone(config_file, model):
                further = partial(preflight, has_model=False)
                inputs = load_scores(config_file, data=data, train=train, further=further)
            else:
                inputs = load_inputs(config_file, model=model, data=data, train=train, further=preflight)
        config = inputs.config if inputs else config_file.config
        with collecting():
            challengers = load_challengers(config_file, inputs, data)
        with collecting("report"):
            presentation = load_presentation(config)
        with collecting():
            notes = read_notes(config.notes, check_codes(config)) if config.notes else None
        with collecting("baseline"):
            baseline = read_baseline(config, inputs, compared, earlier)
        if isinstance(inputs, Inputs) and "importance" not in config.skip:
            with collecting("importance.metric"):
                _try_metric(inputs)
        if inputs:
            with collecting():
                try_scenarios(inputs)
            problems += _naming_problems(inputs)
        if problems or not inputs:
            raise InputError(*problems)
    return Prepared(inputs, presentation, baseline, challengers, notes)


def read_baseline(
    config: Config,
    inputs: Inputs | ScoresAlone | None,
    compared: bool = True,
    earlier: Path | LatestBaseline | None = None,
) -> Results | None:
    """The run to compare with, if there is one. `compared` and `earlier` are as for `prepare`."""
    if isinstance(earlier, LatestBaseline):
        earlier = earlier.chosen_for(inputs) if inputs else None
        compared = earlier is not None
    return read_results(earlier or config.baseline) if config.baseline and compared else None


def _naming_problems(inputs: Inputs | ScoresAlone) -> list[str]:
    if isinstance(inputs, ScoresAlone):
        sides, classes = (
            [side.data for side in (inputs.test, inputs.train) if side],
            inputs.test.policy.classes,
        )
    else:
        sides, classes = [side for side in (inputs.test, inputs.train) if side], inputs.model.classes
    found = level_names(inputs.config, sides, classes)
    for column in found.unmatched:
        log.warning(
            f"data.values.{column}: no row has any of these levels. The level goes first, as in 1: Male."
        )
    return [
        f"{inputs.config_file.where('data.values', column)}: data.values.{column}: {fault}"
        for column, fault in found.problems
    ]


def _try_metric(inputs: Inputs) -> None:
    name, data, policy = inputs.config.importance.metric, inputs.test, policy_of(inputs)
    rows = labelled_rows(data.y)
    if name and data.y is not None and len(rows):
        one_of_each = np.unique(data.y[rows], return_index=True)[1][:_TRIAL_ROWS]
        rows = np.union1d(rows[:_TRIAL_ROWS], rows[one_of_each])
        scores = class_scores(inputs.model.predict(take(data.X, rows)), policy)
        with suppress(UndefinedMetric):
            make_scorer(
                name, policy, data.y[rows], pick(data.weight, rows), pick(data.exposure, rows), scores
            )
