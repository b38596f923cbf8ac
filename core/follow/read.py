"""Reads a followed file, and tells when what it holds can't be relied on."""

import os
import stat
from dataclasses import dataclass, replace
from pathlib import Path

from .. import clock
from ..errors import UnreadableError
from ..importers.lines.branches import Checkout
from ..importers.lines.pairing import Item, letters
from ..importers.records import Source, UnknownFileError
from ..importers.sources import notes, rules
from ..importers.sources.imports import DEEPEST, imports_of
from ..importers.sources.note_files import note_at
from ..store.file_lines import Line
from ..text.encoding import read_text
from ..text.markdown import has_conflict_markers
from .find import Found, signature_of

LARGEST = 1 << 19  # bytes. No agent loads a tenth of that
SETTLES_IN = 3600  # seconds, after which a file that looks cut off is taken at its word
MANY_LINES = 5
UNSETTLED = "Its lines are kept for an hour, or until you commit or import it."


class UnsettledError(UnreadableError):
    """A file may be in the middle of being written, so it is worth reading again soon."""


@dataclass(frozen=True)
class Contents:
    text: str
    source: Source
    written_at: float
    changed_at: float


def read(found: Found, root: Path | None, signature: str) -> Contents:
    """Raises `UnreadableError` with a sentence on what is wrong. `root` is its project's folder."""
    try:
        status = os.stat(found.path)
        if not stat.S_ISREG(status.st_mode):  # reading a pipe would never end
            raise UnreadableError("It is not a plain file.")
        if status.st_size > LARGEST:
            raise UnreadableError(f"It is too large to follow: over {LARGEST >> 10} KB.")
        text = _text_of(found.path)
        if has_conflict_markers(text):
            raise UnreadableError("It has the markers of a merge conflict.")
        source = _source(found, text, root)
    except OSError as error:
        raise UnsettledError(f"It can't be read: {error.strerror}.") from None
    if signature_of(found.path) != signature:
        raise UnsettledError("It changed while it was being read.")
    return Contents(text, source, status.st_mtime, max(status.st_mtime, status.st_ctime))


def require_whole(
    contents: Contents, path: str, checkout: Checkout | None, held: list[Line], items: list[Item]
) -> None:
    """Refuses a file that looks like the start of what it `held`, as a broken write leaves it."""
    if not (cause := _looks_cut_off(contents.text, held, items)):
        return
    has_settled = clock.now() - contents.changed_at > SETTLES_IN
    if not (has_settled or (checkout and checkout.is_committed_as(path, contents.text))):
        raise UnsettledError(f"{cause} {UNSETTLED}")


def _looks_cut_off(text: str, held: list[Line], items: list[Item]) -> str:
    """Returns the sign of that, if only the last lines are missing and nothing took their place."""
    now, before = {item.quote for item in items}, {line.quote for line in held}
    lost = [line for line in held if line.quote not in now]
    if not lost or lost != held[-len(lost) :]:
        return ""
    if not text.strip():
        return "It is empty."
    new = [item for item in items if item.quote not in before]
    if new not in ([], items[-1:]) or any(not lost[0].quote.startswith(i.quote) for i in new):
        return ""
    ends_in_an_item = bool(items) and items[-1].last_line > text.count("\n")
    is_broken_off = letters(new[0].quote) != letters(lost[0].quote) if new else not ends_in_an_item
    if is_broken_off and not text.endswith("\n"):
        return "It ends in the middle of a line."
    is_most = len(lost) >= MANY_LINES and 2 * len(lost) > len(held)
    return "Most of it is missing, from one line on." if is_most else ""


def _text_of(path: str) -> str:
    try:
        return read_text(Path(path))
    except UnreadableError:
        raise UnreadableError("It is damaged, or is not text.") from None


def _source(found: Found, text: str, root: Path | None) -> Source:
    try:
        if found.note:
            source = notes.read(found.note, text)
        else:
            source = rules.read_rules(found.name, text, root, _first_importer(found))
    except UnknownFileError:  # another tool's snapshot, or a page of our own
        return Source(rules.SYSTEM, whole_file=found.name)
    return replace(source, memories=[replace(m, file=Path(found.path)) for m in source.memories])


def imports_in(found: Found, text: str, root: Path | None) -> list[str]:
    chain = _importers(found)
    if len(chain) >= DEEPEST or not rules.is_rules_file([found, *chain][-1].name):
        return []
    files = imports_of(found.name, text, root, _first_importer(found))
    return [str(file) for file in files if not note_at(file)]


def _importers(found: Found) -> list[Found]:
    return [found.importer, *_importers(found.importer)] if found.importer else []


def _first_importer(found: Found) -> Path | None:
    return _importers(found)[-1].name if found.importer else None
