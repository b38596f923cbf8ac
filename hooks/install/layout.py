"""Gives a file back byte for byte without keeping a copy, since its text may hold keys.

Taking our entries out leaves all that the person wrote. What can differ is only spacing and
empty containers, so only those are remembered.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..agents.base import Block, Hooks, Part
from ..settings_files.document import Document
from . import entries
from .entries import Entry

GAP = re.compile(r"((?:[\s{}~]|null)++)")  # spacing, or a way to write "nothing"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


@dataclass(frozen=True)
class Layout:
    """How a file was before our entries."""

    outline: dict[str, Any] = field(default_factory=dict)  # which keys it had where ours go
    gaps: list[tuple[int, str]] = field(default_factory=list)  # by the characters before each
    digest: str = ""

    def restored(self, stripped: str) -> str:
        """The original, or `stripped` as it is if that isn't what this was made for."""
        if not self.gaps:
            return stripped
        words, gaps = _split(stripped)
        gaps.update(self.gaps)
        pieces, done = list[str](), 0
        for at in sorted(gaps):
            pieces += words[done:at], gaps[at]
            done = at
        text = "".join(pieces) + words[done:]
        return text if digest(text) == self.digest else stripped


def layout_of(parts: Sequence[Part], original: str | None, written: str | None) -> Layout | None:
    """What leads back from `written` to `original`. None if there was no file."""
    if original is None:
        return None
    shared = [part for part in parts if isinstance(part, Entry)]
    outline = entries.outline(Document(parts[0].file, original).tree, shared) if shared else {}
    if written is None or (stripped := without_additions(parts, written, outline)) == original:
        return Layout(outline)
    (words, wanted), (same_words, found) = _split(original), _split(stripped)
    places = sorted(wanted.keys() | found.keys()) if words == same_words else []
    gaps = [(at, wanted.get(at, "")) for at in places if wanted.get(at) != found.get(at)]
    return Layout(outline, gaps, digest(original))


def without_additions(parts: Sequence[Part], written: str, outline: dict[str, Any]) -> str:
    """Takes all that we added out of a file that is still as we wrote it."""
    if isinstance(parts[0], Block):
        return entries.strip_block(written, parts[0])
    document = Document(parts[0].file, written)
    for part in parts:
        if isinstance(part, Entry):
            entries.strip_entry(document, part, outline)
        if isinstance(part, Hooks):
            entries.strip_leftovers(document, part, outline)
    return document.text


def _split(text: str) -> tuple[str, dict[int, str]]:
    pieces, gaps, at = GAP.split(text), {}, 0
    for word, gap in zip(pieces[::2], pieces[1::2], strict=False):
        at += len(word)
        gaps[at] = gap
    return "".join(pieces[::2]), gaps
