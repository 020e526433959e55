"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

USER, PASSWORD, DATABASE = "quokka", "wombat-7/numbat", "bilby"


def initdb_name():
    """Debian keeps the server's programs off the PATH."""
    return str(max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default="initdb"))


@contextmanager
def running_postgres(initdb):
    """Gives its port."""
    with tempfile.TemporaryDirectory() as name, socket.socket() as free:
        folder, server = Path(name), Path(initdb).resolve().with_name("postgres")
        (folder / "password").write_text(PASSWORD)
        options = {"cwd": folder, "text": True, "env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:  # it refuses to run as root
            for path in (folder, folder / "password"):
                shutil.chown(path, "nobody")
            options["user"] = "nobody"
        quietly = {"check": True, "stdout": subprocess.DEVNULL, **options}
        create = [
            "-D",
            "data",
            "-U",
            USER,
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        subprocess.run([initdb, *create], **quietly)
        subprocess.run(
            [server, "--single", "-F", "--log-checkpoints=off", "-D", "data", "postgres"],
            input=f"create database {DATABASE}",
            **quietly,
        )
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()
        settings = ["-F", "-h", "127.0.0.1", "-p", str(port), "-k", "", "--jit=off", "--log-min-messages=log"]
        with subprocess.Popen(
            [server, "-D", "data", *settings], stderr=subprocess.PIPE, **options
        ) as process:
            try:
                assert any("ready to accept" in line for line in process.stderr), "PostgreSQL didn't start"
                threading.Thread(target=process.stderr.read, daemon=True).start()
                yield port
            finally:
                process.send_signal(signal.SIGINT)
                process.wait()
