"""The settings and monotone constraints of explainable boosting machines."""

from collections.abc import Mapping
from typing import Any

from audit.models.specification.reader import Reader, by_position


class InterpretReader(Reader):
    def settings(self) -> dict[str, Any]:
        found = super().settings()
        for name in ("monotone_constraints", "feature_names", "callback"):
            found.pop(name, None)
        names = self.thing.feature_names_in_
        if pairs := [[names[at] for at in term] for term in self.thing.term_features_ if len(term) > 1]:
            found["fitted interactions"] = pairs
        return found

    def directions(self) -> Mapping[int, int]:
        return by_position(getattr(self.thing, "monotone_constraints", None), None)

    def interacting(self) -> set[int]:
        return {at for term in self.thing.term_features_ if len(term) > 1 for at in term}


READER = InterpretReader
