"""Fetches the model that a models:/ URI names, from the registry that MLflow is set to use."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from audit.errors import InputError, first_line
from audit.models.libraries.mlflow import LIBRARY
from audit.models.libraries.mlflow.pyfunc import only_errors_logged

_ADDED_TO_A_DOWNLOAD = "registered_model_meta"


def download(uri: str, into: Path) -> str:
    """Returns the URI of the very version that was fetched, since an alias or a stage can move."""
    mlflow = LIBRARY.imported(uri)
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    registry = mlflow.get_registry_uri()
    if not _exists(registry):
        raise InputError(
            f"{uri} needs an MLflow registry, and there is none at {_without_password(registry)}. "
            "Set MLFLOW_TRACKING_URI to yours, as in https://mlflow.example.com or sqlite:///mlflow.db."
        )
    # With only a registry named, MLflow would create a tracking database in the working directory.
    tracking = mlflow.get_tracking_uri() if _exists(mlflow.get_tracking_uri()) else registry
    try:
        with only_errors_logged():
            exact = _exact(uri, mlflow.MlflowClient(tracking, registry))
            mlflow.artifacts.download_artifacts(exact, dst_path=str(into), tracking_uri=tracking)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            _without_password(
                f"{uri} can't be fetched from {registry}: {first_line(error)} "
                "Write models:/NAME/VERSION or models:/NAME@ALIAS, and check MLFLOW_TRACKING_URI."
            )
        ) from None
    (into / _ADDED_TO_A_DOWNLOAD).unlink(missing_ok=True)
    return exact


def _exact(uri: str, client: Any) -> str:
    name, _, version = uri.removeprefix("models:/").partition("/")
    if version.isdecimal() or not (version or "@" in name):  # a version's number, or a logged model's ID
        return uri
    if not version:
        name, _, alias = name.rpartition("@")
        return f"models:/{name}/{client.get_model_version_by_alias(name, alias).version}"
    found = client.get_latest_versions(name, None if version.lower() == "latest" else [version])
    if not found:
        raise InputError(f"{uri} names no version: none is '{version}'. Give a version's number or an alias.")
    return f"models:/{name}/{max(int(each.version) for each in found)}"


def _exists(store: str) -> bool:
    """False for a local store that isn't there, which MLflow would create."""
    local = re.fullmatch(r"(?:sqlite:///|file:(?://)?(?:/(?=\w:))?)([^?]*).*", store)
    if local:
        return Path(local[1]).exists() or Path(unquote(local[1])).exists()
    return bool(re.match(r"[\w+-]{2,}:|databricks", store)) or Path(store).exists()


def _without_password(text: str) -> str:
    return re.sub(r"(?<=://)\S*@", "", text)
