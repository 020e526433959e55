"""The model and the data load without each other."""

from data_files import FEATURES, loan_model, loans

from audit.config.reader import read_config
from audit.data.dataset_reader import DatasetReader
from audit.data.loading.matching import plan_columns
from audit.data.loading.model import configured_model
from audit.data.loading.problems import ProblemList
from audit.data.loading.rows import read_rows
from audit.data.loading.tables import configured_table


def test_a_model_loads_without_data():
    config_file = read_config({"model": {"positive_class": "no"}})
    problems = ProblemList(config_file)
    configured = configured_model(config_file.config, loan_model(), problems)
    problems.raise_if_any()
    assert (configured.model.names, configured.positive) == (FEATURES, 0)


def test_scores_and_groups_are_read_without_a_model(tmp_path):
    loans().to_csv(tmp_path / "loans.csv", index=False)
    settings = {"data": {"path": tmp_path / "loans.csv", "score": "debt ratio"}, "protected": "sex"}
    config_file = read_config(settings)
    config, problems = config_file.config, ProblemList(config_file)
    table = configured_table(config, "path", given=None, problems=problems, model=None)
    reader = DatasetReader(table, plan_columns(config, None, table, problems, audited=True))
    read = read_rows(config, None, {"path": reader}, take=DatasetReader.whole, problems=problems)
    problems.raise_if_any()
    assert list(read.datasets["path"].score) == list(loans()["debt ratio"])
    assert list(read.datasets["path"].segments["sex"]) == list(loans()["sex"])
