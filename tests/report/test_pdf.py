import os
import re
import subprocess
import sys
from io import BytesIO

import pytest
from pypdf import PdfReader
from report_samples import CREATED, SAMPLES, laid_out, pdf, pdf_pages, sample

from audit.charts.rows import Rows
from audit.charts.style import styled
from audit.charts.text import width
from audit.errors import InputError
from audit.report import document
from audit.report.pdf import require_pdf_support
from audit.report.pictures import Picture, picture


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.slow
def test_every_figure_shares_a_page_with_its_caption_and_no_page_is_half_empty(name):
    printed = laid_out(name).on_paper(Picture.for_print, None)
    panels = [figure.count("<img") for figure in re.findall("<figure>.*?</figure>", printed, re.DOTALL)]
    pages = PdfReader(BytesIO(pdf(name))).pages
    for page, text in zip(pages, pdf_pages(pdf(name)), strict=True):
        captioned = [int(number) for number in re.findall(r"Figure (\d+) ", text)]
        drawn = re.findall(rb"/Figure\s*<<", page.get_contents().get_data())
        assert len(drawn) == sum(panels[number - 1] for number in captioned)
    assert all(lowest_text(page) < 0.5 for page in pages[1:-1])  # the body doesn't fill up page one


def lowest_text(page):
    """The share of the page's height that lies under its text, the footer aside."""
    heights = []

    def note(text, matrix, text_matrix, *_):
        if text.strip():
            heights.append((text_matrix[5] * matrix[3] + matrix[5]) / float(page.mediabox.height))

    page.extract_text(visitor_text=note)
    return min(height for height in heights if height > 0.05)


@pytest.mark.parametrize(("name", "size"), [("review", (595, 842)), ("long_names", (612, 792))])
def test_paper_size(name, size):
    box = PdfReader(BytesIO(pdf(name))).pages[0].mediabox
    assert (round(box.width), round(box.height)) == size


def test_contents_bookmarks_and_footers_agree_with_the_pages():
    reader, pages = PdfReader(BytesIO(pdf("review"))), pdf_pages(pdf("review"))
    marks = {
        " ".join(mark.title.split()): reader.get_destination_page_number(mark) + 1
        for mark in reader.outline[1]
        if not isinstance(mark, list) and re.match(r"(\d+|[A-E])\s", mark.title)
    }
    assert len(marks) == laid_out("review").page.count("<section ") - 1 > 15  # all but page one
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


@pytest.fixture(scope="module")
def unprintable():
    """A PDF whose title and one chart label hold a character that Unicode hasn't assigned, so no font has it."""
    results = sample("regression")
    data = results.data.model_copy(update={"labels": {"area": "are\U000e0fa0\u0378"}})
    return document.report(results.model_copy(update={"title": "Title \u0378 مرحبا 🙂", "data": data})).pdf()


def test_emphasis_is_printed_though_the_fonts_have_no_italic():
    page = document.Document(
        '<html lang="en"><p style="font-family: Audit Sans">It is <em>not</em> fit.', [], CREATED
    )
    fonts = {}
    PdfReader(BytesIO(page.pdf())).pages[0].extract_text(
        visitor_text=lambda text, cm, tm, font, size: fonts.update({text.strip(): font and font["/BaseFont"]})
    )
    assert fonts["not"] != fonts["It is"]


def test_a_character_that_no_font_has_is_spelled_out(unprintable):
    text = " ".join(pdf_pages(unprintable))
    assert "Title [U+0378]" in text
    assert "\u0378" not in text


@pytest.mark.slow
def test_awkward_reports_are_valid_archives(unprintable, verapdf, tmp_path):
    files = {
        tmp_path / "names.pdf": pdf("compared"),
        tmp_path / "blank.pdf": unprintable,
    }
    for path, content in files.items():
        path.write_bytes(content)
    verapdf(*files)


def words_on_pages(program, path):
    """Each word that Poppler finds, with its left edge."""
    done = subprocess.run([program("pdftotext"), "-bbox", path, "-"], capture_output=True, check=True)
    return [(word, float(x)) for x, word in re.findall(r'xMin="(.*?)".*>(.*)</word>', done.stdout.decode())]


def test_a_chart_is_printed_in_the_reports_font_with_other_scripts_in_their_order(program, tmp_path):
    with styled():
        panel = Rows("Heading", ["שם פרטי: 12", "年収"], "", figures={"": ["0.25", "−1,000.75"]})
        panel.scale([0, 1], "Axis")
        pictures = [picture(panel, 0)]
    style = "@page{size:400px 200px;margin:0}body{margin:0;font-family:'Audit Sans'}.panel{display:block}"
    page = document.Document(
        f"<html lang=en><style>{style}</style><!--fonts--><!--chart 0-->", pictures, CREATED
    )
    (tmp_path / "page.pdf").write_bytes(page.pdf())
    left = {word.strip("\u200e"): x for word, x in words_on_pages(program, tmp_path / "page.pdf")}
    # A point of the PDF is 4/3 of a pixel. The figures end at the panel's right edge.
    for figure in ("0.25", "−1,000.75"):
        assert left[figure] * 4 / 3 + width(figure, 10) == pytest.approx(316, abs=0.3)
    first, second = (next(x for word, x in left.items() if letter in word) for letter in "שפ")
    assert second < first < left["12"]
    fonts = PdfReader(tmp_path / "page.pdf").pages[0]["/Resources"]["/Font"].values()
    assert sum("Audit-Sans" in font.get_object()["/BaseFont"] for font in fonts) == 2


def test_the_html_is_small_and_holds_each_chart_once():
    html = laid_out("compared").html()
    assert len(html.encode()) < 900_000
    assert html.count("<svg") == html.count('role="img" aria-label="') == len(laid_out("compared").pictures)


def test_without_pango_the_message_gives_the_command(monkeypatch, tmp_path, capsys):
    (tmp_path / "weasyprint.py").write_text("print('advice')\nraise OSError('cannot load library')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    with pytest.raises(InputError, match=r"install.* (libpango|pango)"):
        require_pdf_support()
    assert not capsys.readouterr().out
