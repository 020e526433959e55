"""Explanations of all rows, in partitions that need nothing from each other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from audit.arrays import Ints
from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.data.inputs import StreamedInputs
from audit.data.patterns import with_derived
from audit.data.scored import Scored, score
from audit.explainers.attribution import (
    Attributor,
    by_group,
    classes_to_explain,
    explain_rows,
    for_classes,
    groups_in,
    pattern_columns,
)
from audit.explainers.background import Candidates
from audit.explainers.fidelity import Called, call
from audit.explainers.shapley import as_explained, shap_explainer
from audit.models.model import Model
from audit.results.integrity import Reconciliation
from audit.sections.explanations import background_from, background_source
from audit.sections.reasons.reasoner import Reasoner
from audit.sections.reasons.reference import reference_rows
from audit.sections.reconciliation.result import Integrity
from audit.sections.setting import explained_class, policy_of
from audit.stats.policy import Policy
from audit.stats.sampling import take
from audit.threads import slices

_PARTITION_ROWS = 32_768  # with fewer, the threads spend much of their time starting and waiting
_MULTICLASS_PARTITION_ROWS = 8192  # each row has a score for every class
_SLOW_PARTITION_ROWS = 64
_REASON_FIELDS = {
    "text": pa.string(),
    "code": pa.string(),
    "factor": pa.string(),
    "contribution": pa.float64(),
}
_DOUBT_FIELDS = {"error": pa.float64(), "uncertain": pa.bool_()}


@dataclass(frozen=True)
class Job:
    """All that a worker needs besides the rows."""

    model: Model
    config: Config
    policy: Policy
    groups: dict[str, list[int]]
    explained_class: int | None
    methods: dict[str, Attributor]
    reasoner: Reasoner | None
    only: Sequence[int] | None = None  # the positions of the rows to explain, if not all


class Partition(NamedTuple):
    table: pa.Table | None  # None if it holds none of the rows to explain
    integrity: Integrity


def learned_from_all(inputs: StreamedInputs) -> Model:
    """A rule in the model's steps may touch only a late row."""
    model = inputs.model
    for batch in inputs.test if model.learn else ():
        model = model.learned(batch.X)
    return model


def job_for(inputs: StreamedInputs, model: Model, only: Sequence[int] | None = None) -> Job:
    """Draws the same background and reference rows as an audit of the same config."""
    config, policy = inputs.config, policy_of(inputs)
    seen = as_explained(model, config.shap.of)
    groups = pattern_columns(with_derived(inputs.patterns, model), model.players)
    source = background_source(seen, config)
    audited = Candidates(inputs.test, config.seed)
    behind = Candidates(inputs.train, config.seed) if source == "train" and inputs.train else audited
    background = background_from(behind, seen, config) if source else None
    methods = {"shap": Attributor(*shap_explainer(seen, background, config.seed), seen)}
    if lorax := model.route.lorax():
        methods = {"lorax": Attributor(lorax, "lorax", model), **methods}
    reasoner = None
    if config.reasons:
        reasoner = Reasoner(model, policy, config, groups, reference_rows(model, policy, audited, config))
    return Job(
        model=model,
        config=config,
        policy=policy,
        groups=groups,
        explained_class=explained_class(inputs),
        methods=methods,
        reasoner=reasoner,
        only=only,
    )


def partitions(batches: Iterable[Dataset], job: Job) -> Iterator[Dataset]:
    """The rows in parts whose size depends only on the model, so that a cluster and one machine compute the
    same bits.
    """
    size = _PARTITION_ROWS if job.model.outputs == 1 else _MULTICLASS_PARTITION_ROWS
    if job.methods["shap"].model.route.calls_only:
        size = _SLOW_PARTITION_ROWS
    for batch in batches:
        for rows in slices(len(batch), size):
            start = batch.start + rows.start
            # Where the audit reads the model's structure, every row tests that reading, as it does in a run.
            if (
                job.only is None
                or not job.model.route.calls_only
                or any(0 <= at - start < size for at in job.only)
            ):
                yield Dataset(take(batch.X, rows), take(batch.ids, rows), batch.source, start=start)


