"""From a file's bytes to its cells, before any cell is interpreted."""

import gzip
import io
import os
import pickle
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from audit.config import encoding
from audit.config.schema import ReadConfig
from audit.data.sources import delimited
from audit.data.sources.data_file import DataFile
from audit.data.sources.opening import open_table
from audit.data.sources.table import text_of
from audit.errors import InputError

WESTERN = (
    "Besançon;Köln;Málaga;São Paulo;Århus;Tromsø;Þórshöfn;Groß;Zoë;Núñez;O’Brien;€100;£5;±3;25°C;m²;µg;½;Œuvre;"
    "Škoda;Île-de-France;CAFÉ;ÉLÈVE;Ñandú;Jyväskylä;Forlì;Conceição;Ærø;18–25;“West”;Nº1;§12;Brand™;Não;É;à;"
    "ÅÄÖ;SÃO;1\xa0234;¿Qué?;GRÜßE"
)


@pytest.fixture
def cells(tmp_path):
    """Reads a file's columns as lists of text."""

    def read(content, names="ab", **settings):
        (tmp_path / "rows").write_bytes(content.encode() if isinstance(content, str) else content)
        table = open_table(DataFile(tmp_path / "rows"), ReadConfig(**settings), list(names))
        positions = [table.columns.index(name) for name in names]
        batches = list(table.batches(positions))
        return [
            [cell for batch in batches for cell in text_of(batch.cells[at]).to_pylist()] for at in positions
        ]

    return read


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_any_one_western_name_is_enough(cells, saved_as):
    for name in WESTERN.split(";"):
        assert cells(f"a;b\r\n1,5;{name}\r\n".encode(saved_as)) == [["1,5"], [name]]


@pytest.mark.parametrize("start", ["", "\n", "上海\n", "😊\n"])
@pytest.mark.parametrize("order", ["utf-16-le", "utf-16-be"])
def test_utf16_in_either_byte_order(cells, order, start):
    assert cells(f"\ufeff{start}a\tb\n1\tŁódź\n".encode(order)) == [["1"], ["Łódź"]]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("saved_as", ["utf-8", "cp1252"])
def test_the_only_accent_comes_many_blocks_in(cells, monkeypatch, saved_as, pack):
    monkeypatch.setattr(encoding, "_BLOCK", 1000)
    monkeypatch.setattr(delimited, "BLOCK", 100_000)
    text = "a,b\n" + "1,Paris\n" * 40_000 + "2,Orléans\n"
    assert cells(pack(text.encode(saved_as)))[1][-2:] == ["Paris", "Orléans"]


def test_the_configs_encoding_decides(cells):
    assert cells("a,b\n1,Łódź\n".encode("cp1250"), encoding="cp1250")[1] == ["Łódź"]
    with pytest.raises(InputError, match="line 2: this is not utf-8 text"):
        cells("a,b\n1,Köln\n".encode("cp1252"), encoding="UTF8")


def test_a_stray_byte_does_not_garble_the_rest_of_a_utf8_file(cells):
    with pytest.raises(InputError, match="line 3: this is not utf-8 text"):
        cells("a,b\n1,Köln\n".encode() + "2,Köln\n".encode("cp1252"))


def as_sqlite(frame, path):
    with closing(sqlite3.connect(path)) as connection:
        frame.to_sql("rows", connection)


def as_word(frame, path):
    with zipfile.ZipFile(path, "w") as archive:
        for part in ("[Content_Types].xml", "word/document.xml"):
            archive.writestr(part, "<a/>")


OTHER_FORMATS = [
    ("version 1", lambda _, path: path.write_bytes(b"FEA1\0\0\0\0")),
    ("JSON", pd.DataFrame.to_json),
    ("JSON", lambda frame, path: frame.to_json(path, orient="records", lines=True, compression="gzip")),
    ("JSON", lambda frame, path: frame.to_json(path, orient="split", indent=2)),
    ("HTML", pd.DataFrame.to_html),
    ("pickle", lambda frame, path: path.write_bytes(pickle.dumps(frame))),
    ("NumPy", lambda frame, path: np.save(path, frame.to_numpy())),
    ("SQLite", as_sqlite),
    ("Word", as_word),
    ("PDF", lambda _, path: path.write_bytes(b"%PDF-1.7\n%\xf0\x9f")),
    ("SPSS", lambda _, path: path.write_bytes(b"$FL2@(#) IBM SPSS STATISTICS\2\0\0\0")),
    ("SAS", lambda _, path: path.write_bytes(b"HEADER RECORD*******LIBV8   HEADER RECORD!!!!!!!")),
]


