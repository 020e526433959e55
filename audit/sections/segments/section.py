"""What the segments section declares."""

from collections.abc import Callable, Sequence
from functools import partial

from audit.config.schema import Config
from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.results import Results
from audit.sections.section import Bearing, Finding, Section, Supply
from audit.sections.segments import checks
from audit.sections.segments.result import SEGMENTS_MEASURES, Segment, SegmentsResult
from audit.sections.segments.revisions import REVISIONS
from audit.sections.segments.tables import TABLES


def _measured_groups(segment: Segment, measures: Sequence[str]) -> int:
    return sum(
        any(key in group.measures and group.measures[key].value is not None for key in measures)
        for group in segment.groups
    )


def _by_group(*measures: str, protected: bool = False) -> Callable[[Results], bool]:
    """Whether some segment has two groups to set side by side."""
    return lambda results: any(
        _measured_groups(segment, measures) > 1
        for segment in results.evidence.segments
        if segment.protected or not protected
    )


def _figures(results: Results) -> dict[FigureKey, Estimate]:
    found: dict[FigureKey, Estimate] = {}
    for segment in results.evidence.segments:
        found |= {FigureKey(key): estimate for key, estimate in segment.overall.items()}
        for group in segment.groups:
            for key, estimate in group.measures.items():
                found[FigureKey(key, segment=tuple(segment.columns), group=group.own_name)] = estimate
    return found


def _findings(config: Config) -> list[Finding]:
    return [
        Finding(
            "protected.used",
            Bearing.PEOPLE,
            partial(checks.used, protected=config.protected),
            "Remove the input and retrain, or record the legal basis in a waiver.",
        ),
        Finding(
            "protected.proxy",
            Bearing.PEOPLE,
            partial(checks.proxy, protected=config.protected),
            "Justify the feature on its own merits, or try the model without it.",
        ),
        Finding(
            "segments.gap",
            Bearing.PEOPLE,
            checks.gap,
            "Compare the groups' outcomes and errors, and look for a model that does as well with a smaller gap.",
        ),
    ]


SECTION = Section(
    name="segments",
    title="Segments",
    result=SegmentsResult,
    measures=SEGMENTS_MEASURES,
    figures=_figures,
    compared=False,
    tables=TABLES,
    findings=_findings,
    supplies={
        "group_performance": Supply(
            "performance by group (segments)", _by_group("accuracy", "mae", "pinball_loss")
        ),
        "group_outcomes": Supply(
            "favourable rates by group (segments, model.adverse)", _by_group("favourable_rate")
        ),
        "protected_outcomes": Supply(
            "favourable rates by protected group (protected, model.adverse)",
            _by_group("favourable_rate", protected=True),
        ),
    },
    revisions=REVISIONS,
)
