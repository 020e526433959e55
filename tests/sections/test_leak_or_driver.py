"""A real leak is named, and an honest driver of about the same strength isn't."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from small_audits import check
from study.trials import Trial


def finding(model, rows):
    audited = rows.sample(frac=0.25, random_state=0)
    train = rows.drop(audited.index)
    model.fit(train.drop(columns="y"), train.y)
    return check(Trial(model, audited, target="y").audited(["importance"]), "importance.dominant")


def test_the_length_of_a_sales_call_is_a_leak(public_data):
    rows = pd.read_csv(public_data / "bank-additional.csv", sep=";")
    rows = rows.assign(y=1 * (rows.y == "yes")).select_dtypes("number")
    found = finding(HistGradientBoostingClassifier(max_depth=3, max_iter=50), rows)
    assert [case.name for case in found.cases] == ["duration"]


def test_one_of_two_equal_drivers_is_no_leak():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(8000, 3)), columns=["income", "debt", "age"])
    rows["y"] = 1 * (rows.debt - rows.income + random.normal(scale=0.5, size=len(rows)) > 0)
    assert 2 * roc_auc_score(rows.y, rows.debt) - 1 > 0.6
    assert finding(LogisticRegression(), rows).status == "pass"
