"""Right-to-left names and control characters leave the text around them as it was, in every output."""

import csv
import ctypes
import ctypes.util
import logging
import re
from io import StringIO
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report_samples import Page
from sklearn.linear_model import LogisticRegression
from small_audits import audited, fitted, population

from audit.cli.console import watching
from audit.cli.endings import announce_checks, announce_error
from audit.errors import InputError
from audit.report import document
from audit.report.document import notebook_summary
from audit.report.junit import junit_xml
from audit.report.summary import summary_markdown
from audit.report.tables import csv_tables
from audit.text import escaped, fenced, spelled

AGE, INCOME = "גיל הלקוח", "الدخل السنوي"
DISRUPTIVE = "\x1b\u202e\u2067\u2028\x85\x00"
ODD = f"c\nPASS{DISRUPTIVE}"


@pytest.fixture(scope="module")
def displayed():
    """A line's characters from left to right, by FriBiDi, which Pango brings with it."""
    name = ctypes.util.find_library("fribidi")
    if not name:
        pytest.skip("FriBiDi isn't installed")
    fribidi = ctypes.CDLL(name)

    def reorder(line):
        logical, order = (ctypes.c_uint32 * len(line))(*map(ord, line)), (ctypes.c_int * len(line))()
        by_first_letter = ctypes.c_uint32(0x40)
        assert fribidi.fribidi_log2vis(
            logical, len(line), ctypes.byref(by_first_letter), None, None, order, None
        )
        return "".join(line[at] for at in order).replace("\u200e", "")

    return reorder


@pytest.fixture(scope="module")
def results():
    train, test = (population(seed, 600).rename(columns={"a": AGE, "b": INCOME, "c": ODD}) for seed in (0, 1))
    model = fitted(LogisticRegression(), train, [AGE, INCOME, ODD])
    return audited(model, test, protected=[AGE, ODD], expect={ODD: "decreasing"})


@pytest.mark.parametrize(
    "sentence",
    [
        "It relies on {0} (0.25), {1} (0.10) and x.",
        "{0} holds 95%; {1}, 0.3; {0}, 0.2.",
        "It takes {0}, {1} and x.",
        "The rate is 3% for {0} × {1} = 2.",
        "warn expect.{0}: {1} falls by 0.2.",
    ],
)
def test_only_the_names_are_read_from_the_right(displayed, sentence):
    line, wanted = sentence.format(AGE, INCOME), sentence.format(AGE[::-1], INCOME[::-1])
    assert displayed(line) != wanted
    assert displayed(fenced(line)) == wanted


@pytest.mark.parametrize(
    "prose", ["דירוג אשראי, גרסה 2, ללקוחות חדשים", "הכנסה (בשקלים)", "גיל 18 ומעלה", "גרסה 2.1"]
)
def test_text_that_is_all_right_to_left_stays_in_one_piece(displayed, prose):
    assert displayed(fenced(prose)) == displayed(prose)


def test_a_quoted_pattern_can_be_copied():
    pattern = f"'^({AGE}|{INCOME}|x)$'"
    assert (
        fenced(f"The model's pattern {pattern} is 1.") == f"The model's pattern \u200e{pattern}\u200e is 1."
    )


def test_a_reason_at_the_end_keeps_its_clauses_in_order(displayed):
    reason = "המוצר הושק מחדש, ולכן האוכלוסייה השתנתה"
    assert displayed(fenced(f"Waived until May: {reason}.")) == f"Waived until May: {reason[::-1]}."


@given(st.text(st.sampled_from([*"ab1 ,.()אבع\n\r\t", *DISRUPTIVE])))
def test_any_name_stays_on_one_line_and_keeps_its_characters(name):
    assert fenced(name).replace("\u200e", "") == name
    for text in (escaped(name), spelled(name)):
        assert text.isprintable()


def test_every_document_fences_names_and_spells_control_characters(results):
    page = Page(re.sub("(?s)<svg.*?</svg>", "", document.report(results).html()))
    junit = ElementTree.fromstring(junit_xml(results))
    texts = [
        page.text,
        Page(notebook_summary(results)).text,
        summary_markdown(results),
        "".join(junit.itertext()),
    ]
    for text in texts:
        assert text.count(AGE) == text.count(f"\u200e{AGE}\u200e") > 0
        assert "U+202E" in text
        assert not set(DISRUPTIVE) & set(text)
        assert "\nPASS" not in text


def test_results_and_tables_keep_the_exact_names(results):
    table = csv_tables(results)["importance.csv"]
    assert {row["feature"] for row in csv.DictReader(StringIO(table, newline=""))} == {AGE, INCOME, ODD}
    assert "\u200e" not in results.model_dump_json()


def test_a_name_starts_no_line_on_the_terminal(results, capsys, tmp_path):
    announce_checks(results.checks, tmp_path / AGE)
    verdict, *findings, path = capsys.readouterr().out.splitlines()
    assert verdict.startswith("PASS (") and path == str(tmp_path / AGE)
    assert all(line.startswith("  ") for line in findings)
    assert f"\u200e{AGE}\u200e" in "".join(findings)

    announce_error(InputError(f"No column {ODD}.", "Another."))
    assert len(capsys.readouterr().err.splitlines()) == 3
    with watching(ODD):
        logging.getLogger("audit").warning("No column %s.", ODD)
    announce_error(RuntimeError(ODD))
    printed = capsys.readouterr().err
    assert len(printed.splitlines()) == 3 and not set(DISRUPTIVE) & set(printed)
