"""Reading an agent's files exactly, and saying why not."""

import os
import stat
from pathlib import Path

from ...core.errors import RefusedError


def read(path: Path) -> str | None:
    """With its line endings and byte-order mark. None if there is no such file."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise RefusedError("it is not a file")
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise RefusedError("it is not in UTF-8") from None
    except OSError as error:
        raise RefusedError(f"it can't be read: {error.strerror}") from None


def check_writable(path: Path) -> None:
    """A read-only file could be replaced through its folder, but is meant to stay as it is."""
    target = real(path)
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise RefusedError("it is read-only")
    if not os.access(next(filter(os.path.exists, target.parents), target), os.W_OK):
        raise RefusedError("its folder is read-only")


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))
