"""What a check's waivers and cases come to, in words."""

from audit.errors import listing
from audit.results.checks import Check, WaiverNote
from audit.results.numbers import day, value

__all__ = ["waiver_note"]


def waiver_note(check: Check) -> str:
    """What each waiver does to the check, and which cases are left."""
    waivers = check.waivers or filter(None, [check.waiver])  # runs of 0.1.0 have only the one
    sentences = [_waiver_sentence(waiver, check) for waiver in waivers]
    left = [case.shown_name for case in check.cases if not case.waived]
    if 0 < len(left) < len(check.cases):
        sentences.append(f"Not waived: {listing(left)}.")
    return " ".join(sentences)


def _waiver_sentence(waiver: WaiverNote, check: Check) -> str:
    owner, until = waiver.owner, day(waiver.expires)
    of_case = "" if waiver.case is None else f" for {waiver.case}"
    limit = "" if waiver.accepts is None else value(waiver.accepts)
    if waiver.expired:
        state = f"A waiver by {owner}{of_case} expired on {until}"
    elif waiver.idle == "no_such_case":
        state = f"A waiver by {owner}{of_case} matches no case"
    elif waiver.idle == "not_accepted":
        state = f"A waiver by {owner}{of_case} doesn't apply, as it needs a value no worse than {limit}"
    else:
        some = 0 < len(waiver.covers) < len(check.cases)
        covers = (case.shown_name for case in check.cases if case.name in waiver.covers)
        state = f"Waived{f' for {listing(covers)}' if some else ''} by {owner} until {until}"
        state += f", while the value is no worse than {limit}" if limit else ""
    return f"{state}: {waiver.reason.rstrip('.')}."


def alarm_note(check: Check) -> str:
    """Whether the check is news in its history. Empty outside one."""
    if check.alarm == "new":
        return f"new: {check.news}; open since {check.since}" if check.news else "new"
    if check.alarm == "unjudged":
        return f"not judged in this run; open since {check.since}"
    return f"continuing since {check.since}" if check.alarm == "continuing" else check.alarm or ""


def case_lines(check: Check) -> list[str]:
    return [f"{case.shown_name}{' (waived)' * case.waived}: {case.message}" for case in check.cases]
