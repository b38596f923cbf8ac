"""A path as the person typed it."""

from pathlib import Path

from ..core.errors import RefusedError


def typed_path(typed: str) -> Path:
    try:
        return Path(typed).expanduser()
    except RuntimeError:
        raise RefusedError(f"There is no home folder for {typed}.") from None
