"""Loans, and the model section alone for a model of them."""

import html
import re

import numpy as np
import pandas as pd
from small_audits import audited

from audit.report.document import report
from audit.sections.listed import SECTIONS

AMOUNTS = ["income", "debt", "age"]
COLUMNS = [*AMOUNTS, "region"]
RARE = "hermitage"  # three rows in each data set


def loans(seed, rows=400):
    random = np.random.default_rng(seed)
    income = random.normal(40, 9, rows).round(2)
    frame = pd.DataFrame({"income": income, "debt": (income / 2 + random.normal(0, 4, rows)).round(2)})
    frame["age"] = random.integers(18, 80, rows).astype(float)
    frame["region"] = pd.Series(
        [RARE] * 3 + list(random.choice(["east", "north", "west"], rows - 3)), dtype=object
    )
    signal = (
        (frame.debt - 20) / 3 - (frame.income - 40) / 8 - (frame.age - 50) / 25 + (frame.region == "west")
    )
    frame["y"] = (signal + random.logistic(size=rows) > 0.5).astype(int)
    frame.loc[:2, "y"] = [0, 1, 0]
    return frame.assign(loss=signal + random.normal(size=rows))


TRAIN, TEST = loans(0), loans(1)


def run_of(model, test=TEST, train=None, target="y", **settings):
    skip = [section.name for section in SECTIONS if section.result and not section.required]
    results = audited(model, test, train, target, skip=skip, **settings)
    unread = [each.reason for each in results.absences if "couldn't be read" in each.reason]
    assert not unread, unread
    return results


def specified(model, *arguments, **settings):
    return run_of(model, *arguments, **settings).specification


def section_text(results):
    page = report(results).page
    section = page[page.index('id="model"') :].partition("</section>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", section)).split())
