"""What the provenance section declares."""

from audit.sections.results import Results
from audit.sections.section import Section, Supply


def _hashed(results: Results) -> bool:
    return all(source.sha256 for source in (results.model, results.data.test, results.data.train) if source)


SECTION = Section(
    name="provenance",
    title="Provenance",
    required=True,
    supplies={
        "provenance": Supply("settings and software versions", lambda run: run.provenance.libraries),
        "input_hashes": Supply("hashes of the model and data files", _hashed),
    },
)
