"""Real results of small audits of many shapes, and ways to read a report back."""

import re
from datetime import UTC, datetime
from functools import cache
from html.parser import HTMLParser
from io import BytesIO

import numpy as np
import pandas as pd
from pypdf import PdfReader
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

from audit.config.reader import read_config
from audit.report import document
from audit.runs.running import compute_results
from audit.sections.comparison.compare import compare
from audit.sections.results import Results

CREATED = datetime(2027, 3, 4, 5, 6, 7, tzinfo=UTC)
MARKUP = ["<script>", "{{7*7}}", "$x^$", "=1+1"]
ALPHABETS = ["Durée à l’emploi", "Доход", "Ηλικία", "年収"]
LONG = [
    f"number_of_late_payments_on_any_account_in_{n:03}_days_before_the_date_of_application" for n in range(14)
]


def audited(model, X, y, config=None, train=True, labelled=True):
    rows, half = X.assign(outcome=y), len(X) // 2
    model.fit(X[:half], y[:half])
    config = dict(config or {})
    config["data"] = ({"target": "outcome"} if labelled else {}) | config.get("data", {})
    config.setdefault("importance", {"repeats": 3})
    data = rows[half:].reset_index(drop=True)
    training = rows[:half] if train else None
    return compute_results(read_config(config), CREATED, 1, model=model, data=data, train=training)


def table(names, rows=800):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, len(names))), columns=names)
    return X, X.to_numpy() @ (1 / np.arange(1, len(names) + 1)) + random.normal(size=rows) / 2


def forest(seed=0):
    return RandomForestClassifier(12, min_samples_leaf=5, random_state=seed)


def review(seed=0):
    """A full review with a failed gate, where every name and text is awkward."""
    X, signal = table(MARKUP + ALPHABETS + ["income", "debt", "age", "sex"])
    X["sex"], X["age"] = (X["sex"] > 0).astype(int), (40 + 10 * X["age"]).round()
    X.loc[::9, "=1+1"] = np.nan
    config = {
        "title": "Review of <script>alert(1)</script> {{7*7}}",
        "about": {"version": "3.2", "owner": "Retail risk", "reviewers": ["<b>Validation</b>"]},
        "model": {"positive_class": "=yes", "threshold": 0.5, "adverse": "high"},
        "examples": {"highest": 1, "ids": [362]},
        "patterns": {
            "<i>signs</i>": "^[<{$=]",
            "words": "^[^<{$=a-z]",
            "money": "income|debt",
            "who": "age|sex",
        },
        "dependence": {"features": [*MARKUP, "年収", "sex"], "pairs": [["<script>", "age"]]},
        "segments": [{"column": "age", "bins": [15, 40]}],
        "protected": ["sex"],
        "reasons": {"codes": {"<i>signs</i>": {"code": "=R1", "text": "<script>Signs</script>"}}},
        "gates": [{"measure": "roc_auc", "min": 0.999}, {"measure": "ks", "min": 0.999}],
        "waivers": [{"check": "gate.ks", "reason": "Under review", "owner": "Risk", "expires": "2030-01-31"}],
        "report": {"frameworks": ["reg-b"], "redact": ["age"]},
    }
    return audited(forest(seed), X, np.where(signal > 0, "=yes", "no"), config)


def compared():
    new = sample("review")
    absences = [each for each in new.absences if each.part != "comparison"]
    return new.model_copy(update={"comparison": compare(review(seed=1), new), "absences": absences})


def long_names():
    X, signal = table(LONG)
    config = {
        "title": "A title that goes on " * 5,
        "model": {"adverse": "high"},
        "examples": {"highest": 1, "ids": [3]},
        "patterns": {name: f"^{name}$" for name in LONG},
        "reasons": {},
        "report": {"paper": "Letter"},
    }
    return audited(forest(), X, (signal > 0).astype(int), config)


def regression():
    X, signal = table(["area", "rooms", "district"])
    X["district"] = pd.cut(X["district"], 16, labels=[f"District {n}" for n in range(16)])
    model = HistGradientBoostingRegressor(max_iter=20, categorical_features="from_dtype")
    return audited(model, X, 250_000 + 60_000 * signal, {"examples": {"errors": 1}}, train=False)


def multiclass():
    X, signal = table(["bill length", "depth", "mass", "island"])
    X["island"] = np.where(X["island"] > 0, "north", "south")
    encoder = make_column_transformer((OneHotEncoder(), ["island"]), remainder="passthrough")
    y = np.array(["Adelie", "Chinstrap", "Gentoo", "King", "Rockhopper"])[
        np.digitize(signal, [-1, -0.3, 0.3, 1])
    ]
    config = {"examples": {"highest": 1, "errors": 1}, "segments": ["island"]}
    return audited(make_pipeline(encoder, LogisticRegression()), X, y, config)


def unlabelled():
    X, signal = table([f"x{n}" for n in range(20)], rows=160)
    config = {
        "examples": {"highest": 1},
        "shap": {"max_rows": 8, "background_rows": 10},
        "dependence": {"grid": 5},
    }
    return audited(SVC(), X, (signal > 0).astype(int), config, train=False, labelled=False)


SAMPLES = {make.__name__: make for make in (review, compared, long_names, regression, multiclass, unlabelled)}


@cache
def sample(name):
    return SAMPLES[name]()


def bare(**parts):
    """A run that holds only `parts`, and so has next to nothing to draw."""
    run = sample("regression")
    return Results(**{"title": run.title} | parts, model=run.model, data=run.data, provenance=run.provenance)


@cache
def laid_out(name):
    return document.report(sample(name))


@cache
def pdf(name):
    return laid_out(name).pdf({"results.json": b"{}", "config.yaml": b"seed: 42"})


def presented(results, **changes):
    return results.model_copy(update={"presentation": results.presentation.model_copy(update=changes)})


@cache
def pdf_pages(content):
    return [" ".join(page.extract_text().split()) for page in PdfReader(BytesIO(content)).pages]


def section(name, html):
    """The text of one section of a page."""
    return Page(re.search(f'<section id="{name}">.*?</section>', html, re.DOTALL)[0]).text


class Page(HTMLParser):
    """A page's tags with their attributes, and the text that a reader sees."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.parts = [], []
        self.feed(html)
        self.text = " ".join("".join(self.parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag not in ("a", "b", "small"):
            self.parts.append(" ")

    def handle_data(self, data):
        if not self.tags or self.tags[-1][0] != "style":
            self.parts.append(data)
