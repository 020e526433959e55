"""Templates are stored with their runs, so those written for release 0.1.0 must go on rendering."""

import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from jinja2 import nodes
from pypdf import PdfReader
from report_samples import SAMPLES, Page, presented, sample

from audit.config.schema import Config
from audit.record.stored import read_results
from audit.report import document
from audit.report.presentation import load_presentation
from audit.report.templating import OVERRIDABLE, environment
from audit.report.vocabulary import CHARTS, SAY, UI

with ZipFile(Path(__file__).with_name("templates-0.1.0.zip")) as archive:
    BUILT_IN = {name: archive.read(name).decode() for name in archive.namelist()}
OVERRIDES = {name: source for name, source in BUILT_IN.items() if name in OVERRIDABLE}
# The names that its manual gave.
MANUAL = """
{{ ui.table, ui.figure, ui.facts, ui.checks, ui.status, ui.estimate, ui.see, ui.note }}
{{ say.verdict, say.headline, say.drivers }}
{{ 1 | number | fixed | percent | counted | listing | point | interval | with_interval }}
"""


def test_every_name_that_they_could_use_is_still_offered():
    sandbox = environment({})
    trees = [sandbox.parse(source) for name, source in BUILT_IN.items() if name.endswith(".html")]
    trees.append(sandbox.parse(MANUAL))
    steps = [step for tree in trees for step in tree.find_all(nodes.Getattr)]
    for holder, offered in {"say": SAY, "ui": UI, "charts": CHARTS}.items():
        used = {step.attr for step in steps if getattr(step.node, "name", None) == holder}
        assert len(used) > 5 and used - set(offered) == set(), holder
    filters = {each.name for tree in trees for each in tree.find_all(nodes.Filter)}
    assert filters - set(sandbox.filters) == set()


def test_they_are_accepted_as_overrides(tmp_path):
    for name, source in OVERRIDES.items():
        (tmp_path / name).write_text(source, encoding="utf-8")
    assert len(load_presentation(Config(report={"templates": tmp_path})).templates) == 19


@pytest.mark.parametrize("name", ["stored", *SAMPLES])
def test_they_draw_old_runs_and_new_ones(name):
    results = (
        read_results(Path(__file__).parents[1] / "record/format-1") if name == "stored" else sample(name)
    )
    text = Page(document.report(presented(results, templates=OVERRIDES)).html()).text
    assert all(check.code in text for check in results.checks)
    assert not re.search(r"\b(None|nan) to\b|\bto (None|nan)\b", text)


def test_their_stylesheet_leaves_one_page_number_to_each_entry_of_the_contents():
    bare = {name: "" for name in OVERRIDES if name != "summary.html"}
    results = presented(sample("unlabelled"), templates=bare | {"style.css": OVERRIDES["style.css"]})
    first = PdfReader(BytesIO(document.report(results).pdf())).pages[0].extract_text(extraction_mode="layout")
    assert re.search(r"The model +(\d[\d ]?\d?)", first.partition("Contents")[2])[1].strip() == "1"
