"""The manual's commands and examples work, and its links land."""

import re

import pytest
import typer
import yaml
from guide_steps import GUIDES, ROOT, blocks, commands, follow

from audit.cli.commands import app
from audit.config.reader import read_config
from audit.config.schema import Config
from audit.report.notes.reading import read_notes
from audit.verdict.judging import check_codes

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted(GUIDES.glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.parametrize("name", ["README.md", "docs/getting-started.md", "docs/python.md"])
def test_tutorials_run_from_top_to_bottom(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if name != "docs/python.md":
        pytest.importorskip("lightgbm")
    names = {}
    if name == "README.md":  # it takes the reader's own files
        exec(next(code for kind, code in blocks(ROOT / "docs/getting-started.md") if kind == "python"), names)
    follow(ROOT / name, names=names)
    assert list(tmp_path.rglob("report.pdf"))


@each_page
def test_every_command_shown_parses(page):
    known = typer.main.get_command(app).commands
    for name, *arguments in (found for _, block in blocks(page) for found in commands(block)):
        known[name].make_context(name, arguments)


@each_page
def test_every_config_shown_is_valid(page, tmp_path):
    for kind, block in blocks(page):
        if kind == "yaml" and not re.search(
            "model-audit run|^clauses:", block, re.MULTILINE
        ):  # CI; a framework
            (tmp_path / "shown.yaml").write_text(block, encoding="utf-8")
            if re.search("^opinion:", block, re.MULTILINE):
                assert read_notes(tmp_path / "shown.yaml", check_codes(Config())).findings
                continue
            assert read_config(tmp_path / "shown.yaml").config.model_fields_set == set(yaml.safe_load(block))


@each_page
def test_links_land(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
