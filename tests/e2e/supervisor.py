"""The first process in a sandbox: serves the mock model, runs one command and reports on it."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from mock_model import MockModel

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
RUN_SECONDS = 300
LINGER_SECONDS = 30


def start_loopback():
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"] or os.getpid() != 1:
        sys.exit(f"Not isolated: this is process {os.getpid()}, with interfaces {interfaces}.")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def run(command):
    # Not a pipe, which a child left in the background would hold open.
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        try:
            code = subprocess.run(command, timeout=RUN_SECONDS, **streams).returncode
        except subprocess.TimeoutExpired:
            code = "timeout"
        output.seek(0)
        return code, output.read()


def others():
    """The command lines of the sandbox's other processes. One that has ended has none."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if path.parent.name != "1" and (line := path.read_text(errors="replace")):
                found.append(line.replace("\0", " "))
    return found


def lingering():
    """Gives background work time to finish: the kernel ends the rest when this process exits."""
    deadline = time.monotonic() + LINGER_SECONDS
    while (left := others()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return left


def main():
    job = json.load(sys.stdin)
    start_loopback()
    model = MockModel(**job["script"])
    code, output = run(job["command"])
    report = {"code": code, "output": output, "left": lingering(), "requests": model.requests}
    json.dump(report, sys.stdout, indent=1)


if __name__ == "__main__":
    main()
