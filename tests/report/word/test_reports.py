"""Whole reports in Word, read back without python-docx or the converter."""

import re
import sys
from functools import cache
from html.parser import HTMLParser

import pytest
from command_line import call, make_project, stored
from report_samples import laid_out, sample
from word_files import W, WordFile, cells, find, house_template, instructions, schema_errors, text, value

pytest.importorskip("docx")
NUMBER = re.compile(r"[−+-]?\d[\d,]*(?:\.\d+)?(?:e[−+-]?\d+)?%?")


class Shown(HTMLParser):
    """What report.html shows on opening, without its contents: text, tables, headings, links and charts."""

    INLINE = ("a", "b", "em", "dfn", "code")

    def __init__(self, html):
        super().__init__()
        self.text, self.tables, self.charts, self.skipped, self.in_cell = "", [], [], 0, False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        if tag == "svg" and not self.skipped:
            self.charts.append(dict(attributes)["aria-label"])
        self.skipped += tag in ("head", "nav", "details", "svg")
        if self.skipped:
            return
        self.text += "" if tag in self.INLINE else "\n"
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")
            self.in_cell = True

    def handle_endtag(self, tag):
        self.skipped -= tag in ("head", "nav", "details", "svg")
        self.in_cell &= tag not in ("td", "th")
        self.text += "" if tag in self.INLINE else "\n"

    def handle_data(self, data):
        if not self.skipped:
            self.text += data
            if self.in_cell:
                self.tables[-1][-1][-1] += data


@cache
def content():
    return laid_out("review").docx(sample("review").presentation)


@pytest.fixture(scope="module")
def word():
    return WordFile(content())


@pytest.fixture(scope="module")
def html():
    return Shown(laid_out("review").html())


def squeezed(words):
    return "".join(words.split())


def test_the_numbers_and_words_are_those_of_the_html_in_order(word, html):
    body = "\n".join(
        text(each) for each in word.paragraphs() if not word.style_of(each).lower().startswith("toc")
    )
    # Only paper says where the rest of a cut table is.
    body, pointers = re.subn(r"[A-Z][^.\n]* in the run's results\.json\.", "", body)
    assert pointers
    assert len(NUMBER.findall(html.text)) > 800
    assert NUMBER.findall(body) == NUMBER.findall(html.text)
    assert squeezed(body) == squeezed(html.text)


def test_every_number_is_in_its_own_row_and_column(word, html):
    tables = [each for each in find(word.body, "w:tbl") if value(each, "w:tblStyle") == "ReportTable"]
    assert len(tables) > 15
    for table, expected in zip(tables, filter(None, html.tables), strict=True):
        assert [[*map(squeezed, row)] for row in cells(table)] == [[*map(squeezed, row)] for row in expected]
        assert sum(int(column.get(f"{W}w")) for column in find(table, "w:gridCol")) <= 9750


def test_it_follows_the_schema(tmp_path):
    assert schema_errors(content(), tmp_path) == []


def test_captions_count_by_fields_and_their_tables_repeat_their_headings(word):
    counts, blocks = {"Table": 0, "Figure": 0}, list(word.body)
    for caption in word.paragraphs("caption"):
        kind, number = text(caption).split()[:2]
        counts[kind] += 1
        assert (instructions(caption), number) == ([rf"SEQ {kind} \* ARABIC"], str(counts[kind]))
        if kind == "Table" and "Settings" not in text(caption):
            rows = find(blocks[blocks.index(caption) + 1], "w:tr")
            assert [bool(find(row, "w:tblHeader")) for row in rows] == [True] + [False] * (len(rows) - 1)
    assert min(counts.values()) > 8


def test_the_contents_and_links_lead_to_their_headings_and_guess_no_page(word):
    places, heading = {}, ""  # the heading at, or next after, each bookmark
    for each in reversed(word.paragraphs()):
        heading = text(each) if word.style_of(each) == "heading 1" else heading
        places |= {mark.get(f"{W}name"): heading for mark in find(each, "w:bookmarkStart")}
    entries = word.paragraphs("toc 1")
    assert [text(entry) for entry in entries] == word.texts("heading 1")
    for entry in entries:
        name = value(entry, "w:hyperlink", "anchor")
        assert places[name] == text(entry)
        assert instructions(entry)[-1] == rf"PAGEREF {name} \h"
    assert instructions(entries[0])[0].startswith("TOC ")
    assert value(word.xml("word/settings.xml"), "w:updateFields") == "true"
    links = [(text(link).split(), places[link.get(f"{W}anchor")]) for link in find(word.body, "w:hyperlink")]
    cited = [(words[1], place.split()[0]) for words, place in links if words[0] in ("Section", "Appendix")]
    assert len(cited) > 15
    assert all(number == reached for number, reached in cited)


def test_each_chart_has_its_text_and_300_dots_to_the_inch(word, html):
    assert [each.get("descr") for each in find(word.body, "wp:docPr")] == html.charts
    for picture, extent in zip(word.pictures(), find(word.body, "wp:extent"), strict=True):
        assert picture.width / (int(extent.get("cx")) / 914_400) >= 299
        assert picture.convert("L").getextrema()[0] < 80


def test_it_has_its_title_language_and_page_numbers(word):
    title = sample("review").title
    about = {each.tag.rpartition("}")[2]: each.text for each in word.xml("docProps/core.xml")}
    assert (about["title"], about["language"], about["created"]) == (title, "en-GB", "2027-03-04T05:06:07Z")
    assert word.texts("Title") == [text(word.margin("header"))] == [title]
    assert value(word.styles["Normal"], "w:lang") == "en-GB"
    assert instructions(word.margin("footer"))[-2:] == ["PAGE", "NUMPAGES"]


def test_a_run_keeps_its_template_so_that_render_gives_the_same_file(tmp_path):
    skip = [
        "importance",
        "dependence",
        "interactions",
        "challengers",
        "stress",
        "weak_spots",
        "drift",
        "examples",
    ]
    config = make_project(tmp_path, skip=skip, report={"formats": "DOCX", "word_template": "house.dotx"})
    (tmp_path / "house.dotx").write_bytes(house_template())
    assert call("run", config, "--out", tmp_path / "run").status == 0
    (tmp_path / "house.dotx").unlink()
    again = call(
        "render", tmp_path / "run", "--out", tmp_path / "again", "--formats", "docx", SOURCE_DATE_EPOCH=""
    )
    assert again.status == 0
    made = (tmp_path / "run" / "report.docx").read_bytes()
    assert (tmp_path / "again" / "report.docx").read_bytes() == made
    assert text(WordFile(made).margin("header")) == "Musterbank: Tiny model"
    assert "house.dotx" in WordFile(made).texts()
    assert stored(tmp_path / "run", "manifest.json")["summary"]["page"] == "report.docx"
    assert call("verify", tmp_path / "run", "--replay", config).status == 0
    (tmp_path / "run" / "report.docx").write_bytes(made + b" ")
    ended = call("verify", tmp_path / "run")
    assert "report.docx" in ended.out + ended.err
    assert ended.status == 1


def test_a_missing_extra_is_found_before_the_model_is_read(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "docx", None)
    (tmp_path / "a.yaml").write_text(
        "{model: {path: no.joblib}, data: {path: no.csv}, report: {formats: [docx]}}"
    )
    ended = call("run", tmp_path / "a.yaml", "--out", tmp_path / "run")
    assert ended.status == 2
    assert "model-audit[docx]" in ended.err
    assert "no.joblib" not in ended.err
