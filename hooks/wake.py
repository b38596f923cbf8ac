"""Starts the worker unless one is running. Its lock dies with it, so there is nothing to clean."""

import os
import sys

from ..core.locking import try_lock

HANDED_LOCK = 9  # the descriptor on which a new worker finds its lock
SETTINGS = (
    *("MEMTUI_SYNC", "MEMTUI_MODE", "MEMTUI_MINIMIZE", "MEMTUI_TRUST_SCRIPTED", "MEMTUI_EXCLUDE"),
    *("MEMTUI_MAX_TOKENS", "MEMTUI_MIN_TRUST", "MEMTUI_HALF_LIFE_DAYS"),
)


def take_lock(data: str) -> int | None:
    """A descriptor that holds the lock until it is closed, or None if a worker has it."""
    return try_lock(os.path.join(data, "worker.lock"))


def wake(data: str, settings: str) -> None:
    if (lock := take_lock(data)) is not None:
        start_alone(lock, "memtui.hooks.worker", data, settings)


def start_alone(lock: int, module: str, *arguments: str) -> None:
    """Runs a module that outlives us. It gets the lock, or on Windows takes it for itself."""
    command = [sys.executable, "-E", "-P", "-m", module, *arguments]
    # One worker serves every session, so one session's settings must not become its own.
    variables = {name: value for name, value in os.environ.items() if name not in SETTINGS}
    # Agents wait for whatever holds their pipes, so the worker gets none of them.
    if sys.platform == "win32":
        import subprocess

        os.close(lock)
        null = subprocess.DEVNULL
        apart = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        subprocess.Popen(
            command, env=variables, stdin=null, stdout=null, stderr=null, creationflags=apart
        )
    else:
        # The lock is handed over, so that a burst of hooks starts one worker and not one each.
        try:
            _start_apart([*command, "locked"], variables, lock)
        finally:
            os.close(lock)


if sys.platform != "win32":

    def _start_apart(command: list[str], variables: dict[str, str], lock: int) -> None:
        os.set_inheritable(lock, True)
        actions = [
            (os.POSIX_SPAWN_DUP2, lock, HANDED_LOCK),
            *((os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)),
        ]
        try:
            os.posix_spawn(command[0], command, variables, file_actions=actions, setsid=True)
        except NotImplementedError:  # a Python built for an old C library, such as conda's
            if os.fork():
                return
            try:
                os.setsid()
                os.dup2(lock, HANDED_LOCK)
                null = os.open(os.devnull, os.O_RDWR)
                for stream in (0, 1, 2):
                    os.dup2(null, stream)
                os.execve(command[0], command, variables)
            finally:
                os._exit(1)
