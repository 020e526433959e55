"""skops files, which load only the types that are trusted."""

import io
import json
import re
import zipfile
from collections.abc import Sequence
from typing import Any

from audit.errors import InputError, listing
from audit.models.pickles import missing_module, require_same_sklearn

MAX_UNPACKED_BYTES = 16 * 2**30

# Beyond skops's own list. Each of these only holds fitted numbers or settings: none runs, reads or fetches
# anything when it is rebuilt.
REVIEWED = frozenset(
    """
    numpy.dtype
    """.split()
)


def load_skops(content: bytes, name: str, trusted: Sequence[str]) -> Any:
    import skops.io

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "schema.json" not in archive.namelist():
            raise InputError(
                f"{name} is a zip archive but not a skops file. Unpack it and give the model's file."
            )
        if (size := sum(entry.file_size for entry in archive.infolist())) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to {size:,} bytes, and the limit is {MAX_UNPACKED_BYTES:,}.")
        saved = re.search(rb'"_sklearn_version": \{[^{}]*?"content": ("[^,]*")', archive.read("schema.json"))
    if saved:
        require_same_sklearn(json.loads(json.loads(saved[1])), name)
    needed = skops.io.get_untrusted_types(data=content)
    if unknown := sorted(set(needed) - REVIEWED - set(trusted)):
        raise InputError(
            f"{name} holds types that aren't on the reviewed list: {listing(unknown, 50)}. Loading them may run "
            "their code. If you trust them, list them under model.trusted."
        )
    try:
        return skops.io.loads(content, trusted=needed)
    except ModuleNotFoundError as error:
        raise InputError(missing_module(error.name or "", name)) from error
