"""Global importance by every measure, and their ranks side by side."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from audit.arrays import Floats, Ints
from audit.data.scored import labelled_rows
from audit.explainers.attribution import by_group
from audit.explainers.permutation import Permuted, permute
from audit.results.absence import Absence
from audit.sections.explanations import explain
from audit.sections.importance.alone import predicting_alone
from audit.sections.importance.checks import IMPURITY_SHARE
from audit.sections.importance.leading import best_ranking, important_features, on_inputs
from audit.sections.importance.result import (
    Correlation,
    Importance,
    ImportanceResult,
    Importances,
    Ranks,
)
from audit.sections.importance.swarms import swarms
from audit.sections.results import Results
from audit.sections.section import Computed, Need
from audit.sections.subject import ModelSubject
from audit.stats.columns import is_number
from audit.stats.correlation import LEADING_FEATURES, MAX_ROWS, MOST_FOR_ALL_PAIRS, strong_correlations
from audit.stats.ranks import ranks_of
from audit.stats.sampling import pick, shares, take
from audit.stats.scorers import UndefinedMetric, default_metric

_SWARM_FEATURES = 15


def compute(subject: ModelSubject, results: Results) -> Computed:
    model, groups, settings = subject.model, subject.patterns, subject.config.importance
    metric = settings.metric or default_metric(subject.test.policy)
    alone = {name: [at] for at, name in enumerate(model.names)}
    absences = []

    def shuffled(part: str, side: str, rows: Ints, columns: Mapping[str, Sequence[int]]) -> Permuted | None:
        found = _permute(
            subject, side=side, rows=rows, groups=columns, metric=metric, part=f"importance.{part}"
        )
        if isinstance(found, Absence):
            absences.append(found)
            return None
        return found

    rows = _labelled_sample(subject, "test")
    test, grouped, train = shuffled("test", "test", rows, alone), None, None
    if groups:
        inputs = {name: [at for at in members if at < len(alone)] for name, members in groups.items()}
        grouped = shuffled("groups", "test", rows, {name: own for name, own in inputs.items() if own})
    else:
        absences.append(
            Absence(part="importance.groups", cause="not_asked", reason="The config has no patterns.")
        )
    if subject.train:
        train = shuffled("train", "train", _labelled_sample(subject, "train"), alone)
    else:
        absences.append(Need.TRAINING_ROWS.absence("importance.train"))
    if model.impurity is None:
        reason = "This model has no impurity importance."
        absences.append(Absence(part="importance.impurity", cause="not_applicable", reason=reason))

    explained = subject.once(explain).shap
    shap_rows, players = explained.sample, explained.model.players
    shap, share = _sampled_shap(subject)
    lists = {
        "test": _from_shuffles(test),
        "train": _from_shuffles(train),
        "impurity": [] if model.impurity is None else _from_means(model.players, model.impurity),
        "shap": _from_means(players, _mean_size(shap, share)),
    }
    top = [entry.feature for entry in lists["shap"][:_SWARM_FEATURES]]
    found = Importances(
        metric=metric if test or train else None,
        repeats=_repeats(subject),
        test_score=test.score if test else None,
        train_score=train.score if train else None,
        test=lists["test"],
        train=lists["train"],
        impurity=lists["impurity"],
        shap=lists["shap"],
        groups=_from_shuffles(grouped),
        shap_groups=_from_means(explained.groups, _mean_size(by_group(shap, explained.groups), share)),
        alone=predicting_alone(subject),
        swarms=swarms(
            explained.model.player_values(take(subject.test.data.X, shap_rows))[top],
            shap[:, [players.index(name) for name in top]],
            subject.config.report.min_group,
        ),
    )
    order = [entry.feature for entry in best_ranking(found)[0]]
    found = found.model_copy(update={"ranks": _ranks(order, lists)})
    searched = _searched_for_correlations(subject, results.model_copy(update={"importance": found}))
    pairs = _correlations(subject, searched)
    return Computed(
        ImportanceResult(importance=found, correlations=pairs, correlations_of=searched), absences
    )


def shap_importances(subject: ModelSubject) -> list[Importance]:
    shap, share = _sampled_shap(subject)
    return _from_means(subject.once(explain).shap.model.players, _mean_size(shap, share))


def _mean_size(values: Floats, share: Floats) -> Floats:
    """Each column's weighted mean absolute value. It makes one working copy, since a wide table's are large."""
    sizes = np.abs(values)
    sizes *= share
    return np.asarray(sizes.sum(axis=0))


def _sampled_shap(subject: ModelSubject) -> tuple[Floats, Floats]:
    """The sample's SHAP values, and a column of each row's share of the weight."""
    explained = subject.once(explain).shap
    # A value that isn't finite fails the additivity check; it mustn't also cost the report.
    shap = explained.sample_values
    shap[~np.isfinite(shap)] = 0.0
    return shap, shares(pick(subject.test.data.weight, explained.sample), len(shap))[:, None]


def _searched_for_correlations(subject: ModelSubject, results: Results) -> list[str] | None:
    """None where all pairs are affordable. Every feature that a finding could be about comes first."""
    numbers = {name for name, column in subject.test.data.X.items() if is_number(column)}
    if len(numbers) <= MOST_FOR_ALL_PAIRS:
        return None
    importance, derived = results.importance, results.model.derived
    leading = [
        *important_features(results),
        *(entry.feature for entry in importance.impurity if entry.mean >= IMPURITY_SHARE),
        *(entry.feature for entry in on_inputs(best_ranking(importance).entries, derived)),
    ]
    return [name for name in dict.fromkeys(leading) if name in numbers][:LEADING_FEATURES]


def _correlations(subject: ModelSubject, features: list[str] | None) -> list[Correlation]:
    subject.note_cap("Correlations", len(subject.test.data), MAX_ROWS)
    pairs = strong_correlations(subject.test.data.X, subject.config.seed, features)
    return [Correlation(features=pair, correlation=found) for pair, found in pairs.items()]


def _labelled_sample(subject: ModelSubject, side: str) -> Ints:
    data, which = subject.side(side).data, "training" if side == "train" else "test"
    most = subject.config.importance.max_rows or subject.model.default_rows("importance")
    # Rows of zero weight stay in, so that their values are shuffled into other rows as in scikit-learn.
    return subject.capped(f"Permutation importance on {which} rows", labelled_rows(data.y), most)


def _repeats(subject: ModelSubject) -> int:
    settings, model = subject.config.importance, subject.model
    if settings.model_fields_set & {"repeats", "max_rows"}:
        return settings.repeats
    most = max(len(side.data) for side in (subject.test, subject.train) if side)
    return model.affordable_shuffles(min(most, model.default_rows("importance")), settings.repeats)


def _permute(
    subject: ModelSubject,
    *,
    side: str,
    rows: Ints,
    groups: Mapping[str, Sequence[int]],
    metric: str,
    part: str,
) -> Permuted | Absence:
    data, policy, config = subject.side(side).data, subject.test.policy, subject.config
    if policy.why_unjudged:
        return Absence(part=part, cause="not_applicable", reason=policy.why_unjudged)
    if data.y is None or len(rows) < 2:
        why = "too few rows have one" if config.data.target else "data.target isn't set"
        return Absence(
            part=part, cause="no_labels", reason=f"Permutation importance needs labels, and {why}."
        )
    called = subject.calls[side].take(rows)
    try:
        return permute(
            model=subject.model,
            policy=policy,
            X=called.X,
            y=data.y[rows],
            groups=groups,
            metric=metric,
            repeats=_repeats(subject),
            seed=config.seed,
            prediction=called.prediction,
            weight=pick(data.weight, rows),
            exposure=pick(data.exposure, rows),
        )
    except UndefinedMetric as error:
        return Absence(part=part, cause="not_applicable", reason=str(error))


def _from_shuffles(permuted: Permuted | None) -> list[Importance]:
    if permuted is None:
        return []
    figures = zip(permuted.names, permuted.drops, permuted.errors, strict=True)
    return _ordered(
        Importance(feature=name, mean=drops.mean(), std=drops.std(), error=error)
        for name, drops, error in figures
    )


def _from_means(names: Iterable[str], means: Floats) -> list[Importance]:
    return _ordered(Importance(feature=name, mean=mean) for name, mean in zip(names, means, strict=True))


def _ordered(entries: Iterable[Importance]) -> list[Importance]:
    return sorted(entries, key=lambda entry: -entry.mean)


def _ranks(order: list[str], lists: Mapping[str, list[Importance]]) -> list[Ranks]:
    places: dict[str, dict[str, int]] = {name: {} for name in order}
    for measure, entries in lists.items():
        for entry, rank in zip(entries, ranks_of(np.array([entry.mean for entry in entries])), strict=True):
            places.setdefault(entry.feature, {})[measure] = int(rank)
    # A derived feature that `order` lacks stands where its other ranks put it.
    position = {name: at for at, name in enumerate(order, 1)}
    ordered = sorted(places, key=lambda name: position.get(name) or min(places[name].values()))
    return [Ranks(feature=name, **places[name]) for name in ordered]
