"""A lock on a file that dies with its process. It is on the hook's path, so it imports little."""

import os
import sys


def try_lock(path: str) -> int | None:
    """A descriptor that holds the lock until it is closed, or None if someone else has it."""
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
