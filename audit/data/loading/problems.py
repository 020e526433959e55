"""The problems found while loading, kept so that one error can list them all."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from audit.config.messages import dotted
from audit.config.reader import ConfigFile
from audit.config.schema import Config
from audit.config.yaml_parsing import Keys
from audit.data.dataset import Dataset
from audit.errors import InputError

# Takes the config and the audited rows (None if they couldn't be read). Gives each problem's key and message.
Further = Callable[[Config, Dataset | None], Iterable[tuple[str, str]]]
# These sections refer to each other. If a bad key was left out of one, the others would seem wrong too.
_CROSS_REFERENCED = ("segments", "protected", "gates", "waivers", "baseline", "expect", "scenarios")


class ProblemList:
    """Starts with the config's own problems."""

    def __init__(self, config_file: ConfigFile) -> None:
        self.config_file = config_file
        self._messages = list(config_file.problems)

    def add(self, keys: Keys, *problems: str) -> None:
        """Each message gets the line and the name of the config key `keys`, unless that is empty."""
        place = f"{self.config_file.where('', *keys)}: {dotted(keys)}: " if keys else ""
        self._messages += [place + problem for problem in problems]

    def add_further(self, further: Further | None, config: Config, audited: Dataset | None) -> None:
        """Adds what the caller's own checks find."""
        if further and not any(map(self.in_doubt, _CROSS_REFERENCED)):
            for key, problem in further(config, audited):
                self.add(tuple(int(at) if at.isdecimal() else at for at in key.split(".")), problem)

    @contextmanager
    def collecting(self, *keys: str) -> Iterator[None]:
        """An InputError ends the block, and its problems are added under this key."""
        try:
            yield
        except InputError as error:
            self.add(keys, *error.problems)

    def in_doubt(self, *keys: str) -> bool:
        """Whether this key, one inside it or one around it was left out of the config for being wrong."""
        return any(bad[: len(keys)] == keys[: len(bad)] for bad in self.config_file.dropped)

    def raise_if_any(self) -> None:
        if self._messages:
            raise InputError(*dict.fromkeys(self._messages))
