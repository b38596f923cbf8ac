"""Folder names as transcripts give them: maybe gone, maybe from another operating system."""

import ntpath
import os
import posixpath
import re
import sys

WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def is_foreign(folder: str) -> bool:
    """Whether the name can't be looked up on this machine's disk."""
    return not os.path.isabs(folder) or bool(WINDOWS_PATH.match(folder)) != (os.name == "nt")


def normalise(folder: str) -> str:
    if not is_foreign(folder):
        return os.path.realpath(folder)
    return ntpath.normpath(folder) if WINDOWS_PATH.match(folder) else posixpath.normpath(folder)


def comparable(folder: str) -> str:
    """One spelling for all the ways to write a normalised folder."""
    if WINDOWS_PATH.match(folder):
        return folder.replace("\\", "/").lower()
    return folder.lower() if sys.platform == "darwin" else folder


def contains(outer: str, inner: str) -> bool:
    return f"{comparable(inner)}/".startswith(comparable(outer).rstrip("/") + "/")


def parts(folder: str) -> list[str]:
    return [part for part in re.split(r"[\\/]", folder) if part] or [folder]
