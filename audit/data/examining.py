"""What only the audited rows can tell about a model."""

from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.models.base import Model


def examined(model: Model, rows: Dataset, config: Config) -> Model:
    """The model with what the rows show of it. An InputError names the key that would settle a doubt."""
    return model
