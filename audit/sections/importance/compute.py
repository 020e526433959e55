"""Global importance by every measure, and their ranks side by side."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.explain.attribution import by_group
from audit.explain.budgets import default_rows
from audit.explain.permutation import Permuted, permute
from audit.sections.importance.leading import best_ranking
from audit.sections.importance.result import Importance, ImportanceResults, Ranks, Swarm
from audit.sections.privacy.curves import top_coded
from audit.sections.subject import Side, Subject
from audit.stats.columns import is_number
from audit.stats.sampling import pick, shares, take
from audit.stats.scorers import UndefinedMetric, default_metric

_SWARM_FEATURES = 15
_SWARM_BINS = 72
_SHADES = 5


def importance(subject: Subject, shap_rows: Ints, shap: Floats) -> ImportanceResults:
    """`shap` has the values of the audited rows `shap_rows`."""
    model, groups, settings = subject.model, subject.groups, subject.config.importance
    metric = settings.metric or default_metric(subject.test.scored.policy)
    alone = {name: [at] for at, name in enumerate(model.names)}
    rows = _labelled_sample(subject, subject.test, "test")
    test = _permute(subject, subject.test, rows, alone, metric, "importance.test")
    grouped = _permute(subject, subject.test, rows, groups, metric, "importance.groups") if groups else None
    train = None
    if subject.train:
        rows = _labelled_sample(subject, subject.train, "training")
        train = _permute(subject, subject.train, rows, alone, metric, "importance.train")
    else:
        subject.gaps["importance.train"] = "No training rows: data.train isn't set."
    if not groups:
        subject.gaps["importance.groups"] = "The config has no patterns."
    if model.impurity is None:
        subject.gaps["importance.impurity"] = "This model has no impurity importance."

    # A value that isn't finite fails the additivity check; it mustn't also cost the report.
    shap = np.nan_to_num(shap, posinf=0.0, neginf=0.0)
    share = shares(pick(subject.test.data.weight, shap_rows), len(shap_rows))[:, None]
    lists = {
        "test": _from_shuffles(test),
        "train": _from_shuffles(train),
        "impurity": [] if model.impurity is None else _from_means(model.names, model.impurity),
        "shap": _from_means(model.names, (share * np.abs(shap)).sum(axis=0)),
    }
    top = [entry.feature for entry in lists["shap"][:_SWARM_FEATURES]]
    found = ImportanceResults(
        metric=metric if test or train else None,
        repeats=settings.repeats,
        test_score=test.score if test else None,
        train_score=train.score if train else None,
        test=lists["test"],
        train=lists["train"],
        impurity=lists["impurity"],
        shap=lists["shap"],
        groups=_from_shuffles(grouped),
        shap_groups=_from_means(groups, (share * np.abs(by_group(shap, groups))).sum(axis=0)),
        swarms=swarms(
            take(subject.test.data.X[top], shap_rows),
            shap[:, [alone[name][0] for name in top]],
            subject.config.report.min_group,
        ),
    )
    order = [entry.feature for entry in best_ranking(found)[0]]
    return found.model_copy(update={"ranks": _ranks(order, lists)})


def ranks_of(values: Floats) -> Ints:
    """From 1 for the largest; equal values share the better rank."""
    return np.searchsorted(np.sort(-values), -values) + 1


def labelled(y: Floats | None, rows: Ints) -> Ints:
    return rows[:0] if y is None else rows[~np.isnan(y[rows])]


def _labelled_sample(subject: Subject, side: Side, which: str) -> Ints:
    most = subject.config.importance.max_rows or default_rows(subject.model, "importance")
    everyone = np.arange(len(side.data))  # rows of no weight still lend their values, as in scikit-learn
    return subject.capped(f"Permutation importance on {which} rows", labelled(side.data.y, everyone), most)


def _permute(
    subject: Subject, side: Side, rows: Ints, groups: Mapping[str, Sequence[int]], metric: str, gap: str
) -> Permuted | None:
    data, config = side.data, subject.config
    if why := side.scored.policy.why_unjudged:
        subject.gaps[gap] = why
        return None
    if data.y is None or len(rows) < 2:
        cause = "too few rows have one" if config.data.target else "data.target isn't set"
        subject.gaps[gap] = f"Permutation importance needs labels, and {cause}."
        return None
    called = side.called.take(rows)
    try:
        return permute(
            model=subject.model,
            policy=side.scored.policy,
            X=called.X,
            y=data.y[rows],
            groups=groups,
            metric=metric,
            repeats=config.importance.repeats,
            seed=config.seed,
            prediction=called.prediction,
            weight=pick(data.weight, rows),
            exposure=pick(data.exposure, rows),
        )
    except UndefinedMetric as error:
        subject.gaps[gap] = str(error)
        return None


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
            places[entry.feature][measure] = int(rank)
    return [Ranks(feature=name, **ranks) for name, ranks in places.items()]


def swarms(X: pd.DataFrame, shap: Floats, min_rows: int = 1) -> list[Swarm]:
    if (coded := top_coded(shap, min_rows)) is None:
        return []
    shap = coded
    width = np.ptp(shap) / _SWARM_BINS or 1.0
    found = []
    for (name, column), values in zip(X.items(), shap.T, strict=True):
        shade = np.full(len(column), _SHADES)
        if is_number(column):
            # Stretched to the ends, so that a two-valued feature shows as low and high.
            rank = column.rank().to_numpy()
            present = ~np.isnan(rank)
            if present.any():
                span = np.ptp(rank[present])
                place = (rank[present] - rank[present].min()) / span if span else np.array(0.5)
                shade[present] = np.minimum(place * _SHADES, _SHADES - 1).astype(np.int64)
        bins, at = np.unique(np.round(values / width), return_inverse=True)
        counts = np.bincount(at * (_SHADES + 1) + shade, minlength=len(bins) * (_SHADES + 1))
        found.append(
            Swarm(
                feature=name,
                shap=(bins * width + 0.0).tolist(),
                counts=counts.reshape(len(bins), -1).tolist(),
                end_rows=min_rows,
            )
        )
    return found
