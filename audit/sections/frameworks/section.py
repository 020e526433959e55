"""What the frameworks section declares."""

from audit.sections.frameworks.revisions import REVISIONS
from audit.sections.section import Section

SECTION = Section(
    name="frameworks",
    title="Regulatory index",
    shown=lambda run: run.frameworks,
    revisions=REVISIONS,
)
