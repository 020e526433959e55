"""The command line: arguments in, exit status out."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings


def main() -> None:
    # The libraries make millions of objects that live to the end. Searching them for garbage costs a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from audit.cli.commands import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name outside the locale mustn't end a run
    # Read when BLAS loads, which otherwise starts a thread for each core of the host.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    warnings.filterwarnings("ignore", module="pyhanko")  # about its own imports
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's stop cleans up like Ctrl-C
    app(prog_name="model-audit")
