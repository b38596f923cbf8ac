"""Runs a full-screen program on a pseudo-terminal, and times what its keys cost. Linux only."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from contextlib import suppress
from pathlib import Path

from measuring import Cost, peak_megabytes

LINES, COLUMNS = 40, 140
QUIET_SECONDS = 0.12
PATIENCE_SECONDS = 120


class Terminal:
    def __init__(self, command, environment):
        self.screen, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("4H", LINES, COLUMNS, 0, 0))
        self.began, self.shown = time.perf_counter(), b""
        self.child = subprocess.Popen(
            command,
            env={**environment, "TERM": "xterm-256color"},
            cwd=environment["HOME"],
            start_new_session=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), far_end),
        )
        os.close(far_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.kill()
        self.child.wait()
        os.close(self.screen)

    def wait_for(self, *texts):
        """The cost so far, once all of these have been drawn since the last key."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not all(text.encode() in self.shown for text in texts):
            assert time.monotonic() < deadline, f"{texts} never showed: {self.shown[-3000:]}"
            self._read()
        return Cost(self._cpu(), time.perf_counter() - self.began, self.megabytes)

    def settle(self):
        while self._read() or any(
            stat.rpartition(")")[2].split()[0] in "RD" for stat in self._threads("stat")
        ):
            pass

    def press(self, keys, *expected):
        """The processor time from the keys until the program has drawn all and gone quiet."""
        before, self.shown = self._cpu(), b""
        os.write(self.screen, keys.encode())
        self.wait_for(*expected)
        self.settle()
        return self._cpu() - before

    @property
    def megabytes(self):
        return peak_megabytes(self.child.pid)

    def _read(self):
        if not select.select([self.screen], [], [], QUIET_SECONDS)[0]:
            return False
        try:
            self.shown += os.read(self.screen, 1 << 16)
        except OSError:
            raise AssertionError(
                f"It ended: {self.shown[-3000:].decode(errors='ignore')}"
            ) from None
        return True

    def _cpu(self):
        # The clock that clock_getcpuclockid(3) would name, which Python doesn't offer.
        return time.clock_gettime(~self.child.pid << 3 | 2)

    def _threads(self, name):
        for thread in Path(f"/proc/{self.child.pid}/task").iterdir():
            with suppress(OSError):
                yield (thread / name).read_text()
