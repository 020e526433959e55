"""Judges a replay: what was reproduced, what differs, and what can't be compared."""

from collections.abc import Iterator, Sequence
from typing import Any

from audit.config.schema import Gate
from audit.errors import listing
from audit.record.replay.excuses import Excuse, following_figures, following_sections, revised
from audit.record.replay.pairing import NOTHING, Place, ValuePair, paired
from audit.record.verifying import Verification
from audit.sections.results import Results

_SHOWN = 3  # differences in each part of the results
# These describe the run and find nothing. The inputs are compared by their hashes.
_DESCRIPTIVE = (
    "format provenance presentation notes gaps model.file model.sha256 model.origin "
    "comparison.inputs comparison.settings comparison.libraries "
    "comparison.summary comparison.new comparison.models comparison.gaps data.values checks.cases.readable_name "
    "checks.alarm checks.since checks.news"
)
# A folder gains files that the filter rules out, and whoever replays a run needn't have them.
_OF_SOURCES = [
    f"data.{source}.{field}"
    for source in ("test", "train", "test.outcomes", "train.outcomes")
    for field in ("file", "sha256", "files", "selection", "unread_files", "unread_rows")
]


def compare_results(
    *,
    stored: dict[str, Any],
    recorded: Results,
    replayed: Results,
    gates: Sequence[Gate],
    left_out: Sequence[Excuse],
    found: Verification,
) -> None:
    """Adds to `found`.

    `stored` is results.json as it was written, without the defaults that loading it as `recorded` fills in.
    `left_out` is what couldn't be recomputed for lack of a file. The caller has said so.
    """
    declared = list(revised(recorded, replayed))
    uncompared = [
        Excuse("provenance", fields=[*_DESCRIPTIVE.split(), *_OF_SOURCES]),
        *left_out,
        *(excuse for excuse in declared if excuse.whole),
    ]
    every = list(paired(stored, _as_json(replayed, recorded), Place()))
    pairs = [pair for pair in every if not _excuse_for(pair, uncompared)]
    output_size = max([1.0, *(abs(example.output) for example in replayed.examples)])
    unequal = [pair for pair in pairs if not pair.agrees(output_size)]
    differing = [pair for pair in unequal if _counts(pair, recorded, replayed)]

    excuses = _with_what_follows(declared, recorded, replayed, gates, differing)
    failing = [pair for pair in differing if not _excuse_for(pair, excuses)]
    excused = [pair for pair in differing if _excuse_for(pair, excuses)]
    if failing:
        found.problems += _differences(failing, of=len(pairs))
    else:
        differ = {pair.place for pair in excused}
        numbers = [pair for pair in pairs if pair.is_number and pair.place not in differ]
        exact = all(pair.recorded == pair.replayed for pair in numbers)
        other = " other" if left_out or excused or any(excuse.whole for excuse in declared) else ""
        closeness = "exactly" if exact else "but for rounding"
        found.notes.append(f"Replay: all {len(numbers):,}{other} numbers were reproduced {closeness}.")
    found.notes += _not_comparable(excused, excuses, recorded.provenance.version)
    if not failing:
        found.notes += _other_verdicts(recorded, replayed, left_out)
        found.notes += _uncounted([pair for pair in unequal if not _excuse_for(pair, excuses)])


def _as_json(replayed: Results, recorded: Results) -> dict[str, Any]:
    """Its status is what the recorded checks add up to. They are compared one by one, and a new one can't count."""
    status = "fail" if any(check.fails_run for check in recorded.checks) else "pass"
    return replayed.model_dump(mode="json", by_alias=True) | {"status": status}


def _excuse_for(pair: ValuePair, excuses: Sequence[Excuse]) -> Excuse | None:
    return next((excuse for excuse in excuses if excuse.part_at(pair.place)), None)


