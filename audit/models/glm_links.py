"""The links of generalised linear models, from whichever library."""

from collections.abc import Callable
from typing import Any

import numpy as np

from audit.models import links
from audit.results.base import Units

_UNITS: dict[str, Units] = {"probit": "probit", "cloglog": "cloglog"}
_MEANINGS = {
    "probit": "the standard normal quantile of p",
    "cloglog": "ln(−ln(1 − p))",
    "loglog": "−ln(−ln p)",
    "logc": "ln(1 − p)",
    "cauchy": "the standard Cauchy quantile of p",
}
_ANY_MEAN = 0.25  # every link is defined here


def glm_link(
    name: str | float, forward: Callable[[Any], Any], inverse: Callable[[Any], Any], power: float | None
) -> tuple[links.Link, tuple[str, ...]]:
    """The link, and a note for the report if its units need explaining.

    `name` is in lower case, or is the exponent of a power link. `forward` and `inverse` are the library's own
    functions, and `power` is the distribution's Tweedie power if it has one.
    """
    if usual := {
        "identity": links.VALUE,
        1: links.VALUE,
        "log": links.log(power),
        "logit": links.logit(),
    }.get(name):
        return usual, ()
    # Reasons and charts take a higher output to mean a higher prediction, so a falling link is turned over.
    low, high = forward(np.array([_ANY_MEAN, 2 * _ANY_MEAN]))
    sign = 1.0 if high > low else -1.0
    meaning = (
        _MEANINGS.get(name, f"the {name} link of p")
        if isinstance(name, str)
        else f"p to the power {name:g}".replace("-", "−")
    )
    note = f"Its terms add up to {meaning}, where p is what its library's predict gives."
    if sign < 0:
        note += " That falls as p rises, so the terms are explained with their signs reversed."
    link = links.Link(_UNITS.get(str(name), "link"), lambda outputs: inverse(sign * outputs), sign)
    return link, (note,)
