"""Verdicts."""

from datetime import date
from typing import Literal

from audit.results.base import Record

Status = Literal["pass", "warn", "fail", "inconclusive", "not_applicable", "waived"]
SectionName = Literal[
    "model",
    "data",
    "performance",
    "importance",
    "dependence",
    "examples",
    "reconciliation",
    "segments",
    "drift",
    "reasons",
    "comparison",
    "checks",
    "frameworks",
    "methods",
    "provenance",
    "signoff",
]


class WaiverNote(Record):
    reason: str
    owner: str
    expires: date
    expired: bool  # by the run's recorded date; an expired waiver changes nothing


class Case(Record):
    """One of the things that a check found, such as a feature or a pair of groups."""

    name: str  # stays the same from run to run, so that a waiver can name it
    message: str


class Check(Record):
    code: str
    status: Status
    message: str  # a sentence with its numbers
    kind: Literal["integrity", "finding", "gate"]
    section: SectionName  # where the evidence is
    fails_run: bool = False
    cases: list[Case] = []  # all of them, however many the message names
    waiver: WaiverNote | None = None
