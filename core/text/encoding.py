"""Reads a text file however it was saved."""

import re
import unicodedata
from pathlib import Path

import chardet

from ..errors import UnreadableError

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
LEFTOVERS = re.compile(rb"\x1b\[[0-9;]*m|(?<=\n)\x1a\Z")  # colours, and the end mark
INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\ufeff": None, "\u200b": None, "\0": None})


def read_text(path: Path) -> str:
    """With one kind of line end and of space, and without what a terminal or DOS left in it."""
    data = LEFTOVERS.sub(b"", path.read_bytes())
    encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)[
        "encoding"
    ]
    if encoding is None:
        raise UnreadableError(f"{path} is not text, JSON or a SQLite store.")
    try:
        text = unicodedata.normalize("NFC", data.decode(encoding)).translate(INVISIBLE)
    except UnicodeDecodeError:
        raise UnreadableError(f"{path} is damaged, or is not text. Save it as UTF-8.") from None
    return re.sub(r"\r\r?\n|\r", "\n", text)
