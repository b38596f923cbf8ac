"""Finds the files that we have records of, wherever their agent's folder was at the time."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...core.errors import RefusedError
from ...core.paths import Home
from ...core.store.copies import HEX
from ..agents import HOSTS
from ..agents.base import Part, Setup
from ..agents.rules import rules_block
from . import disk, records
from .layout import Layout, digest
from .records import Record
from .removal import layout_of

RECORDS = tuple(f"install/{host}-*-{HEX * 4}.json" for host in HOSTS)
# Whole files, keys and all, as the first release kept them, and drafts that a crash left.
COPIES = (
    *(f"install/backups/*-{HEX}/{draft}[0-9]*" for draft in ("", ".")),
    *(f"install/.{host}-*-{HEX * 4}.json.*" for host in HOSTS),
)


def current_records(home: Home) -> dict[Path, Record]:
    """Each with its file's path, where that can be told, and without the file's text."""
    found = records.by_file(home)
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
    return parts or ([rules_block(setup, path)] if path.suffix == ".md" else [])


def holds_copies(home: Home) -> bool:
    has_text = any(record.original for record in records.load_all(home) if record.host in HOSTS)
    # The worker asks at every turn, and the exact patterns are slow to compile.
    may_hold = any(path for name in ("backups", ".*") for path in home.data.glob(f"install/{name}"))
    copies = (path for name in COPIES for path in home.data.glob(name))
    return has_text or (may_hold and any(path.is_file() for path in copies))


def drop_copies(home: Home) -> None:
    """Removes every copy of an agent's file from the data folder. Uninstalling needs none."""
    stored, inside = records.by_file(home), home.data.resolve()
    for file, record in current_records(home).items():
        if record != stored.get(file):
            records.save(home, file, record)
    damaged = {file for pattern in RECORDS for file in home.data.glob(pattern)} - stored.keys()
    for path in (*damaged, *(path for pattern in COPIES for path in home.data.glob(pattern))):
        if path.is_file() and path.parent.resolve().is_relative_to(inside):
            path.unlink(missing_ok=True)
    backups = records.folder(home) / "backups"
    for folder in (*backups.glob(f"*-{HEX}"), backups):
        with suppress(OSError):
            folder.rmdir()


def _converted(home: Home, file: Path, record: Record, places: set[Path]) -> Record:
    """A record of the first release. Its name holds a digest of the path that it lacks."""
    original, written = record.original, record.written
    record = replace(record, original=None)
    if original is not None:  # until its layout is known, the file is treated as edited since
        record = replace(record, layout=Layout(), written="")
    for path in _possible_paths(home, record, places):
        if records.file_for(home, record.host, record.project, path) == file:
            record = replace(record, path=str(path))
            with suppress(RefusedError):
                text, parts = disk.read(path), parts_in(home, record)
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
