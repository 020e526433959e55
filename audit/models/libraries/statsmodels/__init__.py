"""statsmodels' fitted results."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="statsmodels",
    title="statsmodels",
    package="statsmodels",
    submodules=("linear",),
    only_called=True,
)
