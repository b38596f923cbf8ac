"""A lock on a file that dies with its process. It is on the hook's path, so it imports little."""

import os
import sys
import time


def try_lock(path: str) -> int | None:
    """Returns a descriptor that holds the lock until it is closed, or None if it is taken."""
    lock = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(lock)
        return None
    return lock


class Lock:
    """Holds a lock during a `with` block. Raises `if_busy` after waiting `seconds` for it."""

    def __init__(self, path: "str | os.PathLike[str]", seconds: float, if_busy: Exception) -> None:
        self._path, self._seconds, self._if_busy = os.fspath(path), seconds, if_busy

    def __enter__(self) -> None:
        deadline = time.monotonic() + self._seconds
        while (held := try_lock(self._path)) is None:
            if time.monotonic() >= deadline:
                raise self._if_busy
            time.sleep(0.02)
        self._held = held

    def __exit__(self, *_: object) -> None:
        os.close(self._held)
