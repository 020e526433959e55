"""Mistakes in gates, waivers, segments and frameworks, found before anything slow runs."""

from collections.abc import Iterator

from audit.checks import integrity
from audit.checks.findings import findings_for
from audit.checks.frameworks import read_framework
from audit.checks.gates import gate_code
from audit.config.schema import Config, Gate
from audit.data.dataset import Dataset
from audit.data.references import segment_columns
from audit.errors import InputError, listing, suggest
from audit.methods.grouping import MOST_GROUPS, cross, find_group, group_columns, segment_specs
from audit.results.measures import GROUP_MEASURES, MEASURES

OF_A_FEATURE = ("psi", "missing", "importance")

Problems = Iterator[tuple[str, str]]  # the config's key, and what is wrong


def gate_problems(config: Config) -> Problems:
    codes = [gate_code(gate) for gate in config.gates]
    for index, gate in enumerate(config.gates):
        for key, message in _gate_problems(gate, config):
            yield f"gates.{index}.{key}", message
        if codes.index(codes[index]) < index:
            yield f"gates.{index}", f"Two gates have the code {codes[index]}. Give one its own name."


def _gate_problems(gate: Gate, config: Config) -> Problems:
    key = gate.measure
    if gate.change and config.baseline is None:
        yield "change", "A gate on a change needs an earlier run. Set baseline."
    if key not in MEASURES:
        yield "measure", f"'{key}' isn't a reported measure.{suggest(key, MEASURES)}"
        return
    if gate.feature is None:
        if key in OF_A_FEATURE and key != "psi":
            yield "measure", f"{key} is a measure of one feature. Add feature."
    elif key not in OF_A_FEATURE:
        yield "feature", f"Only {listing(OF_A_FEATURE)} are measured by feature. Remove this key."
    segments = [spec.columns for spec in segment_specs(config)]
    if not gate.segment:
        if key.endswith("_ratio"):
            yield "measure", f"{key} compares groups. Add segment."
    elif key not in GROUP_MEASURES:
        yield "segment", f"{key} isn't measured by group.{suggest(key, GROUP_MEASURES)}"
    elif set(gate.segment) not in map(set, segments):
        wanted = ", ".join(gate.segment)
        nearest = suggest(wanted, map(", ".join, segments))
        yield "segment", f"'{wanted}' isn't under segments or protected. Add it there.{nearest}"
    if MEASURES[key].share and any(abs(limit or 0) > 1 for limit in (gate.min, gate.max)):
        yield "measure", f"{key} runs from 0 to 1. Write 80% as 0.8."


def waiver_problems(config: Config) -> Problems:
    codes = [*findings_for(config), *map(gate_code, config.gates)]
    for index, waiver in enumerate(config.waivers):
        key, code = f"waivers.{index}.check", waiver.check
        if code in integrity.CODES:
            yield key, f"{code} is an integrity check, which can't be waived. Remove the waiver."
        elif code not in codes:
            yield key, f"No check of this config has the code '{code}'.{suggest(code, codes)}"


def framework_problems(config: Config) -> Problems:
    for index, name in enumerate(config.report.frameworks):
        try:
            read_framework(name)
        except InputError as error:
            yield f"report.frameworks.{index}", str(error)


def segment_problems(config: Config, test: Dataset | None) -> Problems:
    if test is None or test.segments is None or not set(segment_columns(config)) <= set(test.segments):
        return
    columns, specs = group_columns(test.segments, config), segment_specs(config)
    for index, spec in enumerate(specs):
        key = f"segments.{index}" if index < len(config.segments) else "protected"
        names, name = cross([columns[column] for column in spec.columns]).names, ", ".join(spec.columns)
        if any(set(earlier.columns) == set(spec.columns) for earlier in specs[:index]):
            # Two cuts of one column would also let a reader isolate the rows between their edges.
            yield key, f"'{name}' is a segment twice. Keep one."
        elif len(names) > MOST_GROUPS:
            yield (
                key,
                f"'{name}' has {len(names):,} groups; the limit is {MOST_GROUPS:,}. Use a coarser column.",
            )
        elif spec.reference is not None and find_group(spec, names, config) is None:
            known = listing(f"'{each}'" for each in names)
            yield f"{key}.reference", f"'{name}' has no group '{spec.reference}'. It has {known}."
