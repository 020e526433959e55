"""optbinning's scorecards."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="optbinning",
    title="optbinning",
    package="optbinning",
    submodules=("scorecards",),
    only_called=True,
)
