"""`report.word_template`."""

from base64 import b64decode
from io import BytesIO
from zipfile import ZipFile

import pytest
from word_files import (
    FOOTER,
    WordFile,
    converted,
    field,
    find,
    house_template,
    instructions,
    picture,
    png,
    run,
    schema_errors,
    text,
    value,
)

from audit.config.schema import Config
from audit.errors import InputError
from audit.report.presentation import load_presentation

pytest.importorskip("docx")
PAGE = """<p class="kicker">Model audit</p><h2>1 Data</h2><p class="lead">Lead</p><ul><li>Item</li></ul>
<p class="caption"><b>Table 1</b> Rows</p><table><tr><th>Rows</th></tr><tr><td>12</td></tr></table>"""


@pytest.fixture
def load(tmp_path):
    def loaded(content):
        (tmp_path / "house.dotx").write_bytes(content)
        return load_presentation(Config(report={"word_template": tmp_path / "house.dotx"})).word_template

    return loaded


def changed(content, name, old, new):
    with ZipFile(out := BytesIO(), "w") as archive:
        for each, part in WordFile(content).parts.items():
            assert each != name or old in part
            archive.writestr(each, part.replace(old, new) if each == name else part)
    return out.getvalue()


@pytest.mark.parametrize("kind", ["template", "document"])
def test_the_report_takes_its_styles_page_header_and_footer(load, kind, tmp_path):
    made = converted(PAGE, word_template=load(house_template(kind=f"wordprocessingml.{kind}")))
    word = WordFile(made)
    assert [value(each, "w:pStyle") for each in word.paragraphs("heading 1")] == ["berschrift1"]
    assert value(word.styles["BodyText"], "w:basedOn") == "Standard"
    assert word.texts("caption") == [
        "Table 1\u2002Rows"
    ]  # though the template has another style with that ID
    assert value(word.styles["ReportTableHeading"], "w:color") == "00694E"
    assert not find(word.styles["ReportLead"], "w:rFonts")
    assert value(word.xml("word/styles.xml"), "w:docDefaults//w:lang") == "en-GB"
    # The template's heading numbers would stand before the report's own.
    assert not find(word.styles["berschrift1"], "w:numPr") + find(word.xml("word/numbering.xml"), "w:pStyle")
    assert value(word.body, "w:numId") == "2"

    assert (value(word.body, "w:pgSz", "w"), value(word.body, "w:pgMar", "left")) == ("12240", "1800")
    assert value(word.body, "w:tblW", "w") == str(12240 - 1800 - 1440)
    assert text(word.margin("header")) == "Musterbank: Cards"
    assert (text(word.margin("footer")), instructions(word.margin("footer"))) == ("Seite 2", ["P", "AGE"])
    assert find(word.body, "w:titlePg")
    assert find(word.margin("header", "first"), "a:blip")
    assert png("#00694e") in word.parts.values()
    assert schema_errors(made, tmp_path) == []


def test_neither_the_run_nor_the_report_holds_its_body_or_its_authors(load):
    template = load(house_template())
    kept, word = WordFile(b64decode(template.content)), WordFile(converted(PAGE, word_template=template))
    for trace in (b"Secret merger", b"Secret name", b"Normal.dotm", b"trackRevisions", png("red")):
        assert trace in WordFile(house_template()).everything
        assert trace not in kept.everything + word.everything


def test_outside_links_become_what_they_show_with_a_warning(load, caplog):
    footer = (
        f'<w:hyperlink r:id="rId1">{run("a")}</w:hyperlink>{field(" INCLUDETEXT terms.docx ", "b")}'
        f'<w:fldSimple w:instr="HYPERLINK terms.docx">{run("c")}</w:fldSimple>{field(" STYLEREF Deckblatt ", "d")}'
        + picture('r:embed="rId2" r:link="rId3"')
    )
    relations = [
        ("hyperlink", "https://example.org"),
        ("image", "media/image1.png"),
        ("image", "file:///crest.png"),
    ]
    word = WordFile(converted(PAGE, word_template=load(house_template(footer + FOOTER, relations))))
    assert (text(word.margin("footer")), instructions(word.margin("footer"))) == ("abcdSeite 2", ["P", "AGE"])
    assert not any(trace in word.everything for trace in (b"External", b"terms.docx", b"r:link"))
    assert all(name in caplog.text for name in ("https://example.org", "crest.png", "INCLUDETEXT"))


def test_a_footer_without_page_numbers_gets_them(load):
    footer = WordFile(converted(PAGE, word_template=load(house_template(run("Internal"))))).margin("footer")
    assert (text(footer[0]), instructions(footer)) == ("Internal", ["PAGE", "NUMPAGES"])


def test_a_pale_heading_does_not_make_other_text_pale(load):
    template = load(changed(house_template(), "word/styles.xml", b"00694E", b"FFFFFF"))
    word = WordFile(converted(PAGE, word_template=template))
    assert value(word.styles["ReportTableHeading"], "w:color") == "auto"


def test_an_earlier_report_as_a_template_brings_neither_its_title_nor_its_date(load):
    earlier = converted('<p class="kicker">4 March 2019</p><p>Loans</p>', title="Loans")
    word = WordFile(converted(PAGE, word_template=load(earlier)))
    assert b"2019" not in word.parts["word/footer1.xml"] + word.parts["word/footer2.xml"]
    assert b"Loans" not in word.everything
    assert text(word.margin("footer")).startswith("Model audit")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "isn't a Word file"),
        (lambda: bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "has a password"),
        (lambda: house_template()[:2000], "is damaged"),
        (lambda: house_template(footer="<w:r>"), "is damaged"),
        (lambda: house_template(kind="spreadsheetml.sheet"), "isn't a Word file"),
        (lambda: house_template(kind="ms-word.template.macroEnabledTemplate"), "can hold macros"),
        (
            lambda: house_template(picture('r:link="rId1"'), [("image", "file:///a.png")]),
            "loads 'file:///a.png'",
        ),
        (lambda: house_template(FOOTER, [("oleObject", "media/image2.png")]), "holds an object"),
        (lambda: changed(house_template(), "word/document.xml", b'"1800"', b'"9800"'), "margins leave"),
        (lambda: changed(house_template(), "word/document.xml", b'"1800"', b'"wide"'), "is damaged"),
        (
            lambda: changed(
                house_template(), "_rels/.rels", b"schemas.openxmlformats.org/off", b"purl.oclc.org/ooxml/off"
            ),
            "Strict Open XML",
        ),
    ],
)
def test_a_bad_template_gets_a_clear_error(load, make, message):
    with pytest.raises(InputError, match=f"report.word_template: 'house.dotx' can't be used: .*{message}"):
        load(make())


def test_a_missing_or_large_template_gets_a_clear_error(load, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"can't read .*none\.docx.*Check the path"):
        load_presentation(Config(report={"word_template": tmp_path / "none.docx"}))
    monkeypatch.setattr("audit.report.word.house.LARGEST", 1000)
    with pytest.raises(InputError, match="over 1,000 bytes"):
        load(house_template())