@pytest.mark.parametrize(("kind", "save"), OTHER_FORMATS, ids=[kind for kind, _ in OTHER_FORMATS])
def test_another_format_is_named(tmp_path, kind, save):
    save(pd.DataFrame({"a": [1.5, 2], "b": [3, 4]}), path := tmp_path / "rows.npy")
    remedy = "url_env" if kind == "SQLite" else "CSV, Parquet, Excel"
    with pytest.raises(InputError, match=f"rows.npy is .*{kind}.*{remedy}"):
        open_table(DataFile(path), ReadConfig(), ["a", "b"])


@pytest.mark.parametrize("first", ["ORC", "[id]", "<18", "X", '{"exported": 1}\nid'])
def test_a_table_that_starts_like_another_format(cells, first):
    assert cells(f"{first},a,b\n0,1,2\n") == [["1"], ["2"]]


@pytest.mark.parametrize(
    "text",
    [
        '"a" "b"\n"Mazda RX4" 1 "x"\n"Fiat" 2 "y"\n',
        '"a","b"\n"7",1,"x"\n"3",2,"y"\n',
        "a\tb\n1\t1\tx\n2\t2\ty\n",
        '"a","b"\n1,"x",\n2,"y",\n',
    ],
)
def test_row_names_without_a_column_name(cells, text):
    assert cells(text) == [["1", "2"], ["x", "y"]]


@pytest.mark.parametrize(
    "text",
    ["a,b\n1,0,5\n2,0,7\n", "a\tb\n5\t1\tnote\n9\t2\tnote\n", "id\ta\tb\n1\t5\t1\tnote\n2\t9\t2\tnote\n"],
)
def test_rows_that_are_too_long_for_another_reason_are_not_shifted(cells, text):
    with pytest.raises(InputError, match=r"line 2: \d cells, but the header has"):
        cells(text)


def test_spaces_are_kept_in_every_part_of_a_file(cells):
    assert cells("a,b\n" + " x, y \n" * 200) == [[" x"] * 200, [" y "] * 200]
    assert cells("a,b\n" + ' x, "y, ""z"""\n' * 200) == [[" x"] * 200, ['y, "z"'] * 200]


def test_a_long_note_of_many_lines(cells, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 50_000)
    note = "some words, and more\n" * 10_000
    assert cells(f'a,b\n1,"{note}"\n2,x\n') == [["1", "2"], [note, "x"]]


def with_formulas(results):
    """Column b holds formulas, and so does a row of totals. XlsxWriter stores 0 unless it has the result."""
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "a", "b"])
        for row, result in enumerate(results, 1):
            sheet.write_row(row, 0, [f"row {row}", row])
            sheet.write_formula(row, 2, f"=B{row + 1}-1", None, result)
        sheet.write_row(len(results) + 1, 0, ["Total", "=SUM(B2:B3)"])
    return saved.getvalue()


def test_formulas_need_results_only_where_they_are_read(cells):
    with pytest.raises(InputError, match="row 2: 'b' holds a formula that was never calculated"):
        cells(with_formulas([0, 0]))
    assert cells(with_formulas([0, 0]), names="a") == [["1", "2"]]
    assert cells(with_formulas([0, 1])) == [["1", "2"], ["0", "1"]]


def rewritten(workbook, old, new):
    with zipfile.ZipFile(io.BytesIO(workbook)) as source, zipfile.ZipFile(saved := io.BytesIO(), "w") as copy:
        assert any(old in source.read(part) for part in source.namelist())
        for part in source.namelist():
            copy.writestr(part, source.read(part).replace(old, new))
    return saved.getvalue()


@pytest.mark.parametrize(
    "cell",
    [
        b'<c r="C3"><f t="shared" si="0"/></c>',
        b'<c r="C3" t="str"><f>B3-1</f></c>',
        b'<c s="0" r="C3"><f>B3/1</f><v/></c>',
    ],
)
def test_other_ways_to_store_no_result(cells, cell):
    workbook = rewritten(with_formulas([5, 1]), b'<c r="C3"><f>B3-1</f><v>1</v></c>', cell)
    with pytest.raises(InputError, match="row 3: 'b' holds a formula"):
        cells(workbook)


def test_zeros_that_excel_calculated_are_values(cells):
    assert cells(rewritten(with_formulas([0, 0]), b' fullCalcOnLoad="1"', b""))[1] == ["0", "0"]


def test_a_path_and_an_open_file_may_give_different_times(cells, monkeypatch):
    """With Python 3.12 on Windows, a path's st_ctime is when it was made, and an open file's when it changed."""

    def as_on_windows(path, **options):
        status = os.stat(path, **options)  # noqa: PTH116 - Path.stat is what this replaces
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return SimpleNamespace(**fields | {"st_ctime_ns": 0})

    monkeypatch.setattr(Path, "stat", as_on_windows)
    assert cells("a,b\n1,2\n") == [["1"], ["2"]]
