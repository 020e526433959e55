"""What the methods section declares."""

from audit.sections.section import Section

SECTION = Section(name="methods", title="Methods and their limits", required=True)
