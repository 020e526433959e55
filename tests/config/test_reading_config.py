import hashlib
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import numpy as np
import pytest
import yaml

from audit.config.reader import read_config
from audit.config.reference import reference
from audit.config.schema import Config, json_schema
from audit.config.yaml_parsing import MAX_BYTES
from audit.errors import InputError

FULL = r"""
title: 2027
about: {version: 3.20, reviewers: Ann}
model: {path: models/m.joblib, allow_pickle: yes, positive_class: no, threshold: 3e-1, adverse: high}
data:
  path: /home/ann/secret/test.csv   # copied from /mnt/share
  id: [entity, as_of]
  target: 010
  labels: {1: One, on: 12:30}
  read: {separator: tab, missing: ["?", -999, null], header_row: 2}
examples: {ids: [[17, 2017-08-21], ["00204", 2017-08-22]]}
patterns: ['^PAY_\d', ^BILL]
dependence: {features: AGE, pairs: [[a, 2]]}
segments: [SEX, [SEX, MARRIAGE], {column: AGE, bins: [25, 40], reference: 1}]
protected: SEX
reasons:
gates:
  - &four {measure: favourable_ratio, segment: SEX, min: 0.8}
  - {<<: *four, name: other, segment: [SEX, MARRIAGE]}
waivers: [{check: gate.psi, reason: known, owner: me, expires: 2027-06-30}]
baseline: ../runs/approved
shap:
report: {paper: letter, formats: html, frameworks: [reg-b, policies/ours.yaml], logo: art/logo.svg}
"""


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "credit.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_config(tmp_path / "credit.yaml", **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_config_saved_on_windows(read, encoding):
    found = read("\r\nseed: 1\r\ntitle: Crédit – Köln, 5 €\r\n".encode(encoding))
    assert (found.config.title, found.where("title")) == ("Crédit – Köln, 5 €", "credit.yaml, line 3")


def test_scalars_are_the_text_as_typed(read):
    config = read(FULL).config
    assert (config.title, config.about.version, config.data.target) == ("2027", "3.20", "010")
    assert config.model.positive_class == "no"
    assert config.data.labels == {"1": "One", "on": "12:30"}
    assert config.data.read.missing == ["?", "-999", "null"]
    assert config.examples.ids == [["17", "2017-08-21"], ["00204", "2017-08-22"]]
    assert (config.model.allow_pickle, config.model.threshold) == (True, 0.3)
    assert config.waivers[0].expires == date(2027, 6, 30)


def test_shorthands(read):
    config = read(FULL).config
    assert config.patterns == {r"^PAY_\d": r"^PAY_\d", "^BILL": "^BILL"}
    assert [segment.columns for segment in config.segments] == [["SEX"], ["SEX", "MARRIAGE"], ["AGE"]]
    assert [(gate.segment, gate.min) for gate in config.gates] == [(["SEX"], 0.8), (["SEX", "MARRIAGE"], 0.8)]
    assert (config.protected, config.about.reviewers) == (["SEX"], ["Ann"])
    assert (config.reasons.top, config.shap.background, config.data.read.separator) == (4, "none", "\t")
    assert (config.report.paper, config.report.formats) == ("Letter", ["html"])
    assert read("reasons: null\nseed: 1").config.reasons is None


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("seed: 1", (1, 1, 1, 1, True)),
        ("examples:", (1, 1, 1, 1, True)),
        ("examples: {num_features: 5, pred_class: 1}", (1, 1, 1, 1, True)),
        ("examples: {ids: 17}", (0, 0, 0, 0, False)),
        ("examples: {highest: 1}", (1, 0, 0, 0, False)),
    ],
)
def test_examples_default_unless_some_are_chosen(read, text, counts):
    examples = read(text).config.examples
    assert (
        examples.highest,
        examples.near_cut_off,
        examples.lowest,
        examples.errors,
        examples.varied,
    ) == counts


def test_paths_are_relative_to_the_file_and_keys_know_their_lines(read, tmp_path):
    found = read(FULL)
    assert found.config.model.path == tmp_path / "models/m.joblib"
    assert found.config.report.frameworks == ["reg-b", str(tmp_path / "policies/ours.yaml")]
    assert (found.name, found.sha256) == ("credit", hashlib.sha256(FULL.encode()).hexdigest())
    assert found.where("data.id") == "credit.yaml, line 7"
    assert found.where("gates.1.name") == "credit.yaml, line 19"
    assert found.where("data.weight") == "credit.yaml, line 5"
    assert found.where("expect") == "credit.yaml"


def test_python_values():
    config = read_config(
        {
            "model": {"path": Path("m.pkl"), "positive_class": True},
            "data": {
                "id": ("a", "b"),
                "labels": {0: "Zero"},
                "features": np.array(["x", "y"]),
                "train": None,
            },
            "examples": {"ids": [(17.0, date(2017, 8, 21)), [np.int64(3), "x"]]},
            "patterns": [re.compile("^pay", re.I)],
            "reasons": None,
        }
    ).config
    assert (config.model.path, config.model.positive_class) == (Path.cwd() / "m.pkl", "True")
    assert config.examples.ids == [["17", "2017-08-21"], ["3", "x"]]
    assert (config.data.labels, config.data.features, config.reasons) == ({"0": "Zero"}, ["x", "y"], None)
    assert list(config.patterns.values()) == ["(?i)^pay"]