def _counts(pair: ValuePair, recorded: Results, replayed: Results) -> bool:
    """Whether an unequal pair is a difference, and not just new wording or something added."""
    if pair.recorded is NOTHING:
        # Gates come from the config, so no later version adds one.
        return pair.place.field == "checks" and pair.replayed["kind"] == "gate"
    if not pair.is_wording:
        return True
    # Within one version, a sentence's numbers must match too. Integrity checks are exempt, since the residual
    # that they quote is only rounding.
    made, now = recorded.provenance, replayed.provenance
    judged = {check.code for check in replayed.checks if check.kind != "integrity"}
    of_check = pair.place.is_within("checks") and pair.place.entries[0] in judged
    same_program = (made.version, made.revisions) == (now.version, now.revisions)
    return of_check and same_program and pair.quotes_other_numbers


def _with_what_follows(
    declared: list[Excuse],
    recorded: Results,
    replayed: Results,
    gates: Sequence[Gate],
    differing: Sequence[ValuePair],
) -> list[Excuse]:
    if not declared:
        return []
    excuses = [*declared, *following_figures(recorded, replayed, gates, differing)]
    verdicts = {
        pair.place.entries[0]
        for pair in differing
        if pair.place.field == "checks.status" and _excuse_for(pair, excuses)
    }
    sections = {check.section for check in recorded.checks if check.code in verdicts}
    sections |= {excuse.section for excuse in declared if excuse.whole}
    return [*excuses, following_sections(recorded, replayed, sections)]


def _differences(failing: Sequence[ValuePair], of: int) -> Iterator[str]:
    by_part: dict[str, list[ValuePair]] = {}
    for pair in failing:
        by_part.setdefault(pair.place.keys[0], []).append(pair)
    yield f"Replay: {len(failing):,} of {of:,} values differ, in {listing(by_part, 20)}."
    for pairs in by_part.values():
        for pair in pairs[:_SHOWN]:
            yield f"{pair.place.path}: recorded {pair.recorded!s:.100}, replayed {pair.replayed!s:.100}"


def _not_comparable(excused: Sequence[ValuePair], excuses: Sequence[Excuse], version: str) -> Iterator[str]:
    whole = dict.fromkeys(excuse.section for excuse in excuses if excuse.whole)
    parts: dict[str, dict[str, set[str]]] = {}  # by section and part, the entries that it is limited to
    for pair in excused:
        excuse = _excuse_for(pair, excuses)
        assert excuse
        part, name = str(excuse.part_at(pair.place)), excuse.name_at(pair.place)
        names = parts.setdefault(excuse.section, {}).setdefault(part, set())
        if name and name not in part.split("."):
            names.add(name)
    if whole or parts:
        yield (
            "Replay: this version computes the following in another way, so it isn't comparable. "
            f"To replay it, use model-audit {version}."
        )
    yield from (f"  {section}: nothing of it can be compared" for section in whole)
    for section, named in parts.items():
        if section not in whole:
            texts = (
                f"{part} ({listing(sorted(names), 3)})" if names else part for part, names in named.items()
            )
            yield f"  {section}: {listing(texts, 10)}"


def _other_verdicts(recorded: Results, replayed: Results, left_out: Sequence[Excuse]) -> Iterator[str]:
    """A filed report still verifies, but its reader should know what this version would say."""
    before = {check.code: check.status for check in recorded.checks}
    lacking = {code for excuse in left_out for code in excuse.checks}
    changed = [
        f"{check.code} is {check.status} ({before.get(check.code, 'not')} in the run)"
        for check in replayed.checks
        if check.code not in lacking
        and check.status != before.get(check.code)
        and (check.code in before or check.status not in ("pass", "not_applicable"))
    ]
    if changed:
        fails = any(check.fails_run for check in replayed.checks if check.code not in lacking)
        ending = " A new audit would fail." if fails and recorded.status == "pass" else ""
        yield f"Replay: by this version's rules, {listing(changed, 20)}.{ending}"


def _uncounted(unequal: Sequence[ValuePair]) -> Iterator[str]:
    added = [
        pair.place.path
        for pair in unequal
        if pair.recorded is NOTHING and pair.place.keys[0] not in ("absences", "caps", "checks")
    ]
    if added:
        yield f"Replay: the run didn't record {listing(added, 5)}."
    if reworded := [pair.place.path for pair in unequal if pair.is_wording]:
        yield f"Replay: wording isn't compared. It differs in {listing(reworded, 3)}."
