"""The files of a vault, as people and their editors leave them."""

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...files import write_atomically
from .merge import FRONT_MATTER, KEY_PROPERTY, seal
from .names import folded

ENCODINGS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
KEY = re.compile(rf"""^(?:# )?{KEY_PROPERTY}: *["']?([a-z]+-[0-9a-f]+)""", re.MULTILINE)
NOT_PROSE = re.compile(
    r"^[ >]*(`{3,}|~{3,})[^`\n]*\n.*?(?:^[ >]*\1[`~]*[ \t]*$|\Z)"
    r"|\\[^|\n]|(?<!`)(`+)[^`\n]+\2(?!`)|%%.*?%%",
    re.DOTALL | re.MULTILINE,
)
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
    return "surrogatepass" if encoding == "utf-16" else "surrogateescape"


def read(path: Path) -> Saved:
    data = path.read_bytes()
    encoding = next((name for bom, name in ENCODINGS.items() if data.startswith(bom)), "utf-8")
    if encoding == "utf-16" and len(data) % 2:
        data = data[:-1]
    text = data.decode(encoding, _errors(encoding))
    return Saved(text.replace("\r\n", "\n"), encoding, "\r\n" if "\r\n" in text else "\n")


def files_in(root: Path) -> Iterator[str]:
    """Like Obsidian, it leaves out what starts with a dot, such as the trash."""
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        place = Path(folder).relative_to(root).as_posix()
        for name in sorted(names):
            if not name.startswith("."):
                yield name if place == "." else f"{place}/{name}"


def note_text(path: Path) -> str:
    """Empty for an attachment, and for a note that can't be read."""
    try:
        return read(path).text if path.suffix in (".md", ".base") and path.is_file() else ""
    except OSError:
        return ""


def key_in(text: str) -> str:
    """A view has no front matter, and gives its key in a comment."""
    front = FRONT_MATTER.match(text)
    found = KEY.search(front[1]) if front else KEY.match(text)
    return found[1] if found else ""


def is_unedited(text: str) -> bool:
    return f"{key_in(text)}-{seal(text)}" in text


def links_in(text: str) -> list[str]:
    targets = (target.strip() for target in WIKILINK.findall(NOT_PROSE.sub(" ", text)))
    return [*dict.fromkeys(filter(None, targets))]


def note_name(path: str) -> str:
    return folded(path.rpartition("/")[2]).removesuffix(".md")


def whole_vault(root: Path) -> Path:
    """Our folder may be one of many in the person's vault."""
    return next((top for top in (root, *root.parents) if (top / ".obsidian").is_dir()), root)


def link_prefix(root: Path) -> str:
    """Obsidian also finds a path by its end, which has to do where a link can't spell all of it."""
    prefix = "/".join(root.relative_to(whole_vault(root)).parts)
    return "" if re.search(r"[#^\[\]|]", prefix) else prefix
