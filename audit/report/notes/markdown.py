"""The reviewer's Markdown, as HTML or as plain lines. Nothing in it can run, load or become a heading."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from audit.text import fenced, spelled

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

# These are kept as they were typed. Markdown would read their asterisks or brackets as markup, and drop them.
_AS_TYPED = re.compile(
    r"""
      </?[A-Za-z][\w-]*(?:\s[^<>]{0,500})?/?>    # an HTML tag
    | !\[[^\[\]]{0,500}\]\([^)]{0,2000}\)       # an image
    | \{\{.{0,500}?\}\} | \{%.{0,500}?%\}       # template syntax
    | (?<=[A-Za-z\d])\*{1,2}(?=[A-Za-z\d])      # a product or a power, as in 2*3*4
    """,
    re.VERBOSE,
)
_LINKED = ("http://", "https://", "mailto:")


def as_html(text: str) -> Markup:
    parser, tokens = _parser(), _tokens(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "p"
        if token.type == "heading_open":
            token.attrSet("class", "subheading")
        if token.type == "ordered_list_open" and (start := token.attrGet("start")) is not None:
            token.attrSet("style", f"counter-reset: list-item {int(start) - 1}")  # WeasyPrint ignores `start`
        for piece in token.children or [token]:
            piece.content = "\n".join(map(fenced, piece.content.split("\n")))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def plain_lines(text: str) -> list[str]:
    """A line for each paragraph, list item, table row and line of code."""
    lines: list[str] = []
    cells: list[str] = []
    marker = ""
    tokens = _tokens(text)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "list_item_open":
            marker += f"{token.info}{token.markup} " if token.info else "- "
        elif token.type == "inline" and before and before.tag in ("th", "td"):
            cells.append("".join(_words(token.children or ())))
        elif token.type == "tr_close":
            lines, cells = [*lines, " | ".join(cells)], []
        elif token.type == "inline":
            lines, marker = [*lines, marker + "".join(_words(token.children or ()))], ""
        elif token.type == "fence":
            lines += token.content.splitlines()
    return [line for line in lines if line.strip()]


def _words(pieces: Sequence["Token"]) -> Iterator[str]:
    address = ""
    for piece in pieces:
        if piece.type == "link_open":
            address = "" if piece.markup == "autolink" else f" ({piece.attrGet('href')})"
        yield {"link_close": address, "softbreak": " ", "hardbreak": " "}.get(piece.type, piece.content)


def _tokens(text: str) -> list["Token"]:
    lines = [spelled(line) for line in re.split(r"\r\n?|\n", text.expandtabs(4))]
    tokens = _parser().parse("\n".join(lines))
    return _parser(tables=False).parse("\n".join(lines)) if _drops_cells(tokens, lines) else tokens


def _drops_cells(tokens: Sequence["Token"], lines: Sequence[str]) -> bool:
    """Whether Markdown has lost any words, as it does from a row with more cells than its table has headings."""
    rows = {token.map[0]: "" for token in tokens if token.type == "tr_open" and token.map}
    for token in tokens:
        if token.type == "inline" and token.map and token.map[0] in rows:
            rows[token.map[0]] += token.content
    return any(re.findall(r"\w", kept) != re.findall(r"\w", lines[at]) for at, kept in rows.items())


@cache
def _parser(tables: bool = True) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default")  # CommonMark with tables, and without HTML
    # These would drop or replace what was typed, or take an indented line for code.
    parser.disable(["image", "entity", "reference", "strikethrough", "code", *["table"] * (not tables)])
    parser.validateLink = lambda url: url.lower().startswith(_LINKED)  # type: ignore[method-assign]
    parser.inline.ruler.before("emphasis", "as_typed", _as_typed)
    return parser


def _as_typed(state: "StateInline", silent: bool) -> bool:
    found = _AS_TYPED.match(state.src, state.pos, state.posMax)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)
