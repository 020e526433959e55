from audit.config.reader import read_config
from audit.report.settings import settings


def test_a_column_is_listed_though_it_has_the_name_of_a_key_that_is_not():
    config = {
        "data": {"where": {"codes": 1, "labels": "a"}, "labels": {"age": "Years"}},
        "scenarios": {"crash": {"values": {"times": 0.5}}},
        "reasons": {"codes": {"age": {"text": "Too young"}}},
    }
    lines = dict(settings(read_config(config).public_settings()))
    assert lines["data"] == "where: {codes: 1, labels: a}"
    assert lines["scenarios"] == "crash: {values: {times: 0.5}}"
    assert "young" not in lines["reasons"]
