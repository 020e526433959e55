"""A run's entry in its history."""

from collections.abc import Collection

from audit.config.schema import Gate
from audit.monitoring.cases import gravities
from audit.monitoring.entry import GateReading, IndexEntry, Raised, WaiverTerm
from audit.report import wording
from audit.report.headlines import headline_of
from audit.report.key_figures import figure_name
from audit.results.checks import Check
from audit.sections.figures import figures
from audit.sections.listed import SECTIONS
from audit.sections.results import Results
from audit.sections.segments.limits import WITHOUT_LABELS
from audit.text import fold
from audit.verdict.gate_figures import deciding_figure
from audit.verdict.gates import gates_of

_MOST_LABELS = 0.5  # with a smaller share of the rows labelled, the other labels may be still to come
# Keys that say where a period's rows are, or that change no figure.
_ROUTINE = (
    "data.path",
    "data.sql",
    "data.outcomes",
    "data.read",
    "about",
    "notes",
    "report",
    "time_limit",
    "title",
)


def index_entry(results: Results) -> IndexEntry:
    formats, profile = results.presentation.formats, results.evidence.test
    attention, gates = wording.attention(results), gates_of(results)
    return IndexEntry(
        name=results.provenance.name,
        title=results.title,
        created=results.provenance.created,
        status=results.status,
        verdict=wording.verdict(results),
        failed=[check.code for check in attention if check.fails_run],
        warnings=[check.code for check in attention if not check.fails_run and check.status != "waived"],
        page=next((f"report.{each}" for each in ("html", "pdf", "docx") if each in formats), "summary.md"),
        model_sha256=results.model.sha256,
        rows=results.data.test.rows_used,
        measures={key: found for section in SECTIONS for key, found in section.trends(results).items()},
        data_date=profile.data_date if profile else None,
        first_date=profile.period.first if profile and profile.period else None,
        varied=_varied(results),
        one_off=results.provenance.one_off,
        labelled=_labelled(results),
        gates=_readings(results, gates),
        raised={check.code: _raised(results, check, gates.get(check.code)) for check in attention},
        passed=[check.code for check in results.checks if check.status == "pass"],
        inapplicable=[check.code for check in results.checks if check.status == "not_applicable"],
        resolved=[check.code for check in results.checks if check.alarm == "resolved"],
        waivers=_waivers(results),
    )


def _varied(results: Results) -> list[str]:
    """The keys that --set changed, except routine ones. A filter gives one key for each column but the date."""
    typed, data = results.provenance.overridden, results.provenance.settings.get("data", {})
    keys = [key for key in typed if not key.startswith((*_ROUTINE, "data.where"))]
    if any(key.startswith("data.where") for key in typed):
        columns = (name for name in data.get("where") or {} if fold(name) != fold(data.get("date") or ""))
        keys += [f"data.where.{name}" for name in columns]
    return keys


def _labelled(results: Results) -> float:
    profile = results.evidence.test
    return round(profile.labelled / profile.rows, 6) if profile else 0


def _readings(results: Results, gates: dict[str, Gate]) -> dict[str, GateReading]:
    known = figures(results)
    return {
        check.code: GateReading(
            name=figure_name(gate, results),
            estimate=deciding_figure(gate, check, results, known),
            status=check.status,
            **gate.model_dump(exclude={"name", "inconclusive"}),
        )
        for check in results.checks
        if (gate := gates.get(check.code))
    }


def _raised(results: Results, check: Check, gate: Gate | None) -> Raised:
    of_labels = gate is not None and gate.measure in results.performance
    cases, unknown = gravities(check, gate, of_labels and _labelled(results) < _MOST_LABELS)
    return Raised(
        status=check.status,
        severity=check.severity,
        headline=headline_of(results, check),
        # The index has more readers than a report, so it says nothing of single rows.
        message="" if check.section == "examples" else check.message,
        cases=cases,
        unknown=unknown,
        judged=not (gate and unknown and _lacks_every_figure(results, gate, unknown)),
        since=check.since,
        new=check.alarm == "new",
    )


def _lacks_every_figure(results: Results, gate: Gate, unknown: Collection[str]) -> bool:
    """A gate that has no groups to name calls its one case after its measure."""
    return gate.measure in unknown or (not results.performance and gate.measure not in WITHOUT_LABELS)


def _waivers(results: Results) -> list[WaiverTerm]:
    """A renewed waiver takes the place of the old one."""
    given = sorted(results.provenance.settings.get("waivers", []), key=lambda waiver: waiver["expires"])
    latest = {(each["check"], each.get("case"), each.get("accepts")): each for each in given}
    return [
        WaiverTerm(check=check, case=case, owner=waiver["owner"], expires=waiver["expires"])
        for (check, case, _), waiver in latest.items()
    ]
