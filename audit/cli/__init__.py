"""The command line: arguments in, exit status out."""

import io
import os
import signal
import sys
import warnings


def main() -> None:
    from audit.cli.commands import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name outside the locale mustn't end a run
    # Read when BLAS loads, which otherwise starts a thread for each core of the host.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    warnings.filterwarnings("ignore", module="pyhanko")  # about its own imports
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's stop cleans up like Ctrl-C
    app(prog_name="model-audit")
