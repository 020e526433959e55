"""skops files, which load only the types that are trusted."""

import io
import json
import re
import zipfile
from collections.abc import Sequence
from typing import Any

import numpy as np

from audit.arrays import Bools, Ints
from audit.errors import InputError, listing
from audit.models.files.versions import imported_libraries, require_known_version, require_same_sklearn
from audit.models.libraries.family import library_of
from audit.models.libraries.registry import LIBRARIES

MAX_UNPACKED_BYTES = 16 * 2**30

_LOSSES = (
    "AbsoluteError ExponentialLoss HalfBinomialLoss HalfGammaLoss HalfMultinomialLoss HalfPoissonLoss "
    "HalfSquaredError HalfTweedieLoss HalfTweedieLossIdentity HuberLoss PinballLoss"
)
# Beyond skops's own list, by module. These hold fitted numbers and settings, and call nothing that isn't
# itself trusted. skops distrusts trees for their unchecked indices, so `_require_sound_trees` checks them.
_REVIEWED = {
    "collections": "OrderedDict",
    "functools": "partial",
    "numpy": "dtype",
    "scipy._lib.array_api_compat.numpy._aliases": "asarray",
    "scipy.interpolate._bsplines": "BSpline",
    "sklearn._loss.link": "HalfLogitLink IdentityLink Interval LogitLink LogLink MultinomialLogit",
    "sklearn._loss.loss": _LOSSES,
    "sklearn.calibration": "_CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
    "sklearn.compose._column_transformer": "_RemainderColsList make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.binning": "_BinMapper",
    "sklearn.ensemble._hist_gradient_boosting.predictor": "TreePredictor",
    "sklearn.feature_selection._univariate_selection": "chi2 f_classif f_regression",
    "sklearn.metrics._classification": "accuracy_score balanced_accuracy_score f1_score log_loss",
    "sklearn.metrics._ranking": "average_precision_score roc_auc_score",
    "sklearn.metrics._regression": "mean_absolute_error mean_squared_error r2_score root_mean_squared_error",
    "sklearn.metrics._scorer": "_PassthroughScorer _Scorer",
    "sklearn.model_selection._split": "GroupKFold KFold StratifiedKFold TimeSeriesSplit",
    "sklearn.neural_network._stochastic_optimizers": "AdamOptimizer SGDOptimizer",
    "sklearn.tree._tree": "Tree",
    "sklearn.utils._bunch": "Bunch",
    "sklearn.utils._metadata_requests": "MetadataRequest MethodMetadataRequest",
    "sklearn.utils.validation": "check_array",
} | {module: names for library in LIBRARIES.values() for module, names in library.skops_types.items()}
REVIEWED = frozenset(f"{module}.{name}" for module, names in _REVIEWED.items() for name in names.split())


def load_skops(content: bytes, name: str, trusted: Sequence[str]) -> Any:
    import skops.io

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "schema.json" not in archive.namelist():
            raise InputError(
                f"{name} is a zip archive but not a skops file. Unpack it and give the model's file."
            )
        if (size := sum(entry.file_size for entry in archive.infolist())) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to {size:,} bytes, and the limit is {MAX_UNPACKED_BYTES:,}.")
        saved = re.search(rb'"_sklearn_version": \{[^{}]*?"content": ("[^,]*")', archive.read("schema.json"))
    if saved:
        require_same_sklearn(json.loads(json.loads(saved[1])), name)
    needed = skops.io.get_untrusted_types(data=content)
    if unknown := sorted(set(needed) - REVIEWED - set(trusted)):
        raise InputError(
            f"{name} holds types that aren't on the reviewed list: {listing(unknown, 50)}. Loading them "
            "may run their code. If you trust them, list them under model.trusted."
        )
    try:
        estimator = skops.io.loads(content, trusted=needed)
    finally:  # loaded or not, a later version is the first thing to put right
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = [part for part in archive.namelist() if not part.endswith(".npy")]
            for library in imported_libraries():
                require_known_version(library, map(archive.read, parts), name)
    _require_sound_trees(estimator, 0, set())
    return estimator


def _require_sound_trees(thing: Any, width: int, seen: set[int]) -> None:
    """scikit-learn follows a tree's indices without checking them. `width` is the nearest estimator's."""
    if id(thing) in seen:
        return
    seen.add(id(thing))
    kind = f"{library_of(thing)}.{type(thing).__name__}"
    if kind == "sklearn.Tree":
        if not 0 < thing.node_count <= thing.capacity:
            raise ValueError("a tree has the wrong number of nodes")
        _require_in_bounds(
            thing.children_left != -1, thing.children_left, thing.children_right, thing.feature, width
        )
    elif kind == "sklearn.TreePredictor":
        nodes = thing.nodes
        split = nodes["is_leaf"] == 0
        _require_in_bounds(split, nodes["left"], nodes["right"], nodes["feature_idx"], width)
        if (
            nodes["bitset_idx"][split & (nodes["is_categorical"] != 0)] >= len(thing.raw_left_cat_bitsets)
        ).any():
            raise ValueError("a tree points outside its category sets")
    elif isinstance(thing, list | tuple | dict) or (isinstance(thing, np.ndarray) and thing.dtype == object):
        for part in thing.values() if isinstance(thing, dict) else getattr(thing, "flat", thing):
            _require_sound_trees(part, width, seen)
    elif hasattr(thing, "__dict__") and not isinstance(thing, type):
        _require_sound_trees(vars(thing), vars(thing).get("n_features_in_", width), seen)


def _require_in_bounds(split: Bools, left: Ints, right: Ints, column: Ints, width: int) -> None:
    """Every node but the root has one parent, which comes before it."""
    children, parents = np.concatenate([left[split], right[split]]), np.tile(np.flatnonzero(split), 2)
    one_parent = len(split) and np.array_equal(np.sort(children), np.arange(1, len(split)))
    if not (
        one_parent and (children > parents).all() and ((column[split] >= 0) & (column[split] < width)).all()
    ):
        raise ValueError("a tree points outside itself")
