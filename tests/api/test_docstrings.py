"""Everything public documents its parameters, and has an example that runs."""

import dataclasses
import doctest
import inspect
import re

import pytest

import audit
from audit.api.dependence import PartialDependence, TwoWayDependence
from audit.api.explanation import Explanation
from audit.api.importance import PermutationImportance
from audit.api.interactions import Interactions
from audit.api.running import AuditRun

EXPORTED = [getattr(audit, name) for name in audit.__all__ if name != "__version__"]
RESULTS = [AuditRun, Explanation, PartialDependence, PermutationImportance, Interactions, TwoWayDependence]
METHODS = [
    member
    for owner in filter(inspect.isclass, [*EXPORTED, *RESULTS])
    for name, member in vars(owner).items()
    if inspect.isfunction(member) and not name.startswith("_") and member.__module__.startswith("audit")
]


def each(things):
    return pytest.mark.parametrize("public", things, ids=lambda public: public.__qualname__)


def entries(public, heading):
    """The names under a heading, of those that have both a type and a description."""
    section = re.search(rf"^{heading}\n-+\n(.*?)(\n\n|\Z)", inspect.getdoc(public), re.DOTALL | re.MULTILINE)
    return re.findall(r"^\*?(\w+) : .+\n    \S", section[1], re.MULTILINE) if section else []


@each([*EXPORTED, *METHODS])
def test_every_parameter_is_documented_in_order(public):
    signature = inspect.signature(public.__init__ if inspect.isclass(public) else public)
    assert entries(public, "Parameters") == [name for name in signature.parameters if name != "self"]
    assert ("\nReturns\n" in inspect.getdoc(public)) == (signature.return_annotation is not None)


@each(list(filter(dataclasses.is_dataclass, RESULTS)))
def test_every_field_is_documented(public):
    assert entries(public, "Attributes") == [field.name for field in dataclasses.fields(public)]


@each([*EXPORTED, *RESULTS, *METHODS])
def test_the_example_runs(public, tmp_path, monkeypatch):
    if public is Explanation.to_shap:
        pytest.importorskip("shap")
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(public), {}, public.__qualname__, None, 0)
    ended = doctest.DocTestRunner(verbose=False).run(example)
    assert ended.attempted
    assert not ended.failed
