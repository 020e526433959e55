"""lifelines' survival regressions."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="lifelines",
    title="lifelines",
    package="lifelines",
    submodules=("fitters",),
    only_called=True,
)
