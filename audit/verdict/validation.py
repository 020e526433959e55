"""Mistakes in gates, waivers, segments and frameworks, found before anything slow runs."""

from audit.config.messages import Problems
from audit.config.schema import Config, Gate, Waiver
from audit.errors import InputError, listing, suggest
from audit.results.measures import MEASURES
from audit.sections.listed import BY_NAME, SECTIONS
from audit.sections.reconciliation import checks as integrity
from audit.sections.section import Need
from audit.sections.segments.grouping import segment_specs
from audit.sections.segments.limits import gate_code, room
from audit.sections.segments.result import GROUP_MEASURES
from audit.sections.stress.result import SHARED_MEASURES, STRESS_MEASURES
from audit.verdict.findings import findings_for
from audit.verdict.frameworks import read_framework
from audit.verdict.gate_figures import sections_behind


def skip_problems(config: Config) -> Problems:
    allowed = [section.name for section in SECTIONS if not section.required]
    for index, name in enumerate(config.skip):
        if name not in allowed:
            problem = "is in every audit" if name in BY_NAME else "isn't a section"
            yield (
                f"skip.{index}",
                f"'{name}' {problem}. Those that can be skipped are {listing(allowed, 40)}.",
            )


def gate_problems(config: Config) -> Problems:
    codes = [gate_code(gate) for gate in config.gates]
    for index, gate in enumerate(config.gates):
        for key, message in _gate_problems(gate, config):
            yield f"gates.{index}.{key}", message
        if codes.index(codes[index]) < index:
            yield f"gates.{index}", f"Two gates have the code {codes[index]}. Give one its own name."


def gates_needing_a_model(config: Config) -> Problems:
    for index, gate in enumerate(config.gates):
        for name in sections_behind(gate) if gate.measure in MEASURES else ():
            if Need.MODEL in BY_NAME[name].needs:
                yield (
                    f"gates.{index}.measure",
                    f"This gate needs the {name} section, and so the model. Set model.path, or remove the gate.",
                )


def _gate_problems(gate: Gate, config: Config) -> Problems:
    key = gate.measure
    if gate.change and config.baseline is None:
        yield "change", "A gate on a change needs an earlier run. Set baseline."
    if key not in MEASURES:
        yield "measure", f"'{key}' isn't a reported measure.{suggest(key, MEASURES)}"
        return
    for name in sections_behind(gate):
        if name in config.skip:
            yield (
                "measure",
                f"This gate needs the {name} section, which is under skip. Remove one or the other.",
            )
    if gate.feature is None and MEASURES[key].of_feature == "always":
        yield "measure", f"{key} is a measure of one feature. Add feature."
    elif gate.feature is not None and MEASURES[key].of_feature == "never":
        by_feature = sorted(name for name, measure in MEASURES.items() if measure.of_feature != "never")
        yield "feature", f"Only {listing(by_feature)} are measured by feature. Remove this key."
    yield from _scenario_problems(gate, config)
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


def _scenario_problems(gate: Gate, config: Config) -> Problems:
    key, name, measured = gate.measure, gate.scenario, [*SHARED_MEASURES, *STRESS_MEASURES]
    if name is None:
        if key in STRESS_MEASURES:
            yield "measure", f"{key} is a measure of a scenario. Add scenario."
    elif name not in config.scenarios:
        yield "scenario", f"'{name}' isn't under scenarios.{suggest(name, config.scenarios)}"
    elif key not in measured:
        yield "measure", f"{key} isn't measured under a scenario. Those that are: {listing(measured, 20)}."


def waiver_problems(config: Config) -> Problems:
    gates = {gate_code(gate): gate for gate in config.gates}
    codes = [*findings_for(config), *gates]
    for index, waiver in enumerate(config.waivers):
        key, code = f"waivers.{index}.check", waiver.check
        if code in integrity.CODES:
            yield key, f"{code} is an integrity check, which can't be waived. Remove the waiver."
        elif code not in codes:
            yield key, f"No check of this config has the code '{code}'.{suggest(code, codes)}"
        else:
            for part, message in _scope_problems(waiver, gates.get(code)):
                yield f"waivers.{index}.{part}", message


def _scope_problems(waiver: Waiver, gate: Gate | None) -> Problems:
    if gate and not gate.segment and waiver.case not in (None, gate.measure):
        yield "case", f"{waiver.check} has no segment, so it has only one case. Remove this key."
    if waiver.accepts is None:
        return
    if gate is None:
        yield "accepts", f"Only a gate has a value to accept. To narrow a waiver of {waiver.check}, use case."
    elif gate.measure in MEASURES and MEASURES[gate.measure].share and abs(waiver.accepts) > 1:
        yield "accepts", f"{gate.measure} runs from 0 to 1. Write 80% as 0.8."
    elif room(gate, waiver.accepts) > 0:
        yield "accepts", "It is inside the gate's limits. Give the worst value beyond them that is accepted."


def framework_problems(config: Config) -> Problems:
    for index, name in enumerate(config.report.frameworks):
        try:
            read_framework(name)
        except InputError as error:
            yield f"report.frameworks.{index}", str(error)
