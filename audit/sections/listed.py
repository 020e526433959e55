"""The one list of sections. They are computed and shown in this order."""

from importlib import import_module

from audit.sections.section import Section

SECTIONS: list[Section] = [
    import_module(f"audit.sections.{name}.section").SECTION
    for name in (
        "model",
        "data",
        "quality",
        "performance",
        "periods",
        "grades",
        "weak_spots",
        "challengers",
        "importance",
        "rates",
        "dependence",
        "interactions",
        "examples",
        "reconciliation",
        "segments",
        "cut_offs",
        "drift",
        "drivers",
        "stress",
        "reasons",
        "comparison",
        "checks",
        "frameworks",
        "methods",
        "provenance",
        "signoff",
    )
]
BY_NAME = {section.name: section for section in SECTIONS}
