"""Files as people save them give the clean file's rows, or a message that names the cause."""

import bz2
import csv
import gzip
import hashlib
import lzma
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from data_files import FEATURES, assert_same, load_loans, load_text, loans, numeric_model
from hypothesis import given
from hypothesis import strategies as st

from audit.config.reader import read_config
from audit.data import dataset_reader as reading
from audit.data.inputs import load_inputs
from audit.data.sources import data_file as files
from audit.data.sources import delimited, opening
from audit.errors import InputError


def as_csv(frame=None, **options):
    return (loans() if frame is None else frame).to_csv(**{"index": False, "lineterminator": "\n"} | options)


def spelled(column, spell):
    return loans().assign(**{column: loans()[column].map(spell, na_action="ignore")})


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


TEXTS = {
    "clean": as_csv,
    "semicolons and decimal commas": lambda: as_csv(sep=";", decimal=","),
    "commas and decimal commas": lambda: as_csv(decimal=","),
    "tabs": lambda: as_csv(sep="\t"),
    "bars": lambda: as_csv(sep="|"),
    "BOM and CRLF": lambda: "\ufeff" + as_csv(lineterminator="\r\n"),
    "CR": lambda: as_csv(lineterminator="\r"),
    "doubled line ends": lambda: as_csv(lineterminator="\r\r\n"),
    "no final line end": lambda: as_csv().rstrip(),
    "all quoted": lambda: as_csv(quoting=csv.QUOTE_ALL),
    "R's table": lambda: as_csv(sep=" ", index=True, index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "a long note": lambda: as_csv(loans().assign(remark=["a"] * 119 + ["word, " * 30_000])),
    "title": lambda: 'Loans, 12" folder, 2024\n\n' + as_csv(),
    "title as wide as the table": lambda: "a,b,c,d,e,f,g,h,i\n" + as_csv(),
    "separator line": lambda: "sep=;\n" + as_csv(sep=";"),
    "empty rows": lambda: as_csv().replace("\n00007", "\n\n,,,,,,,,\n  \n00007") + ",,,,,,,,\n\n",
    "totals and notes": lambda: as_csv() + "Total,,5000,1,2,,,,\n\nSource: the loan book\n",
    "a word below, and totals further in": lambda: as_csv() + ",Total,5000,1,2,,,,\nConfidential,,,,,,,,\n",
    "stray spaces": lambda: as_csv(sep=";").replace(";", " ; "),
    "space after commas": lambda: as_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "trailing separator": lambda: as_csv().replace("\n", ",\n").replace("default,", "default"),
    "other case and underscores": lambda: as_csv(
        loans().rename(columns=lambda c: c.upper().replace(" ", "_"))
    ),
    "reordered, with an index": lambda: as_csv(loans().iloc[:, ::-1], index=True),
    "line breaks in another column": lambda: as_csv(loans().assign(remark='one, "two"\n\nthree')),
    "line break in the header": lambda: as_csv(loans().rename(columns={"debt ratio": "debt\nratio"})),
    "N/A": lambda: as_csv(na_rep="#N/A"),
    "SAS's missing": lambda: as_csv(na_rep="."),
    "thousands": lambda: as_csv(spelled("income", "{:,.2f}".format)),
    "German thousands": lambda: as_csv(spelled("income", german), sep=";", decimal=","),
    "French thousands": lambda: as_csv(spelled("income", lambda v: german(v).replace(".", "\u202f") + " €")),
    "dollars": lambda: as_csv(spelled("income", "${:,.2f}".format)),
    "accounting": lambda: as_csv(spelled("debt ratio", lambda v: f"({-v})" if v < 0 else f"+{v}")),
    "Excel's booleans": lambda: as_csv(spelled("owner", lambda v: str(v).upper())),
    "accents as macOS stores them": lambda: unicodedata.normalize("NFD", as_csv()),
    "word-processed levels": lambda: (
        as_csv().replace("Cork, IE", "Cork,\xa0IE").replace('""West""', "“West”")
    ),
    "labels in other case": lambda: as_csv(spelled("default", str.upper)),
    "day first": lambda: as_csv(date_format="%d/%m/%Y"),
    "month first": lambda: as_csv(date_format="%m/%d/%y 11:30 PM"),
    "month names": lambda: as_csv(date_format="%d %b %Y"),
    "compact dates": lambda: as_csv(date_format="%Y%m%d"),
    "time zones": lambda: as_csv(date_format="%Y-%m-%dT23:30:00-05:00"),
}


@pytest.fixture(scope="module")
def clean():
    return load_loans(loans()).test


def test_the_clean_rows_are_the_frames_own(clean):
    frame = loans()
    assert list(clean.X) == FEATURES
    assert clean.X.dtypes.tolist() == [float, float, float, object, float]
    for name in FEATURES:
        np.testing.assert_array_equal(clean.X[name], frame[name].to_numpy())
    assert clean.ids["id"].tolist() == frame["id"].tolist()
    assert clean.y.tolist() == (frame["default"] == "yes").tolist()
    assert clean.dates.tolist() == frame["as_of"].tolist()
    assert clean.segments["sex"].tolist() == frame["sex"].tolist()


@pytest.mark.parametrize("block", [delimited.BLOCK, 1500])
@pytest.mark.parametrize("form", TEXTS)
def test_text_files(tmp_path, monkeypatch, clean, form, block):
    monkeypatch.setattr(delimited, "BLOCK", block)
    (tmp_path / "loans.csv").write_bytes(TEXTS[form]().encode())
    assert_same(load_loans(tmp_path / "loans.csv").test, clean)


def zipped(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("loans.csv", as_csv())
        archive.writestr("__MACOSX/._loans.csv", "")


def workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Loans"]}).to_excel(book, sheet_name="Cover")
        pd.DataFrame().to_excel(book, sheet_name="Empty")
        loans().to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False, na_rep="n/a")


SAVERS = {
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(as_csv().encode())),
    "a.csv.bz2": lambda path: path.write_bytes(bz2.compress(as_csv().encode())),
    "a.csv.xz": lambda path: path.write_bytes(lzma.compress(as_csv().encode())),
    "a.csv.zst": lambda path: path.write_bytes(pa.compress(as_csv().encode(), "zstd", asbytes=True)),
    "a.zip": zipped,
    "a.xlsx": lambda path: loans().to_excel(path, index=False),
    "sheets.xlsx": workbook,
    "a.parquet": lambda path: loans().to_parquet(path),
    "a.parquet.gz": lambda path: path.write_bytes(gzip.compress(loans().to_parquet())),
    "index.parquet": lambda path: loans().set_index(["id", "as_of"]).to_parquet(path),
    "nullable.parquet": lambda path: loans().convert_dtypes().to_parquet(path),
    "category.parquet": lambda path: (
        loans().astype({"region": "category", "children": "category"}).to_parquet(path)
    ),
}


