"""Paths as people type them, and writing files that other programs read."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import RefusedError


def typed_path(typed: str) -> Path:
    try:
        return Path(typed).expanduser()
    except RuntimeError:
        raise RefusedError(f"There is no home folder for {typed}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields an empty private draft, which replaces the file if the block ends without an error.

    A reader sees the old file or the new one. A symlink stays, and its target is replaced.
    """
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(handle, "wb"):
            yield Path(draft)
            os.fsync(handle)
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes, new_mode: int = 0o600) -> None:
    """Replaces a file's content in one step, and keeps its mode."""
    with replacing(path) as draft:
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        else:
            draft.chmod(new_mode)


def require_writable(path: Path) -> None:
    """Refuses a file that is marked read-only, though its folder would let us replace it."""
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise RefusedError(f"{path} is read-only, so it was left alone.")


def rewrite(path: Path, data: bytes) -> None:
    """Changes a person's file, and keeps its links, its owner, its mode and its attributes.

    It is one step, unless only writing in place can keep them.
    """
    require_writable(path)
    held = path.stat()
    if held.st_nlink == 1:
        with suppress(PermissionError), replacing(path) as draft:
            draft.write_bytes(data)
            if (draft.stat().st_uid, draft.stat().st_gid) != (held.st_uid, held.st_gid):
                os.chown(draft, held.st_uid, held.st_gid)
            shutil.copystat(path, draft)
            os.utime(draft)
        if not os.path.samestat(held, path.stat()):
            return
    with path.open("r+b") as file:
        old = file.read()
        try:
            _overwrite(file, data)
        except OSError:
            _overwrite(file, old)
            raise


def _overwrite(file: BinaryIO, data: bytes) -> None:
    file.seek(0)
    file.write(data)
    file.truncate()
    os.fsync(file.fileno())


def line_ending(text: str) -> str:
    """The line ending that lines added to this text should have."""
    return "\r\n" if "\r\n" in text else "\n"
