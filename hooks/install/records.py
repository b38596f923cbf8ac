"""What the installer remembers of each file that it changed, to restore it. It keeps no text."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ...core.errors import RefusedError
from ...core.files import write_atomically
from ...core.paths import Home
from ...core.store.backups import HEX
from ..agents.base import Block, Hooks, Part, Setup
from ..agents.hosts import HOSTS
from ..settings_files.document import Document, read_exactly
from . import entries
from .entries import Entry

GAP = re.compile(r"((?:[\s{}~]|null)++)")  # spacing, or a way to write "nothing"
RECORDS = tuple(f"install/{host}-*-{HEX * 4}.json" for host in HOSTS)
# Whole files, keys and all, as the first release kept them, and drafts that a crash left.
COPIES = (
    *(f"install/backups/*-{HEX}/{draft}[0-9]*" for draft in ("", ".")),
    *(f"install/.{host}-*-{HEX * 4}.json.*" for host in HOSTS),
)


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


@dataclass(frozen=True)
class Record:
    host: str
    project: str | None
    written: str  # the digest of the file as we left it
    folders: list[str]  # those above it that exist only because of memtui
    path: str = ""
    layout: Layout | None = None  # None if there was no file
    # The first release kept the file's text in place of the last two. It is read, never written.
    original: str | None = field(default=None, repr=False)


def load(home: Home, host: str, project: Path | None, path: Path) -> Record | None:
    return _read(file_for(home, host, project, path))


def load_all(home: Home) -> list[Record]:
    return [*by_file(home).values()]


def by_file(home: Home) -> dict[Path, Record]:
    return {file: record for file in sorted(folder(home).glob("*.json")) if (record := _read(file))}


def save(home: Home, file: Path, record: Record) -> None:
    for place in (home.data, folder(home)):
        os.makedirs(place, mode=0o700, exist_ok=True)
    fields = {name: value for name, value in asdict(record).items() if name != "original"}
    write_atomically(file, json.dumps(fields).encode())


def file_for(home: Home, host: str, project: Path | str | None, path: Path) -> Path:
    place = digest(str(project))[:16] if project else "user"
    return folder(home) / f"{host}-{place}-{digest(str(path))}.json"


def layout_of(parts: Sequence[Part], original: str | None, written: str | None) -> Layout | None:
    """What leads back from `written` to `original`. None if there was no file."""
    if original is None:
        return None
    shared = [part for part in parts if isinstance(part, Entry)]
    outline = entries.outline(Document(parts[0].file, original).tree, shared) if shared else {}
    if written is None or (stripped := _without_additions(parts, written, outline)) == original:
        return Layout(outline)
    (words, wanted), (same_words, found) = _split(original), _split(stripped)
    places = sorted(wanted.keys() | found.keys()) if words == same_words else []
    gaps = [(at, wanted.get(at, "")) for at in places if wanted.get(at) != found.get(at)]
    return Layout(outline, gaps, digest(original))


def without_ours(parts: Sequence[Part], text: str | None, record: Record | None) -> str | None:
    """The file without our parts: its very bytes, if nobody has touched it since. None: no file."""
    if text is None:
        return None
    layout = record.layout if record else None
    if record and record.written == digest(text):
        return layout.restored(_without_additions(parts, text, layout.outline)) if layout else None
    if isinstance(block := parts[0], Block):
        stripped = entries.strip_block(text, block)
        return text if stripped == text else stripped or None  # we were all that it held
    document = Document(parts[0].file, text)
    for part in parts:
        if isinstance(part, Entry):
            entries.strip_entry(document, part, layout.outline if layout else {})
    if document.text == text or layout or not record:
        return document.text
    needs = {k: v for part in parts if isinstance(part, Hooks) for k, v in part.needs.items()}
    bare = "".join(document.text.split())  # so that a comment counts as content
    is_empty = bare in ("", "{}", "".join(document.syntax.render(needs).split()))
    return None if is_empty else document.text


def current_records(home: Home) -> dict[Path, Record]:
    """The records of known agents, with those of the first release converted."""
    found = by_file(home)
    known = [folder for record in found.values() for folder in record.folders]
    places = {place for folder in known for place in Path(folder).parents}
    return {
        file: record if record.path else _converted(home, file, record, places)
        for file, record in found.items()
        if record.host in HOSTS
    }


def parts_in(home: Home, record: Record) -> list[Part]:
    """What memtui adds to the record's file."""
    setup, path = _setup(home, record), Path(record.path)
    usual = HOSTS[record.host].parts(setup)
    parts = [part for part in usual if part.file == path]
    if alike := [part for part in usual if part.file.stem == path.stem]:
        parts = parts or [replace(part, file=path) for part in alike if part.file == alike[0].file]
    return parts or ([setup.rules_block(path)] if path.suffix == ".md" else [])


