"""The guide to monitoring a vendor's scores, followed as it is written."""

import numpy as np
import pandas as pd
import pytest
from command_line import stored
from guide_steps import GUIDES, blocks, follow
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from audit.runs.demo_models import SEED

GUIDE = GUIDES / "monitor-vendor-scores.md"
OCTOBER_2025 = "1760000000"


def leave_the_demos_files(public_data, folder):
    """Without the download, and without the demo's own model and audit, which the guide doesn't use."""
    rows = pd.read_csv(public_data / "taiwan_default.csv")
    rows = rows.rename(columns={"default_payment_next_month": "default"})
    folder.mkdir()
    parts = train_test_split(rows, test_size=0.25, random_state=SEED)
    for name, part in zip(["train.csv", "test.csv"], parts, strict=True):
        part.to_csv(folder / name, index=False)


def psi_by_deciles(before, after):
    edges = np.quantile(before, np.arange(1, 10) / 10)
    p, q = (np.bincount(np.searchsorted(edges, side)) / len(side) for side in (before, after))
    return np.sum((q - p) * np.log(q / p))


def test_the_reader_sees_what_the_guide_says(public_data, tmp_path, monkeypatch):
    pytest.importorskip("sqlalchemy")
    monkeypatch.chdir(tmp_path)
    leave_the_demos_files(public_data, tmp_path / "credit")
    name, url = GUIDE.read_text(encoding="utf-8").split("export ")[1].split()[0].split("=")
    done = follow(
        GUIDE,
        replace={"model-audit demo credit --out credit": ""},
        statuses=(0, 1),
        SOURCE_DATE_EPOCH=OCTOBER_2025,
        **{name: url},
    )
    july, august, september, replay, again, quarter = done.ended
    assert [each.status for each in done.ended] == [0, 0, 1, 0, 1, 0]

    assert dict(blocks(GUIDE))["text"] in september.out
    assert not any("New:" in each.out for each in (july, august, again, quarter))
    assert "reproduced exactly" in replay.out
    assert "pass gate.gini" in again.out and "[continuing since" in again.out

    rows, index = done.names["rows"], pd.read_csv("reports/index.csv")
    months = dict(list(rows.groupby(rows.day.str[:7])))
    june = months.pop("2025-06")
    assert index.kind.value_counts()[["run", "replaced run"]].tolist() == [3, 1]
    drawn = index[index.kind == "measure"].groupby("check").value.agg(list)
    ginis = [2 * roc_auc_score(each.default, -each.score) - 1 for each in months.values()]
    assert drawn["gate.gini"] == pytest.approx(ginis)
    # Whole points tie at the deciles, so the bins' edges can differ by a point.
    shifts = [psi_by_deciles(june.score, each.score) for each in months.values()]
    assert drawn["gate.psi"] == pytest.approx(shifts, abs=0.02)

    checks = {check["code"]: check for check in stored(tmp_path / "quarter")["checks"]}
    assert checks["gate.psi"]["status"] == checks["gate.gini"]["status"] == "pass"
    assert checks["performance.period"]["message"].startswith("From 2025-W36 on")
    assert "From 2025-W36 on" in (tmp_path / "quarter/summary.md").read_text(encoding="utf-8")
    assert (tmp_path / "quarter/report.pdf").exists()
