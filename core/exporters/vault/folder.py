"""Reads and writes the files of a vault, as people and their editors leave them."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from ...files import line_ending, write_atomically
from ...repo.walk import files_below
from ...text.markdown import marked_lines
from .names import folded

# An escaped sign, a code span or a comment.
NOT_PROSE = re.compile(r"\\[^|\n]|(?<!`)(`+)[^`\n]+\1(?!`)|%%.*?%%", re.DOTALL)
WIKILINK = re.compile(r"\[\[([^\[\]|#\n]*?)\\?(?:[#|][^\[\]\n]*)?\]\]")


@dataclass(frozen=True)
class Saved:
    """A file's text, with what it takes to write it back in the same way."""

    text: str
    encoding: str = "utf-8"
    newline: str = "\n"

    def write(self, path: Path, text: str) -> None:
        data = text.replace("\n", self.newline).encode(self.encoding, _errors(self.encoding))
        write_atomically(path, data)


def _errors(encoding: str) -> str:
    """Bytes of another code page go back as they came."""
    return "surrogateescape" if encoding.startswith("utf-8") else "replace"


def read(path: Path) -> Saved:
    data = path.read_bytes()
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, _errors(encoding))
    return Saved(text.replace("\r\n", "\n"), encoding, line_ending(text))


def files_in(root: Path) -> list[str]:
    """Lists files folder by folder. Like Obsidian, it leaves out what starts with a dot."""
    paths = files_below(root, skips=lambda name: name.startswith("."))
    shown = (path for path in paths if "/." not in f"/{path}")
    return sorted(shown, key=lambda path: path.split("/")[:-1])


def note_text(path: Path) -> str:
    """A note's text. Empty for an attachment, and for a note that can't be read."""
    try:
        return read(path).text if path.suffix in (".md", ".base") and path.is_file() else ""
    except OSError:
        return ""


def links_in(text: str) -> list[str]:
    prose = "\n".join(line for line, is_code in marked_lines(text) if not is_code)
    targets = (target.strip() for target in WIKILINK.findall(NOT_PROSE.sub(" ", prose)))
    return [*dict.fromkeys(filter(None, targets))]


def note_name(path: str) -> str:
    return folded(path.rpartition("/")[2]).removesuffix(".md")


def whole_vault(root: Path) -> Path:
    """The top of the person's vault, in which our folder may be one of many."""
    return next((top for top in (root, *root.parents) if (top / ".obsidian").is_dir()), root)


def link_prefix(root: Path) -> str:
    """Our folder's path in the vault. Empty if a link can't spell it, as a path's end will do."""
    prefix = "/".join(root.relative_to(whole_vault(root)).parts)
    return "" if re.search(r"[#^\[\]|]", prefix) else prefix
