"""The first seeds of the study. `make findings` runs all of it."""

import pytest

from study.sound import KINDS, sound_trial
from study.trials import defects

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("defect", defects(), ids=lambda defect: f"{defect.code}: {defect.shape}")
def test_a_planted_defect_is_named(defect):
    assert defect.is_named(seed=0)


def test_sound_models_raise_next_to_nothing():
    reports = [sound_trial(seed).audited().checks for seed in range(len(KINDS))]
    grave = [
        [check.message for check in checks if check.severity in ("high", "medium")] for checks in reports
    ]
    assert sum(map(bool, grave)) <= 1, grave
