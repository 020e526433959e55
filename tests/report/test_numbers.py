import pytest

import audit.sections.results  # noqa: F401 (it declares the measures)
from audit.results import numbers
from audit.results.base import Estimate


@pytest.mark.parametrize(
    ("function", "arguments", "text"),
    [
        (numbers.value, (0.3, 10), "0.3"),
        (numbers.value, (2017.0,), "2017"),
        (numbers.value, (-15308.0,), "−15,308"),
        (numbers.value, (None,), "missing"),
        (numbers.fixed, (-0.0001, 2, True), "0.00"),
        (numbers.fixed, (0.25, 2, True), "+0.25"),
        (numbers.number, (1.234e-12,), "1.23e−12"),
        (numbers.percent, (0.00001,), "<0.1%"),
        (numbers.percent, (0.99999,), ">99.9%"),
        (numbers.percent, (1.0,), "100.0%"),
        (numbers.score, (0.299996, 0.3), "0.299996"),
        (numbers.score, (0.30001, 0.3), "0.3000"),
        (numbers.score, (0.1 + 0.2 - 1e-16, 0.3), "0.3000"),
        (numbers.score, (0.2996, 0.3, 2), "0.2996"),
        (numbers.score, (0.01234, 0.3, 2), "0.01"),
        (numbers.counted, (1, "row"), "1 row"),
        (
            numbers.with_interval,
            (Estimate(value=0.78123, low=0.77012, high=0.79234),),
            "0.781 (0.770 to 0.792)",
        ),
        (numbers.with_interval, (Estimate(value=0.78123, low=0.5, high=0.9),), "0.78 (0.50 to 0.90)"),
        (
            numbers.with_interval,
            (Estimate(value=0.02, low=-0.01, high=0.05), "recall", True),
            "+2.0 pp (−1.0 to +5.0)",
        ),
        (numbers.with_interval, (Estimate(value=None),), "–"),
        # A share that breaks a limit of 0%, 1% or 100% mustn't read as that limit.
        (numbers.point, (Estimate(value=1 / 4000), "missing"), "0.0250%"),
        (numbers.point, (Estimate(value=0.0104), "missing"), "1.04%"),
        (numbers.point, (Estimate(value=0), "missing"), "0.0%"),
        (numbers.point, (Estimate(value=1e-5, low=2e-6, high=6e-5), "false_positive_rate"), "<0.01%"),
        (numbers.point, (Estimate(value=0.99999, low=0.99994, high=1), "recall"), ">99.99%"),
    ],
)
def test_printing(function, arguments, text):
    assert function(*arguments) == text
