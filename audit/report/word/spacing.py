"""Where pages may break, and the space around tables, which have no margins in Word."""

from audit.report.word.page import Printed
from audit.report.word.paragraphs import WordParagraph
from audit.report.word.styles import WordStyles
from audit.report.word.tables import WordBlock, WordCell, WordRow, WordTable, paragraphs_in

_AFTER_TABLE = 140  # twips
_LETTER = 95  # twips, on average
_MOST_LINES = 12
_NEW_PAGE = ("page", "always", "left", "right")


def with_breaks(blocks: list[WordBlock], node: Printed, styles: WordStyles) -> list[WordBlock]:
    """An element's blocks, told what its CSS says of page breaks."""
    if blocks and node.css.get("break-inside") == "avoid":
        keep_together(blocks)
    if blocks and node.css.get("break-after") == "avoid":
        _keep_with_next(blocks[-1])
    if node.css.get("break-before") in _NEW_PAGE:
        blocks = blocks or [WordParagraph(styles["Report Gap"])]
        next(paragraphs_in(blocks)).new_page = True
    if node.css.get("break-after") in _NEW_PAGE:
        blocks = [*blocks, WordParagraph(styles["Report Gap"], new_page=True)]
    return blocks


def is_tall(cell: WordCell, room: int) -> bool:
    """Whether its row must be free to go on over the page, since Word cuts off a whole row that doesn't fit."""
    lines = [line for paragraph in paragraphs_in(cell.blocks) for line in paragraph.text.split("\n")]
    return sum(1 + len(line) * _LETTER // max(room, _LETTER) for line in lines) > _MOST_LINES


def keep_together(blocks: list[WordBlock]) -> None:
    for paragraph in paragraphs_in(blocks[:-1]):
        paragraph.keep_with_next = True
    if blocks and isinstance(last := blocks[-1], WordTable):
        for row in last.rows[:-1]:
            keep_row_with_next(row)


def keep_row_with_next(row: WordRow) -> None:
    for paragraph in paragraphs_in([block for cell in row.cells for block in cell.blocks]):
        paragraph.keep_with_next = not row.may_split


def _keep_with_next(block: WordBlock) -> None:
    if isinstance(block, WordTable):
        keep_row_with_next(block.rows[-1])
    else:
        block.keep_with_next = True


def spaced(blocks: list[WordBlock], styles: WordStyles) -> list[WordBlock]:
    """Word joins two tables that touch, so a gap goes between them. A note stays with what it follows."""
    result: list[WordBlock] = []
    close = {styles[name] for name in ("Body Text", "Report Lead", "List Bullet", "List Number", "Quote")}
    for block in blocks:
        if result and isinstance(block, WordParagraph) and block.style == styles["Report Note"]:
            _keep_with_next(result[-1])
        if result and isinstance(block, WordParagraph) and result[-1].style == styles["Report Part"]:
            block.space_before = 0
        if result and isinstance(result[-1], WordTable):
            if isinstance(block, WordTable):
                result.append(WordParagraph(styles["Report Gap"]))
            elif block.style in close:
                block.space_before = _AFTER_TABLE
        result.append(block)
    return result


def closed(blocks: list[WordBlock], style: str, styles: WordStyles) -> list[WordBlock]:
    """A cell's blocks, of which the last must be a paragraph."""
    if not blocks:
        return [WordParagraph(styles[style])]
    return spaced(blocks, styles) + [WordParagraph(styles["Report Gap"])] * isinstance(blocks[-1], WordTable)
