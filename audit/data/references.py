"""What a config says of columns, classes and patterns, held against the model and the data."""

from collections.abc import Sequence

from audit.config.messages import dotted
from audit.config.reader import ConfigFile
from audit.config.yaml_parsing import Keys
from audit.data.align import class_position, default_positive
from audit.data.mentions import FEATURE_KEYS, LABEL_KEYS, REASON_KEYS, mentions
from audit.data.names import locate
from audit.data.patterns import match_patterns
from audit.errors import InputError, listing, suggest
from audit.models.model import Model
from audit.models.tasks import class_hint
from audit.results.inputs import Patterns


class References:
    """Collects problems, each with its key's line."""

    def __init__(self, config_file: ConfigFile) -> None:
        self.config_file, self.config = config_file, config_file.config
        self.problems: list[str] = []

    def add(self, keys: Keys, *problems: str) -> None:
        self.problems += [f"{self.config_file.where('', *keys)}: {dotted(keys)}: {text}" for text in problems]

    def in_doubt(self, *keys: str) -> bool:
        """Whether this key was left out for being wrong, or is in a section that has an unknown key."""
        return any(bad[: len(keys)] == keys[: len(bad)] for bad in self.config_file.dropped)

    def check_needs(self, has_train: bool) -> None:
        """Keys that need others."""
        config = self.config
        for keys, value in [
            (("dependence", "data"), config.dependence.data),
            (("shap", "background"), config.shap.background),
        ]:
            if value == "train" and not has_train and not self.in_doubt("data", "train"):
                self.add(keys, "'train' needs the training rows. Add data.train, or use 'test'.")
        if config.reasons and not config.model.adverse and not self.in_doubt("model"):
            self.add(
                ("reasons",),
                "Say which end of the score counts against a person: set model.adverse to high or low.",
            )
        for at, (first, second) in enumerate(config.dependence.pairs):
            if first == second:
                self.add(("dependence", "pairs", at), "A pair needs two different features.")

    def check_model(self, model: Model) -> tuple[int | None, int | None]:
        """The positions of the positive class and of the examples' class."""
        settings = self.config.model
        positive = default_positive(model) if model.task == "binary" else None
        if model.task == "multiclass":
            for name in ("positive_class", "threshold", "adverse"):
                if getattr(settings, name) is not None:
                    self.add(
                        ("model", name),
                        f"This model has {len(model.classes)} classes, so it doesn't apply. Remove it.",
                    )
        elif settings.positive_class is not None:
            positive = self._class(model, ("model", "positive_class"), settings.positive_class)
        elif model.task == "binary" and positive is None:
            classes = listing(map(repr, model.classes))
            self.add(
                ("model", "positive_class"),
                f"The classes are {classes}. Set it to the one that the score is for.",
            )
        if model.task == "binary" and model.probabilistic and not 0 <= (settings.threshold or 0) <= 1:
            self.add(("model", "threshold"), "The scores are probabilities, so it must be from 0 to 1.")
        if model.task == "regression" and self.config.reasons and settings.threshold is None:
            self.add(
                ("reasons",), "A regression model makes decisions only with a cut-off. Set model.threshold."
            )
        if model.task == "multiclass" and self.config.reasons:
            self.add(("reasons",), "Reasons need a binary or regression model. Remove this section.")
        data = self.config.data
        if settings.base_margin and data.target and not data.exposure and not self.in_doubt("data"):
            self.add(
                ("model", "base_margin"),
                "The model predicts a rate, which can't be compared with outcomes alone. Set data.exposure.",
            )
        if model.classes and data.exposure:
            self.add(("data", "exposure"), "It is for models of rates, and this is a classifier. Remove it.")
        chosen = self.config.examples.pred_class
        return positive, None if chosen is None else self._class(model, ("examples", "pred_class"), chosen)

    def check_features(self, features: Sequence[str], columns: Sequence[str] | None) -> Patterns:
        config = self.config
        self._among(mentions(config, FEATURE_KEYS), features, "one of the model's features")
        if config.data.target in features:
            self.add(
                ("data", "target"), f"'{config.data.target}' is an input of the model. Name the true outcome."
            )
        if columns is not None:
            named = [name for _, name in mentions(config, LABEL_KEYS)]
            present = [name for name, found in locate(named, columns).items() if found]
            known = [*features, *config.patterns, *columns, *present]
            self._among(mentions(config, LABEL_KEYS), known, "a column or a pattern")
        if self.in_doubt("patterns") or self.in_doubt("unmatched"):
            return Patterns()
        try:
            patterns = match_patterns(config.patterns, features, config.unmatched)
        except InputError as error:
            self.add(("patterns",), *error.problems)
            return Patterns()
        factors = [*patterns.members, *patterns.unused] or features
        kind = "a pattern, and reasons are by pattern" if config.patterns else "one of the model's features"
        self._among(mentions(config, REASON_KEYS), factors, kind)
        return patterns

    def _among(self, named: Sequence[tuple[Keys, str]], valid: Sequence[str], kind: str) -> None:
        known = set(valid)
        for keys, name in named:
            if name not in known:
                self.add(keys, f"'{name}' is not {kind}.{suggest(name, valid)}")

    def _class(self, model: Model, keys: Keys, label: str) -> int | None:
        try:
            return class_position(model, label)
        except InputError as error:
            self.add(keys, *(f"{problem}{class_hint(model)}" for problem in error.problems))
            return None
