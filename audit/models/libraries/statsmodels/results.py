"""statsmodels' fitted results, which keep their names, levels and kind on the model inside them."""

import re
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from audit.config.schema import ModelConfig
from audit.errors import InputError
from audit.models.libraries.family import RISK, Family, Input, Meaning, descends_from
from audit.models.model import AuditedRows, Doubt, Model
from audit.models.steps import category

_CONSTANTS = ("const", "Intercept", "intercept")
# A quoted name; any other quoted text, which is skipped; a plain name that isn't a function's or an argument's.
_VARIABLE = (
    r"""Q\(\s*["'](.+?)["']\s*\)|`(.+?)`|"[^"]*"|'[^']*'|(?<![\w.])([^\W\d]\w*)\b(?!\s*(?:\(|=[^=]))"""
)


class FittedResults(Family):
    library = "statsmodels"

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        if not hasattr(estimator, "model"):
            raise InputError(f"The model, a {super().title}, hasn't been fitted. Save what its fit returns.")
        self.model = model = estimator.model
        self.formula = getattr(model, "formula", None)
        self.training: Any = getattr(model.data, "frame", None)
        binomial = descends_from(getattr(model, "family", None), "Binomial")
        self.fits_shares = binomial or descends_from(model, "BinaryModel")
        self.classes = self._classes()
        self.says_regression = not (self.fits_shares or descends_from(model, "MNLogit", "OrderedModel"))
        if descends_from(model, "QuantReg"):
            self.meaning = Meaning("quantile", float(estimator.q))
        elif descends_from(model, "PHReg"):
            self.meaning = Meaning("survival", note=RISK)
        at = model.data.const_idx
        # Results that were saved without their data may have lost their names.
        names = model.exog_names or ["const" if n == at else f"x{n}" for n in range(len(estimator.params))]
        # An ordered model's cut points come after the columns, as does a count model's dispersion.
        width = getattr(model, "k_vars", None) or len(names) - getattr(model, "k_extra", 0)
        self.design_names = columns = [str(name) for name in names[:width]]
        self.constant = at if at is not None and not self.formula and columns[at] in _CONSTANTS else None
        self.columns = [name for at, name in enumerate(columns) if at != self.constant]
        self.had_offset = any(np.any(getattr(model, name, None)) for name in ("offset", "exposure"))
        if self.had_offset:
            self.notes = (
                "It was fitted with an offset or an exposure, which its predictions here leave out.",
            )

    @property
    def title(self) -> str:
        return f"statsmodels {type(self.model).__name__}"

    def _classes(self) -> Sequence[Any]:
        model = self.model
        if descends_from(model, "OrderedModel"):
            return list(model.labels)
        if descends_from(model, "MNLogit"):
            # Nothing public has them. Without this attribute, they come from model.classes.
            return [_level(name) for name in getattr(model, "_ynames_map", {}).values()]
        if not self.fits_shares:
            return ()
        if self.formula and not isinstance(model.endog_names, str):
            # A formula makes a column of each level of a text or boolean outcome, and fits the first.
            levels = [_level(name) for name in model.endog_names]
            return levels[::-1] if levels != list(model.endog_names) else ()
        return (0, 1) if model.endog is None or np.isin(model.endog, (0, 1)).all() else ()

    def names(self) -> list[str] | None:
        if not self.formula:
            return None if all(re.fullmatch(r"x\d+", name) for name in self.columns) else self.columns
        return self.variables_in(str(self.formula).partition("~")[2])

    def variables_in(self, part: str) -> list[str]:
        """The training columns that a part of the formula names."""
        found = ("".join(parts) for parts in re.findall(_VARIABLE, part))
        return [name for name in dict.fromkeys(found) if self.training is not None and name in self.training]

    def width(self) -> int:
        return len((self.names() or ()) if self.formula else self.columns)

    def inputs(self, width: int) -> Sequence[Input]:
        return [self._input(name) for name in self.names() or ()] if self.formula else [Input()] * width

    def _input(self, name: str) -> Input:
        column = pd.Series(self.training[name])
        declared = re.search(rf"""\bC\(\s*(Q\(\s*["']|`)?{re.escape(name)}["'`]?\s*[,)]""", str(self.formula))
        if column.dtype.kind in "fiu" and not declared:
            return Input()
        return (
            Input("unknown") if column.dtype.kind in "mM" else category(np.asarray(column.dropna().unique()))
        )

    def doubts(self, settings: ModelConfig, fed_directly: bool) -> list[Doubt]:
        return [self._require_fitted_scale, self._require_exposure]

    def _require_fitted_scale(self, model: Model, rows: AuditedRows) -> Model:
        """A formula such as `np.log(price) ~ a` predicts something other than the column that it names."""
        outcome = str(self.formula or "").partition("~")[0].strip()
        if model.classes or rows.y is None or rows.target not in self.variables_in(outcome):
            return model
        fitted, raw = self.model.endog, self.training[rows.target]
        if np.ndim(fitted) != 1 or raw.dtype.kind not in "fiu" or np.isin(fitted, raw).all():
            return model
        typical = np.nanmean(rows.y)
        if abs(typical - raw.mean()) < abs(typical - fitted.mean()):
            raise InputError(
                f"The model's formula predicts {outcome}, but data.target is '{rows.target}' itself. Add a column "
                f"that holds {outcome}, and name that as data.target."
            )
        return model

    def _require_exposure(self, model: Model, rows: AuditedRows) -> Model:
        """Its predict leaves out the offset that it was fitted with, and so gives a rate and not a count."""
        link = getattr(getattr(self.model, "family", None), "link", None)
        logarithmic = descends_from(link, "Log") or descends_from(self.model, "CountModel")
        if (
            model.classes
            or not (logarithmic and self.had_offset)
            or rows.y is None
            or rows.exposure is not None
        ):
            return model
        outcomes = rows.y[~np.isnan(rows.y)]
        if len(outcomes) and (outcomes % 1 == 0).all():
            raise InputError(
                "The model was fitted with an offset or an exposure, so it predicts a rate, but the target holds "
                "counts. Set data.exposure to the column of exposures (the offset, before its logarithm was taken)."
            )
        return model

    def interface(self) -> Any:
        if self.classes or descends_from(self.model, "MNLogit"):
            return SimpleNamespace(classes_=self.classes, predict_proba=self._predict)
        return SimpleNamespace(predict=self._predict)

    def _predict(self, X: Any) -> Any:
        if not self.formula:
            X = np.asarray(X, np.float64)
            X = X if self.constant is None else np.insert(X, self.constant, 1.0, axis=1)
        if descends_from(self.model, "PHReg"):
            return self.estimator.predict(exog=X, pred_type="lhr").predicted_values
        return self.estimator.predict(X)


def _level(name: Any) -> Any:
    """'paid' from a formula's 'status[paid]'."""
    return re.sub(r"^.*?\[(.*)\]$", r"\1", name) if isinstance(name, str) else name
