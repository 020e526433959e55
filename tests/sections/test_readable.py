"""`data.values`: names wherever a person reads, and raw values wherever something must stay the same."""

import html
import json
import re

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml
from command_line import HTML_ONLY, call, contents, stored
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from audit.config.reader import read_config
from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.data.level_names import level_names
from audit.results.inputs import Source

# No figure of a report looks like one of these codes, so any that is left can be found.
VALUES = {
    "sex": {7101: "Male", 7102: "Female"},
    "status": {7201: "Married", 7202: "Single"},
    "arrears": {7301: "Up to date", 7302: "Late", 7303: "Very late"},
    "region": {"q7401": "North", "q7402": "South"},
    "rating": {7501: "Strong", 7502: "Weak"},
    "bad": {"no": "Repaid", "yes": "Written off"},
}
RAW = re.compile(r"(?<![\w.,])q?7,?[1-6]0[1-3](?![\w,]|\.\d)|[Cc]lass [01]\b(?!\.\d)")
WAIVER = {"reason": "Known", "owner": "Model risk", "expires": "2099-01-01"}
QUICK = {"importance": {"repeats": 2}, "report": HTML_ONLY, "examples": {"highest": 1, "lowest": 1}}


def population(count=3000):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({name: random.choice(list(VALUES[name]), count) for name in list(VALUES)[:4]})
    rows["income"] = random.normal(size=count).round(2)
    rows.loc[random.random(count) < 0.7, "arrears"] = rows.sex + 200
    male, single = rows.sex == 7101, rows.status == 7202
    odds = rows.arrears - 7303 + 2 * male - rows.income + 4 * (single ^ (rows.region == "q7401")) - 2
    rows["bad"] = (odds + random.logistic(size=count) > 0).astype(int)
    rows["claims"] = random.poisson(np.exp(odds / 4))
    rows["kind"] = 7601 + rows.bad + (rows.income > 0)
    return rows.assign(rating=np.where(rows.income > 0, 7501, 7502))


def project(folder, estimator, target):
    rows, features = population(), ["sex", "status", "arrears", "region", "income"]
    encoder = ColumnTransformer(
        [("codes", OneHotEncoder(drop="first"), ["sex", "region"])], remainder=StandardScaler()
    )
    joblib.dump(
        make_pipeline(encoder, estimator).fit(rows[features][:1500], rows[target][:1500]),
        folder / "model.joblib",
    )
    rows[:1500].to_csv(folder / "train.csv", index=False)
    rows[1500:].to_csv(folder / "test.csv", index=False)


def write(folder, name, target="bad", values=VALUES, model=(), **settings):
    config = {
        "model": {"path": "model.joblib", "allow_pickle": True, **dict(model)},
        "data": {"path": "test.csv", "train": "train.csv", "target": target, "values": values},
        **QUICK,
        **settings,
    }
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(config))
    return folder / f"{name}.yaml"


def run(folder, name, **settings):
    ended = call("run", write(folder, name, **settings), "--out", folder / name)
    assert ended.status in (0, 1), ended.err
    return ended


def words(page):
    """The text of a page and its charts, with their descriptions and without the config's own listing."""
    text = re.sub(
        r'<style.*?</style>|<section id="provenance".*?</section>', "", page.read_text(), flags=re.S
    )
    described = re.findall(r'(?:alt|aria-label)="([^"]*)"', text)
    return " ".join(html.unescape(" ".join([re.sub("<[^>]+>", " ", text), *described])).split())


def raw_forms(text):
    return [text[max(found.start() - 60, 0) : found.end() + 20] for found in RAW.finditer(text)]


