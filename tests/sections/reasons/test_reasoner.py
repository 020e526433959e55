import numpy as np
import pandas as pd
import pytest
from shapley_reference import interventional_shapley
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from small_audits import FEATURES, audited, fitted, population

from audit import InputError

FOREST = fitted(RandomForestClassifier(5, max_depth=4, random_state=0), population(0))
ROWS = population(1, 60)
X = ROWS[FEATURES]
EVERYONE = {"ids": list(range(60))}


@pytest.mark.parametrize("reference", ["all", "near_threshold"])
@pytest.mark.parametrize(("positive", "adverse"), [(1, "high"), (1, "low"), (0, "high")])
def test_reasons_are_the_shapley_values_that_count_against_a_row(reference, positive, adverse):
    settings = {"positive_class": positive, "adverse": adverse, "threshold": 0.45}
    score = FOREST.predict_proba(X)[:, positive]
    against, sign = (score >= 0.45) == (adverse == "high"), 1 if adverse == "high" else -1
    accepted = np.sort(sign * score[~against])[::-1]
    count = 60 if reference == "all" else next(n for n in range(8, 30) if accepted[n] < accepted[n - 1])
    population = X if reference == "all" else X[~against & (sign * score >= accepted[count - 1])]
    results = audited(
        FOREST,
        ROWS,
        model=settings,
        examples=EVERYONE,
        shap={"background_rows": count},
        reasons={"top": 2, "reference": reference},
    )
    assert [bool(example.adverse) for example in results.examples] == list(against)
    assert not any(example.reasons for example in results.examples if not example.adverse)
    assert results.reasons.adverse_rows == against.sum()
    for row in np.flatnonzero(against)[:4]:
        values = interventional_shapley(
            lambda rows: sign * FOREST.predict_proba(rows)[:, positive], X.iloc[[row]], population
        )
        expected = pd.Series(values, FEATURES).loc[lambda v: v > 1e-9].nlargest(2)
        given = results.examples[row].reasons
        assert [reason.factor for reason in given] == list(expected.index)
        assert [reason.contribution for reason in given] == pytest.approx(list(expected), abs=1e-9)


@pytest.mark.parametrize("patterns", [{}, {"debt": "^(debt|loans)$", "age": "age"}])
@pytest.mark.parametrize("missing_text", ["No debt figure", None])
def test_a_blank_never_gets_the_text_for_a_bad_value(patterns, missing_text):
    rows = pd.DataFrame(
        {"debt": [np.nan, 9, 1, 1] * 10, "loans": [1, 1, np.nan, 1] * 10, "age": 30, "y": [1, 1, 0, 0] * 10}
    )
    model = DecisionTreeClassifier(random_state=0).fit(rows.drop(columns="y"), rows.y)
    codes = {"debt": {"code": "R1", "text": "Debt too high", "missing_text": missing_text}}
    results = audited(
        model,
        rows,
        model={"adverse": "high"},
        patterns=patterns,
        examples={"ids": [0, 1, 2]},
        reasons={"codes": codes},
    )
    worded = [[(reason.code, reason.text) for reason in example.reasons] for example in results.examples]
    assert worded == [[("R1", missing_text or "debt is missing")], [("R1", "Debt too high")], []]


def test_a_cut_off_that_nobody_or_everybody_passes():
    nobody_fails = audited(FOREST, ROWS, model={"adverse": "high", "threshold": 1}, reasons={})
    assert (nobody_fails.reasons.adverse_rows, nobody_fails.reasons.counts) == (0, [])
    with pytest.raises(InputError, match="accepts no row"):
        audited(
            FOREST, ROWS, model={"adverse": "high", "threshold": 0}, reasons={"reference": "near_threshold"}
        )


def test_the_summary_counts_the_texts_that_people_are_given():
    rows = ROWS.assign(a=ROWS.a.mask((ROWS.y == 1) & (ROWS.index % 2 == 0)))
    model = fitted(DecisionTreeClassifier(random_state=0), rows)
    shared = {"code": "R2", "text": "Short history"}
    codes = {
        "a": {"code": "R1", "text": "High debt", "missing_text": "Unknown debt"},
        "b": shared,
        "c": shared,
    }
    results = audited(model, rows, model={"adverse": "high"}, examples=EVERYONE, reasons={"codes": codes})
    given = [[reason.text for reason in example.reasons] for example in results.examples if example.adverse]
    counts = {count.text: count for count in results.reasons.counts}
    assert len(counts) == len(results.reasons.counts)
    assert set(counts) == {text for texts in given for text in texts} >= {"Unknown debt", "Short history"}
    for text, count in counts.items():
        assert count.first == pytest.approx(np.mean([texts[:1] == [text] for texts in given]))
        assert count.among == pytest.approx(np.mean([text in texts for texts in given]))
    assert counts["Short history"].features == ["b", "c"]
