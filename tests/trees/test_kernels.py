"""Every kernel against a plain recursive reading of small random trees."""

import multiprocessing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapley_reference import enumerate_interactions, enumerate_shapley

from audit import threads
from audit.trees import paths
from audit.trees.ensemble import Tree, flatten
from audit.trees.interactions import meetings, pair_values
from audit.trees.interventional import interventional
from audit.trees.one_row import one_row
from audit.trees.shap import path_dependent
from audit.trees.what_if import _LARGE_TREE, what_if

COLUMNS = 5
OWNER = np.array([0, 1, 1, 2, 3])  # two columns come from one feature
FEATURES = 5  # and the last feature has none
EXACT = {"rtol": 0, "atol": 1e-12}
seeds = st.integers(0, 2**32 - 1)


def random_tree(random, depth, width=1, output=0):
    """With repeated features, category sets, missing values and leaves that no row reached."""
    nodes, categories = [], {}

    def grow(level):
        at = len(nodes)
        nodes.append(None)
        if level == 0 or random.random() < 0.2:
            nodes[at] = (-1, -1, 0, 0.0, False, random.choice([0, 1, 7, 300]))
        else:
            left, right = grow(level - 1), grow(level - 1)
            cover = nodes[left][5] + nodes[right][5]
            nodes[at] = (
                left,
                right,
                random.integers(COLUMNS),
                random.integers(4),
                random.random() < 0.5,
                cover,
            )
            if random.random() < 0.25:
                categories[at] = list(np.flatnonzero(random.random(4) < 0.5))
        return at

    grow(depth)
    parts = map(np.array, zip(*nodes, strict=True))
    return Tree(*parts, random.normal(size=(len(nodes), width)), output, categories)


def random_rows(random, rows):
    return random.choice([np.nan, -1, 0, 1, 2, 3, 4, 900], size=(rows, COLUMNS))


def child(tree, at, row):
    x = row[tree.column[at]]
    if np.isnan(x):
        left = tree.missing_left[at]
    else:
        left = x in tree.categories[at] if at in tree.categories else x <= tree.threshold[at]
    return tree.left[at] if left else tree.right[at]


def expected(tree, row, known=(True,) * FEATURES, at=0):
    """The mean of the leaves below `at`, following the row wherever a feature is known."""
    if tree.left[at] < 0:
        return tree.value[at]
    if known[OWNER[tree.column[at]]]:
        return expected(tree, row, known, child(tree, at, row))
    both = (tree.left[at], tree.right[at])
    return sum(tree.cover[c] / (tree.cover[at] or 1) * expected(tree, row, known, c) for c in both)


def forest(seed, rows):
    random = np.random.default_rng(seed)
    trees = [random_tree(random, depth=5) for _ in range(3)]
    ensemble, X = flatten(trees, np.array([0.5])), random_rows(random, rows)
    return trees, ensemble, X, np.ascontiguousarray(X[:, ensemble.columns]), OWNER[ensemble.columns]


def output_of(trees, row, known=(True,) * FEATURES):
    return 0.5 + sum(expected(tree, row, known)[0] for tree in trees)


@given(seeds)
def test_prediction_and_lorax_follow_each_rows_path(seed):
    trees, ensemble, X, encoded, owner = forest(seed, 20)
    unknown = (False,) * FEATURES
    credit = np.zeros((len(X), FEATURES))
    for tree in trees:
        for number, row in enumerate(X):
            at = 0
            while tree.left[at] >= 0:
                below = child(tree, at, row)
                change = expected(tree, row, unknown, below) - expected(tree, row, unknown, at)
                credit[number, OWNER[tree.column[at]]] += change[0]
                at = below
    np.testing.assert_allclose(
        paths.predict(ensemble, encoded)[:, 0], [output_of(trees, x) for x in X], **EXACT
    )
    np.testing.assert_allclose(paths.lorax(ensemble, encoded, 0, owner, FEATURES), credit, **EXACT)
    assert ensemble.base(0) == pytest.approx(output_of(trees, X[0], unknown), abs=1e-12)


