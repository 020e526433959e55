"""Overrides and logos."""

import re
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image
from pypdf import PdfReader
from report_samples import Page, bare, laid_out, presented, sample

from audit.config.schema import Config
from audit.errors import InputError, listing
from audit.report import document
from audit.report.presentation import load_presentation, templates_sha256
from audit.report.templating import OVERRIDABLE, built_in
from audit.results.inputs import Presentation
from audit.sections.results import Results

SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:e="urn:editor" viewBox="0 0 30 10" {}>{}</svg>'


def load(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return load_presentation(Config(report={"templates": folder}))


def drawn(templates, results=None):
    return document.report(presented(results or bare(), templates=templates))


def test_an_override_replaces_one_section_and_travels_with_the_results(tmp_path):
    files = {"signoff.html": "\ufeff<p>Agreed for {{ results.title }}</p>", "style.css": "h1 { color: teal }"}
    presentation = load(tmp_path, files | {".DS_Store": "", "README.md": ""})
    stored = sample("review").model_copy(update={"presentation": presentation}).model_dump_json(by_alias=True)
    html = document.report(Results.model_validate_json(stored)).html()
    assert "Sign-off Agreed for Review of <script>alert(1)</script> {{7*7}}" in Page(html).text
    assert "Decision and conditions" not in html
    assert html.index(".verdict") < html.index("h1 { color: teal }")
    assert templates_sha256(presentation) != templates_sha256(Presentation())


def test_a_copy_of_any_built_in_template_is_a_valid_override(tmp_path):
    presentation = load(tmp_path, {name: built_in()[name] for name in OVERRIDABLE})
    copied, original = (
        Page(made.html()).text
        for made in (drawn(presentation.templates, sample("review")), laid_out("review"))
    )
    # Provenance names the overrides.
    assert copied.replace(listing(presentation.templates), "Built in") == original


def test_an_override_can_add_to_the_original(tmp_path):
    presentation = load(tmp_path, {"signoff.html": '{% include "default/signoff.html" %}<p>Policy 7</p>'})
    assert re.search("Decision and conditions.*Policy 7", Page(drawn(presentation.templates).html()).text)


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("sign-off.html", "", "overrides nothing. The nearest is 'signoff.html'"),
        ("data.html", "\n{% if %}", "'data.html', line 2"),
        ("data.html", "{{ result.title }}", "'result', which isn't defined. The nearest is 'results'"),
        ("data.html", "{{ results.titel }}", "the results have no 'titel'. The nearest is 'title'"),
        ("data.html", "{{ 1 | percnt }}", "No filter named 'percnt'"),
        ("data.html", '{% include "../secret.txt" %}', "which doesn't exist"),
        ("data.html", '<img src="seal.png">', "loads nothing from outside"),
        ("data.html", "<script>1</script>", "runs no script"),
        ("style.css", "\n\nh1 { background: url( 'seal.png') }", "line 3"),
    ],
)
def test_a_broken_override_is_found_before_the_audit(tmp_path, name, source, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(tmp_path, {name: source})


@pytest.mark.parametrize(
    "expression",
    [
        "results.__class__.__init__.__globals__",
        "results.parse_raw",
        "results | attr('parse_file')",
        "'{0.parse_file}'.format(results)",
        "label.__globals__",
        "results.checks.clear()",
        "results.titel",
    ],
)
def test_the_sandbox_offers_data_alone(expression):
    with pytest.raises(InputError, match=re.escape("'signoff.html', line 2")):
        drawn({"signoff.html": "\n{{ " + expression + " }}"})


def test_a_stylesheet_cannot_leave_its_element():
    page = Page(drawn({"style.css": "</style><marquee>"}).html())
    assert "marquee" not in {tag for tag, _ in page.tags}


def test_the_pdf_reads_no_file(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "seal.png")
    page = drawn({"signoff.html": f'<img src="{(tmp_path / "seal.png").as_uri()}">'})
    with pytest.raises(InputError, match="loads nothing from outside"):
        page.pdf()


def logo(path):
    return load_presentation(Config(report={"logo": path})).logo


@pytest.mark.parametrize(
    ("attributes", "content"),
    [
        ("", "<script>1</script>"),
        ('onload="1"', ""),
        ("", '<image href="seal.png"/>'),
        ("", '<use href="other.svg#a"/>'),
        ("", "<style>@import 'other.css';</style>"),
        ("", '<rect fill="url(other.svg#a)"/>'),
        ("", "<unclosed>"),
    ],
)
def test_a_logo_that_runs_or_fetches_is_refused(tmp_path, attributes, content):
    (tmp_path / "logo.svg").write_text(SVG.format(attributes, content))
    with pytest.raises(InputError, match=re.escape("report.logo: 'logo.svg'")):
        logo(tmp_path / "logo.svg")


@pytest.mark.parametrize("content", [None, b"GIF89a"])
def test_a_logo_that_is_absent_or_no_image_is_refused(tmp_path, content):
    if content:
        (tmp_path / "logo.png").write_bytes(content)
    with pytest.raises(InputError, match="Give a PNG, a JPEG or a plain SVG"):
        logo(tmp_path / "logo.png")


def test_a_vector_logo_keeps_its_shapes_and_loses_its_author(tmp_path):
    shapes = '<metadata>Ann</metadata><linearGradient id="a"/><rect width="9" height="9" fill="url(#a)"/>'
    (tmp_path / "logo.svg").write_text(SVG.format('e:file="/home/Ann/logo.svg"', shapes))
    kept = b64decode(logo(tmp_path / "logo.svg").partition(",")[2]).decode()
    assert 'fill="url(#a)"' in kept
    assert "Ann" not in kept


@pytest.mark.slow
def test_a_print_shop_logo_is_shown_and_keeps_the_pdf_archival(tmp_path, verapdf):
    Image.new("CMYK", (3000, 1000), (200, 50, 0, 0)).save(tmp_path / "logo.jpg")
    content = document.report(presented(bare(), logo=logo(tmp_path / "logo.jpg"))).pdf()
    assert [image.image.size for image in PdfReader(BytesIO(content)).pages[0].images] == [(720, 240)]
    (tmp_path / "report.pdf").write_bytes(content)
    verapdf(tmp_path / "report.pdf")


def test_the_manual_s_override_and_filters_work(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "templates.md").read_text(encoding="utf-8")
    override = re.search("```jinja\n(.*?)```", manual, re.DOTALL)[1]
    filters = re.findall(r"^\| `(.+?) \\\| (.+?)` \| `(.+?)` \|$", manual, re.MULTILINE)
    override += " / ".join(f"{{{{ {value} | {name} }}}}" for value, name, _ in filters)
    templates = load(tmp_path, {"signoff.html": override}).templates
    text = Page(drawn(templates, sample("review")).html()).text
    assert "under policy MR-7. 1 check failed." in text
    assert "gate.roc_auc Failed" in text
    assert len(filters) == 5
    assert " / ".join(printed for _, _, printed in filters) + " Appendices" in text