@pytest.mark.parametrize("name", SAVERS)
def test_other_formats(tmp_path, clean, name):
    SAVERS[name](tmp_path / name)
    found = load_loans(tmp_path / name).test
    assert_same(found, clean)
    assert found.source.sha256 == hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()


@pytest.mark.parametrize("name", SAVERS)
def test_a_file_cut_short_is_refused(tmp_path, name):
    SAVERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match=f"Can't read {name}"):
        load_loans(path)


def test_damaged_text_inside_parquet_is_refused(tmp_path):
    (tmp_path / "a.parquet").write_bytes(loans().to_parquet(compression=None).replace(b"00007", b"000\xff7"))
    with pytest.raises(InputError, match="damaged"):
        load_loans(tmp_path / "a.parquet")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_excels_encodings_are_read_and_stated(tmp_path, clean, encoding):
    (path := tmp_path / "loans.csv").write_bytes(as_csv().encode(encoding))
    found = load_loans(path).test
    assert_same(found, clean)
    assert encoding in found.source.notes[0]


@given(st.lists(st.floats(-1e38, 1e38), min_size=1, max_size=80), st.sampled_from(".,"))
def test_floats_round_trip_exactly(tmp_path_factory, values, decimal):
    text = "a;b\n" + "".join(f"{value!r};0.5\n" for value in values).replace(".", decimal)
    found = load_text(tmp_path_factory.getbasetemp(), text).X["a"].to_numpy()
    assert found.tobytes() == np.array(values).tobytes()


