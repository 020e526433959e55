"""What overrides and notes may hold."""

from base64 import b64encode
from urllib.parse import quote

import numpy as np
import pytest
from word_files import W, WordFile, cells, converted, find, instructions, png, schema_errors, text, value

from audit.errors import InputError

pytest.importorskip("docx")
NOTES = """<div style="background: #eee; border-left: 3px solid red"><p>A <em>slight</em> <strong>risk</strong> in
<code>age</code>; see <a href="https://example.org/a b?x=1&amp;y">the policy</a>.</p>
<ol start="3"><li>Three<ul><li>Inner</li></ul></li><li><p>Four</p><p>More of four</p></li></ol><ol><li>One</li></ol>
<blockquote><p>Quoted</p></blockquote><pre><code>gates:
  - min: 1
</code></pre><hr>
<table><tr><th>Key</th><th style="text-align:right">Value</th></tr><tr><td>a</td><td>1</td></tr></table></div>"""
SPANS = """<table><caption>Spans</caption><tr><td rowspan="2" colspan="2">a</td><td>b</td><td rowspan="9">c</td></tr>
<tr></tr><tr><td></td></tr></table><table><tr><td><table><tr><td>inner</td></tr></table></td></tr></table><table></table>"""


def word_of(body, **presentation):
    return WordFile(converted(body, **presentation))


def svg(content, width=100):
    source = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" viewBox="0 0 {width} 30">{content}</svg>'
    )
    return f'<img alt="Drawn" src="data:image/svg+xml,{quote(source)}">'


def test_notes_keep_their_emphasis_links_lists_code_and_tables():
    word = word_of(NOTES)
    runs = {text(each): each for each in find(word.body, "w:r")}
    assert [bool(find(runs[name], "w:i")) for name in ("slight", "risk")] == [True, False]
    assert [bool(find(runs[name], "w:b")) for name in ("slight", "risk")] == [False, True]
    assert value(runs["age"], "w:rStyle") == "ReportInlineCode"
    assert "https://example.org/a%20b?x=1&y" in word.targets.values()
    assert (word.texts("Quote"), word.texts("Report Code")) == (["Quoted"], ["gates:\n  - min: 1"])

    numbering, marks = word.xml("word/numbering.xml"), {}
    for each in word.paragraphs():
        if number := value(each, "w:numId"):
            definition = value(numbering, f"w:num[@w:numId='{number}']/w:abstractNumId")
            path = f"w:abstractNum[@w:abstractNumId='{definition}']/w:lvl[@w:ilvl='{value(each, 'w:ilvl')}']"
            marks[text(each)] = tuple(value(numbering, f"{path}/w:{name}") for name in ("start", "lvlText"))
    assert marks == {"Three": ("3", "%1."), "Inner": ("1", "–"), "Four": ("3", "%1."), "One": ("1", "%1.")}

    box, table = find(word.body, "w:tbl")
    assert value(box, "w:tcPr/w:shd", "fill") == "EEEEEE"
    assert cells(table) == [["Key", "Value"], ["a", "1"]]
    assert (len(find(table, "w:tblHeader")), value(table, "w:jc")) == (1, "right")


def test_cells_span_rows_and_columns_and_tables_stay_apart():
    word = word_of(SPANS)
    assert [each.tag.removeprefix(W) for each in word.body][:4] == ["p", "tbl", "p", "tbl"]
    rows = [
        [(text(cell), value(cell, "w:gridSpan"), value(cell, "w:vMerge")) for cell in find(row, "w:tc")]
        for row in find(word.body[1], "w:tr")
    ]
    blank = ("", None, None)
    assert rows == [
        [("a", "2", "restart"), ("b", None, None), ("c", None, "restart")],
        [("", "2", "continue"), blank, ("", None, "continue")],
        [blank, blank, blank, ("", None, "continue")],
    ]
    assert all(cell[-1].tag == f"{W}p" for cell in find(word.body, "w:tc"))


def test_a_column_has_the_width_asked_for_unless_its_numbers_would_break():
    def widths(number):
        word = word_of(
            f'<table><tr><td style="width:95%">a</td><td style="width:5%">{number}</td></tr></table>'
        )
        return [int(each.get(f"{W}w")) for each in find(word.body, "w:gridCol")]

    assert widths("1") == pytest.approx([0.95 * 9750, 0.05 * 9750], abs=1)
    # A digit of 9-point Arial is 100 twips wide, and the cell's margins take 140.
    assert widths("1234567890")[1] >= 1140


def test_only_a_tall_row_may_go_on_over_the_page():
    word = word_of("<table><tr><td>short</td></tr><tr><td>" + "a<br>" * 80)
    assert [bool(find(row, "w:cantSplit")) for row in find(word.body, "w:tr")] == [True, False]


def test_a_table_too_wide_for_word_is_refused():
    with pytest.raises(InputError, match="64 columns, and Word allows 63"):
        converted("<table><tr>" + "<td>1</td>" * 64)