@given(seeds)
def test_path_dependent_shap_equals_enumeration(seed):
    trees, ensemble, X, encoded, owner = forest(seed, 150)
    values = path_dependent(ensemble, encoded, 0, owner, FEATURES)
    for row in (0, 17, 149):
        reference = enumerate_shapley(lambda known, row=row: output_of(trees, X[row], known), FEATURES)
        np.testing.assert_allclose(values[row], reference, **EXACT)
        np.testing.assert_allclose(one_row(ensemble, encoded[row], 0, owner, FEATURES), reference, **EXACT)
    assert not values[:, -1].any()


@given(seeds)
def test_interaction_values_equal_enumeration(seed):
    trees, ensemble, X, encoded, owner = forest(seed, 150)
    met = meetings(ensemble, owner)
    values = pair_values(ensemble, encoded, 0, met)
    for row in (17, 149):
        halves = enumerate_interactions(lambda known, row=row: output_of(trees, X[row], known), FEATURES)
        found = np.zeros((FEATURES, FEATURES))
        found[tuple(met.pairs.T)] = values[:, row]
        np.testing.assert_allclose(found, 2 * np.triu(halves, 1) + np.diag(halves.sum(axis=1)), **EXACT)


@given(seeds, st.sampled_from([1, 5, 64, 70, 130, 200]))
def test_interventional_shap_equals_enumeration(seed, behind):
    _, ensemble, _, encoded, owner = forest(seed, 270)
    background = encoded[-behind:]
    values = interventional(ensemble, encoded[:70], background, 0, owner, FEATURES)
    for row in (0, 69):

        def worth(known, row=row):
            return paths.predict(ensemble, np.where(np.array(known)[owner], encoded[row], background)).mean()

        np.testing.assert_allclose(values[row], enumerate_shapley(worth, FEATURES), **EXACT)


@given(seeds, st.sampled_from([1, 16, 17, 64, 70]), st.booleans(), st.booleans())
def test_what_if_equals_predicting_the_changed_rows(seed, replacements, shared, wide_leaves):
    random = np.random.default_rng(seed)
    trees = [random_tree(random, 6, 3) if wide_leaves else random_tree(random, 6, 1, k) for k in range(3)]
    ensemble = flatten(trees, np.arange(3.0))
    X, donors = (
        np.ascontiguousarray(random_rows(random, n)[:, ensemble.columns]) for n in (37, replacements)
    )
    group = np.array([0, 1, 1, -1, 2])[ensemble.columns]
    picks = None if shared else random.integers(replacements, size=(replacements, len(X)))
    outputs = np.array([*what_if(ensemble, X, group, 4, donors, picks)])
    for g in range(4):
        for r in range(replacements):
            changed = np.where(group == g, donors[r if shared else picks[r]], X)
            np.testing.assert_allclose(outputs[g, r], paths.predict(ensemble, changed), **EXACT)
    assert (outputs[3] == paths.predict(ensemble, X)).all()


@pytest.mark.parametrize("shared", [True, False])
def test_what_if_gives_the_rows_of_large_trees_back_in_their_order(shared):
    random = np.random.default_rng(1)
    trees = [random_tree(random, 17) for _ in range(2)]
    ensemble = flatten(trees, np.array([0.5]))
    assert ensemble.tree_size > _LARGE_TREE
    X, donors = random_rows(random, 30), random_rows(random, 5)
    picks = None if shared else random.integers(5, size=(5, len(X)))
    for g, outputs in enumerate(what_if(ensemble, X, OWNER, 4, donors, picks)):
        for r, found in enumerate(outputs):
            changed = np.where(g == OWNER, donors[r if shared else picks[r]], X)
            np.testing.assert_allclose(found[:, 0], [output_of(trees, row) for row in changed], **EXACT)