def review(reference, case, level, **more):
    return {
        "segments": [{"column": ["sex", "status"], "reference": reference}, "region"],
        "protected": ["sex"],
        "grades": {"column": "rating"},
        "expect": {"arrears": "decreasing"},
        "dependence": {"grid": 5, "pairs": [["arrears", "region"]]},
        "scenarios": {"worst": {"arrears": {"set": level}}},
        "challengers": {"same": {"path": "model.joblib", "allow_pickle": True}},
        "gates": [{"measure": "favourable_ratio", "segment": ["sex", "status"], "min": 0.8}],
        "waivers": [
            {"check": "segments.gap", "case": case, **WAIVER},
            {"check": "gate.favourable_ratio", "case": more.pop("group"), **WAIVER},
        ],
        "model": {"adverse": "high", "threshold": 0.5, **more},
    }


BY_VALUE = review("7102 × 7202", "sex = 7101: favourable_rate", 7303, group="7101 × 7201")
BY_NAME = review(
    "female, single",
    "sex = Male: favourable_rate",
    "Very late",
    group="Male × Married",
    positive_class="Written off",
)


@pytest.fixture(scope="module")
def audits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    project(folder, LogisticRegression(), "bad")
    run(folder, "plain", values={}, **BY_VALUE)
    return folder, run(folder, "named", baseline="plain", **BY_NAME)


def test_no_raw_level_or_class_is_left_where_a_person_reads(audits):
    folder, ended = audits
    page = words(folder / "named/report.html")
    # The baseline's settings are quoted as they were typed.
    page = re.sub(r"What changed in the inputs.*?Files are shown by", "", page)
    texts = [
        page,
        ended.out,
        *((folder / "named" / name).read_text() for name in ("summary.md", "checks.xml")),
    ]
    assert not raw_forms(" ".join(texts))
    for phrase in (
        "Female × Single",
        "probability of “Written off”",
        "Written off (where bad is 1)",
        "sex: Female",
        "region is North",
        "between Up to date and Very late",
        "arrears set to Very late",
        "The fullest grade, Weak",
        "whether sex is",
    ):
        assert phrase in page
    assert len(raw_forms(words(folder / "plain/report.html"))) > 50
    groups = pd.read_csv(folder / "named/tables/segments.csv").set_index("group")
    assert groups.readable_group["7102 × 7202"] == "Female × Single"


def test_without_names_a_class_goes_by_the_target(audits):
    page = words(audits[0] / "plain/report.html")
    assert not re.search(r"[Cc]lass [01]\b", page)
    for phrase in ("probability of “bad”", "the “bad” rate", "the decision is “not bad”", "actual not bad:"):
        assert phrase in page


def test_names_change_no_result_and_can_be_typed_in_place_of_values(audits):
    plain, named = (stored(audits[0] / name) for name in ("plain", "named"))
    for part in ("specification", "dependence", "examples", "grades", "weak_spots", "scenarios", "cut_offs"):
        assert plain[part] == named[part] and plain[part]
    assert plain["evidence"]["segments"] == named["evidence"]["segments"]
    assert named["evidence"]["segments"][0]["reference_by"] == "named"
    before, after = (
        [
            (check["code"], check["status"], case["name"], case["waived"])
            for check in run["checks"]
            for case in check["cases"]
        ]
        for run in (plain, named)
    )
    assert before == after and sum(waived for *_, waived in after) == 2
    assert {check["change"] for check in named["comparison"]["checks"]} == {"remains"}


def test_a_run_without_names_replays_with_them(audits):
    folder = audits[0]
    ended = call("verify", folder / "plain", "--replay", write(folder, "renamed", **BY_VALUE))
    assert ended.status == 0, ended.out


@pytest.mark.parametrize(
    ("estimator", "target", "phrase"),
    [
        (DecisionTreeClassifier(max_depth=4, random_state=0), "kind", "probability of “Middling”"),
        (PoissonRegressor(alpha=0), "claims", "Late: actual"),
    ],
)
def test_classes_and_rating_factors(tmp_path, estimator, target, phrase):
    project(tmp_path, estimator, target)
    values = VALUES | {"kind": {7601: "Low", 7602: "Middling", 7603: "High"}}
    ended = run(tmp_path, "run", target=target, values=values, protected=["sex"], skip=["challengers"])
    page = words(tmp_path / "run/report.html")
    assert not raw_forms(page + ended.out) and phrase in page


