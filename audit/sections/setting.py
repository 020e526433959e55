"""What the config says about reading the model's scores."""

from audit.data.inputs import Setting
from audit.data.scored import policy_for
from audit.stats.policy import Policy


def policy_of(setting: Setting) -> Policy:
    chosen, grades = setting.config.model, setting.config.grades
    ends = grades.highest.values() if grades else ()
    return policy_for(setting.model, setting.positive, chosen.threshold, chosen.adverse, ends)


def explained_class(setting: Setting) -> int | None:
    """None: each row's predicted class."""
    return setting.positive if setting.pred_class is None else setting.pred_class
