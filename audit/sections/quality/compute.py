"""Each feature's codes, blanks and outliers, with what they mean for the scores and the outcomes."""

from collections.abc import Iterator, Mapping

import numpy as np

from audit.arrays import Bools, Floats
from audit.results.absence import Absence
from audit.sections.codes import special_codes
from audit.sections.privacy.stored import masked_columns
from audit.sections.quality.contrasts import Contrasts
from audit.sections.quality.outliers import FEWEST_VALUES, FarValues, far_values, sizes_of
from audit.sections.quality.probes import Probes
from audit.sections.quality.result import (
    Blanks,
    Contrast,
    Kind,
    Outliers,
    ProbeCap,
    Quality,
    QualityResult,
    SpecialCode,
)
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import ModelSubject, Subject
from audit.stats.columns import is_number

_FEWEST_CODED = 3  # features, for a row to be made of codes
_EXTRAPOLATED = 0.5  # standard deviations of the score


def compute(subject: Subject, results: Results) -> Computed | Absence:
    X = subject.test.data.X
    features = [name for name in X if name not in results.model.dropped]
    if not features:
        reason = "No input was examined, as data.features lists none."
        return Absence(part="quality", cause="not_asked", reason=reason)
    examiner = _Examiner(subject, steady=not results.model.unsteady)
    numbers = [name for name in features if is_number(X[name])]
    codes, blanks = examiner.codes(numbers), examiner.blanks(features)
    sized = [name for name in numbers if len(sizes_of(examiner.amounts(name))) >= FEWEST_VALUES]
    quality = Quality(
        codes=codes,
        only_codes=examiner.only_codes(numbers),
        blanks=blanks,
        outliers=examiner.outliers(sized),
        searched=numbers,
        sized=sized,
        probe_caps=examiner.probe_caps,
    )
    return Computed(QualityResult(quality=quality))


class _Examiner:
    def __init__(self, subject: Subject, steady: bool) -> None:
        self.subject, self.X, self.report = subject, subject.test.data.X, subject.config.report
        self.known, self.contrasts = subject.once(special_codes), Contrasts(subject)
        self.probes = Probes(subject) if isinstance(subject, ModelSubject) else None
        self.masked = subject.once(masked_columns)
        self.steady = steady  # a model that scores at random would seem to have a slope everywhere
        self.probe_caps: dict[Kind, ProbeCap] = {}

    def _to_probe(self, kind: Kind, candidates: Mapping[str, Bools]) -> set[str]:
        chosen = self.probes.affordable(candidates) if self.probes else set(candidates)
        if len(chosen) < len(candidates):
            self.probe_caps[kind] = ProbeCap(features=len(chosen), of=len(candidates))
        return chosen

    def amounts(self, name: str, side: str = "test") -> Floats:
        """The feature's values, with NaN in place of its codes."""
        values = self.subject.side(side).data.X[name].to_numpy(np.float64)
        return (
            np.where(np.isin(values, list(self.known[name])), np.nan, values)
            if name in self.known
            else values
        )

    def codes(self, numbers: list[str]) -> list[SpecialCode]:
        coded = {
            name: np.logical_or.reduce(rows)
            for name in numbers
            if (rows := [rows for _, _, rows in self._common_codes(name)])
        }
        probed = self._to_probe("codes", coded) if self.steady else set()
        return [code for name in coded for code in self._codes(name, probe=name in probed)]

    def _common_codes(self, name: str) -> Iterator[tuple[float, str | None, Bools]]:
        for code, meaning in self.known.get(name, {}).items():
            rows = self.X[name].to_numpy() == code
            if rows.sum() >= self.report.min_group:
                yield code, meaning, rows

    def _codes(self, name: str, probe: bool) -> Iterator[SpecialCode]:
        redacted, train = name in self.masked, self.subject.train
        for code, meaning, rows in self._common_codes(name):
            yield SpecialCode(
                feature=name,
                value=None if redacted else code,
                declared=meaning is not None,
                meaning=None if redacted else meaning,
                rows=rows.sum(),
                share=self._share(rows),
                contrast=self.contrasts.of(name, rows),
                new=bool(train and not (train.data.X[name] == code).any()),
                as_amount=self._as_amount(name, code) if probe else None,
            )

    def _as_amount(self, name: str, code: float) -> float | None:
        sides = ["test", "train"] if self.subject.train else ["test"]
        amounts = np.concatenate([self.amounts(name, side) for side in sides])
        amounts = amounts[np.isfinite(amounts)]
        if not (self.probes and len(amounts)) or amounts.min() < code < amounts.max():
            return None
        return self.probes.as_amount(name, code, nearest=float(np.clip(code, amounts.min(), amounts.max())))

    def only_codes(self, numbers: list[str]) -> int:
        coded = [name for name in numbers if name in self.known]
        if len(coded) < _FEWEST_CODED:
            return 0
        rows = np.arange(len(self.X))
        for name in numbers:
            values = self.X[name].to_numpy(np.float64)[rows]
            rows = rows[np.isnan(values) | np.isin(values, list(self.known.get(name, ())))]
        count = int((self.X[coded].iloc[rows].notna().sum(axis=1) >= _FEWEST_CODED).sum())
        return count if count >= self.report.min_group else 0

    def blanks(self, features: list[str]) -> list[Blanks]:
        found = list(filter(None, map(self._blanks, features)))
        strong = {
            each.feature: each.contrast for each in found if each.contrast and each.contrast.outcome_gap >= 1
        }
        probed = self._to_probe("blanks", {name: self.X[name].isna().to_numpy() for name in strong})
        leans = {name: self._lean(name, contrast) for name, contrast in strong.items() if name in probed}
        return [each.model_copy(update={"lean": leans.get(each.feature)}) for each in found]

    def _blanks(self, name: str) -> Blanks | None:
        rows = self.X[name].isna().to_numpy()
        if rows.sum() < self.report.min_group or rows.all():
            return None
        contrast = self.contrasts.of(name, rows)
        return Blanks(feature=name, rows=rows.sum(), share=self._share(rows), contrast=contrast)

    def _lean(self, name: str, found: Contrast) -> float:
        """Without a model, the gap in scores is all that there is to go by."""
        assert found.outcome and found.other_outcome
        if self.probes:
            raised = self.probes.of_blank(name, found.label)
        else:
            raised = (found.score - found.other_score) / (found.score_deviation or np.inf)
        higher = (found.outcome.value or 0) > (found.other_outcome.value or 0)
        return raised if higher != self.subject.test.policy.falling else -raised

    def outliers(self, sized: list[str]) -> list[Outliers]:
        found = {
            name: far for name in sized if (far := far_values(self.amounts(name), self.report.min_group))
        }
        probed = self._to_probe("outliers", {name: far.rows for name, far in found.items()})
        return [self._outliers(name, far, probe=name in probed) for name, far in found.items()]

    def _outliers(self, name: str, far: FarValues, probe: bool) -> Outliers:
        moved = self.probes.of_size(name, far.rows, far.usual) if self.probes and probe else 0.0
        return Outliers(
            feature=name,
            rows=far.rows.sum(),
            percentile=far.percentile,
            times=None if name in self.masked else far.times,
            contrast=self.contrasts.of(name, far.rows),
            extrapolated=moved >= _EXTRAPOLATED if probe else None,
        )

    def _share(self, rows: Bools) -> float:
        return float(np.average(rows, weights=self.subject.test.data.weight))
