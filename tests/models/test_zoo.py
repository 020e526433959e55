"""Every family against its own library."""

import warnings
from functools import cache

import numpy as np
import pytest
from model_zoo import NAMES, ROUTES, WITH_MEMBERS, case

from audit.models.adapting import adapt
from audit.stats.columns import label_text
from audit.trees import paths, shap


def on_route(*routes):
    """The cases that have a single member, on one of these routes."""
    alone = [name for name in NAMES if name not in WITH_MEMBERS]
    return pytest.mark.parametrize("name", [name for name in alone if ROUTES[name] in routes])


@cache
def adapted(name):
    return adapt(case(name).estimator).learned(case(name).rows)


def assert_close(found, expected, single_precision=False):
    np.testing.assert_allclose(found, expected, rtol=0, atol=5e-6 if single_precision else 1e-10)


@pytest.mark.parametrize("name", NAMES)
def test_route_units_and_predictions(name, capfd):
    zoo = case(name)
    capfd.readouterr()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = adapted(name)
        predicted, output = model.predict(zoo.rows), model.output(zoo.rows)
    assert (caught, *capfd.readouterr()) == ([], "", "")
    assert (model.route.name, model.task, model.units) == (zoo.route, zoo.task, zoo.units)
    assert (model.why_opaque is None) == (zoo.route in ("trees", "linear", "mixed"))
    assert [name.replace("_", " ") for name in model.names] == list(zoo.X)
    assert predicted.shape == output.shape == (len(zoo.X), model.outputs)
    scores = model.map.scores(zoo.rows) if model.map else output
    assert_close(model.to_prediction(scores) if model.to_prediction else scores, predicted, "xgboost" in name)

    own = zoo.estimator
    if zoo.task == "regression":
        assert_close(predicted[:, 0], own.predict(zoo.X))
        return
    assert list(np.array(model.classes)[model.decide(zoo.rows)]) == list(
        map(label_text, own.predict(zoo.X).flat)
    )
    method = next(name for name in ("predict_proba", "decision_function", "predict") if hasattr(own, name))
    scores = getattr(own, method)(zoo.X)
    scores = 2 * scores - 1 if method == "predict" else scores
    assert_close(predicted, scores.reshape(len(scores), -1)[:, -model.outputs :])


@pytest.mark.parametrize("name", NAMES)
def test_a_model_can_be_sent_to_another_process(name):
    cloudpickle = pytest.importorskip("cloudpickle")
    model, rows = adapted(name), case(name).rows[:20]
    sent = cloudpickle.loads(cloudpickle.dumps(model))
    np.testing.assert_array_equal(sent.predict(rows), model.predict(rows))
    np.testing.assert_array_equal(sent.output(rows), model.output(rows))
    if model.route.rebuilds:
        np.testing.assert_array_equal(sent.route.rebuilt(rows).outputs, model.route.rebuilt(rows).outputs)


def near_thresholds(model, rows):
    """Rows with a number on a threshold, a float32 or float64 step either side, zero, tiny or missing."""
    ensemble, encoded = model.route.ensemble, model.route.encode(rows)
    random = np.random.default_rng(0)
    probes = rows.sample(3000, replace=True, random_state=0).reset_index(drop=True)
    splits = ensemble.nodes[ensemble.nodes["left"] != 0]
    for column, feature in enumerate(model.route.owner):
        cuts = splits["threshold"][splits["rule"] >> 1 == 2 * column]
        cuts = cuts[np.abs(cuts) < 1e30]
        if model.features[feature].kind != "number" or not len(cuts):
            continue
        values = rows.iloc[:, feature].to_numpy(float)
        present = np.isfinite(encoded[:, column] + values)
        if np.abs(encoded[present, column] - values[present]).max() > 1e-5:
            order = np.argsort(encoded[present, column])
            cuts = np.interp(cuts, encoded[present, column][order], values[present][order])  # undoes a scaler
        steps = [
            np.nextafter(cuts.astype(t), t(end)) for t in (np.float32, np.float64) for end in (-1e38, 1e38)
        ]
        choices = np.concatenate([cuts, cuts.astype(np.float32), *steps, [0, 1e-36, -1e-36]])
        probes.isetitem(int(feature), random.choice(choices, len(probes)))
    return probes


