"""A replay reads the files that the run read, whatever their folders have gained since."""

import re
from collections.abc import Collection
from pathlib import Path

from audit.config.paths import names_one_file
from audit.config.public_sources import masked_file
from audit.config.schema import SOURCE_KEYS, Config
from audit.data.loading.tables import ChosenFiles
from audit.data.sources.data_file import DataFile
from audit.data.sources.file_lists import ListedFile, list_files
from audit.errors import InputError
from audit.record.verifying import Verification
from audit.results.inputs import SOURCE_NAMES, Source
from audit.results.numbers import counted
from audit.results.origin import joint_sha256
from audit.sections.results import Results
from audit.text import escaped

_NUMBERED = re.compile(r" \(\d+\)$")  # tells apart names that masking made alike


def recorded_files(config: Config, recorded: Results, found: Verification) -> ChosenFiles:
    chosen: ChosenFiles = {}
    for key in SOURCE_KEYS:
        role, paths = "data" if key == "path" else key, config.data.source(key).path
        read = recorded.data.sources.get(role)
        if not (read and paths) or names_one_file(paths):
            continue
        try:
            present = list_files(paths, may_be_empty=True)
        except InputError:  # reading the source reports it, with the config's line
            continue
        names, title = _recorded_names(present, read, config.report.redact), SOURCE_NAMES[role].lower()
        # If none of them is here, the replay reads what there is and says that it differs.
        if names or read.sha256 == joint_sha256({}):
            chosen[key] = names
            if (gained := len(present) - len(names) - read.unread_files) > 0:
                found.notes.append(
                    f"Replay: it left out {counted(gained, 'file')} of the {title} that the run didn't have."
                )
        if (lacking := len(read.files) - len(names)) > 0:
            found.problems.append(
                f"Replay: the {title} lacks {counted(lacking, 'file')} that manifest.json lists."
            )
    return chosen


def _recorded_names(
    present: Collection[ListedFile], read: Source, redact: Collection[str]
) -> dict[Path, str]:
    """Those that the run read, each with the name that it had then, unmasked."""
    recorded = {*read.files, *(_NUMBERED.sub("", name) for name in read.files)}
    names = {}
    for path, present_name, _ in present:
        endings = (escaped("/".join(path.parts[start:])) for start in range(1, len(path.parts)))
        # Masked names match many endings, so the name that the file has now is tried first.
        tried = (present_name, *endings) if redact else endings
        if name := next((each for each in tried if masked_file(each, redact) in recorded), None):
            names[path] = name
    if len(names) > len(read.files):  # a newer file has the name of an older one
        hashes = set(read.files.values())
        return {path: name for path, name in names.items() if DataFile(path).sha256 in hashes}
    return names
