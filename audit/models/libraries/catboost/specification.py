"""The settings and monotone constraints of CatBoost's models."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from audit.models.specification.reader import Reader, changed

_AS_SET = (
    "CatBoost chooses many defaults from the data and from the other settings, so every setting that was given "
    "is listed."
)
# What is shown elsewhere, and how it was run.
_LEFT_OUT = {
    "monotone_constraints", "allow_writing_files", "train_dir", "thread_count", "logging_level", "metric_period",
    "save_snapshot", "snapshot_file", "snapshot_interval", "devices", "used_ram_limit", "metadata",
}  # fmt: skip


class CatBoostReader(Reader):
    @cached_property
    def _stored(self) -> dict[str, Any]:
        return dict(json.loads(self.thing.get_metadata().get("params") or "{}"))

    def settings(self) -> dict[str, Any]:
        if "flat_params" not in self._stored:
            self.note = (
                "This CatBoost model doesn't keep the settings of its training. "
                "So those aren't known, nor whether it had monotone constraints."
            )
            return {}
        self.note = _AS_SET
        found = changed(self._stored["flat_params"], {})
        if not found.keys() & {"learning_rate", "eta"}:
            found["chosen learning_rate"] = self._stored["boosting_options"]["learning_rate"]
        return {name: value for name, value in found.items() if name not in _LEFT_OUT}

    def directions(self) -> Mapping[int, int]:
        # However they were given, they are stored by position.
        stored = self._stored.get("tree_learner_options", {}).get("monotone_constraints") or {}
        return {int(at): int(sign) for at, sign in stored.items() if sign}


READER = CatBoostReader
