"""What an MLflow folder holds, read without MLflow."""

import json
import re
from contextlib import suppress
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

import yaml

from audit.errors import InputError, listing
from audit.models.files.folder import Contents, ModelFolder
from audit.models.libraries.mlflow import LIBRARY, pyfunc
from audit.models.libraries.registry import LIBRARIES

_PYFUNC = "python_function"
_REQUIREMENTS = "requirements.txt"


def contents(folder: ModelFolder) -> Contents:
    """Reads every file that the model needs, and runs nothing."""
    description = yaml.safe_load(folder.read(LIBRARY.folder_mark))
    flavours = description["flavors"]
    generic = flavours.get(_PYFUNC, {})
    native = _native_flavour(flavours, generic.get("loader_module"))
    if not (native or generic):
        raise InputError(
            f"The folder has only the MLflow flavour {listing(map(repr, flavours))}, which can't be audited. "
            "Log the model as a pyfunc, or in the flavour of its own library."
        )
    flavour = flavours[native] if native else generic
    code = folder.read_all(flavour["code"]) if flavour.get("code") else {}
    versions = _pinned_versions(folder)
    if python := generic.get("python_version"):
        versions["python"] = str(python)
    if not native:
        for name in _named_files(generic, description):
            folder.inside(name)
        load = partial(pyfunc.load, _without_code_path(folder.read_all(), description))
        return Contents(load=load, code=code, versions=versions)
    # The requirements may have been typed by hand, but the flavour's version was the one in use.
    for name, version in flavour.items():
        if name.endswith("_version") and native in LIBRARIES:
            versions[LIBRARIES[native].package] = str(version)
    return Contents(
        file=folder.inside(flavour.get("pickled_model") or flavour["data"]),
        code=code,
        features=_column_names(description),
        trusted=tuple(flavour.get("skops_trusted_types") or ()),
        versions={name: version for name, version in versions.items() if not name.startswith("mlflow")},
    )


def _native_flavour(flavours: dict[str, Any], loader: str | None) -> str | None:
    """The flavour whose one file is the model. If other code loads the folder, that code is the model."""
    known = {name for library in LIBRARIES.values() for name in (library.module, library.title.lower())}
    for name, flavour in flavours.items():
        has_file = "pickled_model" in flavour or "data" in flavour
        if name in known and has_file and loader in (None, f"mlflow.{name}"):
            return str(name)
    return None


def _pinned_versions(folder: ModelFolder) -> dict[str, str]:
    text = (
        folder.read(_REQUIREMENTS).decode(errors="replace") if (folder.path / _REQUIREMENTS).exists() else ""
    )
    pins = re.findall(r"(?m)^([\w.-]+)(?:\[.*\])?==(\d[\w.+]*)", text)
    return {name.lower().replace("_", "-"): version for name, version in pins}


def _column_names(description: dict[str, Any]) -> list[str] | None:
    columns = json.loads((description.get("signature") or {}).get("inputs") or "[]")
    names = [column.get("name") for column in columns if column.get("type") != "tensor"]
    return names if names and all(isinstance(name, str) for name in names) else None


def _named_files(generic: dict[str, Any], description: dict[str, Any]) -> list[str]:
    """The paths that MLflow will open."""
    example = description.get("saved_input_example_info") or {}
    names = [
        *(generic.get(key) for key in ("data", "model_path", "python_model")),
        *(artifact.get("path") for artifact in (generic.get("artifacts") or {}).values()),
        example.get("artifact_path"),
        # This is where the script was when it was logged. MLflow takes the copy that has its name.
        PureWindowsPath(generic.get("model_code_path") or "").name,
    ]
    return [name for name in names if name]


def _without_code_path(files: dict[str, bytes], description: dict[str, Any]) -> dict[str, bytes]:
    """MLflow would put the code on sys.path for good, where another model could import it by mistake."""
    flavours = {name: flavour | {"code": None} for name, flavour in description["flavors"].items()}
    return files | {str(LIBRARY.folder_mark): yaml.safe_dump(description | {"flavors": flavours}).encode()}


def adapter(thing: Any) -> Any:
    """For a model that was loaded in Python. A native model inside it is better, if it knows its columns."""
    if type(thing).__name__ != "PyFuncModel":
        return thing
    description = thing.metadata.to_dict()
    flavours = description["flavors"]
    if _native_flavour(flavours, flavours[_PYFUNC]["loader_module"]) in LIBRARIES:
        with suppress(AttributeError, NotImplementedError):  # older versions don't hand it out
            native = thing.get_raw_model()
            if hasattr(native, "feature_names_in_") or not _column_names(description):
                return native
    return pyfunc.PyfuncAdapter(thing)


def family(estimator: Any, kind: str) -> None:
    """Its models are adapters, which describe themselves."""
