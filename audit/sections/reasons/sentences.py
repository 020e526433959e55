"""The sentences of the reasons section."""

from audit.charts.text import Label
from audit.errors import listing
from audit.results.numbers import counted, fixed, percent
from audit.sections.prose import joined
from audit.sections.reasons.proxy_marks import proxies_among, proxies_behind, proxy_note
from audit.sections.reasons.result import ReasonCount, ReasonsSummary
from audit.sections.results import Results

__all__ = [
    "proxies_among",
    "proxies_behind",
    "proxy_note",
    "reason_features",
    "reasons_are_worded",
    "reasons_lead",
    "reasons_notes",
]


def commonest_reason(results: Results) -> str:
    reasons = results.reasons
    if not reasons or not reasons.counts:
        return ""
    share = max(count.first for count in reasons.counts)
    texts = [f"“{count.text}”" for count in reasons.counts if count.first == share]
    opening = f"reasons are {listing(texts)}, each" if texts[1:] else f"reason is {texts[0]},"
    weighted = ", by weight" if results.data.weight else ""
    explained = counted(reasons.explained_rows)
    return f"The commonest first {opening} in {percent(share, 0)} of the {explained} explained{weighted}."


def reason_features(count: ReasonCount, label: Label, most: int) -> str:
    return listing(map(label, count.features), most)


def reasons_are_worded(reasons: ReasonsSummary, label: Label) -> bool:
    """Whether any reason is more than its feature's name."""
    return any([count.text] != list(map(label, count.features)) for count in reasons.counts)


def reasons_lead(results: Results, reasons: ReasonsSummary, label: Label) -> str:
    audited, verb = (
        counted(results.data.test.rows_used, "audited row"),
        "has" if reasons.adverse_rows == 1 else "have",
    )
    protected = "; ".join(
        f"{label(name)} for {counted(rows, 'row')}" for name, rows in reasons.protected.items() if rows
    )
    return joined(
        f"{counted(reasons.adverse_rows)} of the {audited} {verb} an adverse decision.",
        commonest_reason(results),
        protected and f"Features that are or carry protected columns are among the reasons: {protected}.",
    )


def reference_name(reasons: ReasonsSummary) -> str:
    rows, everyone = counted(reasons.reference_rows, "row"), reasons.reference == "all"
    if reasons.whole_reference:
        return f"all the audited data ({rows})" if everyone else f"the {rows} accepted nearest the cut-off"
    return f"{rows} drawn from {'all the audited rows' if everyone else 'those accepted nearest the cut-off'}"


def reasons_notes(results: Results, reasons: ReasonsSummary) -> list[str]:
    by = "interventional SHAP against" if reasons.mean_points is None else "their points against the mean of"
    notes = [
        f"A decision's reasons are up to {counted(reasons.top, 'factor')} that count most against it, "
        f"by {by} {reference_name(reasons)}."
    ]
    if reasons.mean_points is not None:
        weighted = "weighted " if results.data.weight else ""
        notes.append(f"Those rows' {weighted}mean score is {fixed(reasons.mean_points, 1)} points.")
    if reasons.of == "prediction":
        notes.append("They are of the prediction itself, on the input columns.")
    if reasons.uncertain_rows is not None:
        notes.append(
            f"The values are estimates. For {counted(reasons.uncertain_rows)} of the "
            f"{counted(reasons.explained_rows, 'row')} explained, the choice or order of the reasons is within "
            "their errors, so another seed could change it."
        )
    if results.data.weight:
        notes.append(f"The shares are weighted by {results.data.weight}.")
    if reasons.without_reason:
        notes.append(f"No factor counts against {counted(reasons.without_reason, 'explained row')}.")
    return notes
