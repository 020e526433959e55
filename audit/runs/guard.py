"""Ends an audit's process, with all that it started.

It is a process of its own, since the command may be killed outright while the audit is stuck in compiled code.
"""

import os
import signal
import sys
from contextlib import suppress

import psutil


def guard(pid: str) -> None:
    """Acts when its input closes: when the command is done with the process, or has itself ended."""
    audit = None
    with suppress(psutil.Error):
        audit = psutil.Process(int(pid))  # it will tell if the number has passed to another process
    sys.stdin.buffer.read()
    family = []
    if audit:
        with suppress(psutil.Error):
            audit.suspend()  # so that it starts no more
            family = [audit, *audit.children(recursive=True)]
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    if os.name != "nt":  # those whose own parent has ended are still in its group
        with suppress(OSError):
            os.killpg(int(pid), signal.SIGKILL)
