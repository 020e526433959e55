"""LightGBM's wrappers, its bare Booster and its text files."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="lightgbm",
    title="LightGBM",
    package="lightgbm",
    submodules=("boosters",),
    own_threads=True,
    file_start=rb"(\xef\xbb\xbf)?tree\r?\n",
    # This is the version of its format. Inside a skops file, JSON spells the line break out.
    version_mark=rb"tree(?:\r?\n|\\+n)version=v(\d+)",
    unloadable={"LightGBM's dump_model output": rb'^\s*\{\s*"name":\s*"tree",'},
    skops_types={"lightgbm.basic": "Booster", "lightgbm.sklearn": "LGBMClassifier LGBMRanker LGBMRegressor"},
    rankers=("LGBMRanker",),
    loses_spaces=True,
    takes_arrays=True,
)
