"""Example models, trained on public data and audited with the configs in configs/."""

import shutil
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from tarfile import TarError
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import train_test_split

from audit import threads
from audit.config.reader import read_config
from audit.config.schema import ReadConfig
from audit.data.names import locate
from audit.data.parsing.numbers import Numbers
from audit.data.parsing.remarks import Remarks
from audit.data.sources.data_file import DataFile
from audit.data.sources.opening import open_table
from audit.errors import InputError, listing
from audit.progress import stage
from audit.record.folders import Destination
from audit.record.latest import DEMO_RUN
from audit.report.pdf import require_pdf_support
from audit.runs.demo_models import SEED, cancer_forest, credit_boosters, housing_forest
from audit.runs.running import build_run, default_destination, run_time
from audit.sections.results import Results

LEAST_ROWS = 100
HOUSING = ["MedInc", "HouseAge", "AveRooms", "AveBedrms", "Population", "AveOccup", "Latitude", "Longitude"]
CREDIT = [
    "LIMIT_BAL",
    "SEX",
    "EDUCATION",
    "MARRIAGE",
    "AGE",
    *(f"PAY_{month}" for month in (0, 2, 3, 4, 5, 6)),
    *(f"{family}_AMT{month}" for family in ("BILL", "PAY") for month in range(1, 7)),
]
CREDIT_ON_OPENML = 42477
# What the published copies call these columns.
OTHER_NAMES = {"default": ["default payment next month", "default.payment.next.month"], "PAY_0": ["PAY_1"]}


def _cancer(file: Path | None) -> pd.DataFrame:
    if file:
        raise InputError(
            "The cancer demo uses scikit-learn's own data. --data is for `demo housing` and `demo credit`; "
            "for your own model and data, use `model-audit init`."
        )
    bundled = datasets.load_breast_cancer(as_frame=True)
    rows = bundled.data.assign(diagnosis=bundled.target_names[bundled.target])
    rows.insert(0, "sample", [f"S{number:03}" for number in range(1, len(rows) + 1)])
    return rows


def _housing(file: Path | None) -> pd.DataFrame:
    if file:
        return _read(file, [*HOUSING, "MedHouseVal"])
    return datasets.fetch_california_housing(as_frame=True).frame


def _credit(file: Path | None) -> pd.DataFrame:
    if file:
        rows = _read(file, ["ID", *CREDIT, "default"])
    else:
        # OpenML names the columns x1 to x23, and leaves out the ID, which counts the rows from 1.
        fetched = datasets.fetch_openml(data_id=CREDIT_ON_OPENML, as_frame=True)
        rows = fetched.data.set_axis(CREDIT, axis=1).assign(default=fetched.target).astype(float)
        rows.insert(0, "ID", range(1, len(rows) + 1))
    return rows.astype({name: "int64" for name in rows if (rows[name] % 1 == 0).all()})


@dataclass(frozen=True)
class Demo:
    rows: Callable[[Path | None], pd.DataFrame]
    fit: Callable[[pd.DataFrame, pd.Series], dict[str, Any]]  # the fitted models, by their files' names


DEMOS = {
    "cancer": Demo(_cancer, cancer_forest),
    "housing": Demo(_housing, housing_forest),
    "credit": Demo(_credit, credit_boosters),
}


def run_demo(name: str, data: Path | None, out: Path | None, jobs: int | None) -> tuple[Results, Path, Path]:
    """The results, the config's path and the run's folder, which is beside the config."""
    destination = Destination(out) if out else default_destination(f"demo-{name}")
    destination.check()
    require_pdf_support()
    created = run_time()
    with TemporaryDirectory() as scratch, threads.bounded(jobs):
        config = Path(shutil.copy(example_config(name), scratch))
        config_file = read_config(config)
        if notes := config_file.config.notes:
            shutil.copy(example_config(name).with_name(notes.name), notes)
        with stage("Training the example model"):
            columns = config_file.config.data
            _train(DEMOS[name], _rows(name, data), columns.id, str(columns.target), config.parent)
        results, files = build_run(config_file, created, jobs)
        inputs = {path.name: path for path in sorted(config.parent.iterdir())}
        folder = destination.publish(
            {**inputs, **{f"{DEMO_RUN}/{file}": files[file] for file in files}}, created
        )
    return results, folder / config.name, folder / DEMO_RUN


def example_config(name: str) -> Path:
    package = Path(__file__).parents[1]
    # A wheel carries the configs inside the package; a checkout has them beside it.
    return (package if (package / "configs").is_dir() else package.parent) / "configs" / f"{name}.yaml"


def _rows(name: str, file: Path | None) -> pd.DataFrame:
    try:
        return DEMOS[name].rows(file)
    # OpenML's own errors and a wrong checksum are ValueErrors. The others come from a download cut short.
    except (OSError, HTTPException, ValueError, EOFError, zlib.error, TarError) as error:
        if file or name == "cancer":
            raise
        raise InputError(
            f"Couldn't download the {name} data ({error}). Try again online, or give the file with --data."
        ) from None


def _train(demo: Demo, rows: pd.DataFrame, ids: list[str], target: str, folder: Path) -> None:
    train, test = train_test_split(rows, test_size=0.25, random_state=SEED)
    for file, model in demo.fit(train.drop(columns=[*ids, target]), train[target]).items():
        joblib.dump(model, folder / file)
    train.to_csv(folder / "train.csv", index=False, lineterminator="\n")
    test.to_csv(folder / "test.csv", index=False, lineterminator="\n")


def _read(file: Path, names: list[str]) -> pd.DataFrame:
    spellings = {name: [name, *OTHER_NAMES.get(name, [])] for name in names}
    wanted = [spelling for each in spellings.values() for spelling in each]
    table = open_table(DataFile(file), ReadConfig(), wanted)
    places = locate(wanted, table.columns)
    found = {name: next(filter(None, map(places.get, spellings[name])), []) for name in names}
    if unclear := [name for name in names if len(found[name]) != 1]:
        raise InputError(
            f"{file.name} isn't this demo's data set, which has one column each for {listing(unclear)}. "
            "For your own model and data, use `model-audit init`."
        )
    numbers, remarks, parts = Numbers(ReadConfig(), table.separator), Remarks(table), []
    for batch in table.batches([found[name][0] for name in names]):
        remarks.places = batch.places
        part = {name: numbers.read(batch.cells[found[name][0]], name, remarks)[0] for name in names}
        for name, values in part.items():
            if not np.isfinite(values).all():
                place = table.place(batch.places[np.isfinite(values).argmin()])
                raise InputError(f"{place}: '{name}' isn't a number. Give the data set as it was published.")
        parts.append(pd.DataFrame(part))
    if sum(map(len, parts)) < LEAST_ROWS:
        raise InputError(f"{file.name} has under {LEAST_ROWS} rows. Give the whole data set.")
    return pd.concat(parts, ignore_index=True)
