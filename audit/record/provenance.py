"""What a run records about its inputs and about itself."""

import platform
from contextlib import suppress
from datetime import datetime
from importlib import metadata

from audit.data.inputs import Inputs
from audit.report.presentation import templates_sha256
from audit.results.inputs import DataInfo, ModelInfo, Presentation, Provenance
from audit.sections.listed import SECTIONS
from audit.sections.privacy.stored import shown_id_columns
from audit.sections.subject import ModelSubject
from audit.version import __version__

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "numba", "shap", "pyarrow", "jinja2", "weasyprint")


def model_info(inputs: Inputs, subject: ModelSubject) -> ModelInfo:
    model, policy = subject.model, subject.test.policy
    size = model.route.size
    return ModelInfo(
        file=inputs.model_file,
        sha256=inputs.model_sha256,
        description=model.description,
        task=model.task,
        features=model.names,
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
        adverse=policy.adverse,
        averaged=model.averaged,
        trees=size.trees,
        nodes=size.nodes,
        depth=size.depth,
        notes=list(model.notes),
    )


def data_info(inputs: Inputs) -> DataInfo:
    settings = inputs.config.data
    return DataInfo(
        test=inputs.test.source,
        train=None if inputs.train is None else inputs.train.source,
        id_columns=shown_id_columns(inputs.config),
        target=settings.target,
        sample=settings.sample,
        weight=settings.weight,
        exposure=settings.exposure,
        labels=settings.labels,
        unseen_levels=inputs.unseen_levels,
    )


def provenance(inputs: Inputs, presentation: Presentation, created: datetime) -> Provenance:
    versions = {"python": platform.python_version()}
    for name in (*_LIBRARIES, *inputs.model.libraries):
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
        templates_sha256=templates_sha256(presentation),
        config=file.public_yaml(),
        settings=file.public_settings(),
        revisions={section.name: section.revision for section in SECTIONS},
    )
