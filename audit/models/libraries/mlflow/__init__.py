"""MLflow's model folders and its registry. Only a pyfunc model and the registry need MLflow itself."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="mlflow",
    title="MLflow",
    package="mlflow-skinny",
    submodules=("folders",),
    only_called=True,
    adapts=True,
    extra="mlflow",
    environment={"MLFLOW_DISABLE_TELEMETRY": "true"},
    folder_mark="MLmodel",
    registry_submodule="registered",
)
