"""A library is named in its own folder and in the registry, and nowhere else."""

import ast
import re
from pathlib import Path

import audit
from audit.models.libraries.registry import LIBRARIES

SOURCE = Path(audit.__file__).parent
FOLDERS = SOURCE / "models" / "libraries"
# scikit-learn is left out, since its interface is the one that the audit speaks to every model.
GUESTS = [name for name in LIBRARIES if name != "sklearn"]
CLASS_PREFIXES = {"xgboost": "XGB", "lightgbm": "LGBM"}


def code_words(path):
    """Names, imports and strings, apart from sentences."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        for field in ("id", "attr", "name", "module", "arg", "value"):
            word = getattr(node, field, None)
            if isinstance(word, str) and not re.search(r"\b[a-z]+ [a-z]+\b", word):
                yield word


def test_no_other_code_names_a_library():
    found = []
    for path in set(SOURCE.rglob("*.py")) - {FOLDERS / "registry.py"}:
        words = " ".join(code_words(path))
        for name in GUESTS:
            spellings = f"{name}|{CLASS_PREFIXES.get(name, name)}"
            if FOLDERS / name not in path.parents and re.search(spellings, words, re.IGNORECASE):
                found.append((name, path))
    assert found == []


def test_every_folder_is_registered_and_has_its_readers():
    assert {path.parent.name for path in FOLDERS.glob("*/__init__.py")} == set(LIBRARIES)
    for name, library in LIBRARIES.items():
        assert all((FOLDERS / name / f"{reader}.py").exists() for reader in library.submodules)
