"""Remembers that the app has offered the models, so that it does so once."""

from contextlib import suppress

from ..paths import Home
from . import files


def is_due(home: Home) -> bool:
    if files.is_turned_off(home) or files.judge_folder(home):
        return False
    try:
        made = (files.model_folder(home) / files.OFFERED).read_bytes()
    except OSError:
        return True
    return made == b"extra" and _offer() != made  # who went and got it is offered the download


def note(home: Home, is_settled: bool) -> None:
    with suppress(OSError):  # it is only offered once more
        stamp = files.made_model_folder(home) / files.OFFERED
        if is_settled:
            stamp.write_bytes(_offer())
        else:
            stamp.unlink()


def _offer() -> bytes:
    return b"extra" if files.missing_packages(*files.DOWNLOAD_PACKAGES) else b"download"
