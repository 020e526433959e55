"""Rules of the source's layout that neither Ruff nor the import contract can state."""

import ast
from collections import defaultdict
from pathlib import Path

import audit

SOURCE = Path(audit.__file__).parent


def test_no_two_classes_share_a_name():
    files = defaultdict(list)
    for path in SOURCE.rglob("*.py"):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef):
                files[node.name].append(path.relative_to(SOURCE).as_posix())
    assert len(files) > 100
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}
