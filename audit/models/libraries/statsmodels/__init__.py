"""statsmodels' fitted results."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="statsmodels",
    title="statsmodels",
    package="statsmodels",
    readers=("results",),
    only_called=True,
)
