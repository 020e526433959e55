"""Finding the templates, and running them in a sandbox."""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup
from pydantic import BaseModel

from audit.errors import listing
from audit.report.notes.markdown import as_html
from audit.results import numbers
from audit.sections.listed import BY_NAME
from audit.text import shown

STYLESHEET = "style.css"
OVERRIDABLE = (*(f"{name}.html" for name in ("summary", "example", *BY_NAME)), STYLESHEET)
# What a section's template may use.
TEMPLATE_NAMES = {
    "results", "example", "sections", "label", "gap", "other_gaps", "ui", "charts", "say", "MEASURES",
}  # fmt: skip
_FILTERS = (
    listing,
    numbers.counted,
    numbers.day,
    numbers.fixed,
    numbers.interval,
    numbers.moment,
    numbers.number,
    numbers.percent,
    numbers.point,
    numbers.scientific,
    numbers.score,
    numbers.shared_places,
    numbers.value,
    numbers.with_interval,
)


@cache
def built_in() -> dict[str, str]:
    """The templates are inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    folder = package / "templates" if (package / "templates").is_dir() else package.parent / "templates"
    paths = sorted([*folder.glob("*.html"), *folder.glob("*.css")])
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


class _Sandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Pydantic's own methods read files and unpickle, so a result offers its data alone.
        if isinstance(obj, BaseModel) and hasattr(BaseModel, attr):
            return False
        return super().is_safe_attribute(obj, attr, value)


def _shown(value: Any) -> Any:
    """Makes each text that a template prints safe to show. The texts in markup have been through here before."""
    return shown(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def environment(overrides: Mapping[str, str]) -> ImmutableSandboxedEnvironment:
    """Overrides take the built-in templates' names; the originals stay at hand under default/."""
    return _environment(tuple(sorted(overrides.items())))


@lru_cache(maxsize=4)
def _environment(overrides: tuple[tuple[str, str], ...]) -> ImmutableSandboxedEnvironment:
    sources = built_in() | {f"default/{name}": source for name, source in built_in().items()}
    sources |= {name: source for name, source in overrides if name in OVERRIDABLE}
    sandbox = _Sandbox(
        # Naming each template's file lets an error be traced to the override that caused it.
        loader=FunctionLoader(lambda name: (sources[name], name, None) if name in sources else None),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        optimized=False,  # each template is compiled to be used about once
    )
    sandbox.filters |= {function.__name__: function for function in _FILTERS} | {"markdown": as_html}
    # Their output differs from run to run.
    del sandbox.filters["random"], sandbox.globals["lipsum"]
    return sandbox