def test_rows_left_out_are_counted_and_notes_name_no_other_column(tmp_path):
    rows = load_text(tmp_path, "Secret title\nk,a,b,salary\nx,1,NA,7\n\n,,,\n,,,8\nTotal,1,,15\n")
    assert (rows.source.rows_read, rows.source.rows_used) == (5, 2)
    assert rows.source.left_out == {"empty rows": 2, "totals below the table": 1}
    assert rows.source.notes == [
        "The column names are on line 2; what is above them was skipped.",
        "Words for a missing value were read as missing: b (1).",
    ]


@pytest.mark.parametrize(
    ("text", "read", "expected"),
    [
        ("a,b\n1.234,1\n", {}, 1.234),
        ("a;b\n1.234;0.5\n", {}, 1.234),
        ("a;b\n1.234;0,5\n", {}, 1234),
        ("a;b\n1,234;0,5\n", {}, 1.234),
        ('a,b\n"1,234",0.5\n', {}, 1234),
        ("a;b\n1,234;1\n" + "1;1\n" * 400 + "1,234,567;1\n", {}, 1234),
        ("a;b\n1,234;1\n" + "1;1\n" * 400 + "1;0,5\n", {}, 1.234),
        ("a;b\n1.234;1\n", {"decimal": ","}, 1234),
        ("a;b\n1,234;1\n", {"thousands": ","}, 1234),
        ("a;b\n1,23,456.5;1\n", {}, 123456.5),
        ("a;b\n−1'234.5;1\n", {}, -1234.5),
        ("a b\n1.5   2.5\n", {"separator": "space"}, 1.5),
        ("a,b\n?,1\n", {"missing": "?"}, np.nan),
        ("a,b\n-999.0,1\n", {"missing": -999}, np.nan),
        ("a,b\ninf,1\n", {"missing": "inf"}, np.nan),
        ("a,b\n1,1\na,b\n2,2\n", {"header_row": 3}, 2),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_settles_a_number(tmp_path, monkeypatch, text, read, expected):
    monkeypatch.setattr(delimited, "BLOCK", 500)
    np.testing.assert_equal(load_text(tmp_path, text, read=read).X["a"][0], expected)


MANY = "1,2\n" * 200
REFUSED = [
    ("a;b\n1.234;1\n", "line 2: 'a' holds '1.234', which is ambiguous.*data.read.decimal"),
    ('a,b\n"1,234",1\n', "line 2: 'a' holds '1,234', which is ambiguous"),
    ("a;b\n1.5;1\n2.5;1\n1,5;1\n", "line 4: 'a' holds '1,5', which is not written like"),
    ("a,b\n12%,1\n", "12 or 0.12"),
    ("a,b\n1,-inf\n", "row 0 .*'b' holds '-inf', which is not finite"),
    (f"a,b\n{MANY}\n?,1\n{MANY}x,1\n", r"line 203: 'a' holds '\?'.*data.read.missing. In all, 2 rows"),
    ('a,b,c\n1,2,"x\ny"\n1,z,\n', "line 4: 'b' holds 'z'"),
    (f"a,b\n{MANY}1,2,3\n{MANY}", "line 202: 3 cells, but the header has 2"),
    (f"a,b\n{MANY}1", "line 202: 1 cells"),
    ('a,b,c\n1,2,"x\n' + "1,2,y\n" * 200, "line 2: a quote opens"),
    ('a,b,c\n1,2,"x\n1,2,y\n1,2,"z\n' + "1,2,y\n" * 200, "line 2: a quote opens"),
    ("a,b,a\n1,2,3\n", "'a' is repeated, in columns 1 and 3"),
    ("a,bb\n1,2\n", "no column 'b', which the model needs.*nearest is 'bb'"),
    ("1,2\n3,4\n", "no row of column names"),
    ("a,b\n", "has no rows"),
    ("\n", "is empty"),
    ("x" * (delimited.MAX_LINE + 1), "line 1: over the limit"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_text(tmp_path, text)


def test_an_ambiguous_date_needs_its_key(tmp_path):
    text = "a,b,day\n1,2,01/02/2024\n1,2,\n"
    with pytest.raises(InputError, match=r"line 2: 'day' holds '01/02/2024'.*data.read.day_first"):
        load_text(tmp_path, text, date="day")
    for day_first, month in [(True, 2), (False, 1)]:
        dates = load_text(tmp_path, text, date="day", read={"day_first": day_first}).dates
        assert (dates[0].month, dates[1]) == (month, pd.NaT)
    with pytest.raises(InputError, match="line 4: 'day' holds '45000', which is not a date"):
        load_text(tmp_path, text + "1,2,45000\n", date="day", read={"day_first": True})


def test_a_year_of_two_digits_at_the_start_is_not_taken_for_the_day(tmp_path):
    days = pd.date_range("2022-01-01", "2024-12-31", freq="11D")

    def written(form):
        return "a,b,day\n" + "".join(f"1,2,{day:{form}}\n" for day in days)

    with pytest.raises(InputError, match="'22-01-01', which is ambiguous: is the year first"):
        load_text(tmp_path, written("%y-%m-%d"), date="day")
    for form in ("%d-%m-%y", "%m/%d/%y"):
        assert load_text(tmp_path, written(form), date="day").dates.tolist() == days.tolist()


@pytest.mark.parametrize(
    ("start", "periods", "every"),
    [("2024-01-01", 12, "MS"), ("2022-01-01", 36, "MS"), ("2024-01-15", 5, "7D"), ("2015-12-31", 10, "YE")],
)
def test_snapshots_with_a_short_year_first_are_not_misread(tmp_path, start, periods, every):
    days = pd.date_range(start, periods=periods, freq=every)
    with pytest.raises(InputError, match="is the year first"):
        load_text(tmp_path, "a,b,day\n" + "".join(f"1,2,{day:%y-%m-%d}\n" for day in days), date="day")


@pytest.mark.parametrize("form", ["%d/%m/%y", "%m/%d/%y"])
@pytest.mark.parametrize(("periods", "every"), [(1, "ME"), (60, "BME"), (40, "QE"), (10, "D"), (6, "7D")])
def test_dates_that_show_a_short_year_last_need_no_question(tmp_path, form, periods, every):
    days = pd.date_range("2014-03-10", periods=periods, freq=every)
    text = "a,b,day\n" + "".join(f"1,2,{day:{form}}\n" for day in days)
    assert load_text(tmp_path, text, date="day").dates.tolist() == days.tolist()


def test_a_workbooks_numbers_are_untouched_by_the_marks_of_its_text(tmp_path):
    pd.DataFrame({"a": [1.234, "2,5", "1.000"], "b": 1}).to_excel(tmp_path / "a.xlsx")
    inputs = load_inputs(read_config({}), model=numeric_model("a", "b"), data=tmp_path / "a.xlsx")
    assert inputs.test.X["a"].tolist() == [1.234, 2.5, 1000]


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ("C3", "#DIV/0!", "row 3: 'income' holds '#DIV/0!'"),
        ("C3", "=1+1", "row 3: 'income' holds a formula that was never calculated"),
        ("F3", "=A1", "row 3: 'region' holds a formula"),
        ("XFD1048576", "stray", "spans 1,048,576 rows and 16,384 columns"),
    ],
)
def test_cells_that_a_workbook_hides(tmp_path, cell, value, message):
    loans().to_excel(path := tmp_path / "a.xlsx", index=False)
    book = openpyxl.load_workbook(path)
    book.active[cell] = value
    book.save(path)
    with pytest.raises(InputError, match=message):
        load_loans(path)


def open_document(path, *rows):
    """A spreadsheet as LibreOffice writes it, from each row's cells."""
    base = "urn:oasis:names:tc:opendocument:xmlns"
    names = " ".join(f'xmlns:{name}="{base}:{name}:1.0"' for name in ("office", "table", "text"))
    names += ' xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    table = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {names}><office:body><office:spreadsheet><table:table table:name="A">'
            f"{table}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return load_inputs(read_config({}), model=numeric_model("a", "b"), data=path).test.X


def cell(text, attributes='office:value-type="string"'):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def test_a_merged_cell_holds_its_value_in_every_row(tmp_path):
    frame = pd.DataFrame({"a": [5, 5, 5, 7, 7], "b": range(5), "note": "x"})
    frame.set_index(["a", "b"]).to_excel(
        path := tmp_path / "a.xlsx", startrow=2, startcol=1
    )  # merges the runs of a
    assert len(openpyxl.load_workbook(path).active.merged_cells.ranges) == 2
    found = load_inputs(read_config({}), model=numeric_model("a", "b"), data=path).test.X
    assert found["a"].tolist() == [5, 5, 5, 7, 7]

    covered = "<table:covered-table-cell/>"
    tall = cell(5, 'office:value-type="string" table:number-rows-spanned="2"')
    rows = [cell("b"), cell("a")], [cell(1), tall], [cell(2), covered], [cell(3), cell(7)]
    assert open_document(tmp_path / "a.ods", *rows)["a"].tolist() == [5, 5, 7]


def test_an_error_cell_of_an_open_document_is_no_blank(tmp_path):
    error = cell("#DIV/0!", 'office:value-type="string" office:string-value="" calcext:value-type="error"')
    with pytest.raises(InputError, match="row 3: 'b' holds '#DIV/0!'"):
        open_document(tmp_path / "a.ods", [cell("a"), cell("b")], [cell(1), cell(2)], [cell(3), error])


def test_last_rows_that_only_look_like_totals_or_notes_stay(tmp_path):
    assert len(load_text(tmp_path, "cover,a,b\nPart,1,1\nPart,2,2\nTotal,3,3\n")) == 3
    assert len(load_text(tmp_path, "k,a,b\nA1,1,1\nA2,,\n")) == 2


def test_sheets_that_fit_equally_need_their_key(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        loans().to_excel(book, sheet_name="Train")
        loans()[:20].to_excel(book, sheet_name="Test")
    with pytest.raises(InputError, match=r"'Train' and 'Test'.*data.read.sheet"):
        load_loans(path)
    with pytest.raises(InputError, match="nearest is 'Test'"):
        load_loans(path, read={"sheet": "Tset"})
    assert len(load_loans(path, read={"sheet": "test"}).test) == 20


@pytest.mark.parametrize(
    ("module", "limit", "name"),
    [
        (reading, "MAX_ROWS", "a.csv.gz"),
        (reading, "MAX_CELLS", "a.parquet"),
        (reading, "MAX_FILE_BYTES", "a.zip"),
        (opening, "MAX_COLUMNS", "a.parquet"),
        (files, "MAX_UNPACKED_BYTES", "a.xlsx"),
    ],
)
def test_limits(tmp_path, monkeypatch, module, limit, name):
    SAVERS[name](tmp_path / name)
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(InputError, match="limit"):
        load_loans(tmp_path / name)


@pytest.mark.parametrize("number", ["0.5", "7"])
def test_nan_is_counted_as_a_word_in_every_batch(tmp_path, monkeypatch, number):
    monkeypatch.setattr(delimited, "BLOCK", 200)
    cells = [number, "nan", "", "NaN", "-nan", number] * 50
    rows = load_text(tmp_path, "a,b\n" + "".join(f"1,{cell}\n" for cell in cells))
    assert rows.X["b"].isna().sum() == 200
    assert rows.source.notes == ["Words for a missing value were read as missing: b (150)."]
