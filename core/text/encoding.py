"""Turns the bytes of a file into text, however the file was saved."""

import re
import unicodedata
from pathlib import Path

from ..errors import UnreadableError

UNICODE = ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-8")
ENCODINGS = ("ascii", *UNICODE, "cp1252")
LEFTOVERS = re.compile(rb"\x1b\[[0-9;]*m|(?<=\n)\x1a\Z")  # colours, and the end mark
LINE_END = re.compile(r"\r\r?\n|\r|\n")
INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\ufeff": None, "\u200b": None, "\0": None})


def encoding_of(data: bytes, among: tuple[str, ...] = ENCODINGS) -> str | None:
    """The encoding that fits best, or the last if none does. None for data that is no text."""
    import chardet  # slow to import

    return chardet.detect(
        data,
        max_bytes=len(data) + 1,
        compat_names=False,
        include_encodings=among,
        no_match_encoding=among[-1],
    )["encoding"]


def unicode_encoding(start: bytes) -> str:
    """The encoding of a file that a program wrote in UTF-8, and a person may have saved again."""
    return encoding_of(start[:16], UNICODE) or "utf-8"  # so many bytes tell them apart


def read_text(path: Path) -> str:
    """Reads a person's file, with one kind of line end and of space, and no terminal colours."""
    data = LEFTOVERS.sub(b"", path.read_bytes())
    if (encoding := encoding_of(data)) is None:
        raise UnreadableError(f"{path} is not text, JSON or a SQLite store.")
    try:
        return as_read(data.decode(encoding))
    except UnicodeDecodeError:
        raise UnreadableError(f"{path} is damaged, or is not text. Save it as UTF-8.") from None


def as_read(text: str) -> str:
    """Returns decoded text with one kind of line end and of space."""
    return LINE_END.sub("\n", unicodedata.normalize("NFC", text).translate(INVISIBLE))
