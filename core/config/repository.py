"""A `.memtui.toml` in or above a folder. It may be a stranger's, so it can only ask for less."""

import os
import re
from pathlib import Path
from typing import Any

from ..repo.folder_patterns import matched_depth
from ..repo.folders import is_foreign

REPOSITORY_FILE = ".memtui.toml"
# The file is searched, not parsed, so that a slip such as `False` doesn't void an opt-out.
KEY = r"""(?im)^[ \t]*["']?(?:{})["']?[ \t]*[=:][ \t]*"""
OFF = r"""["']?(?:false|no|off|0)\b"""
REDUCTIONS = {
    "sync": (False, KEY.format("synch?|capture|enabled") + OFF),
    "mode": ("lite", KEY.format("mode") + r"""["']?lite\b"""),
    "trust_scripted": (False, KEY.format("trust[_-]scripted") + OFF),
}
QUOTED = r""""[^"\n]*"|'[^'\n]*'"""
EXCLUDE = KEY.format("exclude[sd]?") + rf"(\[(?:{QUOTED}|#.*|[^\]])*+|.*)"
LARGEST = 1 << 16


def repository_settings(*folders: str) -> dict[str, Any]:
    """The settings that the files in these folders, and in those above them, ask for."""
    values: dict[str, Any] = {}
    for folder in {folder for folder in folders if not is_foreign(folder)}:
        for place in (Path(folder), *Path(folder).parents):
            if text := _text(place):
                asked = (key for key, (_, asks) in REDUCTIONS.items() if re.search(asks, text))
                values |= {key: REDUCTIONS[key][0] for key in asked}
                if any(matched_depth(name, folder) is not None for name in excluded_by(place)):
                    values["sync"] = False
    return values


def excluded_by(place: Path) -> list[str]:
    """The patterns that one folder's file excludes. They start at that folder."""
    lists = re.findall(EXCLUDE, _text(place))
    found = (item for text in lists for item in re.findall(f"#.*|{QUOTED}", text))
    names = (os.path.expanduser(item[1:-1]) for item in found if item[0] != "#" and item[1:-1])
    return [
        os.path.normpath(start)
        for name in names
        for start in (place / name, place / name.lstrip("/"))  # `/docs`, as in .gitignore
    ]


def _text(place: Path) -> str:
    if not os.path.isfile(path := place / REPOSITORY_FILE):
        return ""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST)
    except OSError:
        return "sync = false"  # that is what it may say
    return data.replace(b"\0", b"").decode("utf-8-sig", "ignore")  # also from UTF-16
