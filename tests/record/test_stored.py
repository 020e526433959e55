"""Stored runs are users' data. `python tests/record/test_stored.py` makes format-N/, if it isn't there."""

import csv
import io
import json
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))

from command_line import call, contents, make_project, stored
from stored_runs import replayed, review_project, with_rebuilt_inputs

from audit.sections.results import FORMAT

FIXTURES = Path(__file__).parent


def make_fixture(out):
    with TemporaryDirectory() as scratch:
        return call("run", review_project(Path(scratch), baseline=FIXTURES / "format-1"), "--out", out)


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_run_of_every_format_still_opens(number, recorded, tmp_path):
    old = FIXTURES / f"format-{number}"
    assert stored(old)["format"] == number
    assert call("verify", old).status == 0
    assert call("render", old / "report.pdf", "--out", tmp_path).status == 0
    assert (tmp_path / "results.json").read_bytes() == (old / "results.json").read_bytes()
    assert "Tiny model" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert call("diff", old, recorded[1]).status == 0
    assert call("diff", recorded[1], old).status == 0


def test_the_run_of_the_second_release_replays(tmp_path):
    config = review_project(tmp_path, baseline=FIXTURES / "format-1")
    old = with_rebuilt_inputs(stored(FIXTURES / "format-2"), config)
    assert all(old[part] for part in ("periods", "grades", "challengers", "scenarios", "drivers", "notes"))
    problems, notes = replayed(old, config, tmp_path)
    assert not problems and "numbers were reproduced" in notes


def test_results_alone_give_the_same_run_again(recorded, tmp_path):
    (tmp_path / "results.json").write_bytes((recorded[1] / "results.json").read_bytes())
    assert call("render", "results.json", "--out", "again", cwd=tmp_path, SOURCE_DATE_EPOCH="").status == 0
    assert contents(tmp_path / "again") == contents(recorded[1])


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda results: json.dumps({**results, "format": FORMAT + 1}), "Upgrade model-audit"),
        (lambda results: json.dumps({**results, "status": "fine"}), "'status'"),
        (lambda results: json.dumps(results)[:-9], "damaged"),
        (lambda results: "[" * 100_000, "damaged"),
        (lambda results: "%PDF-1.7", "no readable results.json"),
    ],
)
def test_unreadable_results_are_bad_input(run, tmp_path, change, named):
    (tmp_path / "file").write_text(change(stored(run)))
    ended = call("render", tmp_path / "file", "--out", tmp_path / "out")
    assert ended.status == 2 and named in ended.err
    assert not (tmp_path / "out").exists()


def test_a_changed_run_is_not_drawn_as_a_sound_one(run, tmp_path):
    (run / "results.json").write_bytes((run / "results.json").read_bytes().replace(b"Tiny", b"Fine"))
    ended = call("render", run, "--out", tmp_path / "out")
    assert ended.status == 2 and "has changed since the run" in ended.err


class Text(HTMLParser):
    text = ""

    def handle_data(self, data):
        self.text += data

    def handle_starttag(self, tag, attributes):
        assert tag != "script"


@pytest.mark.slow
def test_names_arrive_as_plain_text_in_every_output(tmp_path, program, verapdf):
    names = ["<script>", "{{7*7}}", "$x^$", "=1+1", "âge", "доход", "χρέος", "收入"]
    config = make_project(tmp_path, features=names, title="</title><script>{{7*7}}")
    assert call("run", config, "--out", tmp_path / "out").status == 0
    files = contents(tmp_path / "out")
    page = Text()
    page.feed(files["report.html"].decode())
    printed = subprocess.check_output(
        [program("pdftotext"), tmp_path / "out" / "report.pdf", "-"], encoding="utf-8"
    )
    tables = [
        io.StringIO(content.decode("utf-8-sig")) for name, content in files.items() if name.endswith(".csv")
    ]
    cells = {cell for table in tables for row in csv.reader(table) for cell in row}
    has_cjk = subprocess.check_output([program("fc-list"), ":lang=zh"])
    for name in names:
        assert name in page.text and cells & {name, f"'{name}"}
        assert name in printed or (name == "收入" and not has_cjk)
    assert not [cell for cell in cells if cell.startswith("=")]
    verapdf(tmp_path / "out" / "report.pdf")


if __name__ == "__main__":
    print(*make_fixture(FIXTURES / f"format-{FORMAT}")[1:])
