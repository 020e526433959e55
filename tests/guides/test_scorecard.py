"""The guide to validating a scorecard, followed as typed, shows what it says."""

import shlex
import subprocess
from pathlib import Path

import joblib
import pandas as pd
import pytest
from command_line import stored
from guide_steps import GUIDES, blocks, follow
from pypdf import PdfReader
from sklearn.metrics import roc_auc_score
from word_files import WordFile

from audit.runs import demos

PAGE = GUIDES / "validate-a-scorecard.md"
PASSPHRASE = "only for practice"


def leave_the_demos_files(public_data):
    """What the credit demo leaves, without its download or its own audit."""
    Path("credit").mkdir()
    rows = demos._rows("credit", public_data / "taiwan_default.csv")
    demos._train(demos.DEMOS["credit"], rows, ["ID"], "default", Path("credit"))


def make_the_key(openssl):
    (block,) = (block for _, block in blocks(PAGE) if block.startswith("openssl"))
    for line in block.splitlines():
        arguments = [openssl, *shlex.split(line)[1:], "-passout", f"pass:{PASSPHRASE}"]
        subprocess.run(arguments, check=True, capture_output=True)


def test_the_guide_ends_in_a_signed_pdf_and_a_word_paper(public_data, program, tmp_path, monkeypatch):
    pytest.importorskip("optbinning")
    monkeypatch.chdir(tmp_path)
    leave_the_demos_files(public_data)
    make_the_key(program("openssl"))
    quicker = {
        "model-audit demo credit --out credit\n": "",
        # The guide says nothing of these sections, whose charts take the longest to draw.
        "protected:": "skip: [importance, dependence, examples, drivers, cut_offs]\nprotected:",
    }
    done = follow(PAGE, replace=quicker, statuses=(0, 1), MODEL_AUDIT_PASSPHRASE=PASSPHRASE)
    assert [each.status for each in done.ended] == [1, 0, 0, 0]
    assert done.ended[0].out.startswith("FAIL")
    assert done.ended[3].out.startswith("PASS")
    assert "Model validation" in done.ended[3].out

    results, card, rows = stored(Path("final")), done.names["card"], pd.read_csv("credit/test.csv")
    assert [each["code"] for each in results["checks"] if each["fails_run"]] == ["gate.challenger_lead"]
    assert results["checks"] == stored(Path("first"))["checks"]
    booster = joblib.load("credit/challenger.joblib")
    rival = roc_auc_score(rows.default, booster.predict_proba(rows[booster.feature_names_in_])[:, 1])
    own = roc_auc_score(rows.default, card.predict_proba(rows)[:, 1])
    assert (round(rival, 2), round(own, 2)) == (0.78, 0.76)
    assert f"its AUC is {rival:.3f} against the model's {own:.3f}" in done.ended[0].out

    grades = rows.default.groupby(pd.cut(card.score(rows), [0, 489, 519, 539, 554, 600]), observed=True)
    assert [(each["rows"], each["events"], each["failed_by"]) for each in results["grades"][::-1]] == [
        (len(outcomes), outcomes.sum(), None) for _, outcomes in grades
    ]

    pages = [" ".join(page.extract_text().split()) for page in PdfReader("final/report.signed.pdf").pages]
    paper = " ".join(WordFile(Path("final/report.docx").read_bytes()).texts())
    for words in ("Approved with conditions", "F1: The booster ranks better", "below 520 points"):
        assert words in pages[0]
        assert words in paper
    for words in ("The scorecard", "Rating grades", "Challengers", "Segments", "By Sex", "By AGE"):
        assert words in " ".join(pages)
