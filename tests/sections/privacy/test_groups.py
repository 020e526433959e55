"""No group under `min_group` rows is named, or follows from what is shown."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import null_space
from scored_rows import BINARY, binary_draw, gathered, scored

from audit.config.schema import Config
from audit.sections.privacy.groups import Pooling, hidden_cells
from audit.sections.segments.grouping import group_columns

LEAST = 10


def evidence_of(columns, y=None, weight=None, X=None, **settings):
    frame = pd.DataFrame(columns)
    scores, drawn = binary_draw(np.random.default_rng(0), len(frame))
    test = scored(BINARY, scores, drawn if y is None else y, X=X, segments=frame, weight=weight)
    return gathered(test, **settings)[1], scores, drawn


def sizes(segment):
    return {group.name: group.rows for group in segment.groups}


def test_a_lone_small_group_joins_the_largest_and_the_rest_stay_exact():
    column = np.repeat(["F", "M", "Secret"], [300, 200, 3])
    evidence, _, y = evidence_of({"sex": column}, protected=["sex"])
    (segment,) = evidence.segments
    assert sizes(segment) == {"F and small groups": 303, "M": 200}
    assert [group.own_name for group in segment.groups] == ["F", "M"]
    means = [group.measures["mean_actual"].value for group in segment.groups]
    assert means == pytest.approx([y[column != "M"].mean(), y[column == "M"].mean()])
    assert "Secret" not in evidence.model_dump_json()


def test_small_groups_with_enough_rows_together_touch_no_other():
    column = np.repeat(["F", "M", "x", "y"], [300, 200, 6, 4])
    (segment,) = evidence_of({"sex": column}, segments=["sex"])[0].segments
    assert sizes(segment) == {"F": 300, "M": 200, "pooled groups": 10}


def test_rows_of_no_weight_dont_make_a_group_large():
    column, weight = np.repeat(["a", "b", "Secret"], [60, 50, 40]), np.repeat([1.0, 0.0], [112, 38])
    (segment,) = evidence_of({"g": column}, weight=weight, segments=["g"])[0].segments
    assert sizes(segment) == {"a and small groups": 100, "b": 50}


def test_a_few_labelled_rows_dont_follow_from_the_overall_figure():
    y = (np.arange(350) % 2).astype(float)
    y[:3], y[3:100] = 1, np.nan
    (segment,) = evidence_of({"g": np.repeat(list("abc"), [100, 150, 100])}, y, segments=["g"])[0].segments
    a, b, c = segment.groups
    assert (a.labels, b.labels, c.labels) == ("withheld", "shared", None)
    assert (b.measures["mean_actual"].value, c.measures["mean_actual"].value) == pytest.approx(
        (78 / 153, 0.5)
    )
    assert "take in the few labelled rows" in " ".join(segment.notes)


def test_a_small_cell_takes_a_rectangle_with_it_and_the_margins_stay_exact():
    counts = [400, 60, 4, 300, 50, 40]
    columns = {"sex": np.repeat(list("FFFMMM"), counts), "state": np.repeat(list("abcabc"), counts)}
    evidence, *_ = evidence_of(columns, segments=[["sex", "state"]], protected=["sex", "state"])
    cells, sex, state = map(sizes, evidence.segments)
    assert cells == {"F × a": 400, "M × a": 300, "pooled groups": 154}
    assert (sex, state) == ({"F": 464, "M": 390}, {"a": 700, "b": 110, "c": 44})


def test_redaction_masks_every_name_and_a_named_reference_still_holds():
    column = np.repeat(["Fiji", "Samoa", "Tuvalu"], [200, 100, 1])
    evidence, *_ = evidence_of(
        {"g": column, "h": ["u", "v"] * 150 + ["u"]},
        X={"x": 1.0 * (column == "Fiji")},
        segments=[{"column": "g", "reference": "Samoa"}, ["g", "h"]],
        protected=["g"],
        report={"redact": ["g"]},
    )
    assert evidence.proxies and evidence.segments[0].reference_group.rows == 100
    assert not any(name in evidence.model_dump_json() for name in set(column))


def small_sets_that_follow(atoms, partitions):
    """By brute force: sets of under LEAST rows that are sums and differences of the published totals."""
    size = np.bincount(atoms)
    totals = [
        np.bincount(atoms, codes == code, len(size)) > 0 for codes in partitions for code in np.unique(codes)
    ]
    blind = null_space(1.0 * np.array(totals)[:, size > 0])
    size = size[size > 0]
    return [
        chosen
        for count in range(1, 5)
        for chosen in combinations(np.flatnonzero(size < LEAST), count)
        if size[list(chosen)].sum() < LEAST and np.allclose(blind[list(chosen)].sum(axis=0), 0)
    ]


LAYOUTS = [
    ["p"],
    [["p", "q"]],
    [["p", "q"], "p"],
    [["p", "q"], "p", "q"],
    [["p", "q"], ["p", "r"]],
    [["p", "q", "r"], ["q", "p"], "r"],
]


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_nothing_small_follows_in_random_tables(layout):
    config, pooled = Config.model_validate({"segments": layout}), 0
    for seed in range(25):
        random = np.random.default_rng(seed)
        rows = int(random.integers(150, 900))
        frame = pd.DataFrame(
            {
                name: random.choice(count, rows, p=random.dirichlet(np.full(count, 1.5))).astype(str)
                for name, count in zip("pqr", (4, 4, 2), strict=True)
            }
        )
        labelled = random.random(rows) < random.choice([0.05, 0.5, 1], 4)[frame.p.astype(int)]
        pooling = Pooling(group_columns(frame, config), config, np.ones(rows, bool), labelled)
        shown = [pooling.shown(spec.columns) for spec in config.segments]
        atoms = frame.groupby(list("pqr")).ngroup().to_numpy()
        assert min(each.groups.sizes.min() for each in shown) >= LEAST, seed
        assert not small_sets_that_follow(atoms, [each.groups.codes for each in shown]), seed
        if labelled.sum() >= LEAST:
            partitions = [each.label_codes[labelled] for each in shown]
            assert not small_sets_that_follow(atoms[labelled], partitions), seed
        pooled += any(label.pooled or label.level for each in shown for label in each.groups.labels)
    assert pooled


def test_two_small_cells_that_follow_only_together():
    # Two hidden blocks, and two small cells between them: the first block's rows less its columns.
    table = np.array([[20, 20, 3, 90], [20, 20, 90, 4], [90, 90, 20, 20], [90, 90, 20, 20]])
    margins = [codes.ravel() for codes in np.indices(table.shape)]
    atoms = np.repeat(np.arange(16), table.ravel())

    def leaks(hidden):
        cells = np.where(hidden, 16, np.arange(16))
        return small_sets_that_follow(atoms, [codes[atoms] for codes in (cells, *margins)])

    before = table.ravel() < 90
    after = hidden_cells(table.ravel(), margins, LEAST, before)
    assert leaks(before) and not leaks(after) and after.sum() == before.sum() + 1


def test_a_bands_edge_is_nobodys_own_value():
    incomes = np.random.default_rng(0).integers(200_000, 900_000, 400).astype(float)
    (segment,) = evidence_of({"income": incomes}, segments=["income"])[0].segments
    assert len(segment.groups) == 4
    assert not any(f"{income:.0f}" in group.name for income in incomes for group in segment.groups)
