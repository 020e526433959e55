"""A guessed encoding that garbles the model's levels stops the run."""

import joblib
import numpy as np
import pandas as pd
import pytest
from data_files import load_text
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from audit.config.reader import read_config
from audit.data.inputs import load_inputs, stream_inputs
from audit.data.sources import delimited
from audit.errors import InputError

POLISH = ["Kraków", "Poznań", "Radom", "Warszawa"]


def city_model(cities):
    steps = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LinearRegression())
    return steps.fit(pd.DataFrame({"city": cities}), np.arange(len(cities)))


def saved(cities, encoding):
    return pd.DataFrame({"city": cities, "n": 1}).to_csv(index=False).encode(encoding)


class Lookup:
    """Own code, whose levels are only kept in a mapping."""

    def __init__(self):
        self.feature_names_in_ = np.array(["city"], object)
        self.effects = dict(zip(POLISH, [1.5, 2.5, 3.5, 4.5], strict=True))

    def predict(self, X):
        return X["city"].map(self.effects).fillna(0).to_numpy()


@pytest.mark.parametrize(
    ("encoding", "cities"),
    [
        ("cp1250", POLISH),
        ("cp1251", ["Москва", "Казань", "Омск"]),
        ("mac_roman", ["Köln", "Ulm", "Bonn"]),
        ("cp850", ["Köln", "Ulm", "Bonn"]),
        ("shift_jis", ["東京", "大阪", "Kobe"]),
    ],
)
def test_another_encoding_stops_until_it_is_named(tmp_path, encoding, cities):
    text, model = saved(cities, encoding), city_model(cities)
    with pytest.raises(InputError, match=r"data\.read\.encoding"):
        load_text(tmp_path, text, model=model)
    assert list(load_text(tmp_path, text, model=model, read={"encoding": encoding}).X["city"]) == cities


def test_levels_kept_in_own_code_count_too(tmp_path):
    with pytest.raises(InputError, match="holds 'Poznañ' where the model has 'Poznań'"):
        load_text(tmp_path, saved(POLISH, "cp1250"), model=Lookup())


@pytest.mark.parametrize(
    ("trained", "audited"),
    [
        (["Köln", "Bonn"], ["Zürich", "Bonn"]),
        (["Łódź", "Köln"], ["Köln", "Genève"]),
        (["Müller", "Zürich"], ["Möller", "Zürich"]),
    ],
)
def test_a_new_level_in_a_western_file_is_only_unseen(tmp_path, trained, audited):
    assert list(load_text(tmp_path, saved(audited, "cp1252"), model=city_model(trained)).X["city"]) == audited


def test_training_rows_are_checked(tmp_path):
    (tmp_path / "train.csv").write_bytes(saved(POLISH, "cp1250"))
    rows = pd.DataFrame({"city": POLISH})
    with pytest.raises(InputError, match=r"train\.csv was read as cp1252"):
        load_inputs(read_config({}), model=city_model(POLISH), data=rows, train=tmp_path / "train.csv")


def test_a_late_row_of_a_streamed_file_is_checked(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 1000)
    monkeypatch.chdir(tmp_path)
    joblib.dump(city_model(POLISH), "model.joblib")
    (tmp_path / "rows.csv").write_bytes(saved(["Radom"] * 500 + POLISH, "cp1250"))
    config = {"model": {"path": "model.joblib", "allow_pickle": True}, "data": {"path": "rows.csv"}}
    with pytest.raises(InputError, match=r"data\.read\.encoding"):
        stream_inputs(read_config(config))
