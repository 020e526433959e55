"""What a run records about its inputs and about itself."""

import platform
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from importlib import metadata

from audit.data.challengers.challenger import Challenger
from audit.data.inputs import Inputs
from audit.data.level_names import level_names
from audit.data.scores_alone import ScoresAlone
from audit.report.presentation import templates_sha256
from audit.results.inputs import DataInfo, ModelInfo, PointsCutOff, Presentation, Provenance
from audit.sections.listed import SECTIONS
from audit.sections.privacy.stored import safe_source, shown_id_columns
from audit.sections.subject import ModelSubject, Subject
from audit.stats.policy import Policy
from audit.version import __version__

_LIBRARIES = (
    "numpy",
    "pandas",
    "scipy",
    "scikit-learn",
    "numba",
    "shap",
    "pyarrow",
    "matplotlib",
    "jinja2",
    "weasyprint",
)


def model_info(inputs: Inputs, subject: ModelSubject) -> ModelInfo:
    model, policy = subject.model, subject.test.policy
    size = model.route.size
    return ModelInfo(
        file=inputs.loaded.file,
        sha256=inputs.loaded.sha256,
        origin=inputs.loaded.origin(),
        description=model.description,
        task=model.task,
        features=model.names,
        derived={name: [model.features[at].name for at in inputs] for name, inputs in model.derived},
        units=model.units,
        route=model.route.name,
        probabilistic=model.probabilistic,
        predicts=model.predicts,
        quantile=model.quantile,
        unsteady=model.unsteady,
        dropped=[feature.name for feature in model.features if feature.dropped],
        classes=list(model.classes),
        positive_class=None if policy.positive is None else model.classes[policy.positive],
        threshold=policy.threshold,
        points_cut_off=_points_cut_off(policy),
        adverse=policy.adverse,
        averaged=model.averaged,
        trees=size.trees,
        nodes=size.nodes,
        depth=size.depth,
        notes=list(model.notes),
    )


def _points_cut_off(policy: Policy) -> PointsCutOff | None:
    if not policy.points or policy.points.cut_off is None:
        return None
    return PointsCutOff(points=policy.points.cut_off, falling=policy.points.falling)


def scores_info(inputs: ScoresAlone) -> ModelInfo:
    policy = inputs.test.policy
    return ModelInfo(
        file=None,
        sha256=None,
        description=f"Scores from the column {inputs.config.data.score}",
        task=policy.task,
        features=list(inputs.test.data.X),
        units="value" if not policy.classes else "probability" if policy.probabilistic else "margin",
        route="none",
        probabilistic=policy.probabilistic,
        classes=list(policy.classes),
        positive_class=None if policy.positive is None else policy.classes[policy.positive],
        threshold=policy.threshold,
        adverse=policy.adverse,
        scores=inputs.kind,
    )


def data_info(subject: Subject, unseen_levels: dict[str, float]) -> DataInfo:
    settings, redact = subject.config.data, subject.config.report.redact
    sides = [side.data for side in (subject.test, subject.train) if side]
    names = level_names(subject.config, sides, subject.test.policy.classes).names
    return DataInfo(
        test=safe_source(subject.test.data.source, redact),
        train=safe_source(subject.train.data.source, redact) if subject.train else None,
        id_columns=shown_id_columns(subject.config),
        target=settings.target,
        sample=settings.sample,
        weight=settings.weight,
        exposure=settings.exposure,
        labels=settings.labels,
        values={column: each for column, each in names.items() if column not in redact},
        unseen_levels=unseen_levels,
    )


def provenance(
    inputs: Inputs | ScoresAlone,
    presentation: Presentation,
    created: datetime,
    challengers: Sequence[Challenger] = (),
) -> Provenance:
    versions = {"python": platform.python_version()}
    own = inputs.model.libraries if isinstance(inputs, Inputs) else ()
    word = ("python-docx", "resvg-py") if "docx" in presentation.formats else ()
    for name in (*_LIBRARIES, *word, *own, *(name for each in challengers for name in each.libraries)):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    file = inputs.config_file
    return Provenance(
        created=created,
        name=file.name,
        version=__version__,
        libraries=versions,
        seed=inputs.config.seed,
        config_file=file.file,
        config_sha256=file.sha256,
        overridden=list(dict.fromkeys(each.key for each in file.overrides)),
        templates_sha256=templates_sha256(presentation),
        config=file.public_yaml(),
        settings=file.public_settings(),
        revisions={section.name: section.revision for section in SECTIONS},
    )
