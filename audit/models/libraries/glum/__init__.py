"""glum's generalised linear models."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="glum",
    title="glum",
    package="glum",
    submodules=("regressors",),
    only_called=True,
)
