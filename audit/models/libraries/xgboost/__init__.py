"""XGBoost's wrappers, its bare Booster and its own files."""

from audit.models.libraries.library import Library

LIBRARY = Library(
    module="xgboost",
    title="XGBoost",
    package="xgboost",
    submodules=("boosters",),
    own_threads=True,
    thread_unsafe={"booster": "gblinear"},
    # JSON or its binary form, UBJSON.
    file_start=rb'(\xef\xbb\xbf)?\s*\{(\s*"|[LiU].{1,8})(learner|version)',
    version_mark=rb'version(?:"\s*:\s*\[\s*(\d+),\s*(\d+),|\[#L\x00{7}\x03i(?P<major>.)i(?P<minor>.)i)',
    # The objective's and the booster's names, each after its length in eight bytes. Versions before 3.1 read it.
    old_format=rb"\Abinf|\x00{7}[a-z]+:[a-z_:]+[\x04\x06\x08]\x00{7}(?:gbtree|gblinear|dart)",
    why_old=(
        "holds a model in XGBoost's old binary format, which XGBoost no longer reads. "
        "Load it with XGBoost 2.1 or the version that saved it, and call save_model('model.json')."
    ),
    unloadable={"XGBoost's dump_model output": rb'^booster\[0\]:|^\s*\[\s*\{\s*"nodeid"'},
    skops_types={
        "xgboost.core": "Booster",
        "xgboost.sklearn": "XGBClassifier XGBRanker XGBRegressor XGBRFClassifier XGBRFRegressor",
    },
    rankers=("XGBRanker",),
    quantile_losses=("reg:quantileerror",),
    splits_on_values=True,
    takes_arrays=True,
)
