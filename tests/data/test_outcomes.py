"""Labels joined by ID."""

import numpy as np
import pandas as pd
import pytest
from data_files import ROLES, load_loans, load_text, loan_model, loans

from audit.config.reader import read_config
from audit.data.inputs import load_inputs
from audit.data.scores_alone import load_scores
from audit.errors import InputError

UNLABELLED = loans().drop(columns="default")
LABELS = loans(130)[["id", "as_of", "default"]][20:].sample(frac=1, random_state=0)
EXPECTED = UNLABELLED.merge(LABELS, "left")["default"].map({"no": 0.0, "yes": 1.0})


def saved(folder, frame, name="outcomes.csv", **options):
    getattr(frame, f"to_{name.rpartition('.')[2]}")(folder / name, index=False, **options)
    return folder / name


STORED = {
    "as text": (UNLABELLED, LABELS, "outcomes.csv"),
    "outcomes as integers": (UNLABELLED, LABELS.astype({"id": int}), "outcomes.parquet"),
    "rows as floats": (UNLABELLED.astype({"id": float}), LABELS, "outcomes.csv"),
    "as pandas writes them": (
        UNLABELLED.assign(id=lambda rows: rows.id.astype(int).astype(str)),
        LABELS.astype({"id": float}).assign(as_of=LABELS.as_of.dt.strftime("%Y-%m-%dT%H:%M:%S")),
        "outcomes.csv",
    ),
}


@pytest.mark.parametrize(("rows", "labels", "name"), STORED.values(), ids=STORED)
def test_the_labels_are_those_of_a_left_join(tmp_path, rows, labels, name):
    found = load_loans(rows, id=["id", "as_of"], outcomes=saved(tmp_path, labels, name)).test
    np.testing.assert_array_equal(found.y, EXPECTED)
    source = found.source
    assert (source.unmatched, source.unlabelled, source.rows_used) == (20, 20, 120)
    assert (source.outcomes.file, source.outcomes.rows_read, source.outcomes.rows_used) == (name, 110, 100)


@pytest.mark.parametrize(("labels", "where"), [(LABELS[:0], {}), (LABELS, {"as_of": {"from": "2030-01"}})])
def test_no_label_has_come_yet(tmp_path, labels, where):
    found = load_loans(UNLABELLED, outcomes={"path": saved(tmp_path, labels), "where": where}).test
    assert np.isnan(found.y).all()
    assert found.source.unmatched == 120


def test_outcomes_are_read_by_their_own_marks_and_layout(tmp_path):
    (path := tmp_path / "claims.csv").write_text("2;1,5\n1;1.234\n3;\n")
    outcomes = {"path": path, "read": {"columns": ["id", "y"]}}
    rows = load_text(tmp_path, "id,a,b\n1,1.5,2\n2,3,4\n3,5,6\n", id="id", target="y", outcomes=outcomes)
    np.testing.assert_array_equal(rows.y, [1234, 1.5, np.nan])
    assert (rows.source.unmatched, rows.source.unlabelled) == (0, 1)


REFUSED = {
    "a repeat": (
        UNLABELLED,
        pd.concat([LABELS, LABELS[:1]]),
        r"outcomes\.csv: the ID .* is on lines 2 and 112",
    ),
    "in both": (loans(), LABELS, "has the column 'default' too"),
    "no target": (UNLABELLED, LABELS.rename(columns={"default": "dflt"}), "no column 'default'.*'dflt'"),
    "a bad label": (
        UNLABELLED,
        LABELS.assign(default="maybe"),
        r"outcomes\.csv, line 2: 'default' holds 'maybe'",
    ),
    "lost zeros": (UNLABELLED, LABELS.astype({"id": int}), r"the ID '00(\d+)', and outcomes\.csv has '\1'"),
    "two for one number": (
        UNLABELLED.astype({"id": int}),
        pd.DataFrame({"id": ["7", "007"], "default": "no"}),
        "'7' and '007' would match the same row",
    ),
}


@pytest.mark.parametrize(("rows", "labels", "said"), REFUSED.values(), ids=REFUSED)
def test_what_is_refused(tmp_path, rows, labels, said):
    with pytest.raises(InputError, match=said) as refusal:
        load_loans(rows, outcomes=saved(tmp_path, labels))
    assert len(refusal.value.problems) == 1


def test_two_rows_never_share_an_outcome(tmp_path):
    outcomes = saved(tmp_path, pd.DataFrame({"id": [7], "y": [1.5]}), "outcomes.parquet")
    with pytest.raises(InputError, match="IDs on lines 2 and 3 all match '7'"):
        load_text(tmp_path, "id,a,b\n7,1,2\n007,3,4\n", id="id", target="y", outcomes=outcomes)
    with pytest.raises(InputError, match=r"Set data\.id"):
        load_text(tmp_path, "a,b\n1,2\n", target="y", outcomes=outcomes)


def test_training_rows_get_labels_unless_they_would_be_other_rows(tmp_path):
    config = read_config(
        {"model": {"positive_class": "yes"}, "data": ROLES | {"outcomes": saved(tmp_path, LABELS)}}
    )

    def training(rows):
        return load_inputs(config, model=loan_model(), data=UNLABELLED[60:], train=rows).train

    np.testing.assert_array_equal(training(UNLABELLED[:60]).y, EXPECTED[:60])
    np.testing.assert_array_equal(training(loans()).y, loans()["default"] == "yes")
    sharing = training(UNLABELLED[:61])
    assert sharing.y is None
    assert "share IDs with the audited rows" in sharing.source.notes[-1]


def test_scores_alone_take_their_classes_from_the_outcomes(tmp_path):
    data = {"id": "id", "target": "default", "score": "score", "outcomes": saved(tmp_path, LABELS)}
    config = read_config({"model": {"positive_class": "yes"}, "data": data})
    found = load_scores(config, data=UNLABELLED.assign(score=[np.nan, *[0.5] * 119])).test.data
    np.testing.assert_array_equal(found.y, EXPECTED[1:])
    assert (found.source.unmatched, found.source.unlabelled) == (20, 19)