def test_a_redacted_column_has_no_names_in_any_file(audits):
    folder = audits[0]
    skipped = ["challengers", "importance", "dependence", "interactions"]
    report = HTML_ONLY | {"redact": ["SEX"]}
    run(
        folder,
        "hidden",
        protected=["sex"],
        report=report,
        baseline="named",
        skip=skipped,
        model=BY_VALUE["model"],
    )
    for name, content in contents(folder / "hidden").items():
        assert not re.findall(rb".{0,80}\b(?:Male|Female)\b.{0,40}", content), name
    assert "masked 1 of 2" in json.dumps(stored(folder / "hidden"))


def test_mistakes_are_named_with_their_place(audits):
    folder = audits[0]
    ended = call("validate", write(folder, "wrong", values={"regoin": {"q7401": "North"}}))
    assert ended.status == 2 and "'regoin' is not a column. The nearest is 'region'." in ended.err
    ended = call("validate", write(folder, "wrong", values={"bad": {1: "0"}, "SEX": {"M": "Male"}}))
    assert ended.status == 2 and "data.values.bad: '1' is named '0', which is what other rows" in ended.err
    assert "Warning: data.values.sex: no row has any of these levels" in ended.err


def test_init_hints_at_names_with_a_line_that_is_valid(audits):
    folder = audits[0]
    call("init", "model.joblib", "test.csv", "--target", "bad", "--allow-pickle", cwd=folder)
    (folder / "audit.yaml").write_text((folder / "audit.yaml").read_text().replace("# values:", "values:"))
    assert read_config(folder / "audit.yaml").config.data.values == {"sex": {"1": "Male", "2": "Female"}}


def named_levels(cells, typed, as_feature=True):
    frame, nothing = pd.DataFrame({"x": cells}), pd.DataFrame(index=range(len(cells)))
    source = Source(file=None, sha256=None, rows_read=0, rows_used=0)
    rows = Dataset(frame if as_feature else nothing, nothing, source, segments=None if as_feature else frame)
    return level_names(Config.model_validate({"data": {"values": {"x": typed}}}), [rows])


@pytest.mark.parametrize("key", ["1", "1.0", "true", "True", "yes"])
@pytest.mark.parametrize(
    ("cells", "level"), [([0.0, 1.0], "1"), (["False", "True"], "True"), (["No", "Yes"], "Yes")]
)
def test_keys_match_as_people_type_them(key, cells, level):
    assert named_levels(cells, {key: "Owner"}) == ({"x": {level: "Owner"}}, [], [])


def test_spellings_are_one_level_unless_the_model_tells_them_apart():
    assert named_levels(["F", "f ", "M"], {"F": "Female"}, False).names == {
        "x": {"F": "Female", "f": "Female"}
    }
    assert named_levels(["a", "A", "01", "1"], {"a": "Small", "1": "One"}).names == {
        "x": {"a": "Small", "1": "One"}
    }
    assert named_levels(["NO", "SE", "1"], {"0": "None", "no": "Norway"}).names == {
        "x": {"0": "None", "NO": "Norway"}
    }


@pytest.mark.parametrize(
    ("cells", "typed", "problem"),
    [
        ([1.0, 2.0], {"1": "Other", "2": "other"}, "doesn't merge levels"),
        ([1.0, 2.0], {"1": "A", "1.0": "B"}, "are the same level"),
        ([1.0, 2.0], {"1": "2", "2": "1"}, "what other rows"),
        (["M", "Male"], {"M": "Male"}, "what other rows"),
        ([9.0, np.nan], {"9": "Missing"}, "what other rows"),
        (["ab", "AB"], {"Ab": "One"}, "fits several levels"),
        ([1.0], {"1": " "}, "blank name"),
    ],
)
def test_levels_may_not_merge(cells, typed, problem):
    assert problem in named_levels(cells, typed).problems[0][1]
