"""Prints the rates as Markdown. Run `make findings`, or `python -m study --help` in tests/."""

from argparse import ArgumentParser
from collections import Counter

from joblib import Parallel, delayed

from study.sound import sound_trial
from study.trials import defects


def raised(seed):
    """The code and severity of each finding on one sound model."""
    checks = sound_trial(seed).audited().checks
    return [(check.code, check.severity) for check in checks if check.severity]


def false_alarms(seeds, each):
    reports = each(delayed(raised)(seed) for seed in seeds)
    fired = Counter(code for report in reports for code, _ in report)
    grave = [{code for code, severity in report if severity != "low"} for report in reports]
    print(f"| Finding | Of {len(seeds)} sound models | Medium or high |\n|---|---|---|")
    for code, count in sorted(fired.items()):
        print(f"| `{code}` | {count} | {sum(code in codes for codes in grave)} |")
    print(f"| Any | {sum(map(bool, reports))} | {sum(map(bool, grave))} |\n")


def detection(seeds, only, each):
    print(f"| Finding | Planted | Named, of {len(seeds)} |\n|---|---|---|")
    for defect in defects():
        if only in f"{defect.code} {defect.shape}":
            named = sum(each(delayed(defect.is_named)(seed) for seed in seeds))
            print(f"| `{defect.code}` | {defect.shape} | {named} |", flush=True)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--sound", type=int, default=100, help="how many sound models")
    parser.add_argument("--trials", type=int, default=20, help="how many trials of each defect")
    parser.add_argument("--only", default="", help="text in a defect's code or shape")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    with Parallel(given.jobs) as each:
        if given.sound:
            false_alarms(range(given.first, given.first + given.sound), each)
        if given.trials:
            detection(range(given.first, given.first + given.trials), given.only, each)
