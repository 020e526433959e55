"""The keys of a notes file, which holds the reviewer's own words."""

import datetime
from typing import Annotated, Any, Literal

from pydantic import field_validator, model_validator

from audit.config.schema import ConfigPart
from audit.config.typed import Text, recased


class Opinion(ConfigPart):
    outcome: Text | None = None
    by: Text | None = None
    date: datetime.date | None = None
    text: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, given: Any) -> Any:
        return {"text": given} if isinstance(given, str) else given


class ReviewerFinding(ConfigPart):
    id: Text | None = None
    severity: Annotated[Literal["high", "medium", "low"], recased(str.lower)]
    title: Text
    text: Text | None = None
    owner: Text | None = None
    due: datetime.date | None = None
    response: Text | None = None
    check: Text | None = None  # the code of the check that it answers
    section: Text | None = None  # where it is shown; by default with its check

    @field_validator("title")
    @classmethod
    def _not_blank(cls, title: str) -> str:
        if not title.strip():
            raise ValueError("It is blank. Say in a few words what was found.")
        return title


class Notes(ConfigPart):
    """The opinion's text, the commentary and each finding's text and response are Markdown."""

    opinion: Opinion = Opinion()
    sections: dict[Text, Text | None] = {}  # commentary by section
    findings: list[ReviewerFinding] = []


class FiledNotes(Notes):
    """Notes as a run stores them."""

    file: str
    sha256: str
