"""Folder names as transcripts give them: maybe gone, maybe from another operating system."""

import ntpath
import os
import posixpath
import re
import sys
import tempfile

WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
# In a home folder, these hold people's projects and are none themselves.
HOLDERS = "desktop|documents|downloads|onedrive|dropbox|projects|repos|code|src|dev|git|github|tmp"
COMMON_FOLDER = re.compile(
    r"(?:[a-z]:|/mnt/[a-z]|/volumes/[^/]+)?"
    rf"(?:/(?:(?:home|users)/[^/]+|root)(?:/(?:{HOLDERS}))*"
    r"|/(?:home|users|mnt|media|volumes|opt|srv|usr|var|etc|workspaces))?/?",
    re.IGNORECASE,
)


def is_foreign(folder: str) -> bool:
    """Whether the name can't be looked up on this machine's disk."""
    return not os.path.isabs(folder) or bool(WINDOWS_PATH.match(folder)) != (os.name == "nt")


def normalise(folder: str) -> str:
    """A folder's real path or, for one of another machine, its tidied name."""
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


def temporary_folders() -> list[str]:
    return [*{normalise(folder) for folder in (tempfile.gettempdir(), "/tmp", "/var/tmp")}]


def is_common_folder(folder: str) -> bool:
    """Whether it is the home folder, a temporary folder, the root or the like."""
    home, spelling = comparable(normalise(os.path.expanduser("~"))), comparable(folder)
    if contains(home, folder):
        spelling = f"/root{spelling[len(home.rstrip('/')) :]}"
    return bool(COMMON_FOLDER.fullmatch(spelling)) or any(
        contains(folder, place) for place in (home, *temporary_folders())
    )


def parts(folder: str) -> list[str]:
    return [part for part in re.split(r"[\\/]", folder) if part] or [folder]
