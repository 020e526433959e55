"""InterpretML's explainable boosting machines."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="interpret",
    title="InterpretML",
    package="interpret-core",
    submodules=("boosting_machines",),
    only_called=True,
)
