"""The page as it prints: its elements, each with the CSS that applies to it on paper."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2
import tinyhtml5
from tinycss2.color3 import RGBA, parse_color

# What HTML's elements mean before any stylesheet. Any other element is a run of text.
_MEANINGS = """
address, article, aside, blockquote, body, caption, center, dd, details, div, dl, dt, fieldset, figcaption,
figure, footer, form, h1, h2, h3, h4, h5, h6, header, hgroup, hr, legend, li, main, menu, nav, ol, p, pre,
section, summary, table, td, th, ul { display: block }
head, script, style, template, [hidden] { display: none }
b, strong, th, dt, summary { font-weight: bold }
i, em, cite, dfn, var { font-style: italic }
s, del, strike { text-decoration: line-through }
u, ins { text-decoration: underline }
sub { vertical-align: sub }
sup { vertical-align: super }
pre { white-space: pre }
center { text-align: center }
"""
_LENGTH = re.compile(r"(\d*\.?\d+)(px|pt|mm|cm|in|r?em|%|)")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "em": 13, "rem": 13}
_Declaration = tuple[str, str, bool]  # the property, its value, and whether it is !important


@dataclass(frozen=True)
class Printed:
    element: Element
    css: dict[str, str]  # its own, with nothing inherited
    content: list["Printed | str"]

    @property
    def tag(self) -> str:
        return self.element.tag.rpartition("}")[2]

    @property
    def children(self) -> list["Printed"]:
        return [each for each in self.content if isinstance(each, Printed)]

    @property
    def text(self) -> str:
        return "".join(each if isinstance(each, str) else each.text for each in self.content)

    @property
    def is_block(self) -> bool:
        return not self.css.get("display", "inline").startswith(("inline", "contents"))

    def get(self, attribute: str) -> str:
        return self.element.get(attribute, "")

    def whole_number(self, attribute: str, default: int, most: int) -> int:
        return min(int(text), most) if (text := self.get(attribute)).isdecimal() else default

    def descendants(self) -> Iterator["Printed"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def pixels(self, name: str, whole: float = 0) -> float | None:
        """A length from the CSS, or else from the attribute of that name. A percentage is of `whole`."""
        found = _LENGTH.fullmatch(self.css.get(name) or self.get(name))
        return float(found[1]) * _PIXELS.get(found[2], whole / 100) if found else None

    def colour(self, *names: str) -> str | None:
        """The first opaque colour that these properties name, as RRGGBB."""
        for name in names:
            for token in tinycss2.parse_component_value_list(self.css.get(name, "")):
                if isinstance(found := parse_color(token), RGBA) and found.alpha == 1:
                    return "".join(f"{round(255 * min(max(part, 0), 1)):02X}" for part in found[:3])
        return None

    @property
    def background(self) -> str | None:
        return self.colour("background-color", "background")

    def border(self, side: str) -> str | None:
        """The colour of the border on that side, if it has one."""
        name = f"border-{side}" if f"border-{side}" in self.css else "border"
        return self.colour(name) and self.colour(f"border-{side}-color", "border-color", name)


def printed(html: str) -> Printed:
    """The root element, less all that the page's stylesheets hide in print."""
    root = tinyhtml5.parse(html, namespace_html_elements=False)
    matchers = [
        _matcher(_MEANINGS),
        _matcher(
            "\n".join(style.text or "" for style in root.iter("style") if _prints(style.get("media", "all")))
        ),
    ]

    def read(wrapper: cssselect2.ElementWrapper) -> Printed:
        element = wrapper.etree_element
        if element.tag.endswith("}svg"):
            return Printed(element, _cascade(wrapper, matchers), [])
        content: list[Printed | str] = [element.text or ""]
        children = wrapper.iter_children()
        for child in element:
            is_comment = not isinstance(child.tag, str)
            if not is_comment and (found := read(next(children))).css.get("display") != "none":
                content.append(found)
            content.append(child.tail or "")
        return Printed(element, _cascade(wrapper, matchers), [each for each in content if each])

    return read(cssselect2.ElementWrapper.from_html_root(root))


def _cascade(wrapper: cssselect2.ElementWrapper, matchers: list[cssselect2.Matcher]) -> dict[str, str]:
    declared = [
        declaration
        for matcher in matchers
        for _, _, pseudo_element, declarations in matcher.match(wrapper)
        if not pseudo_element
        for declaration in declarations
    ]
    declared += _declarations(wrapper.etree_element.get("style", ""))
    return {name: value for name, value, _ in sorted(declared, key=lambda each: each[2])}


def _matcher(css: str) -> cssselect2.Matcher:
    matcher = cssselect2.Matcher()
    for rule in _print_rules(tinycss2.parse_stylesheet(css, skip_comments=True)):
        try:
            selectors = cssselect2.compile_selector_list(rule.prelude)
        except cssselect2.SelectorError:
            continue  # as a browser does
        for selector in selectors:
            matcher.add_selector(selector, _declarations(rule.content))
    return matcher


def _print_rules(rules: list[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif (
            rule.type == "at-rule"
            and rule.lower_at_keyword == "media"
            and _prints(tinycss2.serialize(rule.prelude))
        ):
            yield from _print_rules(tinycss2.parse_rule_list(rule.content or [], skip_comments=True))


def _prints(media: str) -> bool:
    return any(each.strip() in ("print", "only print", "all") for each in media.lower().split(","))


def _declarations(source: Any) -> list[_Declaration]:
    return [
        (
            each.lower_name.removeprefix("page-"),
            tinycss2.serialize(each.value).strip().lower(),
            each.important,
        )
        for each in tinycss2.parse_declaration_list(source, skip_comments=True)
        if each.type == "declaration"
    ]
