"""Rules files, agents' notes and their overruled lines, in words."""

import os
import re
from pathlib import Path

from ...core.text.display import one_line
from . import words

MOST_PARTS = 3  # of a path in an agent's own folder


def file_name(file: str, folder: str = "") -> str:
    """Names a file from its project's folder, or else from the home folder."""
    path = Path(file)
    if folder and path.is_relative_to(folder) and Path(folder) != Path.home():
        return path.relative_to(folder).as_posix()
    parts = Path(words.from_home(path)).parts
    if parts[0] == "~" and parts[1].startswith(".") and len(parts) > MOST_PARTS + 1:
        parts = (*parts[:2], "…", *parts[-2:])
    return str(Path(*parts))


def with_short_paths(said: str) -> str:
    """Writes the home folder as `~` in each path of a sentence."""
    home = re.escape(os.path.join(Path.home(), ""))
    return re.sub(rf"(?<!\S){home}", lambda _: f"~{os.sep}", said)


def overruled_because(why: str, instead: str) -> str:
    """Says why a line no longer holds, and what does."""
    instead = one_line(instead, 200)
    if why == "rejected":
        return f"You rejected it, and kept: {instead}" if instead else "You rejected it"
    if why == "reworded":
        return f"You reworded it: {instead}"
    return f"Replaced by: {instead}" if instead else "It was replaced"
