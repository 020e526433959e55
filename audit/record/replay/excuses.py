"""The parts of a run that this version computes in another way, and the verdicts that follow from them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from audit.config.schema import Gate
from audit.record.replay.pairing import Place, ValuePair, paired
from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.figures import figures
from audit.sections.listed import BY_NAME
from audit.sections.results import Results, place_of
from audit.sections.segments.limits import gate_code
from audit.verdict.gate_figures import sections_behind

_LISTS_OF_CHECKS = ("checks", "comparison.checks")
# The sections whose part of results.json is written by the verdict, and so isn't a declared result.
_OWN_FIELDS = {"checks": ["checks", "status"], "frameworks": ["frameworks"], "model": ["model"]}


@dataclass(frozen=True)
class Excuse:
    """Places where a difference fails no replay. `fields`, `checks` and `names` are as in a Revision."""

    section: str
    fields: Sequence[str] = ()
    checks: Sequence[str] = ()
    names: Collection[str] | None = None
    whole: bool = False  # nothing of the section can be compared

    def part_at(self, place: Place) -> str | None:
        """The field or the check's code that covers the place, if any does."""
        if place.entries and any(map(place.is_within, _LISTS_OF_CHECKS)):
            code = place.entries[0]
            if any(code == each or (each.endswith(".") and code.startswith(each)) for each in self.checks):
                return code
        if self.names is None or self.name_at(place) is not None:
            return next(filter(place.is_within, self.fields), None)
        return None

    def name_at(self, place: Place) -> str | None:
        """Which of `names` the place is under."""
        return next((name for name in (*place.entries, *place.keys) if name in (self.names or ())), None)


def revised(recorded: Results, replayed: Results) -> Iterator[Excuse]:
    """What the sections declare to have changed since the run."""
    for name, number in recorded.provenance.revisions.items():
        section = BY_NAME.get(name)
        if section is None or number > section.revision:
            yield _whole_section(name, recorded)
            continue
        for revision in section.revisions[number - 1 :]:
            if not revision.when(recorded, replayed):
                continue
            names = revision.names(recorded, replayed) if revision.names else None
            if not (revision.fields or revision.checks):
                yield _whole_section(name, recorded)
            elif names is None or names:
                yield Excuse(name, fields=revision.fields, checks=revision.checks, names=names)


def _whole_section(name: str, recorded: Results) -> Excuse:
    result = BY_NAME[name].result if name in BY_NAME else None
    fields = [place_of(field) for field in result.model_fields] if result else []
    return Excuse(
        name,
        fields=[*fields, *_OWN_FIELDS.get(name, []), f"comparison.{name}"],
        checks=[check.code for check in recorded.checks if check.section == name],
        whole=True,
    )


def following_figures(
    recorded: Results, replayed: Results, gates: Sequence[Gate], differing: Sequence[ValuePair]
) -> Iterator[Excuse]:
    """Gates on figures that differ, and those figures' changes since the baseline.

    This lets nothing through: a figure that differs without an excuse of its own fails the replay.
    """
    before, now = figures(recorded), figures(replayed)
    moved = {key for key in before.keys() | now.keys() if not _same(before.get(key), now.get(key))}
    changes = [pair.place for pair in differing if pair.place.keys[0] == "comparison"]
    for gate in gates:
        of_change = gate.change and any(gate.measure in place.entries for place in changes)
        if of_change or any(_judges(gate, key) for key in moved):
            yield Excuse(sections_behind(gate)[0], checks=[gate_code(gate)])
    overall = {key.measure for key in moved if key == FigureKey(key.measure, scenario=key.scenario)}
    yield Excuse("comparison", fields=["comparison.measures", "comparison.details"], names=overall)
    of_parts = {name for key in moved for name in (key.feature, *key.segment) if name}
    yield Excuse("comparison", fields=["comparison.details", "comparison.ratios"], names=of_parts)


def _same(first: Estimate | None, second: Estimate | None) -> bool:
    pairs = paired(first and dict(first), second and dict(second), Place(keys=("figure",)))
    return all(pair.agrees(output_size=1) for pair in pairs)


def _judges(gate: Gate, key: FigureKey) -> bool:
    named = (gate.measure, gate.feature, set(gate.segment), gate.scenario)
    return (key.measure, key.feature, set(key.segment), key.scenario) == named


def following_sections(recorded: Results, replayed: Results, sections: Collection[str]) -> Excuse:
    """The clauses of the regulatory index that point to any of those sections."""
    indexes = [*recorded.frameworks, *replayed.frameworks]
    clauses = {each.clause for index in indexes for each in index.clauses if set(each.sections) & {*sections}}
    return Excuse("frameworks", fields=["frameworks.clauses"], names=clauses)