def test_unknown_elements_keep_their_text_and_what_print_hides_is_left_out():
    word = word_of(
        "<style>@media print { .a { display: none } } @media screen { .b { display: none } } p:odd { top: 0 }</style>"
        '<style media="screen">.c { display: none }</style>'
        'Bare <my-tag>custom <!-- comment --><marquee>old<div>block</div>tail</marquee></my-tag><p class="a">A</p>'
        '<p class="b">B</p><p class="c">C<br>D</p><p hidden>E</p><ul>stray<li></li></ul><dl><dt>T</dt><dd>M</dd></dl>'
        '<p><img alt="Broken" src="data:image/png;base64,AAAA"> <a href="#nowhere">link</a></p>'
    )
    assert [each for each in word.texts() if each] == [
        *("Bare custom old", "block", "tail", "B", "C\nD", "stray", "T", "M", "Broken link")
    ]
    assert not find(word.body, "w:hyperlink")


def test_only_the_page_s_own_nav_becomes_the_contents():
    word = word_of("<section><nav>See policy 7</nav></section><nav>Old list</nav><h2>One</h2>")
    assert word.texts() == ["See policy 7", "One", "One", ""]


def test_an_override_can_break_the_page():
    word = word_of(
        '<p style="page-break-after:always">a</p><p>b</p><div style="break-before:page"></div><p>c</p>'
        '<p style="break-before:page">d</p>'
    )
    assert ["|" * len(find(each, "w:pageBreakBefore")) + text(each) for each in word.paragraphs()] == [
        *("a", "|", "b", "|", "c", "|d", "")
    ]


def test_text_stays_text():
    name = '"/&gt;&lt;w:fldSimple w:instr="DATE"/&gt; { PAGE } \x13DATE\x15'
    shown = '"/><w:fldSimple w:instr="DATE"/> { PAGE } [U+0013]DATE[U+0015]'
    image = f"<img alt='{name}' src='data:image/png;base64,{b64encode(png('red')).decode()}'>"
    links = "<a href='file:///notes.txt'>a</a><a href='javascript:void(0)'>b</a><a href='http://['>c</a>"
    word = word_of(f"<nav></nav><h2 id='{name}'>{name}</h2><p><a href='#{name}'>x</a>{links}</p>{image}")
    assert word.texts()[:3] == [shown, shown, "xabc"]
    assert find(word.body, "wp:docPr")[0].get("descr") == shown
    assert instructions(word.body) == [r'TOC \o "1-1" \h \z', r"PAGEREF _Toc1 \h"]
    assert not find(word.body, "w:fldSimple")
    assert b"External" not in word.everything


def test_a_caption_keeps_its_number_when_an_earlier_one_is_hidden():
    word = word_of('<p class="caption" hidden><b>Table 1</b> a</p><p class="caption"><b>Table 2</b> b</p>')
    assert instructions(word.body) == [r"SEQ Table \* ARABIC \r 2"]


def test_right_to_left_words_are_marked():
    runs = find(word_of("<p>Of הכנסה חודשית and 12 rows</p>").body, "w:r")
    assert [(text(each), bool(find(each, "w:rtl"))) for each in runs] == [
        *(("Of ", False), ("הכנסה חודשית", True), (" and 12 rows", False))
    ]


def test_pictures_draw_hebrew_from_the_right_and_spell_what_no_font_has():
    def ink(name):
        [picture] = word_of(svg(f'<text x="5" y="22" font-size="20">{name}</text>')).pictures()
        return np.asarray(picture)[..., 3] > 128

    # Only the first letter, lamed, is tall.
    drawn = ink("לססס")
    top = np.flatnonzero(drawn.any(axis=1))[0]
    assert np.flatnonzero(drawn[top]).min() > np.flatnonzero(drawn.any(axis=0)).mean()
    assert np.array_equal(ink("\U00030000"), ink("[U+30000]"))


def test_pictures_side_by_side_have_their_tops_level():
    box = '<rect width="9" height="9"/>'
    word = word_of(svg(box) + "\n" + svg(box).replace("100%2030", "100%2060"))
    assert len({each.get("cy") for each in find(word.paragraphs("Report Figure")[0], "wp:extent")}) == 1
    short, tall = word.pictures()
    assert short.getbbox() == tall.getbbox()


def test_a_picture_loads_no_file(tmp_path):
    (tmp_path / "own.png").write_bytes(png("red"))
    [picture] = word_of(svg(f'<image href="{tmp_path / "own.png"}" width="90" height="30"/>')).pictures()
    assert picture.getbbox() is None


def test_a_logo_floats_at_the_right_within_its_size():
    style = "<style>img { float: right; max-width: 13em; max-height: 3.6em }</style>"
    word = word_of(style + svg('<rect width="900" height="30" fill="red"/>', width=900))
    [extent] = find(word.body, "wp:anchor/wp:extent")
    assert int(extent.get("cx")) == 13 * 13 * 9525
    assert word.pictures()[0].getpixel((9, 9)) == (255, 0, 0, 255)


@pytest.mark.parametrize(("paper", "size"), [("A4", ("11906", "16838")), ("Letter", ("12240", "15840"))])
def test_the_paper(paper, size):
    assert tuple(value(word_of("a", paper=paper).body, "w:pgSz", side) for side in "wh") == size


def test_all_of_it_follows_the_schema(tmp_path):
    floated = svg("").replace("<img", '<img style="float:right"')
    marks = "<p><u><s><sup style='color:red;font-size:2em'><b><i>שלום</i></b></sup></s></u></p>"
    assert schema_errors(converted(floated + NOTES + SPANS + marks), tmp_path) == []
