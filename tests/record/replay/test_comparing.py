"""What fails a replay and what doesn't. The run is computed once, and each test edits the stored side."""

from dataclasses import replace

import pytest
from command_line import HTML_ONLY, call, stored
from stored_runs import full_project, named, replayed

from audit.record.stored import read_results
from audit.sections.listed import BY_NAME
from audit.sections.revision import Revision


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited")
    gates = [{"measure": "roc_auc", "min": 0.5}, {"measure": "psi", "max": 5}]
    report = HTML_ONLY | {"frameworks": ["sr-26-2"]}
    config = full_project(folder, baseline=None, gates=gates, waivers=[], report=report)
    assert call("run", config, "--out", folder / "run").status == 0
    return config, folder / "run"


@pytest.fixture
def run(audited):
    return stored(audited[1])


@pytest.fixture
def replay(audited, run, tmp_path, monkeypatch):
    results = read_results(audited[1])
    monkeypatch.setattr("audit.runs.replaying.compute_results", lambda *given, **options: results)
    return lambda: replayed(run, audited[0], tmp_path)


@pytest.fixture
def revise(monkeypatch):
    def add(name, revision):
        section = BY_NAME[name]
        monkeypatch.setitem(BY_NAME, name, replace(section, revisions=[*section.revisions, revision]))

    return add


def fail_gate(run, code):
    named(run["checks"], code).update(status="fail", fails_run=True)
    run["status"] = "fail"


def test_order_and_what_the_run_did_not_record_do_not_count(run, replay):
    run["checks"].remove(named(run["checks"], "data.levels"))
    for entries in (run["checks"], run["dependence"], run["importance"]["test"], run["caps"]):
        entries.reverse()
    run["evidence"]["segments"][0]["groups"].reverse()
    del run["evidence"]["drift"], run["dependence"][0]["ice_rows"], run["performance"]["ks"]
    problems, notes = replay()
    assert not problems and "reproduced exactly" in notes and "comparable" not in notes


def test_wording_does_not_count_but_is_pointed_out(run, replay):
    named(run["checks"], "gate.roc_auc")["message"] = "The AUC is high enough."
    run["model"]["notes"] = ["An old remark."]
    problems, notes = replay()
    assert not problems and "checks[gate.roc_auc].message" in notes


def other_number_in_sentence(run):
    check = named(run["checks"], "gate.roc_auc")
    check["message"] = check["message"].replace("is 0.", "is 0.9")


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda run: run["performance"]["roc_auc"].update(low=0.5), "performance.roc_auc.low"),
        (lambda run: run["performance"]["roc_auc"].update(low=None), "recorded None"),
        (lambda run: run["performance"].update(r2={"value": 1.0}), "replayed nothing"),
        (lambda run: named(run["dependence"], "debt")["average"].pop(), "dependence[debt].average"),
        (lambda run: named(run["importance"]["test"], "age").update(feature="sex"), "importance.test[sex]"),
        (lambda run: named(run["checks"], "data.drift").update(status="warn"), "checks[data.drift].status"),
        (lambda run: named(run["checks"], "data.drift").update(code="gone"), "checks[gone]"),
        (lambda run: run["checks"].remove(named(run["checks"], "gate.psi")), "checks[gate.psi]"),
        (lambda run: fail_gate(run, "gate.psi"), "checks[gate.psi].status"),
        (lambda run: run.update(status="fail"), "status: recorded fail"),
        (lambda run: run["frameworks"][0]["clauses"][0].update(coverage="computed"), ".coverage"),
        (lambda run: run["examples"][0]["reasons"].reverse(), ".reasons[0].factor"),
        (lambda run: run["data"]["test"].update(left_out={"no ID": 3}), "left_out"),
        (lambda run: run["data"]["test"].update(sha256="0" * 64), "audited data isn't the recorded file"),
        (other_number_in_sentence, "checks[gate.roc_auc].message"),
    ],
)
def test_a_changed_number_or_verdict_fails_and_so_does_what_is_gone(run, replay, edit, said):
    edit(run)
    problems, _ = replay()
    assert said in problems and "versions differ" not in problems


def test_a_failure_says_when_the_versions_differ(run, replay):
    run["provenance"]["version"] = "0.1.9"
    run["performance"]["roc_auc"]["value"] = 0.59
    assert "the versions differ. The run was made by model-audit 0.1.9" in replay()[0]


def test_a_revision_excuses_its_own_fields_and_entries_and_no_others(run, replay, revise):
    revise("dependence", Revision(["dependence.average"], names=lambda old, new: {"debt"}))
    revise("drift", Revision(["evidence.drift"], when=lambda old, new: new.model.task == "regression"))
    run["provenance"]["version"] = "0.1.9"
    named(run["dependence"], "debt")["average"][0] += 1
    problems, notes = replay()
    assert (
        not problems and "dependence: dependence.average (debt)" in notes and "use model-audit 0.1.9" in notes
    )

    named(run["dependence"], "debt")["share"][0] += 1
    named(run["dependence"], "age")["average"][0] += 1
    run["evidence"]["drift"]["score"]["noise"] += 1
    assert "3 of" in replay()[0]
    run["provenance"]["revisions"]["dependence"] += 1
    assert "4 of" in replay()[0]


def test_a_gate_and_the_status_follow_an_excused_figure_and_no_other(run, replay, revise):
    revise("performance", Revision(["performance.roc_auc"]))
    fail_gate(run, "gate.roc_auc")
    assert "checks[gate.roc_auc].status" in replay()[0]  # the figure is as it was

    run["performance"]["roc_auc"]["value"] = 0.4
    problems, notes = replay()
    assert not problems and "gate.roc_auc is pass (fail in the run)" in notes
    fail_gate(run, "gate.psi")
    assert "checks[gate.psi].status" in replay()[0]


@pytest.mark.parametrize("later", [False, True])
def test_a_section_of_which_nothing_can_be_compared(run, replay, revise, later):
    if later:
        run["provenance"]["revisions"]["drift"] += 1
    else:
        revise("drift", Revision())
    run["evidence"]["drift"]["score"]["psi"]["value"] = 9.0
    named(run["checks"], "data.drift")["status"] = "warn"
    fail_gate(run, "gate.psi")
    clauses = run["frameworks"][0]["clauses"]
    next(each for each in clauses if "drift" in each["sections"])["coverage"] = "supplied"
    problems, notes = replay()
    assert not problems and "drift: nothing of it can be compared" in notes
    run["performance"]["ks"]["value"] = 0.0
    assert "1 of" in replay()[0]


def test_a_config_that_only_lacks_the_examples_key_is_not_called_the_same(run, replay):
    run["provenance"]["config_sha256"] = "0" * 64
    assert "settings are the same" in replay()[1]
    run["provenance"]["config"] = run["provenance"]["config"].replace("examples: {highest: 1}\n", "")
    assert "keys or their values differ" in replay()[1]
