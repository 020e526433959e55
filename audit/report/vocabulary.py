"""Everything that templates know as `say`, `charts` and `ui`.

Users' templates are stored with their runs and must render in every later version. So once a name in these lists or
in a section's `__all__` has been released, never remove it or change what it takes.
"""

from types import ModuleType
from typing import Any

from audit.report import entries, first_page, key_figures, layout, outline, settings, wording
from audit.report.index import trends
from audit.report.notes import opinion, placing
from audit.sections import cuts, naming, prose
from audit.sections import wording as names
from audit.sections.listed import SECTIONS

UI = (
    "absent", "caption", "checks", "detail", "elsewhere", "estimate", "facts", "figure", "figures",
    "first_of", "lead", "more", "note", "panels", "paragraph", "see", "sentences", "status", "table", "top_rows",
)  # fmt: skip
_SHARED: dict[ModuleType, str] = {
    names: (
        "SAMPLES SOURCES UNITS all_clear cut_off_text measure_name metric_change outcome_figure outcome_name "
        "score_name"
    ),
    wording: (
        "RUN_STATUSES STATUSES attention decision_facts individual_rows ordered_checks status_word "
        "summary_facts rest_of_tally tally tally_sentence verdict"
    ),
    entries: "entries is_cited limits_met needs_attention reviewers_entries",
    first_page: "contents_fit decides first_facts fitted_entries",
    key_figures: "key_figures key_figures_note",
    outline: "in_columns only_listed parts",
    opinion: "opinion_byline opinion_opening",
    placing: "finding_headline follow_up remarks_elsewhere remarks_on reviewers_tally",
    cuts: "cut cut_cases cut_groups cut_ratios first_of",
    naming: "class_name class_phrase",
    prose: "capital",
    layout: "columns figure_parts measure_columns panel_rows",
    settings: "settings",
}


def _with_the_sections(module: str, shared: dict[str, Any]) -> dict[str, Any]:
    found = dict(shared)
    for section in SECTIONS:
        offered = section.offered(module)
        if taken := offered.keys() & found.keys():
            raise ValueError(f"The {section.name} section's {module} repeat the names {sorted(taken)}.")
        found |= offered
    return found


SAY = _with_the_sections(
    "sentences",
    {name: getattr(module, name) for module, listed in _SHARED.items() for name in listed.split()},
)
CHARTS = _with_the_sections("charts", {"trends": trends.trends})
