"""Folders, patterns and lists give the rows of one file, or a message that names the file at fault."""

import hashlib

import numpy as np
import pandas as pd
import pytest
from data_files import assert_same, load_loans, loans, numeric_model

from audit.config.reader import read_config
from audit.data.inputs import load_inputs
from audit.errors import InputError


def write(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        elif name.endswith(".csv"):
            content.to_csv(path, index=False)
        else:
            getattr(content, {".xlsx": "to_excel"}.get(path.suffix, "to_parquet"))(path, index=False)
    return folder


def numbers(path, **data):
    return load_inputs(read_config({"data": {"path": path, **data}}), model=numeric_model("a", "b")).test


JUNK = ["_SUCCESS", ".a.parquet.crc", ".DS_Store", "~$a.xlsx", "Thumbs.db", "_temporary/0/x", ".git/HEAD"]
FIRST, SECOND = loans()[:50], loans()[50:]
FOLDERS = {
    "beside what tools leave": {
        "a.parquet": FIRST,
        "b/part-1": SECOND,
        "part-2": "",
        **dict.fromkeys(JUNK, "x"),
    },
    "another order and case": {"a.csv": FIRST, "b.csv": SECOND.iloc[:, ::-1].rename(columns=str.upper)},
    "other types": {"a.parquet": FIRST, "b.parquet": SECOND.astype({"children": str, "region": "category"})},
    "a column that isn't needed": {"a.csv": FIRST.assign(remark="x"), "b.csv": SECOND},
    "files without rows": {"0.parquet": FIRST[:0], "1.parquet": FIRST[:0], "a.parquet": loans()},
    "three formats": {"a.csv": FIRST, "b.xlsx": SECOND[:9], "c.parquet": SECOND[9:]},
}


@pytest.mark.parametrize("files", FOLDERS.values(), ids=FOLDERS)
def test_a_folder_gives_the_rows_of_one_file(tmp_path, files):
    found = load_loans(write(tmp_path / "loans", files)).test
    assert_same(found, load_loans(loans()).test)
    read = {name: (tmp_path / "loans" / name).read_bytes() for name in files if name not in JUNK}
    assert found.source.files == {name: hashlib.sha256(each).hexdigest() for name, each in read.items()}


@pytest.mark.parametrize("path", ["loans", "loans/*/*/*.parquet", "loans/**", ["loans/sex=F", "loans/sex=M"]])
def test_partition_folders_are_columns(tmp_path, path):
    frame = loans().sort_values(["sex", "children"], kind="stable")
    frame.to_parquet(tmp_path / "loans", partition_cols=["sex", "children"], index=False)
    paths = [tmp_path / each for each in np.atleast_1d(path)]
    assert_same(load_loans(paths).test, load_loans(frame).test)


def test_partition_values_are_decoded_and_may_be_blank(tmp_path):
    files = {"b=1.5/g=Cork%2C%20IE/x.csv": "a\n1\n", "b=__HIVE_DEFAULT_PARTITION__/g=01/x.csv": "a\n2\n"}
    config = read_config({"data": {"path": write(tmp_path, files)}, "segments": "g"})
    rows = load_inputs(config, model=numeric_model("a", "b")).test
    np.testing.assert_array_equal(rows.X.b, [1.5, np.nan])
    assert rows.segments.g.tolist() == ["Cork, IE", "01"]


def test_a_column_in_the_files_says_more_than_their_folders(tmp_path):
    write(tmp_path, {"b=0/x.csv": "a,b\n1,5\n2,6\n", "b=10/x.csv": "a,b\n3,15\n"})
    assert numbers(tmp_path, where={"b": 6}).X.a.tolist() == [2]


def test_a_list_keeps_its_order_which_is_part_of_the_record(tmp_path):
    write(tmp_path, {"jan/x.csv": "a,b\n1,1\n", "feb/x.csv": "a,b\n2,2\n"})
    paths = [tmp_path / "jan/x.csv", tmp_path / "feb/x.csv"]
    listed, turned = numbers(paths), numbers(paths[::-1])
    assert (listed.X.a.tolist(), list(listed.source.files)) == ([1, 2], ["feb/x.csv", "jan/x.csv"])
    assert not listed.source.same_rows(turned.source)


def test_brackets_in_a_name_that_exists_are_no_pattern(tmp_path):
    folder = write(tmp_path / "[old]", {"x[1].csv": "a,b\n1,1\n", "x1.csv": "a,b\n2,2\n"})
    assert numbers(folder / "x[1].csv").X.a.tolist() == [1]
    assert numbers(folder / "x[0-9].csv").X.a.tolist() == [2]


def test_a_later_file_settles_the_marks_and_dates_of_an_earlier_one(tmp_path):
    write(tmp_path, {"1.csv": "a;b;on\n1,234;1;01/02/2026\n", "2.csv": "a;b;on\n1,5;1;13/02/2026\n"})
    rows = numbers(tmp_path, date="on")
    assert (rows.X.a.tolist(), rows.dates.dt.month.tolist()) == ([1.234, 1.5], [2, 2])


def test_float32_survives_a_file_in_which_the_column_is_blank(tmp_path):
    single = pd.DataFrame({"a": np.float32([0.1]), "b": np.float32([0.2])})
    write(tmp_path, {"1.parquet": single, "2.parquet": single.assign(a=None)})
    config = read_config({"data": {"path": tmp_path}})
    assert load_inputs(config, model=numeric_model("a", "b")).model.single_precision_rows


GOOD = "id,a,b\n1,1,2\n"
REFUSED = {
    "a bad cell": (
        {"1.csv": GOOD, "q/2.csv": "id,a,b\n2,1,2\n3,x,2\n"},
        "",
        "q/2.csv, line 3: 'a' holds 'x'",
    ),
    "a lacking column": (
        {"1.csv": GOOD, "2.csv": "id,a\n2,1\n"},
        "",
        "2.csv has no column 'b', though 1.csv has",
    ),
    "a stray file": (
        {"1.csv": GOOD, "README.md": "Hello\n"},
        "",
        r"README.md has no .*pattern such as \*.csv",
    ),
    "a repeated column": (
        {"1.csv": GOOD, "2.csv": "id,a,b,b\n2,1,2,3\n"},
        "",
        "2.csv has the column 'b' more",
    ),
    "a repeated ID": (
        {"1.csv": GOOD, "2.csv": "id,a,b\n1,3,4\n"},
        "",
        r"'1' is on .*1.csv, line 2.*2.csv, line 2",
    ),
    "a copy": ({"1.csv": GOOD, "1 (1).csv": GOOD}, "", "exact copies"),
    "named twice": ({"1.csv": GOOD}, ["1.csv", "*.csv"], "1.csv is named twice"),
    "an empty file": ({"1.csv": GOOD, "2.csv": ""}, "", "2.csv is empty"),
    "no file": ({"_SUCCESS": ""}, "", "No file is in"),
    "no match": ({"1.csv": GOOD}, "*.parquet", "No file matches"),
    "one that is absent": ({"1.csv": GOOD}, ["1.csv", "2.csv"], "Can't read .*2.csv"),
    "two decimal marks": (
        {"1.csv": "id,a,b\n1,1.250,2\n", "2.csv": "id;a;b\n2;1,5;2\n"},
        "",
        "1.csv, line 2: 'a' holds '1.250', which is ambiguous",
    ),
    "Delta": ({"1.csv": GOOD, "_delta_log/0.json": ""}, "", "Delta Lake"),
    "inside Delta": ({"k=1/1.csv": GOOD, "_delta_log/0.json": ""}, "k=1/*.csv", "Delta Lake"),
    "Iceberg": ({"t/data/1.csv": GOOD, "t/metadata/v1.metadata.json": ""}, "t/data", "Iceberg"),
}


@pytest.mark.parametrize(("files", "path", "said"), REFUSED.values(), ids=REFUSED)
def test_what_is_refused(tmp_path, files, path, said):
    write(tmp_path, files)
    with pytest.raises(InputError, match=said):
        numbers([tmp_path / each for each in np.atleast_1d(path)], id="id")


@pytest.mark.parametrize(
    ("path", "said"), [("", "The path is blank"), ("a" * 300, "Can't read")], ids=range(2)
)
def test_a_path_that_names_nothing(path, said):
    with pytest.raises(InputError, match=said):
        numbers(path)


@pytest.mark.parametrize(
    ("data", "stored"),
    [
        ({"path": "x/y/2026"}, {"path": "2026"}),
        ({"path": "x/y/2026/*.csv"}, {"path": "2026/*.csv"}),
        ({"path": "*.csv"}, {"path": "*.csv"}),
        ({"path": "x/k=1/a.csv"}, {"path": "a.csv"}),
        ({"path": ["x/k=1/a.csv", "x/k=2"]}, {"path": ["k=1/a.csv", "k=2"]}),
        ({"path": "x/y/2026/a.csv", "train": "x/a.csv"}, {"path": "2026/a.csv", "train": "x/a.csv"}),
        ({"path": "x/a.csv", "train": {"path": "x/a.csv"}}, {"path": "a.csv", "train": "a.csv"}),
    ],
)
def test_the_stored_config_keeps_as_little_of_a_path_as_will_replay(tmp_path, monkeypatch, data, stored):
    monkeypatch.chdir(write(tmp_path, dict.fromkeys(["x/y/2026/a.csv", "x/k=1/a.csv", "x/k=2/a.csv"], "")))
    settings = read_config({"data": data}).public_settings()["data"]
    assert {key: settings[key] for key in stored} == stored
