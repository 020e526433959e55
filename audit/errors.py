"""The errors that users are meant to see, and the wording that their messages share."""

from collections.abc import Iterable
from difflib import get_close_matches

from audit.text import escaped


class InputError(ValueError):
    """A bad config or input. It is a ValueError, and its text lists every problem that was found.

    Parameters
    ----------
    *problems : str
        Each names the file, key or row, and the remedy. They are kept in the attribute `problems`.

    Examples
    --------
    >>> import audit
    >>> try:
    ...     audit.run({"importance": {"repeats": "many"}}, "first-run")
    ... except audit.InputError as error:
    ...     print(error.problems[0])
    the config: importance.repeats must be a whole number, not 'many'.
    """

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return escaped(self.problems[0])
        lines = [f"{len(self.problems)} problems:", *(f"- {escaped(problem)}" for problem in self.problems)]
        return "\n".join(lines)


class TimeLimitError(TimeoutError):
    """The config's `time_limit` ran out."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence offering the nearest valid choice, with a leading space; empty if none is at all alike."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.01)
    return f" The nearest is '{by_folded[nearest[0]]}'." if nearest else ""


def listing(names: Iterable[str], most: int = 8, last: str = "and") -> str:
    """'a', 'a and b', 'a, b and c' or 'a, b and 7 more'."""
    shown = list(names)
    if len(shown) > most:
        shown = [*shown[: most - 1], f"{len(shown) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def first_line(error: BaseException) -> str:
    """An exception's type and the start of its message, as the end of a sentence."""
    message = str(error).strip().partition("\n")[0][:300].rstrip(". :")
    return f"{type(error).__name__}: {message}." if message else f"{type(error).__name__}."
