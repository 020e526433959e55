"""A file, a folder or a registry's URI becomes an object. All is read and hashed before anything is loaded."""

import os
import posixpath
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from audit.config.schema import ModelConfig
from audit.config.typed import is_registry_uri
from audit.errors import InputError, first_line
from audit.models.adapting import adapt
from audit.models.calling import quiet
from audit.models.files import formats, versions
from audit.models.files.bundles import model_in
from audit.models.files.folder import Contents, ModelFolder
from audit.models.files.pickles import missing_module, require_loadable_pickles
from audit.models.libraries.registry import LIBRARIES
from audit.models.model import Model
from audit.models.own_code import CodeFolder, importable
from audit.results.origin import ModelOrigin, joint_sha256

_RUNS_CODE = "If you trust its source, set model.allow_pickle: true."


@dataclass(frozen=True)
class LoadedModel:
    estimator: Any  # or a dictionary that holds one
    file: str | None = None  # a bare name, or the URI of one version; None for an object given in Python
    sha256: str | None = None
    files: dict[str, str] = field(default_factory=dict)  # each one's hash, if the model is more than a file
    features: list[str] | None = None  # the names that were stored beside it
    other_versions: list[str] = field(default_factory=list)
    packed_code: CodeFolder | None = None  # from inside its folder
    code: CodeFolder | None = None  # `model.code`

    def adapted(self, settings: ModelConfig, sparse_rows: bool = False) -> Model:
        with importable([folder for folder in (self.code, self.packed_code) if folder]):
            estimator = model_in(self.estimator, settings.key, self.file or "the model")
            model = adapt(estimator, settings=settings, sparse_rows=sparse_rows)
        # A signature that has another number of columns describes something other than the model's input.
        if self.features and not model.named and len(model.features) in (0, len(self.features)):
            return replace(model.renamed(self.features), named=True)
        return model

    def origin(self) -> ModelOrigin:
        """Ask once the model has been called, since its code may import more modules then."""
        code = self.code.hashes() if self.code else {}
        return ModelOrigin(files=self.files, code=code, other_versions=self.other_versions)


def load_model(config: ModelConfig) -> LoadedModel:
    if config.path is None:
        raise InputError("model.path is missing. Give the path of the model's file.")
    for library in LIBRARIES.values():
        os.environ.update(library.environment)  # a pickle may import any of them
    if not is_registry_uri(config.path):
        return _load(config.path, Path(os.path.normpath(config.path.absolute())).name, config)
    registry = next(
        each.submodule(each.registry_submodule) for each in LIBRARIES.values() if each.registry_submodule
    )
    with tempfile.TemporaryDirectory() as folder, quiet():
        return _load(Path(folder), registry.download(config.path.as_posix(), Path(folder)), config)


def _load(path: Path, name: str, config: ModelConfig) -> LoadedModel:
    with _failure_explained(name):
        folder, contents, is_folder = _read(path, name)
        named_files = _named_files(folder, contents.file, name) if contents.file else None
    hashes = folder.hashes()
    sha256 = joint_sha256(hashes) if len(hashes) > 1 else next(iter(hashes.values()))
    if config.sha256 is not None and config.sha256.strip().lower() != sha256:
        raise InputError(
            f"{name} has the SHA-256 {sha256}, but model.sha256 is {config.sha256}. It wasn't loaded. "
            "Get the approved file, or change model.sha256 if this one is right."
        )
    if config.output and not (contents.load or named_files is not None):
        raise InputError(
            "model.output is for an ONNX or a pyfunc model, and this is neither. Remove the key."
        )
    if contents.load and not config.allow_pickle:
        raise InputError(f"{name} is a pyfunc model, and loading one runs its code. {_RUNS_CODE}")
    code = _code_folder(config)
    # Without allow_pickle a folder's code stays out of reach, and a format that needs none still loads.
    packed_code = CodeFolder.holding(contents.code) if contents.code and config.allow_pickle else None
    with _failure_explained(name), importable([each for each in (code, packed_code) if each]):
        if is_folder and config.allow_pickle:
            require_loadable_pickles(folder.files, contents.versions.get("python"), name)
        estimator = _object(folder, contents, named_files, name, config)
    return LoadedModel(
        estimator,
        file=name,
        sha256=sha256,
        files=hashes if len(hashes) > 1 else {},
        features=contents.features,
        other_versions=versions.other_than_installed(contents.versions),
        packed_code=packed_code,
        code=code,
    )


def _read(path: Path, name: str) -> tuple[ModelFolder, Contents, bool]:
    """The model's files, what they say of themselves, and whether `path` is a folder."""
    marks = {library.folder_mark: library for library in LIBRARIES.values() if library.folder_mark}
    if not path.is_dir():
        if path.name in marks:
            raise InputError(f"{name} only describes a model. Give the path of the folder that holds it.")
        folder = ModelFolder(path.parent)
        folder.read_given(path.name)
        return folder, Contents(file=path.name), False
    for mark, library in marks.items():
        if (path / mark).exists():
            return (folder := ModelFolder(path)), library.submodule().contents(folder), True
    inner = [found.parent for mark in marks for found in sorted(path.glob(f"*/{mark}"))]
    nearest = f" There is one in its folder '{inner[0].name}'." if inner else ""
    raise InputError(
        f"model.path: {name} isn't a file, and has no {' or '.join(marks)} in it. "
        f"Give the path of the model's own file, or of a folder that MLflow wrote.{nearest}"
    )


def _named_files(folder: ModelFolder, file: str, name: str) -> dict[str, bytes] | None:
    """The further files that the model's file names. None if its format has no such thing."""
    content = folder.read_given(file)
    library = formats.owning_library(content)
    if not (library and library.names_files):
        return None
    library.imported(name)
    beside = posixpath.dirname(file)
    return {
        each: folder.read(posixpath.join(beside, each)) for each in library.submodule().named_files(content)
    }


def _object(
    folder: ModelFolder, contents: Contents, named: dict[str, bytes] | None, name: str, config: ModelConfig
) -> Any:
    if contents.load:
        return contents.load(config.output)
    content = folder.files[str(contents.file)]
    if named is not None and (library := formats.owning_library(content)):
        return library.submodule().load_with_files(content, named, config.output)
    # Whoever may run code may also choose types. Otherwise a folder can't vouch for itself.
    trusted = [*config.trusted, *(contents.trusted if config.allow_pickle else ())]
    try:
        return formats.parse(content, name, config.allow_pickle, trusted)
    except ModuleNotFoundError as error:
        if contents.code and not config.allow_pickle:
            raise InputError(f"{name} needs the code in its folder. {_RUNS_CODE}") from error
        raise


def _code_folder(config: ModelConfig) -> CodeFolder | None:
    if config.code is None:
        return None
    if not config.allow_pickle:
        raise InputError(f"model.code is run when it is imported. {_RUNS_CODE}")
    if not config.code.is_dir():
        raise InputError(f"model.code: {config.code} isn't a folder. Give the folder that holds the modules.")
    return CodeFolder(config.code)


@contextmanager
def _failure_explained(name: str) -> Iterator[None]:
    try:
        with quiet():
            yield
    except (InputError, MemoryError):
        raise
    except ModuleNotFoundError as error:
        raise InputError(missing_module(error.name or "", name)) from error
    except Exception as error:
        raise InputError(
            f"{name} can't be loaded: {first_line(error)} It may be damaged, or saved by another version "
            "of its library. Copy or save it again."
        ) from error
