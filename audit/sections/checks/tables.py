"""The checks as a CSV table."""

from collections.abc import Iterator

from audit.sections.checks.sentences import case_lines, waiver_note
from audit.sections.results import Results
from audit.sections.tables import Row

_WAIVER_COLUMNS = ("reason", "owner", "expires", "expired")


def _checks(results: Results) -> Iterator[Row]:
    for check in results.checks:
        waiver = {f"waiver_{key}": cell for key, cell in check.waiver or () if key in _WAIVER_COLUMNS}
        texts = {"cases": "\n".join(case_lines(check)), "waivers": waiver_note(check)}
        yield check.model_dump(exclude={"waiver", *texts}) | waiver | texts


TABLES = {"checks": _checks}
