"""`where` keeps the rows that pandas would, in any format, whether or not files and row groups are skipped."""

import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest
from data_files import assert_same, load_loans, load_text, loans
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.config.reader import read_config
from audit.data import dataset_reader
from audit.data.sources.opening import open_source
from audit.data.sources.table import text_of
from audit.errors import InputError

ROWS = 240
DAYS = st.dates(date(2026, 9, 25), date(2026, 12, 5))


def book():
    """Sorted, so that statistics rule much out. London's clocks go back on 25 October."""
    random = np.random.default_rng(0)
    hours = pd.to_timedelta(np.sort(random.integers(0, 61 * 24, ROWS)), unit="h")
    moment = pd.Series(pd.Timestamp("2026-10-01") + hours)
    frame = pd.DataFrame(
        {
            "row": range(ROWS),
            "moment": moment,
            "zoned": moment.dt.tz_localize("UTC").dt.tz_convert("America/New_York"),
            "day": moment.dt.date,
            "written": moment.dt.strftime("%Y-%m-%d"),
            "month": moment.dt.strftime("%Y-%m"),
            "count": pd.array(np.arange(ROWS) // 10 - 5, "Int64"),
            "rate": (np.arange(ROWS) // 20 / 10).astype(np.float32),
            "grade": np.sort(random.choice(list("ABCD"), ROWS)),
        }
    )
    for name in ("moment", "zoned", "day", "written", "count", "rate", "grade"):
        frame[name] = frame[name].mask(random.random(ROWS) < 0.02)
    return frame


BOOK = book()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    BOOK.to_csv(folder / "book.csv", index=False)
    BOOK.to_parquet(folder / "groups.parquet", row_group_size=15)
    BOOK.to_parquet(folder / "no-statistics.parquet", write_statistics=False)
    BOOK.to_parquet(folder / "months", partition_cols=["month"], row_group_size=40, index=False)
    return sorted(folder.iterdir())


def kept(path, where, column="row", **read):
    """The column's text in the rows that pass, how many rows didn't, and the record."""
    table = open_source(read_config({"data": {"path": path, "where": where, "read": read}}).config.data, [])
    at = table.columns.index(column)
    batches, source = list(table.batches([at])), table.recorded()
    cells = [cell for batch in batches for cell in text_of(batch.cells[at]).to_pylist()]
    return cells, sum(batch.filtered_out for batch in batches) + (source.unread_rows or 0), source


@st.composite
def conditions(draw):
    """A column, its condition, and the rows that pandas keeps."""
    name = draw(st.sampled_from(list(BOOK)[1:]))
    column, values = BOOK[name], DAYS
    if name in ("moment", "zoned", "day", "written"):
        column = pd.to_datetime(column).dt.date
    elif name == "month":
        values = st.sampled_from(["2026-09", "2026-10", "2026-11"])
    elif name == "count":
        values = st.integers(-14, 40).map(lambda halves: halves / 2)
    elif name == "rate":
        column, values = column.astype(float).round(1), st.integers(-1, 13).map(lambda tenths: tenths / 10)
    else:
        values = st.sampled_from("ABCDE")
    if draw(st.booleans()):
        listed = draw(st.lists(values | st.none(), min_size=1, max_size=3))
        return name, listed, np.where(column.isna(), None in listed, column.isin(listed))
    ends = dict(zip(("from", "to"), sorted([draw(values), draw(values)]), strict=True))
    ends = {word: ends[word] for word in draw(st.sampled_from([["from"], ["to"], ["from", "to"]]))}
    inside = [pd.notna(each) and ends.get("from", each) <= each <= ends.get("to", each) for each in column]
    return name, ends, np.array(inside)


@settings(max_examples=40, deadline=None)
@given(st.lists(conditions(), min_size=1, max_size=2, unique_by=lambda each: each[0]))
def test_the_rows_are_those_that_pandas_keeps(saved, drawn):
    expected = BOOK.row[np.logical_and.reduce([rows for _, _, rows in drawn])].astype(str).tolist()
    for path in saved:
        found, left_out, _ = kept(path, {name: condition for name, condition, _ in drawn})
        assert (found, left_out) == (expected, ROWS - len(expected)), path.name


@pytest.mark.parametrize(
    "where",
    [
        {"month": "2026-11"},
        {"MONTH": {"from": "2026-11"}},
        {"moment": {"from": "2026-11-01", "to": "2026-11-30"}},
        {"day": "2026-11"},
        {"written": {"from": "2026-11-03"}},
        {"count": {"from": 15}},
    ],
)
def test_a_file_that_is_ruled_out_is_not_hashed(saved, where):
    source = kept(saved[2], where)[2]
    assert [name.partition("/")[0] for name in source.files] == ["month=2026-11"]
    assert (source.unread_files, source.unread_rows) == (1, (BOOK.month == "2026-10").sum())


def test_a_partition_that_is_still_being_written_does_no_harm(saved, tmp_path):
    shutil.copytree(saved[2], tmp_path / "months")
    (tmp_path / "months/month=2026-12").mkdir()
    (tmp_path / "months/month=2026-12/part-0.parquet").write_bytes(b"PAR1 and no more")
    found, _, source = kept(tmp_path / "months", {"month": "2026-11"})
    assert (len(found), source.unread_files, source.unread_rows) == ((BOOK.month == "2026-11").sum(), 2, None)


def test_the_hour_that_happens_twice(tmp_path):
    moments = pd.date_range("2026-10-25 00:40", periods=4, freq="10min", tz="UTC").tz_convert("Europe/London")
    pd.DataFrame({"row": range(4), "at": moments}).to_parquet(tmp_path / "a")
    (folder := tmp_path / "two").mkdir()
    pd.DataFrame({"row": [9], "at": moments[:1] - pd.Timedelta(days=1)}).to_parquet(folder / "0")
    shutil.move(tmp_path / "a", folder / "1")
    assert kept(folder, {"at": {"from": "2026-10-25 01:45"}})[0] == ["1"]


CELLS = {
    "letter case and spaces": (["test", "Test ", "train", "TEST"], "test", "013"),
    "numbers however written": (["1", "1.0", "01", "10"], 1, "012"),
    "booleans": (["TRUE", "false", "True", ""], True, "02"),
    "decimal commas": (["1,5", "2,25", "1.000,5", "NA"], {"from": 2}, "12"),
    "a value with a decimal comma": (["1,5", "15", "2,25"], 1.5, "0"),
    "a mark that a later row settles": (["1,234", "1,5", "3"], {"to": 2}, "01"),
    "blanks": (["", "NA", "x", " "], None, "013"),
    "NA as a value": (["", "NA", "x"], "NA", "1"),
    "the day first": (["01/02/2026", "02/01/2026", "13/02/2026"], "2026-02", "02"),
    "the whole last day": (["2026-06-30 23:59:59.9", "2026-07-01T00:00:00Z"], {"to": "2026-06-30"}, "0"),
    "times": (["6/30/2026 11:59 AM", "6/30/2026 12:01 PM"], {"to": "2026-06-30 12:00"}, "0"),
    "days as digits": (["20260630", "20260701", ""], {"to": "2026-06"}, "0"),
    "an open end": (["9999-12-31", "2026-01-01", "2027-01-01"], {"from": "2026-06-30"}, "02"),
    "numbers within text": (["B2", "B10", "b9", "C1"], {"from": "B3", "to": "B10"}, "12"),
    "long IDs": (["9007199254740992", "9007199254740993"], "9007199254740993", "1"),
}


def as_file(folder, cells):
    (folder / "rows.csv").write_text("row;x\n" + "".join(f"{at};{cell}\n" for at, cell in enumerate(cells)))
    return folder / "rows.csv"


@pytest.mark.parametrize(("cells", "condition", "rows"), CELLS.values(), ids=CELLS)
def test_values_match_as_people_type_them(tmp_path, cells, condition, rows):
    assert kept(as_file(tmp_path, cells), {"x": condition})[0] == list(rows)


@pytest.mark.parametrize(
    ("cells", "condition", "said"),
    [
        (["01/02/2026"], {"from": "2026-01-15"}, "line 2.*is the day first"),
        (["2026-01-01", "soon"], {"from": "2026-01-15"}, "line 3: 'x' holds 'soon', which is not a date"),
        (["2026-01-01"], {"from": 2026}, "not a number.*write the range's ends as 2026-06-30"),
        (["2026-01-01"], {"to": "today"}, "isn't text as the range's ends are"),
        (["1"], {"from": "01/02/2026"}, "is no range"),
        (["1"], {"from": "1 Feb 2026"}, "is no range"),
        (["1"], {"from": 5, "to": 1}, "5 comes after 1"),
        (["1"], {"from": "2026-01-01T00:00Z"}, "Leave the time zone out"),
        (["1"], {"min": 5}, "data.where.x has no 'min'"),
        (["1"], [], "Give a value, a list of values, or a range"),
    ],
)
def test_what_cannot_be_judged_is_refused(tmp_path, cells, condition, said):
    with pytest.raises(InputError, match=said):
        kept(as_file(tmp_path, cells), {"x": condition})


def test_a_code_that_looks_like_an_enormous_number(saved):
    assert kept(saved[1], {"row": ["1e999999999", 7]})[0] == ["7"]


def test_null_in_yaml_is_a_blank_cell_and_never_no_filter(tmp_path):
    (path := tmp_path / "a.yaml").write_text("data: {where: {closed: null}}")
    assert read_config(path).config.data.where["closed"].values == ["null"]
    path.write_text("data:\n  where:\n    closed:\n")
    with pytest.raises(InputError, match=r"line 3: data\.where\.closed: Give a value"):
        read_config(path)


def test_rows_filtered_out_raise_nothing_and_count_towards_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(dataset_reader, "MAX_ROWS", 2)
    monkeypatch.setattr(dataset_reader, "MAX_FILE_BYTES", 10)
    text = "id,a,b,split,n\n1,1,2,test,5\n1,oops,,train,?\n,12%,2,train,5\n2,3,4,test,6\n"
    rows = load_text(tmp_path, text, id="id", where={"split": "test", "n": {"from": 0}})
    assert rows.X.a.tolist() == [1, 3]
    assert (rows.source.rows_read, rows.source.rows_used, rows.source.filtered_out) == (4, 2, 2)


def test_a_fault_keeps_its_row_number_when_row_groups_are_skipped(tmp_path):
    frame = loans().assign(default=lambda rows: rows["default"].mask(rows.index == 101, "maybe"))
    frame.to_parquet(tmp_path / "loans.parquet", row_group_size=10)
    with pytest.raises(InputError, match=r"loans\.parquet, row 101: 'default' holds 'maybe'"):
        load_loans(tmp_path / "loans.parquet", where={"as_of": ["2024-01-05", "2024-04"]})


def test_dates_that_were_filtered_out_still_show_the_order(tmp_path):
    loans().to_csv(tmp_path / "loans.csv", index=False, date_format="%d/%m/%Y")
    where = {"as_of": {"from": "2024-02-01", "to": "2024-02-10"}}
    assert_same(load_loans(tmp_path / "loans.csv", where=where).test, load_loans(loans()[31:41]).test)
    assert_same(load_loans(loans(), where=where).test, load_loans(loans()[31:41]).test)


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ({"sex": "X"}, r"no rows where sex is X\. For example, .*row 0 has sex '[FM]'"),
        ({"as_of": {"from": "2030-01"}}, "no rows where as_of is 2030-01 or later.*has as_of '2024-01-01'"),
        ({"sexx": "F"}, "no column 'sexx' to filter by. The nearest is 'sex'"),
    ],
)
def test_a_filter_that_matches_nothing(tmp_path, where, said):
    loans().to_parquet(tmp_path / "loans.parquet", row_group_size=10)
    with pytest.raises(InputError, match=said):
        load_loans(tmp_path / "loans.parquet", where=where)