def test_every_problem_is_listed_with_its_line(read):
    text = "model: {treshold: 3, path: gone.pkl}\nseed: 1\ntarget: y\nseed: -1\ngates: [{measure: r2, mn: 3}]"
    with pytest.raises(InputError) as caught:
        read(text + "\nimportance:\n  repeats: many")
    expected = [
        "line 4: the key 'seed' is already on line 2",
        "line 1: unknown key 'model.treshold'. The nearest is 'threshold'",
        "If you meant data.target",
        "line 4: seed must be at least 0",
        "line 5: unknown key 'gates.mn'. The nearest is 'min'",
        "line 7: importance.repeats must be a whole number, not 'many'",
        "line 1: model.path: there is no",
    ]
    for part, problem in zip(expected, caught.value.problems, strict=True):
        assert part in problem


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
REFUSED = [
    ("", "is not a config"),
    ("- a", "is not a config"),
    ("model: m.pkl", "model must be lines of 'key: value'"),
    ("model:\n\tpath: m", "line 2.*spaces, not tabs"),
    ('patterns: ["^PAY_\\d"]', "single quotes"),
    ("patterns: {a: '('}", "not a regular expression"),
    ("title: caf\xe9\n".encode() + b"seed: \xff", "line 2: a character can't be read"),
    ("seed: 1\ntitle: \x01", "line 2: remove the control character"),
    ("title: !!python/name:os.getcwd ''", "tags are not supported"),
    ("seed: 1\n---\nseed: 2", "second document"),
    ("title: &a [*a]", "no anchor"),
    ("title: " + "[" * 5000, "limit of 20 levels"),
    (BOMB, "limit of 100,000 values"),
    ("#" * (MAX_BYTES + 1), "limit of 1,000,000 bytes"),
    ("model: {threshold: .nan}", "must be a number"),
    ("model: {threshold: inf}", "must be a finite number"),
    ("model: {sha256: abc}", "64 hexadecimal"),
    ("model: {adverse: up}", "'high' or 'low'"),
    ("data: {read: {encoding: rot13}}", "not an encoding"),
    ("data: {read: {separator: ab}}", "one character"),
    ("data: {read: {decimal: ',', thousands: ','}}", "must differ"),
    ("data: {id: [a, a]}", "listed twice"),
    ("dependence: {pairs: [a, b]}", "a pair"),
    ("segments: [{column: AGE, bins: [40, 25]}]", "must rise"),
    ("gates: [{measure: r2}]", "needs min, max or both"),
    ("gates: [{measure: r2, min: 1, max: 0}]", "min is above max"),
    ("waivers: [{check: a, reason: b, owner: c}]", "waivers.expires is required"),
    ("reasons: {codes: {pay: {txt: a}}}", "The nearest is 'text'"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_as_windows_and_web_pages_save_it(read):
    saved = "\ufeff" + FULL.replace("\n  ", "\n\xa0\xa0").replace(": ", ":\xa0").replace("\n", "\r\n")
    assert read(saved).config == read(FULL).config


def test_the_public_form_has_no_paths_and_reads_back(read, tmp_path):
    found = read(FULL)
    assert not re.search(r"/|ann|mnt", found.public_yaml() + str(found.public_settings()))
    assert found.public_settings()["data"]["path"] == "test.csv"
    assert found.public_settings()["seed"] == 42
    assert read(found.public_yaml()).public_settings() == found.public_settings()


def test_redaction_masks_the_examples_ids(read):
    found = read("examples: {ids: [A7731]}\nreport: {redact: ID}")
    assert "A7731" not in found.public_yaml() + str(found.public_settings())
    assert found.config.examples.ids == [["A7731"]]


def test_the_json_schema_accepts_what_people_type(read):
    jsonschema = pytest.importorskip("jsonschema")
    validator = jsonschema.Draft202012Validator(json_schema())
    validator.check_schema(json_schema())
    # An editor's YAML has no dates, and its keys are text.
    typed = yaml.safe_load(
        re.sub(r"(\d{4}-\d\d-\d\d)", r"'\1'", FULL).replace("3e-1", "0.3").replace(", null", "")
    )
    validator.validate(typed)
    validator.validate(read(FULL).public_settings())
    assert not validator.is_valid({"model": {"treshold": 0.3}})
    assert not validator.is_valid({"importance": {"repeats": 0}})


def test_the_reference_is_current_and_describes_every_key():
    assert (Path(__file__).parents[2] / "docs/config.md").read_text("utf-8") == reference()
    assert "| None" not in reference()
    assert all(f"| `{name}` |" in reference() for name in Config.model_fields)


def test_no_scientific_library_is_imported():
    code = "import sys, audit.config.reader; print({'numpy', 'pandas', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("column", ["marital_status", "Marital Status", "[age, MARITAL_STATUS]"])
def test_redaction_masks_a_segments_reference_however_its_column_is_spelled(read, column):
    found = read(f"segments: [{{column: {column}, reference: Widowed}}]\nreport: {{redact: marital_status}}")
    assert "Widowed" not in found.public_yaml() + str(found.public_settings())


@pytest.mark.parametrize("second", ["{<<: *first, max: null}", "{max: null, <<: *first}"])
def test_null_unsets_a_merged_key_wherever_it_stands(read, second):
    gates = read(f"gates: [&first {{measure: psi, min: 0, max: 1}}, {second}]").config.gates
    assert [(gate.min, gate.max) for gate in gates] == [(0, 1), (0, None)]
