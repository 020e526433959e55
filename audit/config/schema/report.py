"""The keys that say what is written, and what the owner says of the model."""

from typing import Annotated

from audit.config.schema.part import ConfigPart, key
from audit.config.typed import (
    AlsoTyped,
    Format,
    Frameworks,
    Located,
    Paper,
    Text,
    Texts,
    one_or_many,
)


class AboutConfig(ConfigPart):
    version: Text | None = key(None, "The model's version.")
    owner: Text | None = key(None, "Who answers for the model.")
    purpose: Text | None = key(None, "What the model is used for.")
    limitations: Text | None = key(None, "Known limits on its use.")
    reviewers: Texts = key([], "Names for the sign-off block.")


class ReportConfig(ConfigPart):
    formats: Annotated[
        list[Format], one_or_many, AlsoTyped({"type": "string", "enum": ["html", "pdf", "docx"]})
    ] = key(["html", "pdf"], "The reports to write. docx is Word, and needs the docx extra.")
    paper: Paper = key("A4", "The page size.")
    logo: Located | None = key(None, "An image for page one.")
    templates: Located | None = key(None, "A folder of templates that replace the built-in ones by name.")
    word_template: Located | None = key(
        None, "A .docx or .dotx file whose styles, page set-up, header and footer the Word report takes."
    )
    frameworks: Frameworks = key([], "Indexes from clause to evidence: built-in keys, or YAML files.")
    redact: Texts = key(
        [], "These columns' values are masked, with the contributions that would give them away."
    )
    min_group: int = key(
        10, "The fewest rows that a group, a level, an extreme value or a line may stand for.", ge=1
    )
