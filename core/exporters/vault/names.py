"""File names that hold on Linux, macOS and Windows, and inside a wikilink."""

import hashlib
import re
import unicodedata

from pathvalidate import sanitize_filename

from ...text.display import UNSAFE

LONGEST = 72  # characters: Windows allows a whole path 260
MOST_BYTES = 160  # most file systems allow a name 255, and a draft's name is longer
LONGEST_DEVICE = 10
NOT_IN_A_NAME = re.compile(r"[#^\[\]|%$<>:/\\\ufffd\ufffe\uffff]")


def file_name(text: str) -> str:
    name = unicodedata.normalize("NFC", UNSAFE.sub(" ", text[: LONGEST * 4]))
    words = re.sub('[`*?"]', "", NOT_IN_A_NAME.sub(" ", name)).split()
    whole = " ".join(words).lstrip(". ")  # a leading dot hides a file
    name = whole[:LONGEST].encode()[:MOST_BYTES].decode(errors="ignore")
    if name != whole and " " in name[len(name) // 2 :]:
        name = name.rpartition(" ")[0]
    # Windows takes `con.anything` for a device too. The check is slow, and such names are short.
    head, dot, rest = (name.rstrip(". ,;") or "Untitled").partition(".")
    if len(head) <= LONGEST_DEVICE:
        head = sanitize_filename(head.rstrip(), platform="universal")
    name = head + dot + rest
    return re.sub(r"\.(md|base)$", r" \1", name, flags=re.IGNORECASE)  # a link would drop it


def folded(path: str) -> str:
    """One spelling for the names that macOS, Windows and Obsidian take as the same."""
    return unicodedata.normalize("NFC", path).casefold()


def digest(*values: object, size: int = 8) -> str:
    data = "\0".join(map(str, values)).encode(errors="backslashreplace")
    return hashlib.blake2b(data, digest_size=size).hexdigest()


def page_key(kind: str, *identity: object) -> str:
    """The key that names a page for good, whatever its file is called."""
    return f"{kind}-{digest(*identity)}"
