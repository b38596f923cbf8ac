"""Paths as people type them, and writing files that other programs read."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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


def line_ending(text: str) -> str:
    """The line ending that lines added to this text should have."""
    return "\r\n" if "\r\n" in text else "\n"