@on_route("trees")
def test_trees_route_rows_as_the_library_does(name):
    model, rows = adapted(name), case(name).rows
    probes = [rows, near_thresholds(model, rows)]
    if name.startswith(("tree", "histogram", "xgboost", "lightgbm", "catboost")):
        probes.append(rows.assign(age=np.nan))  # training saw no missing age
    for frame in probes:
        X = model.route.encode(frame)
        assert X.flags.c_contiguous
        assert_close(
            paths.predict(model.route.ensemble, X), model.output(frame), model.route.single_precision
        )


@on_route("trees")
def test_path_dependent_shap_equals_the_librarys(name):
    model, rows = adapted(name), case(name).rows[:40]
    ensemble, width = model.route.ensemble, len(model.route.owner)
    for output in range(model.outputs):
        found = shap.path_dependent(ensemble, model.route.encode(rows), output, np.arange(width), width)
        single = model.route.single_precision
        assert_close(ensemble.base(output) + found.sum(axis=1), model.output(rows)[:, output], single)
        reference = model.route.reference(rows, output, None)
        if name.startswith("histogram_categories"):
            assert "misreads" in reference
        elif name.startswith(("catboost_depthwise", "catboost_lossguide")):
            assert "non-symmetric" in reference
        else:
            assert not isinstance(reference, str), reference
            assert_close(found, reference.values, reference.single_precision)


@pytest.mark.parametrize(
    "name", ["catboost_depthwise-regression", "catboost_lossguide-binary", "histogram_categories-regression"]
)
def test_covers_are_the_training_rows_where_no_library_can_confirm_them(name):
    model = adapted(name)
    assert_close(model.route.ensemble.base(0), model.output(case(name).rows).mean())


@on_route("trees")
def test_interventional_reference_uses_the_whole_background(name):
    model, rows = adapted(name), case(name).rows
    output = model.outputs - 1
    reference = model.route.reference(rows[:5], output, rows[-130:])
    if len(model.route.ensemble.sets):
        assert "category splits" in reference
    else:
        assert not isinstance(reference, str), reference
        expected = model.output(rows[:5])[:, output] - model.output(rows[-130:])[:, output].mean()
        assert_close(reference.values.sum(axis=1), expected, single_precision=True)


@on_route("linear")
def test_linear_terms_are_each_features_effect(name):
    model, rows = adapted(name), case(name).rows
    single = model.route.single_precision
    for output in range(model.outputs):
        terms, scores = model.route.terms(rows, output), model.output(rows)[:, output]
        assert_close(model.route.intercept[output] + terms.sum(axis=1), scores, single)
        for at, feature in enumerate(rows):
            swapped = rows.assign(**{feature: rows[feature].to_numpy()[::-1]})
            assert_close(model.output(swapped)[:, output] - scores, terms[::-1, at] - terms[:, at], single)
        assert_close(model.route.reference(rows[:9], output, rows).values, terms[:9] - terms.mean(axis=0))


@on_route("library")
def test_library_shap_adds_up(name):
    model, rows = adapted(name), case(name).rows
    for output in range(model.outputs):
        values, base = model.route.own_shap(rows, output)
        assert values.shape == rows.shape
        assert_close(base + values.sum(axis=1), model.output(rows)[:, output])


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith(("pipeline", "search"))])
def test_each_encoded_column_depends_on_its_owner_alone(name):
    model, rows = adapted(name), case(name).rows
    encode = model.route.encode if model.route.name == "trees" else lambda frame: model.route.terms(frame, 0)
    owner = model.route.owner if model.route.name == "trees" else np.arange(rows.shape[1])
    for at, feature in enumerate(rows):
        expected = encode(rows)
        expected[:, owner == at] = expected[::-1, owner == at]
        swapped = rows.assign(**{feature: rows[feature].iloc[::-1].set_axis(rows.index)})
        np.testing.assert_array_equal(encode(swapped), expected)
