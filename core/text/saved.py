"""A person's file as it was saved, so that an edit can leave every other byte as it is."""

import codecs
from dataclasses import dataclass
from pathlib import Path

from ..errors import UnreadableError
from .encoding import LEFTOVERS, encoding_of

# Named with their byte order, these keep the mark at the start as a character.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


@dataclass(frozen=True)
class Saved:
    text: str  # with its own line ends, and its byte order mark
    encoding: str = "utf-8"

    @property
    def data(self) -> bytes:
        return self.text.encode(self.encoding)

    def can_hold(self, text: str) -> bool:
        return text.encode(self.encoding, "replace").decode(self.encoding) == text


def as_saved(path: Path, data: bytes) -> Saved:
    """Decodes a file's bytes in such a way that they can be had back."""
    marked = (name for mark, name in MARKS.items() if data.startswith(mark))
    encoding = next(marked, None) or encoding_of(LEFTOVERS.sub(b"", data)) or "utf-8"
    encoding = "utf-8" if encoding == "ascii" else encoding
    try:
        return Saved(data.decode(encoding), encoding)
    except UnicodeDecodeError:
        raise UnreadableError(f"{path} is damaged, or is not text. Save it as UTF-8.") from None
