"""How each kind of ending is worded, and its exit status."""

import traceback
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from audit.cli.console import say, tell
from audit.errors import InputError

if TYPE_CHECKING:
    from audit.portfolio import Outcome
    from audit.record.verifying import Verification
    from audit.results.checks import Check
    from audit.results.comparison import Comparison

DONE, FAILED, BAD_INPUT, BROKEN = range(4)
_ENDINGS = {DONE: "passed", FAILED: "failed a check", BAD_INPUT: "had bad input", BROKEN: "broke down"}


def announce_checks(checks: Sequence["Check"], path: Path, prefix: str = "") -> int:
    """The verdict, what needs attention and, on the last line, the output's path."""
    failed = [check for check in checks if check.fails_run]
    doubts = [
        check for check in checks if not check.fails_run and check.status not in ("pass", "not_applicable")
    ]
    counts = Counter(check.status for check in checks)
    tally = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts.most_common())
    say(f"{prefix}{'FAIL' if failed else 'PASS'} (checks: {tally or 'none'})")
    for check in failed + doubts:
        say(f"{prefix}  {check.status} {check.code}: {check.message}")
    say(f"{prefix}{path}")
    return FAILED if failed else DONE


def announce_error(error: BaseException, prefix: str = "") -> int:
    if isinstance(error, InputError):
        tell(f"{prefix}Error: {error}")
        return BAD_INPUT
    if isinstance(error, KeyboardInterrupt):
        tell(f"{prefix}Stopped before the end.")
    elif isinstance(error, OSError | MemoryError):
        tell(f"{prefix}Error: {str(error) or 'out of memory'}.")
    else:
        tell("".join(traceback.format_exception(error)).rstrip())
        tell(f"{prefix}Error: unexpected {type(error).__name__}: {error}")
    return BROKEN


def announce_outcome(outcome: "Outcome") -> int:
    prefix = f"{outcome.config}: "
    if isinstance(outcome.run, BaseException):
        status = announce_error(outcome.run, prefix)
        say(f"{prefix}ERROR ({_ENDINGS[status]}; no report)")
        return status
    results, folder = outcome.run
    return announce_checks(results.checks, folder, prefix)


def announce_portfolio(statuses: Sequence[int]) -> int:
    tally = ", ".join(f"{count} {_ENDINGS[status]}" for status, count in sorted(Counter(statuses).items()))
    say(f"{len(statuses)} config{'s' * (len(statuses) > 1)}: {tally}. Exit status {max(statuses)}.")
    return max(statuses)


def announce_verification(found: "Verification") -> int:
    say("FAIL" if found.problems else "PASS")
    for line in found.problems + found.notes:
        say(f"  {line}")
    if not found.problems:
        say(f"Proven: {found.proven}")
    return FAILED if found.problems else DONE


def announce_comparison(comparison: "Comparison") -> None:
    from audit.results.measures import MEASURES

    say(comparison.summary)
    for entry in comparison.inputs:
        say(f"  {entry.what}: { {True: 'changed', False: 'the same', None: 'unknown'}[entry.changed] }")
    for setting in comparison.settings + comparison.libraries:
        say(f"  {setting.key}: {setting.old or 'not set'} -> {setting.new or 'not set'}")
    for measure in comparison.measures:
        old, new = ("none" if e.value is None else f"{e.value:.4g}" for e in (measure.old, measure.new))
        say(f"  {MEASURES[measure.measure].name}: {old} -> {new} ({measure.verdict})")
    for rank in comparison.importance:
        if rank.beyond_noise and rank.old_rank != rank.new_rank:
            say(f"  importance of {rank.feature}: rank {rank.old_rank} -> {rank.new_rank}")
    for check in comparison.checks:
        say(f"  {check.code} ({check.change}): {check.message}")
