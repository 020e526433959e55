"""Reads a model's file. The bytes that are hashed are the bytes that are loaded."""

import hashlib
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from audit.config.schema import ModelConfig
from audit.errors import InputError
from audit.models.calling import first_line, quiet
from audit.models.pickles import is_pickle, load_pickle
from audit.models.skops_files import load_skops

MAX_FILE_BYTES = 8 * 2**30

# How each library's own files begin. XGBoost's are JSON or its binary form, UBJSON.
_SIGNATURES = {
    "skops": rb"PK\x03\x04",
    "lightgbm": rb"(\xef\xbb\xbf)?tree\r?\n",
    "xgboost": rb'(\xef\xbb\xbf)?\s*\{(\s*"|[LiU].{1,8})(learner|version)|binf',
    "catboost": rb'CBM1|\s*\{\s*"(ctr_data|features_info|model_info)"',
}


@dataclass(frozen=True)
class LoadedModel:
    estimator: Any
    file: str  # a bare name
    sha256: str


def load_model(config: ModelConfig) -> LoadedModel:
    if config.path is None:
        raise InputError("model.path is missing. Give the path of the model's file.")
    name = config.path.name
    content = _read(config.path)
    sha256 = hashlib.sha256(content).hexdigest()
    if config.sha256 is not None and config.sha256.strip().lower() != sha256:
        raise InputError(
            f"{name} has the SHA-256 {sha256}, but model.sha256 is {config.sha256}. It wasn't loaded. "
            "Get the approved file, or change model.sha256 if this one is right."
        )
    try:
        with quiet():
            return LoadedModel(_parse(content, name, config), name, sha256)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{name} can't be loaded: {first_line(error)} It may be damaged, or saved by another version "
            "of its library. Copy or save it again."
        ) from error


def _read(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"model.path: {path} isn't a file. Give the path of the model's own file.")
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise InputError(
                f"{path.name} has {size:,} bytes, and the limit for a model is {MAX_FILE_BYTES:,}."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"model.path: {path} can't be read: {error.strerror}. Check the path.") from error


def _parse(content: bytes, name: str, config: ModelConfig) -> Any:
    for library, signature in _SIGNATURES.items():
        if re.match(signature, content[:200], re.DOTALL):
            _require(library, name)
            if library == "skops":
                return load_skops(content, name, config.trusted)
            return import_module(f"audit.models.{library}_trees").load(content)
    if not is_pickle(content):
        raise InputError(
            f"{name} isn't a model file that can be read. Save the model with joblib, pickle or skops, or "
            "with the save_model of XGBoost, LightGBM or CatBoost. Only joblib's files may be compressed."
        )
    if not config.allow_pickle:
        raise InputError(
            f"{name} is a pickle, and loading a pickle runs whatever code it holds. If you trust its source, "
            "set model.allow_pickle: true. Otherwise ask for a skops file or the library's own format."
        )
    return load_pickle(content, name)


def _require(library: str, name: str) -> None:
    try:
        import_module(library)
    except ImportError as error:
        raise InputError(
            f"{name} needs {library}, which isn't installed. Run: pip install {library}"
        ) from error