def decided(job: Job, rows: Dataset, called: Called) -> tuple[dict[str, Any], Ints, Reconciliation | None]:
    """The columns of scores, decisions and reasons; each row's class; and how well the reasons add up."""
    model = job.model
    scored = score(model, rows, called.prediction, job.policy)
    classes = classes_to_explain(model, rows.X, job.explained_class, scored.decided)
    output, prediction = for_classes(model, called, classes)
    columns: dict[str, Any] = {"prediction": prediction, "output": output}
    if scored.decided is not None:
        labels = pa.array(model.classes, pa.string())
        columns = {"class": labels.take(classes), **columns, "decision": labels.take(scored.decided)}
    if scored.adverse is not None:
        columns["adverse"] = scored.adverse
    reasons, reconciled = _reasons(job.reasoner, called, scored) if job.reasoner else ({}, None)
    columns |= reasons
    if card := model.route.points:
        points = card.of(rows.X)
        columns["points"] = card.base + points.sum(axis=1)
        columns |= {f"points:{name}": points[:, at] for at, name in enumerate(model.players)}
    return columns, classes, reconciled


def explain_partition(job: Job, rows: Dataset) -> Partition:
    called, fidelity = call(job.model, rows.X)
    positions = rows.start + np.arange(len(rows))
    if job.only is not None:
        kept = np.flatnonzero(np.isin(positions, job.only))
        if not len(kept):
            return Partition(None, Integrity(fidelity=fidelity))
        called, positions = called.take(kept), positions[kept]
        rows = Dataset(called.X, take(rows.ids, kept), rows.source)
    reconciled: dict[str, Reconciliation | None] = {}
    columns, classes, reconciled["reasons"] = decided(job, rows, called)
    for method, (explainer, _, seen) in job.methods.items():
        groups = groups_in(seen, job.groups)
        explained = explain_rows(explainer, seen, called, classes, groups)
        reconciled[method] = explained.reconcile()
        columns |= {f"{method}_base": explained.base, f"{method}_residual": explained.residual}
        for prefix, names, figures in [
            (method, seen.players, explained.values),
            (f"{method}_pattern", groups, by_group(explained.values, groups)),
            (f"{method}_error", seen.players, explained.error),
            (f"{method}_pattern_error", groups, explained.group_error),
        ]:
            if figures is not None:
                columns |= {f"{prefix}:{name}": figures[:, at] for at, name in enumerate(names)}
    ids = {
        f"id:{name}" if name in columns or name == "row" else name: pa.array(part, pa.string())
        for name, part in rows.ids.items()
        if name not in job.config.report.redact
    }
    table = pa.table({"row": positions, **ids, **columns})
    return Partition(table, Integrity(**reconciled, fidelity=fidelity))


def _reasons(
    reasoner: Reasoner, called: Called, scored: Scored
) -> tuple[dict[str, Any], Reconciliation | None]:
    assert scored.adverse is not None and reasoner.config.reasons
    adverse = np.flatnonzero(scored.adverse)
    fields = _REASON_FIELDS | ({"points": pa.float64()} if reasoner.model.route.points else {})
    fields |= _DOUBT_FIELDS if reasoner.estimates else {}
    ranked = reasoner.rank(called.take(adverse)) if len(adverse) else None
    columns = {}
    for place in range(min(reasoner.config.reasons.top, len(reasoner.factors))):
        having, given = reasoner.in_place(ranked, place) if ranked else (adverse, {})
        # For each row, its position among those that have such a reason.
        positions = np.full(len(called.X), -1)
        positions[adverse[having]] = np.arange(len(having))
        spread = pa.array(positions, mask=positions < 0)
        for field, kind in fields.items():
            columns[f"reason_{place + 1}_{field}"] = pa.array(given.get(field, []), kind).take(spread)
    return columns, ranked.explained.reconcile() if ranked else None