def holds_copies(home: Home) -> bool:
    """Whether `drop_copies` has anything to do."""
    has_text = any(record.original for record in load_all(home) if record.host in HOSTS)
    # The worker asks at every turn, and the exact patterns are slow to compile.
    may_hold = any(path for name in ("backups", ".*") for path in home.data.glob(f"install/{name}"))
    copies = (path for name in COPIES for path in home.data.glob(name))
    return has_text or (may_hold and any(path.is_file() for path in copies))


def drop_copies(home: Home) -> None:
    """Removes every copy of an agent's file from the data folder. Uninstalling needs none."""
    stored, inside = by_file(home), home.data.resolve()
    for file, record in current_records(home).items():
        if record != stored.get(file):
            save(home, file, record)
    damaged = {file for pattern in RECORDS for file in home.data.glob(pattern)} - stored.keys()
    for path in (*damaged, *(path for pattern in COPIES for path in home.data.glob(pattern))):
        if path.is_file() and path.parent.resolve().is_relative_to(inside):
            path.unlink(missing_ok=True)
    backups = folder(home) / "backups"
    for emptied in (*backups.glob(f"*-{HEX}"), backups):
        with suppress(OSError):
            emptied.rmdir()


def folder(home: Home) -> Path:
    return home.data / "install"


def _without_additions(parts: Sequence[Part], written: str, outline: dict[str, Any]) -> str:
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


def _read(file: Path) -> Record | None:
    # Without a record our entries are still recognised; only exact restoring is lost.
    with suppress(OSError, ValueError, TypeError):
        fields: dict[str, Any] = {**json.loads(file.read_bytes())}
        layout = fields.pop("layout", None)
        return Record(**fields, layout=layout and Layout(**layout))
    return None


def _converted(home: Home, file: Path, record: Record, places: set[Path]) -> Record:
    """Converts a record of the first release. Its name has a digest of the path that it lacks."""
    original, written = record.original, record.written
    record = replace(record, original=None)
    if original is not None:  # until its layout is known, the file is treated as edited since
        record = replace(record, layout=Layout(), written="")
    for path in _possible_paths(home, record, places):
        if file_for(home, record.host, record.project, path) == file:
            record = replace(record, path=str(path))
            with suppress(RefusedError):
                text, parts = read_exactly(path), parts_in(home, record)
                if original is not None and parts:
                    layout = layout_of(
                        parts, original, text if digest(text or "") == written else None
                    )
                    record = replace(record, layout=layout, written=written)
            break
    return record


def _possible_paths(home: Home, record: Record, places: set[Path]) -> Iterator[Path]:
    for part in HOSTS[record.host].parts(_setup(home, record)):
        yield part.file
        for length in (1, 2, 3, 4):
            tail = Path(*part.file.parts[-length:])
            for name in {tail, tail.with_suffix(".json"), tail.with_suffix(".jsonc")}:
                yield from (place / name for place in places)


def _setup(home: Home, record: Record) -> Setup:
    return Setup(home, record.host, Path(record.project) if record.project else None)
