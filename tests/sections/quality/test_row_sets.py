import numpy as np
import pytest

from audit.sections.quality.row_sets import RowSets


@pytest.mark.parametrize(("rows", "least"), [(203, 2), (203, 10), (6, 10), (0, 3)])
def test_a_near_twin_is_found_just_when_comparing_with_every_set_finds_one(rows, least):
    random = np.random.default_rng(0)
    known, seen, answers = RowSets(least), [random.random(rows) < 0.3], set()
    known.add(seen[0])
    for _ in range(100):
        new = seen[random.integers(len(seen))].copy()
        new[random.permutation(rows)[: random.integers(2 * least)]] ^= True
        wanted = any(0 < (new != old).sum() < least for old in seen)
        assert known.has_near_twin(new) == wanted
        answers.add(wanted)
        known.add(new)
        seen.append(new)
    assert rows < least or answers == {True, False}
