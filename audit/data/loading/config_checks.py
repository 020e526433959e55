"""Checks a config's keys against each other, the model and the data's columns."""

from collections.abc import Sequence

from audit.config.schema import Config
from audit.config.yaml_parsing import Keys
from audit.data.align import class_position, default_positive
from audit.data.level_names import level_for
from audit.data.loading.problems import ProblemList
from audit.data.mentions import FEATURE_KEYS, LABEL_KEYS, REASON_KEYS, VALUE_KEYS, mentions
from audit.data.names import locate
from audit.data.patterns import match_patterns
from audit.data.points import are_points, has_points
from audit.errors import InputError, listing, suggest
from audit.models.model import Model
from audit.models.tasks import class_hint
from audit.results.inputs import Patterns

_A_FEATURE = "one of the model's features"


def check_dependent_keys(config: Config, problems: ProblemList, *, has_train: bool) -> None:
    """Keys that make sense only with others."""
    sources = {("dependence", "data"): config.dependence.data, ("shap", "background"): config.shap.background}
    for keys, source in sources.items():
        if source == "train" and not has_train and not problems.in_doubt("data", "train"):
            problems.add(keys, "'train' needs the training rows. Add data.train, or use 'test'.")
    if config.reasons and not config.model.adverse and not problems.in_doubt("model"):
        remedy = "Say which end of the score counts against a person: set model.adverse to high or low."
        problems.add(("reasons",), remedy)
    for at, (first, second) in enumerate(config.dependence.pairs):
        if first == second:
            problems.add(("dependence", "pairs", at), "A pair needs two different features.")


def chosen_classes(config: Config, model: Model, problems: ProblemList) -> tuple[int | None, int | None]:
    """The positions of the positive class and of `examples.pred_class`."""

    def position(keys: Keys, label: str | None) -> int | None:
        try:
            return (
                None
                if label is None
                else class_position(model, level_for(config, config.data.target, label, model.classes))
            )
        except InputError as error:
            problems.add(keys, *(problem + class_hint(model) for problem in error.problems))
            return None

    keys, label, positive = ("model", "positive_class"), config.model.positive_class, None
    if model.task == "binary" and label is None:
        positive = default_positive(model)
        if positive is None:
            classes = listing(map(repr, model.classes))
            problems.add(keys, f"The classes are {classes}. Set it to the one that the score is for.")
    elif model.task != "multiclass":
        positive = position(keys, label)
    return positive, position(("examples", "pred_class"), config.examples.pred_class)


def check_model_settings(config: Config, model: Model, problems: ProblemList) -> None:
    """Keys that don't suit this kind of model."""
    settings, data = config.model, config.data
    if model.task == "multiclass":
        for name in ("positive_class", "threshold", "adverse"):
            if getattr(settings, name) is not None:
                remedy = f"This model has {len(model.classes)} classes, so it doesn't apply. Remove it."
                problems.add(("model", name), remedy)
        if config.reasons:
            problems.add(("reasons",), "Reasons need a binary or regression model. Remove this section.")
        if config.grades:
            problems.add(("grades",), "Grades need a binary or regression model. Remove this key.")
    only_probabilities = model.task == "binary" and model.probabilistic and not has_points(model)
    if only_probabilities and (fault := grades_off_scale(config, 1)):
        problems.add(("grades",), fault)
    if only_probabilities and not 0 <= (settings.threshold or 0) <= 1:
        problems.add(("model", "threshold"), "The scores are probabilities, so it must be from 0 to 1.")
    graded_in_points = config.grades and are_points(model, config.grades.highest.values())
    if graded_in_points and settings.adverse and settings.threshold is None:
        remedy = (
            "The grades are in points, so it could mean an end of the points or of the probability. Set "
            "model.threshold, in points or as a probability: adverse is then an end of that scale."
        )
        problems.add(("model", "adverse"), remedy)
    if model.task == "regression" and config.reasons and settings.threshold is None:
        remedy = "A regression model makes decisions only with a cut-off. Set model.threshold."
        problems.add(("reasons",), remedy)
    if settings.scores:
        problems.add(("model", "scores"), "It is for scores without a model. Remove it, or model.path.")
    if settings.base_margin and data.target and not data.exposure and not problems.in_doubt("data"):
        remedy = "The model predicts a rate, which can't be compared with outcomes alone. Set data.exposure."
        problems.add(("model", "base_margin"), remedy)
    if model.classes and data.exposure:
        problems.add(("data", "exposure"), "It is for models of rates, and this is a classifier. Remove it.")


def grades_off_scale(config: Config, most: int) -> str | None:
    """What is wrong with the grades' cut-offs, for scores that run from 0 to `most`."""
    if config.grades and not all(0 <= end <= most for end in config.grades.highest.values()):
        kind = "probabilities" if most == 1 else "percentages"
        return f"The scores are {kind}, so each grade's highest score must be from 0 to {most}."
    return None


def check_feature_names(config: Config, features: Sequence[str], problems: ProblemList) -> None:
    _require_among(mentions(config, FEATURE_KEYS), features, _A_FEATURE, problems)
    if config.data.target in features:
        remedy = f"'{config.data.target}' is an input of the model. Name the true outcome."
        problems.add(("data", "target"), remedy)


def check_player_names(
    config: Config,
    players: Sequence[str],
    patterns: Patterns,
    columns: Sequence[str] | None,
    problems: ProblemList,
) -> None:
    """Labels and reason codes, which derived features can have too, and the columns of `data.values`.

    `columns` are the audited table's, or None if it couldn't be opened.
    """
    if columns is not None:
        labelled = mentions(config, LABEL_KEYS)
        present = [name for name, found in locate([name for _, name in labelled], columns).items() if found]
        known = [*players, *config.patterns, *columns, *present]
        _require_among(labelled, known, "a column or a pattern", problems)
        valued = mentions(config, VALUE_KEYS)
        present = [name for name, found in locate([name for _, name in valued], columns).items() if found]
        _require_among(
            valued, [*columns, *present, *filter(None, [config.data.target])], "a column", problems
        )
    if patterns.regexes or not (
        config.patterns or problems.in_doubt("patterns") or problems.in_doubt("unmatched")
    ):
        factors = [*patterns.members, *patterns.unused] or players
        kind = "a pattern, and reasons are by pattern" if config.patterns else _A_FEATURE
        _require_among(mentions(config, REASON_KEYS), factors, kind, problems)


def checked_patterns(config: Config, features: Sequence[str], problems: ProblemList) -> Patterns:
    """The features of each pattern."""
    if not problems.in_doubt("patterns") and not problems.in_doubt("unmatched"):
        with problems.collecting("patterns"):
            return match_patterns(config.patterns, features, config.unmatched)
    return Patterns()


def _require_among(
    named: Sequence[tuple[Keys, str]], valid: Sequence[str], kind: str, problems: ProblemList
) -> None:
    known = set(valid)
    for keys, name in named:
        if name not in known:
            problems.add(keys, f"'{name}' is not {kind}.{suggest(name, valid)}")
