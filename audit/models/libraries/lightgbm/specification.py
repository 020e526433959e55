"""The settings and monotone constraints of LightGBM's models."""

import re
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

import lightgbm
import numpy as np

from audit.models.specification.reader import Reader, by_position, changed, parsed, signature_defaults

# What is shown elsewhere, under any of its names; what follows from the data; and where it was run.
_LEFT_OUT = re.compile(
    r"monotone_constraints?|monotonic_cst|mc|num_class|categorical_feature|force_(col|row)_wise|data|valid"
    r"|.*machine.*|.*gpu.*|device_type|local_listen_port"
)


class LightGBMReader(Reader):
    @cached_property
    def _text(self) -> str:
        booster = self.thing if isinstance(self.thing, lightgbm.Booster) else self.thing.booster_
        return str(booster.model_to_string(num_iteration=1))

    def settings(self) -> dict[str, Any]:
        if not isinstance(self.thing, lightgbm.Booster):
            found = changed(self.thing.get_params(), _defaults() | signature_defaults(self.thing))
        elif stored := _stored(self._text):
            # A file of another version may have settings whose defaults this one doesn't know.
            found = changed({name: stored[name] for name in stored.keys() & _defaults()}, _defaults())
            if "early_stopping_round" not in found:  # it is filled in from the objective, and only reported
                found.pop("metric", None)
            if "seed" in found:  # the other seeds are drawn from it
                found = {name: value for name, value in found.items() if not name.endswith("_seed")}
        else:
            found, self.note = {}, "This LightGBM file doesn't keep the settings of its training."
        return {name: value for name, value in found.items() if not _LEFT_OUT.fullmatch(name)}

    def directions(self) -> Mapping[int, int]:
        stated = re.search(r"(?m)^monotone_constraints=(.*)$", self._text)
        return by_position(stated and stated[1].split(), None)


def _stored(text: str) -> dict[str, Any]:
    settings = re.findall(r"(?m)^\[(\w+): (.*)\]$", text.partition("\nend of trees")[2])
    return {name: parsed(value) if value else None for name, value in settings}


@cache
def _defaults() -> dict[str, Any]:
    """The installed version's, which it writes out only with a model."""
    calm = {"num_threads": 1, "verbosity": -1, "force_col_wise": True}
    booster = lightgbm.Booster(calm, lightgbm.Dataset(np.arange(50.0)[:, None], np.zeros(50), params=calm))
    return _stored(booster.model_to_string()) | {"objective": None, "metric": None}


READER = LightGBMReader
