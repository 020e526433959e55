"""Audit reports for trained tabular models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from audit.errors import InputError
from audit.version import __version__

if TYPE_CHECKING:
    from audit.api.dependence import partial_dependence
    from audit.api.explainer import Explainer, explain
    from audit.api.importance import permutation_importance
    from audit.api.interactions import interactions
    from audit.api.lorax import TheLorax
    from audit.api.running import run

# Imported on first use, so that the command line starts without the scientific libraries.
_HOMES = {
    "Explainer": "explainer",
    "TheLorax": "lorax",
    "explain": "explainer",
    "interactions": "interactions",
    "partial_dependence": "dependence",
    "permutation_importance": "importance",
    "run": "running",
}
__all__ = [
    "Explainer",
    "InputError",
    "TheLorax",
    "__version__",
    "explain",
    "interactions",
    "partial_dependence",
    "permutation_importance",
    "run",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'audit' has no attribute {name!r}")
    return getattr(import_module(f"audit.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
