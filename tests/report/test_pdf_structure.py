"""The PDF as a screen reader meets it."""

import subprocess
import sys
from io import BytesIO
from itertools import pairwise

import pytest
from pypdf import PdfReader
from pypdf.generic import ContentStream
from report_samples import CREATED, laid_out, pdf

from audit.report.document import Document

ROWS = "".join(f"<tr><td>Row {n}</td><td>{n}</td></tr>" for n in range(30))
LONG_TABLE = f"""<html lang="en"><title>Long</title>
<style>@page {{ size: 300px; margin: 30px; @top-left {{ content: "Running" }} }}</style>
<div><p class="caption">Table 1</p><div><table>
<thead><tr><th>Name</th><th>Size</th></tr></thead><tbody>{ROWS}</tbody></table></div></div>"""


def elements(reader, parent=None):
    for kid in (parent or reader.trailer["/Root"]["/StructTreeRoot"])["/K"]:
        if not isinstance(kid, int) and "/S" in (element := kid.get_object()):
            yield element
            yield from elements(reader, element)


def of_kind(reader, kind, parent=None):
    return [element for element in elements(reader, parent) if element["/S"] == kind]


@pytest.fixture(scope="module")
def reader():
    return PdfReader(BytesIO(pdf("review")))


def test_headings_come_in_order_and_the_language_is_set(reader):
    levels = [int(each["/S"][2]) for each in elements(reader) if each["/S"][2:].isdigit()]
    assert levels[0] == levels.count(1) == 1
    assert all(after <= before + 1 for before, after in pairwise(levels))
    assert levels.count(2) == laid_out("review").page.count("<h2")
    assert reader.trailer["/Root"]["/Lang"] == "en"


def test_every_chart_has_its_words_and_its_place_on_the_page(reader):
    figures, pictures = of_kind(reader, "/Figure"), []
    laid_out("review").on_paper(lambda picture: pictures.append(picture) or "", None)
    assert [figure["/Alt"] for figure in figures] == [picture.alt for picture in pictures]
    for figure in figures:
        left, bottom, right, top = figure["/A"]["/BBox"]
        assert 0 < left < right < 595 and 0 < bottom < top < 842
    roc = next(picture.alt for picture in pictures if picture.alt.startswith("ROC"))
    assert "Horizontal axis: False positive rate. Vertical axis: Recall. The area under it is 0." in roc


def test_every_caption_is_with_its_table_or_charts(reader):
    captions = of_kind(reader, "/Caption")
    assert len(captions) == laid_out("review").on_paper(lambda picture: "", None).count('class="caption"')
    for caption in captions:
        holder = caption["/P"]
        assert holder["/S"] == "/Table" or of_kind(reader, "/Figure", holder)


def test_all_marked_content_and_links_lead_back_to_the_element_that_holds_them(reader):
    numbers = reader.trailer["/Root"]["/StructTreeRoot"]["/ParentTree"]["/Nums"]
    parents = dict(zip(numbers[::2], numbers[1::2], strict=True))
    attached = {element.indirect_reference.idnum for element in elements(reader)}
    for page in reader.pages[:3]:
        operations = ContentStream(page["/Contents"], reader).operations
        marks = [args[1]["/MCID"] for args, name in operations if name == b"BDC" and "/MCID" in args[1]]
        assert marks
        for mark in marks:
            owner = parents[page["/StructParents"]][mark]
            assert owner.idnum in attached and mark in owner.get_object()["/K"]
    links = [link.get_object() for page in reader.pages for link in page.get("/Annots", [])]
    assert {parents[link["/StructParent"]].get_object()["/S"] for link in links} == {"/Link"}


def test_a_table_over_several_pages_is_read_once_without_the_running_headers():
    reader = PdfReader(BytesIO(Document(LONG_TABLE, [], CREATED).pdf()))
    (table,) = of_kind(reader, "/Table")
    scopes = [cell["/A"]["/Scope"] for cell in of_kind(reader, "/TH", table)]
    assert scopes == ["/Column"] * 2 + ["/Row"] * 30
    operations = ContentStream(reader.pages[1]["/Contents"], reader).operations
    artifacts = [args for args, name in operations if name == b"BDC" and args[0] == "/Artifact"]
    assert len(artifacts) == 3  # the running header, and the two cells of the repeated head


@pytest.mark.slow
def test_another_process_writes_the_same_tags(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    code = (
        "import sys; from datetime import datetime; from audit.report.pdf import to_pdf;"
        f"sys.stdout.buffer.write(to_pdf(sys.argv[1], {{}}, datetime.fromisoformat('{CREATED}')))"
    )
    done = subprocess.run([sys.executable, "-c", code, LONG_TABLE], capture_output=True, check=True)
    assert done.stdout == Document(LONG_TABLE, [], CREATED).pdf()


def test_tags_of_an_unfamiliar_form_are_left_as_they_are(monkeypatch, caplog):
    def failing(*_):
        raise KeyError("Pg")

    monkeypatch.setattr("audit.report.pdf_structure._mark_artifacts", failing)  # after the tree has changed
    reader = PdfReader(BytesIO(Document(LONG_TABLE, [], CREATED).pdf()))
    assert "Row 29" in reader.pages[-1].extract_text()
    assert len(of_kind(reader, "/Table")) == len(reader.pages) > 1
    assert "WeasyPrint's own tags" in caplog.text
