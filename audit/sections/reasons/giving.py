"""Reasons for a sample of the adverse decisions, and for every example among them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from audit.explainers.attribution import Explained
from audit.sections.examples.choosing import example_rows
from audit.sections.explanations import candidates
from audit.sections.reasons.reasoner import Reasoner
from audit.sections.reasons.reference import reference_rows
from audit.sections.reasons.result import Reason, ReasonsSummary
from audit.sections.subject import ModelSubject
from audit.stats.sampling import pick
from audit.threads import slices

_BATCH_ROWS = 65_536  # an additive model gives reasons for every adverse row, which may be millions


@dataclass(frozen=True)
class GivenReasons:
    summary: ReasonsSummary
    by_row: dict[int, list[Reason]]  # the examples'
    explained: Explained | None  # with each row's values summed into one, for the reconciliation


def give_reasons(subject: ModelSubject) -> GivenReasons | None:
    model, config, test = subject.model, subject.config, subject.test
    if config.reasons is None or "reasons" in config.skip:
        return None
    examples = subject.once(example_rows).all
    adverse = test.adverse
    assert adverse is not None
    reference = reference_rows(model, test.policy, subject.once(candidates)["test"], config)
    reasoner = Reasoner(model, test.policy, config, subject.patterns, reference)
    most = config.reasons.max_rows
    if "max_rows" not in config.reasons.model_fields_set:
        affordable = min(most, reasoner.model.default_rows("shap", interventional=True))
        most = len(adverse) if reasoner.model.route.whole_background else affordable
    sample = subject.capped("Reasons", np.flatnonzero(adverse), most)
    shown = examples[adverse[examples]]
    # With no adverse row, one other is ranked so that the arrays have their shapes. It isn't counted.
    rows = np.union1d(sample, shown) if adverse.any() else np.array([0])
    carried = reasoner.protected_players(test.data if adverse.any() else None)
    tallies, totals, by_row = [], [], dict[int, list[Reason]]()
    for batch in (rows[part] for part in slices(len(rows), _BATCH_ROWS)):
        ranked = reasoner.rank(subject.calls["test"].take(batch))
        tallies.append(reasoner.tally(ranked, np.flatnonzero(np.isin(batch, sample)), carried))
        totals.append(replace(ranked.explained, values=ranked.explained.values.sum(axis=1, keepdims=True)))
        places = np.flatnonzero(np.isin(batch, shown))
        by_row |= dict(zip(batch[places].tolist(), reasoner.reasons(ranked, places), strict=True))
    summary = reasoner.summarise(int(adverse.sum()), tallies, pick(test.data.weight, sample))
    return GivenReasons(summary, by_row, _joined(totals) if adverse.any() else None)


def _joined(parts: list[Explained]) -> Explained:
    arrays = [name for name, value in vars(parts[0]).items() if isinstance(value, np.ndarray)]
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in arrays
    }
    return replace(parts[0], **joined)
