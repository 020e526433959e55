"""A run gives away no one but its examples, and no redacted value."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from small_audits import FEATURES, audited, check, fitted, population

import audit
from audit.results.attribution import POOLED
from audit.sections.privacy.curves import pooled_lines

ROWS = population(1, 300)
LINEAR = fitted(LogisticRegression(), population(0, 300))
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")


def marked_table(random):
    """Every amount, outcome, ID and rare level is one row's own; the first row has all the extremes."""
    rows = int(random.integers(40, 260))
    pay = random.lognormal(9, random.uniform(0.3, 2.5), rows)
    pay[0] = 87654321.987
    towns = [f"Marker{row}" if row < 3 or random.random() < 0.2 else f"town{row % 2}" for row in range(rows)]
    born = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D")
    table = pd.DataFrame({"pay": pay, "debt": pay * random.uniform(0.8, 1.2, rows), "town": towns})
    return table.assign(
        bonus=np.where(np.arange(rows) < 4, random.uniform(1e5, 1e6, rows), 0),
        y=pay * random.uniform(0.5, 1.5, rows),
        key=[f"Marker-id-{row}" for row in range(rows)],
        day=["1931-07-04", *born.strftime("%Y-%m-%d")[1:]],
    )


def texts_in(folder):
    for path in folder.rglob("*.*"):
        if path.suffix == ".pdf":
            pdf = PdfReader(io.BytesIO(path.read_bytes()))
            yield path.name, " ".join(page.extract_text() for page in pdf.pages)
            assert pdf.attachments
            yield from ((name, parts[0].decode()) for name, parts in pdf.attachments.items())
        else:
            yield path.name, re.sub(r"base64,[\w+/=]+", "", path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("seed", range(4))
def test_no_output_holds_a_planted_marker(seed, tmp_path):
    random = np.random.default_rng(seed)
    test, train = marked_table(random), marked_table(random)
    features = ["pay", "debt", "town", "bonus"]
    encoder = make_column_transformer((OrdinalEncoder(), ["town"]), remainder="passthrough")
    final = [LinearRegression(), RandomForestRegressor(5, random_state=0)][seed % 2]
    both = pd.concat([test, train])
    model = make_pipeline(encoder, final).fit(both[features], both.y)
    config = {
        "data": {"target": "y", "id": "key", "date": "day"},
        "importance": {"repeats": 2},
        "dependence": {"pairs": [["pay", "town"]], "data": ["test", "train"][seed // 2]},
        "expect": {"pay": "decreasing"},
        "segments": ["town", "pay"],
    }

    def run(name, **settings):
        return audit.run(config | settings, tmp_path / name, model=model, data=test, train=train, jobs=1)

    loose = run("loose", examples={"ids": ["Marker-id-0"]}, report={"formats": "html", "min_group": 1})
    formats = ["html", "pdf"] if seed == 0 else ["html"]
    strict = run(
        "strict",
        examples={"highest": 0},
        report={"formats": formats, "redact": "key"},
        baseline=str(loose.folder),
    )

    own = np.concatenate([both[["pay", "debt", "bonus", "y"]].to_numpy().ravel(), [87654321.987]])
    scores, counts = np.unique(model.predict(test[features]), return_counts=True)
    own = np.abs(np.concatenate([own[own > 0], scores[counts < 10]]))

    def leaks(results):
        for name, text in texts_in(results.folder):
            yield from ((name, word) for word in re.findall(r"Marker[\w-]*|1931-07|87,?654,?3", text))
            for number in {word.replace(",", "") for word in NUMBER.findall(text) if len(word) > 9}:
                if np.isclose(own, float(number), rtol=1e-10, atol=0).any():
                    yield name, number

    assert len(set(leaks(loose))) > 20  # the search finds what is there
    assert not set(leaks(strict))


def test_lines_are_means_of_similar_rows_and_keep_opposite_slopes():
    slopes = np.random.default_rng(0).permutation(np.repeat([-1.0, 1.0], 10) + np.arange(20) / 100)
    pooled = pooled_lines(np.outer(slopes, [-1, 0, 1]), 10)
    assert sorted(pooled[:, 2]) == pytest.approx([slopes[slopes < 0].mean(), slopes[slopes > 0].mean()])


def test_no_ice_line_or_end_of_a_swarm_is_one_rows():
    model = fitted(LinearRegression(), ROWS, target="amount")
    rows = ROWS[:100]
    results = audited(model, rows, target="amount", dependence={"features": ["a"]})
    (curve,) = results.dependence
    assert (curve.ice_rows, len(curve.ice)) == (10, 10)
    np.testing.assert_allclose(np.mean(curve.ice, axis=0), curve.average, atol=1e-3)
    swarm = next(each for each in results.importance.swarms if each.feature == "a")
    ordered = np.sort(model.coef_[0] * (rows.a - rows.a.mean()))
    assert (swarm.shap[0], swarm.shap[-1]) == pytest.approx((ordered[9], ordered[-10]), abs=0.03)


def test_bands_still_bound_their_scores_and_the_reconciliation_holds_means():
    results = audited(LINEAR, ROWS)
    scores = LINEAR.predict_proba(ROWS[FEATURES])[:, 1]
    for band in results.evidence.calibration.bands:
        assert ((scores > band.low) & (scores < band.high)).sum() == band.rows
    assert results.integrity.lorax.output == pytest.approx(LINEAR.decision_function(ROWS[FEATURES]).mean())


def test_a_rare_flag_gets_no_curve_and_the_report_says_why():
    results = audited(LINEAR, ROWS.assign(d=1.0 * (ROWS.index < 3)), expect={"d": "increasing"})
    assert {curve.feature for curve in results.dependence} == {"a", "b", "c"}
    assert "min_group" in check(results, "expect.d").message


@pytest.mark.parametrize(
    "patterns", [{}, {"ab": "^[ab]$", "cd": "^[cd]$"}, {"a": "a", "b": "b", "cd": "c|d"}]
)
def test_two_rows_that_differ_in_a_redacted_value_can_look_the_same(patterns):
    """So nothing that is shown, nor any sum or difference of it, can give the value away."""
    settings = {"model": {"adverse": "high", "threshold": 0.001}, "reasons": {}, "patterns": patterns}
    settings |= {"examples": {"ids": [0, 1]}, "report": {"redact": ["b"]}}
    places = audited(LINEAR, ROWS, **settings).examples[0].distribution
    (cover,) = (name for name, place in places.items() if place.redacted and name != "b")
    slopes = dict(zip(FEATURES, LINEAR.coef_[0], strict=True))
    rows = ROWS.copy()
    rows.loc[1, FEATURES] = rows.loc[0, FEATURES]
    rows.loc[1, "b"] -= 2
    rows.loc[1, cover] += 2 * slopes["b"] / slopes[cover]
    first, second = audited(LINEAR, rows, **settings).examples
    assert first.distribution == second.distribution and first.output == pytest.approx(second.output)
    assert [each.factor for each in first.reasons] == [each.factor for each in second.reasons]
    for one, other in [(first.lorax, second.lorax), (first.shap, second.shap)]:
        assert one.contributions == pytest.approx(other.contributions)
        assert one.groups == pytest.approx(other.groups)
        assert one.base + sum(one.contributions.values()) == pytest.approx(first.output)


def test_a_baseline_that_hid_nothing_gives_no_contribution_away(tmp_path):
    config = {"data": {"id": "key"}, "examples": {"ids": ["1-5"]}, "report": {"formats": "html"}}
    before = audit.run(config, tmp_path / "a", model=LINEAR, data=ROWS)
    config |= {"baseline": str(before.folder), "report": {"formats": "html", "redact": "b"}}
    (change,) = audit.run(config, tmp_path / "b", model=LINEAR, data=ROWS).comparison.examples
    changes = {each.feature: each for each in change.contributions}
    assert "b" not in changes and changes[POOLED].old == pytest.approx(changes[POOLED].new)


def test_a_prediction_that_is_the_redacted_value_is_refused():
    model = fitted(LogisticRegression(), ROWS, ["a"])
    with pytest.raises(audit.InputError, match=r"report\.redact"):
        audited(model, ROWS, report={"redact": ["a"]})
    assert not audited(model, ROWS, report={"redact": ["a"]}, examples={"highest": 0}).examples


def test_no_row_is_shown_as_an_error_where_the_outcome_is_redacted():
    results = audited(LINEAR, ROWS, report={"redact": ["y"]})
    assert {why for example in results.examples for why in example.why} == {"highest", "close_call", "lowest"}


def test_ids_are_stored_only_with_an_examples_key():
    numbered, named = (audited(LINEAR, ROWS, data={"id": "key"}, **more) for more in ({}, {"examples": {}}))
    assert [ROWS.key[int(example.id)] for example in numbered.examples] == [
        each.id for each in named.examples
    ]
    assert not any(f'"{example.id}"' in numbered.model_dump_json() for example in named.examples)


@pytest.mark.parametrize(("dummy", "settings"), [("male", {"protected": "sex"}), ("sex_M", {})])
def test_a_dummy_of_a_redacted_column_is_masked_too(dummy, settings):
    rows = population(rows=400)
    rows[dummy] = (rows.sex == "M").astype(int)
    model = fitted(LogisticRegression(), rows, ["a", "b", "c", dummy])
    results = audited(model, rows, report={"redact": "sex"}, **settings)
    assert results.examples
    for example in results.examples:
        assert example.distribution[dummy].value is None and dummy not in example.shap.contributions
