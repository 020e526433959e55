"""CatBoost's wrappers, its bare model and its own files."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="catboost",
    title="CatBoost",
    package="catboost",
    submodules=("boosters",),
    own_threads=True,
    file_start=rb'CBM1|\s*\{\s*"(ctr_data|features_info|model_info)"',
    version_mark=rb"Branch: tags\\?/v(\d+)\.(\d+)",
    skops_types={"catboost.core": "CatBoost CatBoostClassifier CatBoostRanker CatBoostRegressor"},
    rankers=("CatBoostRanker",),
)
