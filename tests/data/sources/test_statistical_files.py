"""Feather, SAS and Stata files, and text without a header."""

import gzip
import math
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from data_files import assert_same, load_loans, load_text, loans, numeric_model
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from audit.config.reader import read_config
from audit.data.inputs import load_inputs
from audit.data.sources import statistical_files
from audit.errors import InputError

NAMED = loans().rename(columns={"debt ratio": "debt_ratio", "default": "Default"})
SAVERS = {
    "Feather": lambda path: loans().astype({"region": "category"}).to_feather(path, chunksize=7),
    "Feather from Polars": lambda path: (
        (pl := pytest.importorskip("polars"))
        .from_pandas(loans())
        .cast({"sex": pl.Categorical})
        .write_ipc(path)
    ),
    "Stata 114": lambda path: NAMED.to_stata(path, write_index=False),
    "Stata 118 with labels": lambda path: NAMED.astype(
        dict.fromkeys(["region", "sex", "Default"], "category")
    ).to_stata(path, version=118, convert_dates={"as_of": "td"}),
}


@pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)
def test_the_rows_are_the_frames(tmp_path, monkeypatch, save):
    monkeypatch.setattr(statistical_files, "BATCH_CELLS", 500)
    save(tmp_path / "loans")
    assert_same(load_loans(tmp_path / "loans").test, load_loans(loans()).test)


CODED = pd.DataFrame({"a": [1, 2, 1, 2], "b": np.float32([0.1, 0.2, np.nan, 0.4]), "year": [0, 1, 1, 0]})
LABELS = {"a": {1: "Male", 2: "Female"}, "year": {0: "1", 1: "2"}}


def test_a_model_gets_the_codes_or_the_labels_as_it_was_trained(tmp_path):
    CODED.to_stata(path := tmp_path / "rows.dta", value_labels=LABELS)
    config = read_config({"data": {"path": path}, "segments": "year"})
    by_code = load_inputs(config, model=numeric_model("a", "b"))
    np.testing.assert_array_equal(by_code.test.X, CODED[["a", "b"]])
    assert by_code.model.single_precision_rows
    assert by_code.test.segments.year.tolist() == ["1", "2", "2", "1"]

    labelled = pd.read_stata(path)[["a", "year"]]
    steps = make_pipeline(make_column_transformer((OneHotEncoder(), ["a", "year"])), LinearRegression())
    by_label = load_inputs(config, model=steps.fit(labelled, [1, 2, 3, 4]))
    np.testing.assert_array_equal(by_label.test.X, labelled)


@pytest.mark.parametrize("value", ["female", 2, {"from": 2}])
def test_a_filter_takes_a_label_or_a_code(tmp_path, value):
    CODED.to_stata(path := tmp_path / "rows.dta", value_labels=LABELS | {"year": {0: "same", 1: "same"}})
    config = read_config({"data": {"path": path, "where": {"a": value}}})
    assert load_inputs(config, model=numeric_model("a", "year")).test.X.year.tolist() == [1, 0]


def ibm(number):
    if isinstance(number, str):  # a missing value: . or a letter
        return number.encode().ljust(8, b"\0")
    power = math.floor(math.log(abs(number), 16)) + 1 if number else -64
    return bytes([128 * (number < 0) + 64 + power]) + int(abs(number) * 16.0 ** (14 - power)).to_bytes(7)


