"""The guide to reviewing a claims model works as typed, and its figures are those of the model that it saves."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_line import stored
from guide_steps import GUIDES, follow
from sklearn.metrics import auc, mean_poisson_deviance

GUIDE = GUIDES / "review-a-claims-model.md"
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    for library in ("lightgbm", "mlflow", "skops", "statsmodels"):
        pytest.importorskip(library)


def simulated_policies(count=6000):
    """In place of the download. Claims are commoner, so that fewer policies meet the guide's limit."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "retval": random.lognormal(9.6, 0.5, count).round(-2),
            "vehbody": random.choice(["SEDAN", "HBACK", "UTE"], count),
            "vehage": random.integers(1, 5, count),
            "gender": random.choice(["F", "M"], count),
            "area": random.choice(list("ABCDEF"), count),
            "agecat": random.integers(1, 7, count),
            "exposure": random.uniform(0.01, 1, count),
        }
    )
    return rows.assign(numclaims=random.poisson(2 * np.exp(-0.1 * rows.agecat) * rows.exposure))


def followed():
    """The run's results, checked against what the guide's own two models predict."""
    done = follow(GUIDE)
    assert "'exposure' was taken for the exposure" in done.ended[0].out
    assert done.ended[1].out.startswith("PASS")
    assert Path("review/report.pdf").exists() and Path("review/tables/actual_expected.csv").exists()
    results, names = stored(Path("review")), done.names
    test = names["rows"].drop(names["train"].index)
    claims, years, rate = test.numclaims, test.exposure, names["booster"].predict(test[names["features"]])
    deviance = mean_poisson_deviance(claims, rate * years)
    flat = names["train"].numclaims.sum() / names["train"].exposure.sum()
    lorenz = (test[["exposure", "numclaims"]] / [years.sum(), claims.sum()]).groupby(rate).sum().cumsum()
    evidence, rates = results["evidence"], results["rates"]
    assert rates["totals"] == pytest.approx(
        {"actual": claims.sum(), "expected": rate @ years, "exposure": years.sum()}
    )
    assert rates["gini"]["value"] == pytest.approx(1 - 2 * auc([0, *lorenz.exposure], [0, *lorenz.numclaims]))
    assert results["performance"]["deviance"]["value"] == pytest.approx(deviance)
    saved = 1 - deviance / mean_poisson_deviance(claims, flat * years)
    assert evidence["saved_loss"]["value"] == pytest.approx(saved)
    rival = pd.read_csv("review/tables/challengers.csv").query("name == 'GLM'").set_index("measure")
    of_glm = mean_poisson_deviance(claims, names["glm"].predict(test, exposure=years))
    assert rival.challenger["deviance"] == pytest.approx(of_glm)
    return results, rival


def test_the_guide_on_simulated_policies():
    simulated_policies().to_csv("motor.csv", index=False)
    followed()
    page = Path("review/report.html").read_text(encoding="utf-8")
    for part in ("Double lift", "Actual against expected in each group", "Over its exposure of"):
        assert part in page


def test_the_guides_figures_on_the_real_policies(public_data):
    if not (public_data / "motor.csv").exists():
        pytest.skip("The folder of public data sets has no motor.csv; the guide says how to get it")
    shutil.copy(public_data / "motor.csv", ".")
    results, rival = followed()
    totals, level = results["rates"]["totals"], results["performance"]["actual_expected"]
    guide = " ".join(GUIDE.read_text(encoding="utf-8").split())
    for said in (
        f"{totals['actual']:,.0f} claims against {totals['expected']:,.0f} expected",
        f"is {level['value']:.2f}, and its whole 95% interval, {level['low']:.2f} to {level['high']:.2f}",
        f"Gini is {results['rates']['gini']['value']:.3f}",
        f"saves {results['evidence']['saved_loss']['value']:.1%}",
        f"among {sum(len(each['bands']) for each in results['rates']['features'])} bands",
    ):
        assert said in guide
    raised = [each for each in results["checks"] if each["status"] == "warn"]
    assert [(each["severity"], each["cases"][0]["name"]) for each in raised] == [("low", "area")]
    assert ((rival.difference_low < 0) & (rival.difference_high > 0)).all()
