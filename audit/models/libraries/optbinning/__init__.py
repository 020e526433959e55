"""optbinning's scorecards."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="optbinning",
    title="optbinning",
    package="optbinning",
    readers=("scorecards",),
    only_called=True,
)
