"""Pickles and joblib files, and what to do when one doesn't fit this environment."""

import io
import re
from importlib.util import find_spec
from typing import Any

from audit.errors import InputError

# How pickles begin: from protocol 2 on, and before it.
_STARTS = rb"\x80[\x02-\x05]|c[\w.]+\n\w+\n"
_VERSION = rb"_sklearn_version.{1,16}?(\d+\.\d+(?:\.\d+|\.dev\d+|rc\d+)*)"
_PACKAGES = {
    "catboost": "catboost",
    "category_encoders": "category-encoders",
    "cloudpickle": "cloudpickle",
    "dill": "dill",
    "feature_engine": "feature-engine",
    "imblearn": "imbalanced-learn",
    "lightgbm": "lightgbm",
    "statsmodels": "statsmodels",
    "xgboost": "xgboost",
}


def is_pickle(content: bytes) -> bool:
    return re.match(_STARTS, _unpacked(content).read(200)) is not None


def load_pickle(content: bytes, name: str) -> Any:
    import joblib

    if saved := _sklearn_version(content):
        require_same_sklearn(saved, name)
    try:
        return joblib.load(io.BytesIO(content))
    except ModuleNotFoundError as error:
        raise InputError(missing_module(error.name or "", name)) from error
    except AttributeError as error:
        if "__main__" not in str(error):
            raise
        wanted = re.findall(r"attribute '([\w.]+)'", str(error)) or ["a class or function"]
        raise InputError(
            f"{name} needs {wanted[0]}, which was defined in the script or notebook that saved it. "
            "Move that code to a module, import it from there, save the model again, "
            "and put the module's folder on PYTHONPATH."
        ) from error


def require_same_sklearn(saved: str, name: str) -> None:
    """Another minor version may load without complaint and then predict wrongly."""
    from sklearn import __version__ as installed

    if saved.split(".")[:2] != installed.split(".")[:2]:
        raise InputError(
            f"{name} was saved by scikit-learn {saved}, and the installed {installed} may score it wrongly. "
            f"Run: pip install scikit-learn=={saved} (1.5 is the oldest that can be audited), "
            "or fit the model again with the installed version."
        )


def missing_module(module: str, name: str) -> str:
    top = module.partition(".")[0]
    if top in _PACKAGES and find_spec(top) is None:
        return f"{name} needs {top}, which isn't installed. Run: pip install {_PACKAGES[top]}"
    if top in (*_PACKAGES, "numpy", "pandas", "scipy", "sklearn"):
        return f"{name} needs {module}, which this {top} lacks. Install the version that saved the model."
    return (
        f"{name} needs the module '{module}', which can't be imported. If it is the modelling team's own "
        "code, get it from them and put its folder on PYTHONPATH; otherwise install the package that has it."
    )


def _unpacked(content: bytes) -> Any:
    from joblib.compressor import _COMPRESSORS

    stream = io.BytesIO(content)
    packers = (packer for packer in _COMPRESSORS.values() if content.startswith(packer.prefix))
    return next((packer.decompressor_file(stream) for packer in packers), stream)


def _sklearn_version(content: bytes) -> str | None:
    """Read from the bytes, since a pickle from another version may not load at all."""
    stream = _unpacked(content)
    tail = b""
    while block := stream.read(2**20):
        window = tail + block
        if (found := re.search(_VERSION, window, re.DOTALL)) and found.end() < len(window):
            return found[1].decode()
        tail = window[-100:]
    return None
