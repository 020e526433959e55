"""What the audit knows of a modelling library before importing it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from audit.errors import InputError


@dataclass(frozen=True)
class Library:
    """Each library's folder declares one in its `__init__.py`, and `registry.py` lists it."""

    module: str  # as it is imported, which is also the name of its folder here
    title: str
    package: str  # as pip knows it
    # Modules of that folder, imported only when a model needs them. Each has `family(estimator, kind)`, which
    # gives a Family or None. The first also has the functions that the fields below call for.
    submodules: tuple[str, ...]
    only_called: bool = False  # its models are called as anyone's own class is, on one thread
    own_threads: bool = False  # calls for `single_threaded(estimator)`
    thread_unsafe: Mapping[str, str] = field(default_factory=dict)  # settings that rule out parallel calls
    adapts: bool = False  # its objects lack scikit-learn's methods; calls for `adapter(thing)`
    extra: str | None = None  # the extra of model-audit that installs it
    environment: Mapping[str, str] = field(default_factory=dict)  # variables that switch its telemetry off

    # These three are for models that are more than one file.
    folder_mark: str | None = None  # the file that its folders hold; calls for `contents(folder)`
    registry_submodule: str | None = None  # its module with `download(uri, into)`, for a models:/ URI
    names_files: bool = False  # its file may name others; calls for `named_files` and `load_with_files`

    # The next three are regular expressions for bytes.
    file_start: bytes | None = None  # how its own files begin; calls for `load(content)`
    version_mark: bytes | None = None  # the saving version, in groups: digits, or single bytes if named
    old_format: bytes | None = None  # a format that its newer versions can't read
    why_old: str = ""  # completes a sentence that starts with such a file's name
    unloadable: Mapping[str, bytes] = field(default_factory=dict)  # its exports that hold no usable model
    skops_types: Mapping[str, str] = field(default_factory=dict)  # classes that are safe to load, by module

    # These two identify a user's subclass that scores in its own way, for which there is no Family.
    rankers: tuple[str, ...] = ()
    quantile_losses: tuple[str, ...] = ()

    takes_arrays: bool = False  # its estimators make the same of an array of numbers as of a frame
    loses_spaces: bool = False  # it stores a space in a feature's name as an underscore
    splits_on_values: bool = False  # its thresholds are training values, so their rounding matters

    def imported(self, needed_by: str, module: str | None = None) -> Any:
        """The library, or another module that its extra installs. `needed_by` starts the error's sentence."""
        os.environ.update(self.environment)
        package = f'"model-audit[{self.extra}]"' if self.extra else self.package
        return imported(module or self.module, package, needed_by)

    def submodule(self, name: str | None = None) -> Any:
        """One of the audit's own modules for this library; without a name, the first."""
        return import_module(f"audit.models.libraries.{self.module}.{name or self.submodules[0]}")


def imported(module: str, package: str, needed_by: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"{needed_by} needs {module}, which isn't installed. Run: pip install {package}"
        ) from error