def transport(columns, rows):
    """A file of version 5. Each column is a name, a width if it is text, and a format."""

    def cards(content):
        return content + b" " * (-len(content) % 80)

    def header(kind, digits="0" * 30):
        return cards(f"HEADER RECORD*******{kind:8}HEADER RECORD!!!!!!!{digits}".encode())

    made, stamp = b"9.4     Linux   " + b" " * 24 + b"01JAN26:00:00:00", cards(b"01JAN26:00:00:00")
    fields = b"".join(
        struct.pack(">hhhh8s40s8s", 2 if width else 1, 0, width or 8, at + 1, *texts).ljust(140, b"\0")
        for at, (name, width, form) in enumerate(columns)
        for texts in [(name.ljust(8).encode(), b" " * 40, form.ljust(8).encode())]
    )
    cells = b"".join(
        cell.encode().ljust(width) if width else ibm(cell)
        for row in rows
        for cell, (_, width, _) in zip(row, columns, strict=True)
    )
    return b"".join(
        [
            header("LIBRARY") + b"SAS     SAS     SASLIB  " + made + stamp,
            header("MEMBER", "000000000000000001600000000140") + header("DSCRPTR"),
            b"SAS     ROWS    SASDATA " + made + stamp,
            header("NAMESTR", f"000000{len(columns):04d}" + "0" * 20) + cards(fields),
            header("OBS") + cards(cells),
        ]
    )


COLUMNS = [("A", 0, ""), ("B", 0, ""), ("ON", 0, "DATE"), ("ID", 24, "")]
ROWS = [(0, -1.5, 24107, "x"), (".", "A", ".", "y"), (0.1, 1e6, 24108, "z")]


def test_a_transport_file_keeps_its_zeros_dates_and_last_row(tmp_path):
    rows = load_text(tmp_path, transport(COLUMNS, ROWS), id="id", date="on")
    np.testing.assert_array_equal(rows.X, [[0, -1.5], [np.nan, np.nan], [0.1, 1e6]])
    assert rows.ids.id.tolist() == ["x", "y", "z"]
    assert rows.dates.dt.strftime("%F").dropna().tolist() == ["2026-01-01", "2026-01-02"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (transport(COLUMNS, ROWS)[:-30], "cut short"),
        (transport(COLUMNS, ROWS) + transport(COLUMNS, ROWS)[240:], "several data sets"),
        (transport(COLUMNS, []), "has no rows"),
        (bytes(12) + bytes.fromhex("c2ea8160b31411cfbd920800"), "as a SAS data set"),
        (b"<stata_dta><header><release>118", "as a Stata file"),
        (b"ARROW1\0\0", "damaged or cut short"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_named(tmp_path, content, said):
    with pytest.raises(InputError, match=rf"rows\.csv.*{said}"):
        load_text(tmp_path, content)


def test_a_data_set_that_sas_wrote(tmp_path):
    from sklearn.datasets import load_iris

    names = ("Sepal_Length", "Petal_Length")
    content = gzip.decompress((Path(__file__).parent / "written_by_sas/iris.sas7bdat.gz").read_bytes())
    rows = load_text(tmp_path, content, names, where={"species": "setosa"})
    np.testing.assert_array_equal(rows.X, load_iris().data[:50, [0, 2]])
    with pytest.raises(InputError, match="as a SAS data set"):
        load_text(tmp_path, content[:-5000], names)


HEADLESS = {
    "commas": lambda path: loans().to_csv(path, index=False, header=False),
    "a BOM and decimal commas": lambda path: loans().to_csv(
        path, index=False, header=False, sep=";", decimal=",", encoding="utf-8-sig"
    ),
    "spaces": lambda path: loans().to_csv(path, index=False, header=False, sep=" ", na_rep="NA"),
    "a sheet": lambda path: loans().to_excel(path, index=False, header=False, startcol=1),
    "a header after all": lambda path: loans().iloc[:, ::-1].to_csv(path, index=False),
}


@pytest.mark.parametrize("save", HEADLESS.values(), ids=HEADLESS)
def test_a_file_without_a_header_takes_the_listed_names(tmp_path, save):
    save(path := tmp_path / "loans.xlsx")
    assert_same(load_loans(path, read={"columns": list(loans())}).test, load_loans(loans()).test)


def test_listed_names_can_replace_a_header_and_must_fit(tmp_path):
    read = {"columns": ["a", "b"]}
    assert load_text(tmp_path, "V1,V2\n1,2\n", read=read | {"header_row": 1}).X.b.tolist() == [2]
    with pytest.raises(InputError, match=r"has 3 columns, but data\.read\.columns lists 2"):
        load_text(tmp_path, "1,2,3\n4,5,6\n", read=read)
