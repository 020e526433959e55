"""Each feature's special codes, declared or found, for every section that must keep them apart from amounts."""

import numpy as np

from audit.sections.subject import Subject
from audit.stats.columns import is_number
from audit.stats.sampling import sample
from audit.stats.special_codes import as_stored, find_codes

_MOST_ROWS = 100_000

Codes = dict[float, str | None]  # each code with its declared meaning, or None if it was only found


def special_codes(subject: Subject) -> dict[str, Codes]:
    """By feature, in ascending order. Call it through `subject.once`.

    Both sets of rows are searched, so that a code which is rare in one is still known there.
    """
    config, declared = subject.config, subject.config.data.special
    codes: dict[str, Codes] = {}
    for side in filter(None, (subject.test, subject.train)):
        X = side.data.X
        rows = sample(len(X), _MOST_ROWS, config.seed)
        numbers = {name: X[name].to_numpy(np.float64)[rows] for name in X if is_number(X[name])}
        for name, found in find_codes(numbers, config.report.min_group).items():
            if declared.get(name) != {}:
                codes[name] = dict.fromkeys(found) | codes.get(name, {})
        for name in declared.keys() & numbers.keys():
            meanings = {as_stored(code, numbers[name]): text for code, text in declared[name].items()}
            codes[name] = codes.get(name, {}) | meanings
    subject.note_cap("The search for special codes", len(subject.test.data), _MOST_ROWS)
    return {name: dict(sorted(codes[name].items())) for name in subject.test.data.X if codes.get(name)}
