"""The whole of each table that the page cuts, for the HTML alone."""

import re
from collections.abc import Sequence
from typing import NamedTuple

MOST_BYTES = 3_000_000  # of the HTML file
_OPTIONAL = re.compile(r"(?:</t[dr]>)+\s*")
_LATER_TEXT = re.compile(r"(?<!<tr>)<td>")  # a cell after the first that isn't a figure
_TRIMMED = (
    '<details class="more"><summary>Show the first {kept:,} of {total:,} rows</summary>{table}<p class="note">'
    "The other rows are left out to keep this file under 3 MB. The run’s results.json has them.</p></details>"
)


class FullTable(NamedTuple):
    what: str  # as it reads after "Show"; escaped, like the table
    table: str
    replaces: bool  # while it is open, the cut table after it is hidden

    def html(self) -> str:
        kind = "more instead" if self.replaces else "more"
        return f'<details class="{kind}"><summary>Show {self.what}</summary>{self.table}</details>'

    def compact(self) -> "FullTable":
        """The same to a browser, without the end tags and classes that it can do without."""
        table = _OPTIONAL.sub("", self.table)
        if not _LATER_TEXT.search(table):
            table = table.replace("<table>", '<table class="figures">').replace('<td class="n">', "<td>")
        return self._replace(table=table)

    def within(self, room: int) -> str:
        """The HTML, with as many rows as fit in `room` bytes.

        If some are lost, it doesn't hide the cut table, which has every row that a finding names.
        """
        if size(whole := self.html()) <= room:
            return whole
        head, _, rest = self.table.partition("<tbody>")
        body, _, foot = rest.rpartition("</tbody>")
        rows, kept = re.split(r"(?=<tr[ >])", body)[1:], []
        room -= size(_TRIMMED + head + foot) + len("<tbody></tbody>")
        for row in rows:
            if (room := room - size(row)) < 0:
                break
            kept.append(row)
        table = f"{head}<tbody>{''.join(kept)}</tbody>{foot}"
        return _TRIMMED.format(kept=len(kept), total=len(rows), table=table)


def fitted(tables: Sequence[FullTable], room: int) -> list[str]:
    """Each table's HTML, in `room` bytes together. The longest tables lose rows if they must."""
    whole = [table.html() for table in tables]
    if sum(map(size, whole)) <= room:
        return whole
    compact = [table.compact() for table in tables]
    for done, at in enumerate(sorted(range(len(tables)), key=lambda at: size(compact[at].html()))):
        whole[at] = compact[at].within(room // (len(tables) - done))
        room -= size(whole[at])
    return whole


def size(html: str) -> int:
    return len(html.encode())
