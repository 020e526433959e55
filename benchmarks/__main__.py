"""python -m benchmarks [GROUP...] [--only TEXT] prints Markdown tables, and fails if any answer disagrees."""

import argparse
import os
import platform
import sys
import warnings
from importlib.metadata import version

from benchmarks import (
    commands,
    estimates,
    functions,
    interactions,
    one_row,
    partitions,
    real_models,
    weak_spots,
)
from benchmarks.timing import HEADER

CASES = (
    functions.CASES
    | real_models.CASES
    | interactions.CASES
    | estimates.CASES
    | one_row.CASES
    | weak_spots.CASES
    | partitions.CASES
    | commands.CASES
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(CASES)}; default: all")
    parser.add_argument("--only", default="", metavar="TEXT", help="only inputs whose name holds this text")
    asked = parser.parse_args()
    if unknown := set(asked.groups) - set(CASES):
        parser.error(f"no such group: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore")
    versions = ", ".join(f"{name} {version(name)}" for name in ("numba", "scikit-learn", "shap", "shapiq"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {versions}")
    functions.compile_kernels()
    agreed, header = True, None
    for group in asked.groups or CASES:
        if header != (header := commands.SCALE_HEADER if group in ("scale", "rows", "shapes") else HEADER):
            print(f"\n{header}")
        for case, name in CASES[group]:
            for row in case(name) if asked.only in name else ():
                print(row, flush=True)
                agreed &= "DISAGREES" not in row
    return 0 if agreed else 1


sys.exit(main())
