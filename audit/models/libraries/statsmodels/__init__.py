"""statsmodels' fitted results."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="statsmodels",
    title="statsmodels",
    package="statsmodels",
    readers=("linear",),
    only_called=True,
)
