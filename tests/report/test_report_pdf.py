import os
import re
import subprocess
import sys
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from report_samples import CREATED, SAMPLES, laid_out, pdf, pdf_pages, sample

from audit.errors import InputError
from audit.report import document
from audit.report.drawing import ACCENT, Drawing, channels
from audit.report.pdf import require_pdf_support


@pytest.mark.parametrize("name", SAMPLES)
def test_an_example_fits_one_page(name):
    pages = pdf_pages(pdf(name))
    for example in sample(name).examples:
        page = next(page for page in pages if f"Example {example.name} This row" in page)
        assert re.search(
            r"SHAP( ?, estimated)?: base .* residual", page.partition(f"Example {example.name} ")[2]
        )
        assert all(reason.text in page.replace(" ", "") or reason.text in page for reason in example.reasons)


def test_another_spacing_is_taken_rather_than_leave_a_page_nearly_empty():
    style = (
        "@page{size:400px 200px;margin:0}body{margin:0}article{height:190px;break-inside:avoid}"
        "p{margin:0;height:190px}p+p{height:20px}.tight p{height:180px}.tight p+p{height:10px}"
    )
    body = '<p></p><p></p><div id="examples-follow"></div><article id="example-1"></article>'
    page = document.Document(f'<html lang="en"><style>{style}</style>{body}', [], CREATED)
    assert len(pdf_pages(page.pdf())) == 2


@pytest.mark.parametrize(("name", "size"), [("review", (595, 842)), ("long_names", (612, 792))])
def test_paper_size(name, size):
    box = PdfReader(BytesIO(pdf(name))).pages[0].mediabox
    assert (round(box.width), round(box.height)) == size


def test_contents_bookmarks_and_footers_agree_with_the_pages():
    reader, pages = PdfReader(BytesIO(pdf("review"))), pdf_pages(pdf("review"))
    marks = {
        " ".join(mark.title.split()): reader.get_destination_page_number(mark) + 1
        for mark in reader.outline[1]
        if not isinstance(mark, list) and mark.title[0].isdigit()
    }
    assert len(marks) == 15
    contents = next(page for page in reader.pages if "Contents" in page.extract_text())
    contents = " ".join(contents.extract_text(extraction_mode="layout").split())
    for title, number in marks.items():
        assert title in pages[number - 1]
        assert f"{title} {number}" in contents
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, 1))


def test_bytes_depend_on_the_results_alone(monkeypatch):
    expected = pdf("regression")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "5")
    again = document.report(sample("regression")).pdf({"config.yaml": b"seed: 42", "results.json": b"{}"})
    assert again == expected
    assert os.environ["SOURCE_DATE_EPOCH"] == "5"
    assert PdfReader(BytesIO(again)).metadata.creation_date == CREATED


def unprintable():
    """Its title and one chart label hold a character that Unicode hasn't assigned, so no font has it."""
    results = sample("regression")
    data = results.data.model_copy(update={"labels": {"area": "are\U000e0fa0\u0378"}})
    return results.model_copy(update={"title": "Title \u0378 مرحبا 🙂", "data": data})


def test_a_character_that_no_font_has_is_spelled_out():
    text = " ".join(pdf_pages(document.report(unprintable()).pdf()))
    assert "Title [U+0378]" in text
    assert "\u0378" not in text


@pytest.mark.slow
def test_awkward_reports_are_valid_archives(verapdf, tmp_path):
    files = {
        tmp_path / "names.pdf": pdf("compared"),
        tmp_path / "blank.pdf": document.report(unprintable()).pdf(),
    }
    for path, content in files.items():
        path.write_bytes(content)
    verapdf(*files)


def test_a_chart_is_painted_where_its_box_is(program, tmp_path):
    drawing = Drawing(50, "")
    drawing.rect(10, 20, 110, 40, ACCENT)
    style = "@page{size:400px 200px;margin:0}body{margin:30px 0 0 40px}.panel{display:block}"
    page = document.Document(
        f"<html lang=en><style>{style}</style><!--fonts--><!--chart 0-->", [drawing], CREATED
    )
    (tmp_path / "page.pdf").write_bytes(page.pdf())
    subprocess.run(
        [program("pdftoppm"), "-r", "96", "-png", "-singlefile", "page.pdf", "page"], cwd=tmp_path, check=True
    )
    pixels = np.asarray(Image.open(tmp_path / "page.png").convert("RGB"), int)
    ys, xs = np.nonzero(np.abs(pixels - channels(ACCENT)).max(axis=2) < 12)
    assert [xs.min(), xs.max() + 1, ys.min(), ys.max() + 1] == pytest.approx([50, 150, 50, 70], abs=1)


def test_the_html_is_small_and_holds_each_chart_once():
    html = laid_out("compared").html()
    assert len(html.encode()) < 600_000
    assert html.count("<svg") == html.count('role="img" aria-label="') == len(laid_out("compared").drawings)


def test_without_pango_the_message_gives_the_command(monkeypatch, tmp_path, capsys):
    (tmp_path / "weasyprint.py").write_text("print('advice')\nraise OSError('cannot load library')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    with pytest.raises(InputError, match=r"install.* (libpango|pango)"):
        require_pdf_support()
    assert not capsys.readouterr().out
