"""How each kind of ending is worded, and its exit status."""

import traceback
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from audit.cli.console import say, say_exactly, tell
from audit.errors import InputError, listing

if TYPE_CHECKING:
    from audit.record.verifying import Verification
    from audit.results.checks import Check
    from audit.runs.portfolio import ConfigEnding
    from audit.sections.comparison.result import Comparison
    from audit.sections.results import Results

DONE, FAILED, BAD_INPUT, BROKEN = range(4)
_ENDINGS = {DONE: "passed", FAILED: "failed a check", BAD_INPUT: "had bad input", BROKEN: "broke down"}


def announce_checks(checks: Sequence["Check"], path: Path, prefix: str = "") -> int:
    """The verdict, what needs attention and, on the last line, the output's path."""
    from audit.sections.checks.sentences import alarm_note, waiver_note

    failed = [check for check in checks if check.fails_run]
    counts = Counter(check.status for check in checks)
    tally = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts.most_common())
    say(f"{prefix}{'FAIL' if failed else 'PASS'} (checks: {tally or 'none'})")
    quiet = [check for check in checks if check.alarm and not check.needs_attention]
    for check in failed + _doubts(checks) + quiet:
        line = f"{prefix}  {check.status} {check.code}: {check.message} {waiver_note(check)}".rstrip()
        say(f"{line} [{alarm_note(check)}]" if check.alarm else line)
    if not prefix and (new := _new(checks)):
        say(f"New: {new}")
    say_exactly(f"{prefix}{path}")
    return FAILED if failed else DONE


def announce_error(error: BaseException, prefix: str = "") -> int:
    if isinstance(error, InputError):
        for line in f"{prefix}Error: {error}".splitlines():
            tell(line)
        return BAD_INPUT
    if isinstance(error, KeyboardInterrupt):
        tell(f"{prefix}Stopped before the end.")
    elif isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        tell(f"{prefix}Error: {error.strerror or error}{place}.")
    elif isinstance(error, MemoryError):
        tell(f"{prefix}Error: out of memory. {error}".rstrip())
    elif isinstance(error, ImportError) and "pyarrow requires NumPy" in str(error):
        # Its packages don't declare this, so an installer puts it beside NumPy 1 without a word.
        tell(
            f'{prefix}Error: {error}. To keep this NumPy, install an older pyarrow: pip install "pyarrow<26"'
        )
    else:
        # The exception's own text can hold a name, so it gets one line; only the stack has several.
        for part in traceback.format_exception(error):
            for line in part.splitlines() if part.startswith("  ") else [part.strip()]:
                tell(line)
        tell(f"{prefix}Error: unexpected {type(error).__name__}: {error}")
    return BROKEN


def announce_portfolio(outcomes: Iterable["ConfigEnding"]) -> int:
    """Prints each config's verdict as it comes, then a summary, since the exit status shows only the worst."""
    endings: dict[int, list[str]] = {}
    news = []
    for outcome in outcomes:
        status, remark = _announce_outcome(outcome)
        if not isinstance(outcome.run, BaseException) and (new := _new(outcome.run[0].checks)):
            news.append(f"{outcome.config} ({new})")
        endings.setdefault(status, []).append(f"{outcome.config}{remark}")
    if news:
        say(f"New: {', '.join(news)}")
    for status, configs in sorted(endings.items()):
        say(f"{_ENDINGS[status].capitalize()}: {', '.join(configs)}")
    tally = ", ".join(f"{len(configs)} {_ENDINGS[status]}" for status, configs in sorted(endings.items()))
    total = sum(map(len, endings.values()))
    say(f"{total} config{'s' * (total > 1)}: {tally}. Exit status {max(endings)}.")
    return max(endings)


def _announce_outcome(outcome: "ConfigEnding") -> tuple[int, str]:
    prefix = f"{outcome.config}: "
    if isinstance(outcome.run, BaseException):
        status = announce_error(outcome.run, prefix)
        say(f"{prefix}ERROR ({_ENDINGS[status]}; no report)")
        return status, ""
    results, folder = outcome.run
    failed = [check.code for check in results.checks if check.fails_run]
    doubts = [f"{check.status} {check.code}" for check in _doubts(results.checks)]
    remark = f" ({listing(failed or doubts, most=4)})" if failed or doubts else ""
    return announce_checks(results.checks, folder, prefix), remark


def _new(checks: Sequence["Check"]) -> str:
    return ", ".join(check.code for check in checks if check.alarm == "new")


def _doubts(checks: Sequence["Check"]) -> list["Check"]:
    return [c for c in checks if not c.fails_run and c.status not in ("pass", "not_applicable")]


def announce_verification(found: "Verification") -> int:
    say("FAIL" if found.problems else "PASS")
    for line in found.problems + found.notes:
        say(f"  {line}")
    if not found.problems:
        say(f"Proven: {found.proven}")
    return FAILED if found.problems else DONE


def announce_comparison(new: "Results", comparison: "Comparison") -> None:
    from audit.report.comparison_text import comparison_lines

    for line in comparison_lines(new.model_copy(update={"comparison": comparison})):
        say(line)
