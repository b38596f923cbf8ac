"""The files through which a hook hands over its work and its faults. Imports only `os`."""

import os
import time

LARGEST_PAYLOAD = 64 << 20
PRIVATE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)


def folder(data: str) -> str:
    return os.path.join(data, "spool")


def fault_file(data: str) -> str:
    return os.path.join(data, "last-fault.txt")


def write_private(path: str, content: bytes) -> None:
    """Whole or not at all. It isn't synced: a lost entry is caught up from the transcript."""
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
    """The signs of who ran the hook go in the name, where no payload can put them."""
    name = "-".join((str(time.time_ns()), str(os.getpid()), *signs)) + f".{host}.{event}"
    write_private(os.path.join(folder(data), name), payload)


def entries(data: str) -> list[str]:
    """Their names, the oldest first. A folder, a link or a pipe in the spool is none of ours."""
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
    """The message must hold nothing from a payload."""
    try:
        write_private(fault_file(data), message.encode(errors="replace"))
    except OSError:
        return  # `status` finds a full or read-only disk by itself


def fault_of(error: BaseException, host: str) -> str:
    """Only the system's and SQLite's messages are sure to hold nothing of the payload."""
    safe = isinstance(error, OSError) or type(error).__module__.startswith(("sqlite3", "memtui"))
    return f"The {host} hook failed: {error if safe else type(error).__name__}"
