from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from audit.models.adapting import adapt


@pytest.mark.parametrize(("classes", "rows"), [(3, 25_000), (100, 25_000), (250, 10_000), (1_000, 2_500)])
def test_very_many_classes_are_shuffled_and_swept_on_fewer_rows(classes, rows):
    model = adapt(LogisticRegression().fit(np.eye(3), [0, 1, 2]))
    model = replace(model, classes=tuple(map(str, range(classes))))
    assert [model.default_rows(each) for each in ("importance", "dependence", "shap")] == [rows, rows, 25_000]
