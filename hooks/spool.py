"""How a hook hands its work over: it adds an entry to the spool, and wakes the worker.

The worker's lock dies with it, so there is never anything to clean up.
"""

import os
import sys
import time

from ..core.locking import try_lock

LARGEST_PAYLOAD = 64 << 20
PRIVATE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
HANDED_LOCK = 9  # the descriptor on which a new worker finds its lock
# The variables with which one session can override the config.
SETTINGS = (
    *("MEMTUI_SYNC", "MEMTUI_MODE", "MEMTUI_MINIMIZE", "MEMTUI_TRUST_SCRIPTED", "MEMTUI_EXCLUDE"),
    *("MEMTUI_FOLLOW", "MEMTUI_MAX_TOKENS", "MEMTUI_MIN_TRUST", "MEMTUI_HALF_LIFE_DAYS"),
)


def folder(data: str) -> str:
    return os.path.join(data, "spool")


def fault_file(data: str) -> str:
    return os.path.join(data, "last-fault.txt")


def lock_file(data: str) -> str:
    return os.path.join(data, "worker.lock")


def write_private(path: str, content: bytes) -> None:
    """Writes it whole or not at all. Not synced: a lost entry is caught up from the transcript."""
    parent, name = os.path.split(path)
    draft = os.path.join(parent, f".{os.getpid()}-{name}")
    try:
        handle = os.open(draft, PRIVATE, 0o600)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(parent), 0o700, exist_ok=True)
        os.makedirs(parent, 0o700, exist_ok=True)
        handle = os.open(draft, PRIVATE, 0o600)
    try:
        with open(handle, "wb") as file:
            file.write(content)
        os.replace(draft, path)
    except OSError:
        os.unlink(draft)
        raise


def add(data: str, host: str, event: str, payload: bytes, signs: tuple[str, ...] = ()) -> None:
    """Adds an entry. The signs of who ran the hook go in its name, out of a payload's reach."""
    name = "-".join((str(time.time_ns()), str(os.getpid()), *signs)) + f".{host}.{event}"
    write_private(os.path.join(folder(data), name), payload)


def entries(data: str) -> list[str]:
    """The entries' names, oldest first. A folder, a link or a pipe here is none of ours."""
    try:
        with os.scandir(folder(data)) as found:
            files = [entry.name for entry in found if entry.is_file(follow_symlinks=False)]
        return sorted(name for name in files if "0" <= name[0] <= "9")
    except (FileNotFoundError, NotADirectoryError):
        return []


def describe(name: str) -> tuple[float, str, str]:
    """An entry's time, host and event."""
    stamp, _, rest = name.partition(".")
    host, _, event = rest.partition(".")
    digits = stamp.partition("-")[0]
    return int(digits) / 1e9 if digits.isdecimal() else 0.0, host, event


def signs_in(name: str) -> tuple[str, ...]:
    return tuple(name.partition(".")[0].split("-")[2:])


def note_fault(data: str, message: str) -> None:
    """Saves the message as the last fault. It must hold nothing from a payload."""
    try:
        write_private(fault_file(data), message.encode(errors="replace"))
    except OSError:
        return  # `status` finds a full or read-only disk by itself


def fault_of(error: BaseException, host: str) -> str:
    """A message for the error. It quotes only those that are sure to hold no payload."""
    safe = isinstance(error, OSError) or type(error).__module__.startswith(("sqlite3", "memtui"))
    return f"The {host} hook failed: {error if safe else type(error).__name__}"


def take_lock(data: str) -> int | None:
    """A descriptor that holds the lock until it is closed, or None if a worker has it."""
    return try_lock(lock_file(data))


def wake(data: str, settings: str) -> None:
    """Starts the worker, unless one is running."""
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
            _started[:] = filter(_is_running, _started)
            _started.append(_start_apart([*command, "locked"], variables, lock))
        finally:
            os.close(lock)


if sys.platform != "win32":
    _started: list[int] = []  # the app and MCP live long, and would gather their dead children

    def _is_running(child: int) -> bool:
        try:
            return not os.waitpid(child, os.WNOHANG)[0]
        except ChildProcessError:
            return False

    def _start_apart(command: list[str], variables: dict[str, str], lock: int) -> int:
        os.set_inheritable(lock, True)
        actions = [
            (os.POSIX_SPAWN_DUP2, lock, HANDED_LOCK),
            *((os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)),
        ]
        try:
            return os.posix_spawn(command[0], command, variables, file_actions=actions, setsid=True)
        except NotImplementedError:  # a Python built for an old C library, such as conda's
            if child := os.fork():
                return child
            try:
                os.setsid()
                os.dup2(lock, HANDED_LOCK)
                null = os.open(os.devnull, os.O_RDWR)
                for stream in (0, 1, 2):
                    os.dup2(null, stream)
                os.execve(command[0], command, variables)
            finally:
                os._exit(1)
