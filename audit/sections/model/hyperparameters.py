"""Hyperparameters as text that is the same on every run, and holds no address, path, secret or data."""

import re
from collections.abc import Mapping
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from audit.models.specification.reader import Formula, changed, signature_defaults
from audit.results.numbers import counted
from audit.sections.model.discretion import Discretion

NOT_SHOWN = "not shown"
# Their values are parts of the model, which are listed in their own right.
_HOLDING = {"steps", "transformers", "transformer_list", "remainder", "estimator", "estimators", "final_estimator",
            "regressor", "binning_process"}  # fmt: skip
_SECRET_NAME = re.compile(
    r"(^|_)(keys?|token|pass|pwd?|pin|salt|auth|dsn|user(name)?|host|dir|file(name)?|folder|ur[li])($|_(?!pattern|splits))"
    r"|secret|passw|passphrase|credential|apikey|path$|connection",
    re.IGNORECASE,
)
# An option of a modelling library, such as "Tweedie:variance_power=1.5" or "[[0, 1], [2]]".
_OPTION = re.compile(r"(?!.*\.[A-Za-z])[\w\s:=;,.()\[\]+-]{0,120}")
# In a user's own step, any text could be a name or a secret. Only these usual options are shown.
_USUAL_OPTION = re.compile(
    r"auto|all|none|both|left|right|lower|upper|first|last|drop|keep|ignore|raise|error|warn|passthrough|missing"
    r"|mean|median|mode|min|max|sum|count|constant|most_frequent|nearest|uniform|quantile|clip|balanced"
    r"|linear|log|log1p|logit|sqrt|standard|robust|minmax|onehot|ordinal|woe|l1|l2"
)
_MOST_ITEMS, _MOST_DEPTH = 12, 3


class Wording:
    """Words the settings of one part."""

    def __init__(self, rules: Discretion, library: bool, holds_values: bool, hidden: bool) -> None:
        """`library`: the part is a known library's own. `holds_values`: its lists may hold the features' values.

        `hidden`: those may be a redacted column's.
        """
        self.rules, self.library, self.holds_values, self.hidden = rules, library, holds_values, hidden

    def settings(self, found: Mapping[str, Any], holds_parts: bool) -> dict[str, str]:
        return {
            str(name): self._named(str(name), setting, 0)
            for name, setting in found.items()
            if not (holds_parts and name in _HOLDING)
        }

    def _named(self, name: str, setting: Any, depth: int) -> str:
        secret = _SECRET_NAME.search(name) and name not in self.rules.names and not isinstance(setting, bool)
        # An imputer's constant may be any value of the column.
        return NOT_SHOWN if secret or (self.hidden and name == "fill_value") else self._text(setting, depth)

    def _text(self, setting: Any, depth: int) -> str:
        if setting is None or isinstance(setting, bool | np.bool_):
            return str(setting)
        if isinstance(setting, Real):
            # In a list, or in someone's own step, a number may be an edge or a level of the redacted column.
            if self.hidden and (depth or not self.library):
                return NOT_SHOWN
            return str(int(setting)) if isinstance(setting, Integral) else f"{float(setting):.7g}"
        if isinstance(setting, str):
            return self._words(setting, depth)
        if isinstance(setting, pd.DataFrame | pd.Series) or getattr(setting, "ndim", 1) > 1:
            return "a table"
        if isinstance(setting, Mapping | list | tuple | set | frozenset | range | np.ndarray | pd.Index):
            return self._collection(setting, depth + 1)
        return self._object(setting, depth)

    def _words(self, text: str, depth: int) -> str:
        if text in self.rules.names:
            return text
        if isinstance(text, Formula):
            return self._formula(text)
        allowed = _OPTION if self.library and not (depth and self.holds_values) else _USUAL_OPTION
        return text if allowed.fullmatch(text) and text not in self.rules.private_levels else NOT_SHOWN

    def _formula(self, text: str) -> str:
        """Without the private levels that it quotes, or any term that does more than name a redacted column."""

        def term(found: re.Match[str]) -> str:
            hidden = [name for name in sorted(self.rules.redacted) if _mentions(found[0], name)]
            return f"f({', '.join(hidden)})" if hidden else found[0]

        def quoted(found: re.Match[str]) -> str:
            return "…" if found[2] in self.rules.private_levels else found[0]

        calls = re.sub(
            r"[\w.]*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\{[^{}]*\}", term, " ".join(text.split())
        )
        return re.sub(r"""(["'])(.*?)\1""", quoted, calls)

    def _collection(self, items: Any, depth: int) -> str:
        if isinstance(items, np.ndarray) and not items.ndim:
            return self._text(items.item(), depth - 1)
        summary = counted(len(items), "value")
        if len(items) > _MOST_ITEMS or depth > _MOST_DEPTH:
            return summary
        if isinstance(items, Mapping):
            keys = [self._text(key, depth) for key in items]
            texts = [self._named(str(key), each, depth) for key, each in items.items()]
            pairs = ", ".join(sorted(f"{key}: {text}" for key, text in zip(keys, texts, strict=True)))
            return summary if NOT_SHOWN in keys else f"{{{pairs}}}"
        texts = [self._text(each, depth) for each in items]
        if NOT_SHOWN in texts:
            return summary
        return f"[{', '.join(sorted(texts) if isinstance(items, set | frozenset) else texts)}]"

    def _object(self, thing: Any, depth: int) -> str:
        """By name alone, since its own text may hold anything."""
        if isinstance(thing, partial):
            return self._object(thing.func, depth)
        if isinstance(thing, np.dtype):
            return thing.name
        if isinstance(name := getattr(thing, "__name__", None), str):
            qualified = getattr(thing, "__qualname__", name).rpartition("<locals>.")[2]
            return "a function" if name == "<lambda>" else qualified
        title = type(thing).__name__
        if not hasattr(thing, "get_params") or depth:
            return title
        inner = changed(thing.get_params(deep=False), signature_defaults(thing))
        pairs = (f"{name}: {self._named(name, each, 1)}" for name, each in inner.items())
        return f"{title}({', '.join(pairs)})" if inner else title


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
