"""What the signoff section declares."""

from audit.sections.section import Section

SECTION = Section(name="signoff", title="Sign-off")
