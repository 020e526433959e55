"""What only the audited rows can tell about a model."""

from dataclasses import replace

from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.models.base import Model
from audit.models.steadiness import unsteadiness


def examined(model: Model, rows: Dataset, config: Config) -> Model:
    """The model with what the rows show of it. An InputError names the key that would settle a doubt."""
    return replace(model, unsteady=unsteadiness(model, rows.X))