def chain(depth):
    """Each feature in turn must be above zero. Only the last leaf has a value."""
    splits = np.arange(2 * depth + 1) % 2 == 0
    splits[-1] = False
    at = np.arange(len(splits))
    cover = 0.9 ** (at // 2) * np.where(at % 2, 0.1, 1.0)
    value = (at == at[-1]).astype(float)[:, None]
    return Tree(np.where(splits, at + 1, -1), at + 2, at // 2, at * 0.0, ~splits, cover, value)


def test_shap_stays_exact_with_150_features_on_one_path():
    ensemble, owner = flatten([chain(150)], np.zeros(1)), np.arange(150)
    passing = np.ones((1, 150))
    # By symmetry, every feature gets the same share of the output less the base.
    np.testing.assert_allclose(
        path_dependent(ensemble, passing, 0, owner, 150), (1 - 0.9**150) / 150, rtol=1e-11
    )
    np.testing.assert_allclose(one_row(ensemble, passing[0], 0, owner, 150), (1 - 0.9**150) / 150, rtol=1e-11)
    np.testing.assert_allclose(
        interventional(ensemble, passing, -passing, 0, owner, 150), 1 / 150, rtol=1e-11
    )
    # Every pair gets the integral of 0.1 * 0.1 * (0.9 + 0.1 t) ** 148 from 0 to 1.
    met = meetings(ensemble, owner)
    apart = pair_values(ensemble, passing, 0, met)[met.pairs[:, 0] != met.pairs[:, 1], 0]
    np.testing.assert_allclose(apart, np.full(150 * 149 // 2, 0.1 * (1 - 0.9**149) / 149), rtol=1e-10)


def test_interventional_shap_has_room_for_a_walk_through_every_node():
    at = np.arange(2**17 - 1)
    level, splits = np.log2(at + 1).astype(int), at < 2**16 - 1
    value = (at == at[-1]).astype(float)[:, None]
    tree = Tree(np.where(splits, 2 * at + 1, -1), 2 * at + 2, level, at * 0.0, splits, 0.5**level, value)
    row = np.ones((1, 16))
    values = interventional(flatten([tree], np.zeros(1)), row, -row, 0, np.arange(16), 16)
    np.testing.assert_allclose(values, 1 / 16, rtol=1e-12)


@pytest.mark.parametrize("wide_leaves", [False, True])
def test_one_row_of_a_large_forest_gets_its_values_in_a_batch_on_any_threads(wide_leaves, monkeypatch):
    random = np.random.default_rng(0)
    trees = [
        random_tree(random, 6, 3) if wide_leaves else random_tree(random, 6, 1, k % 3) for k in range(30)
    ]
    ensemble = flatten(trees * 100, np.arange(3.0))
    X, owner = np.ascontiguousarray(random_rows(random, 2)[:, ensemble.columns]), OWNER[ensemble.columns]
    monkeypatch.setattr(threads, "_available", lambda: 5)
    monkeypatch.setattr("audit.trees.one_row._BATCH_NODES", len(ensemble.nodes) // 20)
    alone = path_dependent(ensemble, X[1:], 2, owner, FEATURES)
    np.testing.assert_allclose(alone, path_dependent(ensemble, X, 2, owner, FEATURES)[1:], rtol=1e-10)
    with threads.limited(1):
        assert alone.tobytes() == one_row(ensemble, X[1], 2, owner, FEATURES).tobytes()


def all_kernels(seed=3):
    _, ensemble, _, X, owner = forest(seed, 2500)
    picks = np.arange(3 * len(X)).reshape(3, -1) * 7 % len(X)
    return [
        paths.predict(ensemble, X),
        paths.lorax(ensemble, X, 0, owner, FEATURES),
        path_dependent(ensemble, X, 0, owner, FEATURES),
        interventional(ensemble, X, X[:20], 0, owner, FEATURES),
        np.array([*what_if(ensemble, X, owner, FEATURES, X, picks)]),
        pair_values(ensemble, X, 0, meetings(ensemble, owner)),
    ]


def test_bits_do_not_depend_on_the_number_of_threads(monkeypatch):
    monkeypatch.setattr(threads, "_available", lambda: 5)
    with threads.limited(1):
        alone = all_kernels()
    for one, many in zip(alone, all_kernels(), strict=True):
        assert one.tobytes() == many.tobytes()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_kernels_run_in_a_forked_child():
    here = all_kernels()[2]
    context = multiprocessing.get_context("fork")
    same = context.Value("b", False)
    child = context.Process(target=lambda: setattr(same, "value", bool((all_kernels()[2] == here).all())))
    child.start()
    child.join(60)
    assert same.value
