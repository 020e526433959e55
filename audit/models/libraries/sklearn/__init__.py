"""scikit-learn's estimators. Its pipelines and wrappers, which hold any library's, are in `models/`."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="sklearn",
    title="scikit-learn",
    package="scikit-learn",
    submodules=("trees", "linear"),
    takes_arrays=True,
)
