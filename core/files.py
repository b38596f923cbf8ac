"""Writing files that other programs read."""

import os
import shutil
import tempfile
from pathlib import Path


def write_atomically(path: Path, data: bytes, new_mode: int = 0o600) -> None:
    """A reader sees the old file or the new one. A symlink and the file's mode stay."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        else:
            os.chmod(draft, new_mode)
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)
