"""The whole audit: score the rows, compute each section, judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from audit.config.notes import FiledNotes
from audit.data.challengers.challenger import Challenger
from audit.data.date_features import date_features
from audit.data.inputs import Inputs
from audit.data.patterns import with_derived
from audit.data.scored import deciding_by_policy, score
from audit.data.scores_alone import ScoresAlone
from audit.explainers.attribution import pattern_columns
from audit.explainers.fidelity import verify
from audit.progress import stage
from audit.record.provenance import data_info, model_info, provenance, scores_info
from audit.results.absence import Absence
from audit.results.inputs import About, Presentation
from audit.sections.listed import SECTIONS
from audit.sections.results import Results
from audit.sections.section import Section
from audit.sections.setting import explained_class, policy_of
from audit.sections.subject import ModelSubject, Subject
from audit.verdict.judging import judge


@dataclass(frozen=True)
class Prepared:
    """Inputs that have been read and found to fit each other."""

    inputs: Inputs | ScoresAlone
    presentation: Presentation
    baseline: Results | None
    challengers: Sequence[Challenger] = ()
    notes: FiledNotes | None = None


def compute(prepared: Prepared, created: datetime) -> Results:
    subject, results = begin(prepared, created)
    return judge(with_sections(results, subject), subject.config)


def begin(prepared: Prepared, created: datetime) -> tuple[Subject, Results]:
    """The scored rows, and results that so far only say what is audited."""
    inputs, config = prepared.inputs, prepared.inputs.config
    if isinstance(inputs, ScoresAlone):
        subject = Subject(config=config, test=inputs.test, train=inputs.train, baseline=prepared.baseline)
        model, data = scores_info(inputs), data_info(subject, {})
        patterns = inputs.patterns
    else:
        with stage("Scoring"):
            subject = _examine(inputs, prepared.baseline)
        model, data = model_info(inputs, subject), data_info(subject, inputs.unseen_levels)
        patterns = with_derived(inputs.patterns, subject.model)
    subject = replace(subject, challengers=prepared.challengers)
    results = Results(
        title=config.title,
        about=About(**config.about.model_dump()),
        model=model,
        data=data,
        patterns=patterns,
        notes=prepared.notes,
        presentation=prepared.presentation,
        provenance=provenance(inputs, prepared.presentation, created, prepared.challengers),
    )
    return subject, results


def with_sections(results: Results, subject: Subject, sections: Sequence[Section] | None = None) -> Results:
    """Adds each section's result, or the reason for its absence."""
    for section in sections or SECTIONS:
        if absence := _why_not_computed(section, subject):
            results = results.including(None, [absence])
        elif module := section.module("compute"):
            with stage(section.title):
                found = module.compute(subject, results)
            results = (
                results.including(None, [found]) if isinstance(found, Absence) else results.including(*found)
            )
    return results.model_copy(update={"caps": subject.caps})


def _why_not_computed(section: Section, subject: Subject) -> Absence | None:
    if section.name in subject.config.skip:
        return Absence(
            part=section.name, cause="skipped", reason=f"The config skips the {section.name} section."
        )
    return next((need.absence(section.name) for need in section.needs if not subject.has(need)), None)


def _examine(inputs: Inputs, baseline: Results | None) -> ModelSubject:
    """Calls the model once on all rows, and proves the audit's copy of it."""
    sides = {name: data for name, data in {"test": inputs.test, "train": inputs.train}.items() if data}
    frames = [data.X for data in sides.values()]
    model, called, fidelity = verify(inputs.model, frames)
    calls = dict(zip(sides, called, strict=True))
    policy = policy_of(inputs)
    scored = {name: score(model, sides[name], calls[name].prediction, policy) for name in sides}
    return ModelSubject(
        config=inputs.config,
        test=scored["test"],
        train=scored.get("train"),
        date_features=date_features(model, *frames),
        baseline=baseline,
        model=deciding_by_policy(model, policy),
        calls=calls,
        patterns=pattern_columns(with_derived(inputs.patterns, model), model.players),
        explained_class=explained_class(inputs),
        named_rows=inputs.example_rows,
        fidelity=fidelity,
    )
