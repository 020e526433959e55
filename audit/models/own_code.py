"""A folder of the modelling team's code, which is importable only while their model is loaded or called.

Two models may each bring a module called `features`. So each folder keeps its own modules, and lends them to
`sys.modules` for the length of a call.
"""

import hashlib
import io
import pkgutil
import shutil
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

_NEVER_SET_ASIDE = {*sys.stdlib_module_names, "__main__", "audit"}
# The import system belongs to the whole process, so one thread at a time may lend modules to it.
_turn = threading.RLock()
_this_thread = threading.local()
_alive: "weakref.WeakSet[CodeFolder]" = weakref.WeakSet()


class PrivateCopy:
    """A temporary folder of these files, which is deleted with this object or when the process ends."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files, self.path = files, Path(tempfile.mkdtemp(prefix="model-audit-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content)


class CodeFolder:
    """A finder for `sys.meta_path`. `sources` holds each file that was imported, by its path in the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.sources: dict[str, bytes] = {}
        self.modules: dict[str, ModuleType] = {}
        self._copy: PrivateCopy | None = None
        self._found: set[str] = set()
        self._names = {module.name for module in pkgutil.iter_modules([str(self.folder)])} - _NEVER_SET_ASIDE
        # A folder without __init__.py is a package too, unless a real package has its name.
        self._namespaces = {path.name for path in self.folder.iterdir() if path.is_dir()} - _NEVER_SET_ASIDE
        _alive.add(self)

    @classmethod
    def holding(cls, files: Mapping[str, bytes]) -> "CodeFolder":
        """A private copy of the files, by their paths."""
        code = cls((copy := PrivateCopy(files)).path)
        code.sources, code._copy = dict(files), copy
        return code

    def __reduce__(self) -> tuple[Any, ...]:
        if self._copy:
            return CodeFolder.holding, (self.sources,)
        return _in_another_process, (self.folder, self.sources)

    def hashes(self) -> dict[str, str]:
        return {name: hashlib.sha256(self.sources[name]).hexdigest() for name in sorted(self.sources)}

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top not in (self._found if path else self._names | self._namespaces):
            return None
        spec = PathFinder.find_spec(name, path or [str(self.folder), *sys.path])
        if spec is None:
            return None
        places = [spec.origin] if spec.origin else list(spec.submodule_search_locations or ())
        expected = self.folder.joinpath(*name.split("."))
        if not any(_is_module_at(Path(place), expected) for place in places):
            return None
        self._found.add(name)
        if not spec.origin:
            spec.submodule_search_locations = places  # or Python would work them out again from sys.path
        else:
            file = Path(spec.origin)
            content = self.sources.setdefault(file.relative_to(self.folder).as_posix(), file.read_bytes())
            if isinstance(spec.loader, SourceFileLoader):
                spec.loader = _HashedSource(name, spec.origin, content)
        return spec

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Modules of the same names that the process already has are set aside, and put back afterwards."""
        taken = {name for name in self._names | self._found if name in sys.modules} | {
            name
            for name in self._namespaces
            if name in sys.modules and not getattr(sys.modules[name], "__file__", None)
        }
        rivals = [name for name in list(sys.modules) if name.partition(".")[0] in taken] if taken else []
        aside = {name: sys.modules.pop(name) for name in rivals}
        sys.modules.update(self.modules)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self.modules = {name: sys.modules.pop(name) for name in self._found if name in sys.modules}
            sys.modules.update(aside)


class _HashedSource(SourceFileLoader):
    """Runs the bytes that were hashed. It neither reads nor writes __pycache__."""

    def __init__(self, name: str, path: str, content: bytes) -> None:
        super().__init__(name, path)
        self.content = content

    def get_code(self, fullname: str | None) -> CodeType:
        return compile(self.content, self.path, "exec", dont_inherit=True)


def _is_module_at(place: Path, expected: Path) -> bool:
    """Whether `place` is that package, its __init__.py, or that module's file."""
    return expected in (place, place.parent, place.with_name(place.name.partition(".")[0]))


def importable_now() -> tuple[CodeFolder, ...]:
    """The folders of the `importable` block that this thread is in."""
    return getattr(_this_thread, "folders", ())


@contextmanager
def importable(folders: Sequence[CodeFolder]) -> Iterator[None]:
    """Within the block, the folders' modules can be imported. If two have a module, the later one's is used."""
    before = importable_now()
    added = [folder for folder in folders if folder not in before]
    with ExitStack() as undo:
        if added:
            undo.enter_context(_turn)
            undo.callback(setattr, _this_thread, "folders", before)
            _this_thread.folders = (*before, *added)
        for folder in added:
            undo.enter_context(folder.lent())
        yield


def _in_another_process(folder: Path, sources: dict[str, bytes]) -> CodeFolder:
    """The folder itself is better than a copy of its modules, which may read the files beside them."""
    with suppress(OSError):
        if all((folder / name).read_bytes() == content for name, content in sources.items()):
            return CodeFolder(folder)
    return CodeFolder.holding(sources)


def pickled(thing: Any) -> bytes:
    """For `pickle.loads` in a process that hasn't got the team's code. The modules' sources travel along."""
    import cloudpickle

    folders = list(_alive)

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            """A module, class or function of the team's is pickled as its folder and its name."""
            is_module = isinstance(part, ModuleType)
            if is_module or callable(part):
                module = part.__name__ if is_module else getattr(part, "__module__", None)
                name = "" if is_module else getattr(part, "__qualname__", None)
                for code in folders if isinstance(name, str) else ():
                    if module in code.modules and _inside(code.modules[module], str(name)) is part:
                        return _imported, (code, module, name)
            return super().reducer_override(part)

    Pickler(stream := io.BytesIO()).dump(thing)
    return stream.getvalue()


def _inside(found: Any, name: str) -> Any:
    """What a dotted name leads to from a module; the module itself if the name is empty."""
    for part in filter(None, name.split(".")):
        found = getattr(found, part, None)
    return found


def _imported(code: CodeFolder, module: str, name: str) -> Any:
    with importable([code]):
        return _inside(import_module(module), name)
