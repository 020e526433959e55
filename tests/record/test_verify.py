import json

import pytest
from command_line import call, contents

from audit.record import pack
from audit.record.manifest import manifest_bytes
from audit.record.stored import read_results


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def test_an_untouched_run_verifies_and_says_what_that_proves(run):
    for source in (run, run / "report.pdf"):
        ended = call("verify", source)
        assert ended.status == 0 and "only a signature" in ended.out


def test_a_flipped_byte_in_any_file_is_caught_and_only_that_file_named(run):
    for name, content in contents(run).items():
        for at in (0, len(content) // 2, len(content) - 1):
            (run / name).write_bytes(flipped(content, at))
            ended = call("verify", run)
            assert ended.status == 1 and f"{name} was changed" in ended.out, (name, at)
            assert len(ended.out.splitlines()) == 2
        (run / name).write_bytes(content)


def test_a_flipped_byte_in_a_lone_pdf_is_caught(run):
    pdf = run / "report.pdf"
    content = pdf.read_bytes()
    for at in [*range(0, len(content), len(content) // 20), *range(len(content) - 110, len(content))]:
        pdf.write_bytes(flipped(content, at))
        assert call("verify", pdf).status == 1, at
    for other in (content[:-200], content + b"% more\n"):
        pdf.write_bytes(other)
        assert call("verify", pdf).status == 1


def test_removed_and_added_files_are_named(run):
    (run / "summary.md").unlink()
    (run / "tables" / ".extra.csv").write_text("x")
    (run / "linked").symlink_to(run.parent)
    ended = call("verify", run)
    assert ended.status == 1
    for line in ("summary.md was removed", "tables/.extra.csv was added", "linked was added"):
        assert line in ended.out
    (run / "manifest.json").unlink()
    assert "manifest.json was removed" in call("verify", run).out


def test_a_rewritten_manifest_disagrees_with_the_one_in_the_pdf(run):
    (run / "summary.md").write_text("All is well.")
    files = contents(run)
    del files["manifest.json"]
    (run / "manifest.json").write_bytes(manifest_bytes(read_results(run), files))
    ended = call("verify", run)
    assert ended.status == 1 and "summary.md isn't as report.pdf records it" in ended.out


def test_the_pdf_carries_the_evidence_and_the_hash_of_every_other_file(run):
    attached = pack.attachments((run / "report.pdf").read_bytes())
    assert set(attached) == {"config.yaml", "results.json", "manifest.json"}
    assert attached["results.json"] == (run / "results.json").read_bytes()
    listed = json.loads(attached["manifest.json"])["files"]
    assert set(listed) == set(contents(run)) - {"report.pdf", "manifest.json"}


@pytest.mark.parametrize("name", ["tables", "summary.md", "nowhere"])
def test_what_is_not_a_run_is_bad_input(run, name):
    ended = call("verify", run / name)
    assert ended.status == 2 and name in ended.err
