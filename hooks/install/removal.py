"""What a shared file is without our entries, and what must be remembered to get back to that."""

from collections.abc import Sequence
from typing import Any

from ..agents.base import Block, Hooks, Part
from . import blocks, entries
from .document import Document
from .entries import Entry
from .layout import Layout, digest
from .records import Record


def without_ours(parts: Sequence[Part], text: str | None, record: Record | None) -> str | None:
    """The very bytes from before, if nobody has touched the file since. None: no file."""
    if text is None:
        return None
    layout = record.layout if record else None
    if record and record.written == digest(text):
        return layout.restored(_undone(parts, text, layout.outline)) if layout else None
    if isinstance(block := parts[0], Block):
        stripped = blocks.strip(text, block)
        return text if stripped == text else stripped or None  # we were all that it held
    document = Document(parts[0].file, text)
    for part in _entries(parts):
        entries.strip(document, part, layout.outline if layout else {})
    if document.text == text or layout or not record:
        return document.text
    needs = {k: v for part in parts if isinstance(part, Hooks) for k, v in part.needs.items()}
    bare = "".join(document.text.split())  # so that a comment counts as content
    is_empty = bare in ("", "{}", "".join(document.syntax.render(needs).split()))
    return None if is_empty else document.text


def layout_of(parts: Sequence[Part], original: str | None, written: str | None) -> Layout | None:
    """What leads back from `written` to `original`. None if there was no file."""
    if original is None:
        return None
    shared = _entries(parts)
    outline = entries.outline(Document(parts[0].file, original).tree, shared) if shared else {}
    if written is None:
        return Layout(outline)
    return Layout.of(original, _undone(parts, written, outline), outline)


def _undone(parts: Sequence[Part], text: str, outline: dict[str, Any]) -> str:
    """For a file that is still as we wrote it, so that nobody relies on what else we added."""
    if isinstance(parts[0], Block):
        return blocks.strip(text, parts[0])
    document = Document(parts[0].file, text)
    for part in _entries(parts):
        entries.strip(document, part, outline)
        if isinstance(part, Hooks):
            entries.strip_leftovers(document, part, outline)
    return document.text


def _entries(parts: Sequence[Part]) -> list[Entry]:
    return [part for part in parts if isinstance(part, Entry)]
