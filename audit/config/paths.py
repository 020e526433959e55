"""The paths of data sources: their patterns, their partition folders, and the part of them that is stored."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple


class DataPath(NamedTuple):
    """A path, split into the folder that its files are named from, and the rest."""

    root: Path  # above any partition folders, such as month=2026-01, since their names hold values
    rest: tuple[str, ...]
    pattern: str | None  # the end of `rest`, if it has wildcards

    @property
    def start(self) -> Path:
        """The file or folder itself, or the folder in which the pattern starts."""
        plain = len(self.rest) - len(Path(self.pattern or "").parts)
        return self.root.joinpath(*self.rest[:plain])


def split_path(given: Path) -> DataPath:
    """A path that exists is never a pattern, so loans[2].csv is just a name."""
    path = given.absolute()
    if is_folder(path):
        root, pattern = path, None
    elif os.path.lexists(path):
        root, pattern = path.parent, None
    else:
        root = next(folder for folder in path.parents if os.path.lexists(folder))
        pattern = rest if has_wildcard(rest := path.relative_to(root).as_posix()) else None
        root = root if pattern else path.parent
    while is_partition(root.name):
        root = root.parent
    return DataPath(root, path.relative_to(root).parts, pattern)


def has_wildcard(name: str) -> bool:
    return any(sign in name for sign in "*?[")


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (pathlib raises for a path that can't be looked at)


def is_partition(folder: str) -> bool:
    return "=" in folder[1:]


def names_one_file(paths: Sequence[Path]) -> bool:
    return len(paths) == 1 and not is_folder(paths[0]) and not split_path(paths[0]).pattern


def short_names(sources: Collection[Sequence[Path]], folder: Path | None = None) -> dict[Path, str]:
    """The end of each source's paths: just enough to find the same files beside a copy of the config.

    A pattern keeps the name of its folder, unless that is the config's own `folder`.
    """
    kept = {}
    for paths in sources:
        for path in paths:
            root, rest, pattern = split_path(path)
            in_own_folder = bool(pattern) and not is_partition(rest[0]) and _tidy(root) != folder
            kept[path] = 1 if names_one_file(paths) else max(len(rest) + in_own_folder, 1)
    return told_apart(kept)


def told_apart(kept: dict[Path, int]) -> dict[Path, str]:
    """Each path's last parts: as many as `kept` says, and more where different paths would look the same."""
    whole = {path: _tidy(path).parts[1:] for path in kept}
    lengths = dict(kept)
    while True:
        names = {path: "/".join(parts[max(len(parts) - lengths[path], 0) :]) for path, parts in whole.items()}
        uses = Counter(name for name, _ in {(names[path], whole[path]) for path in kept})
        alike = [path for path in kept if uses[names[path]] > 1 and lengths[path] < len(whole[path])]
        if not alike:
            return names
        for path in alike:
            lengths[path] += 1


def _tidy(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (links keep the names that they were given)
