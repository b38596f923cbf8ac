"""Tells by its content what a file or a folder holds, and has the right source read it."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...errors import UnreadableError
from ...exporters.json_stream import is_export
from ...repo.walk import walk
from ...text.display import plural, printable
from ...text.encoding import read_text
from ...text.markdown import front_matter, has_conflict_markers
from ...transcripts.readers import reader_for
from ...transcripts.sqlite import is_database
from ..authority import (
    CHECKOUTS,
    is_home,
    leads_out,
    limit_authority,
    project_around,
    refuse_link_out,
)
from ..records import Owner, Source, UnknownFileError
from . import claude_memory, epistemic, mason, mem0, memem, notes, others_export, rules
from .imports import imported_files
from .note_files import note_at
from .values import tables_of

LARGEST_TEXT = 200 << 20
LARGEST_MARKDOWN = 2 << 20
NOT_ENTERED = {".git", ".obsidian", ".trash", ".venv", "venv", "node_modules", "__pycache__"}
NOT_ENTERED |= {"__MACOSX", "worktrees", "plugins", "vendor", "site-packages"}
DATABASES = (".sqlite", ".sqlite3", ".db")
STORES = ("memory.sqlite3", ".claude_memory.sqlite3", "graph_memory.sqlite")
PROJECT_MARKS = {*CHECKOUTS, ".claude", ".cursor", ".agents", *rules.NAMES}
PROJECT_MARKS |= {"package.json", "pyproject.toml", "cargo.toml", "go.mod"}
LOOKS_LIKE_JSON = re.compile(r'\s*(?:\{|\[\s*(?:[\[{"\]]|\Z))')
WEB_PAGE = re.compile(r"\s*<(?:!doctype html|html[\s>])", re.IGNORECASE)
KNOWN = (
    "memtui imports Markdown, its own JSON export, and the memory of mem0, claude_memory, memem,"
    " memory-mason and epistemic-graph-memory."
)


def read_source(path: Path, is_mine: bool) -> list[Source]:
    """Reads a file, or all that is known in a folder. `is_mine`: the person calls it their own."""
    refuse_link_out(path)
    if path.is_dir():
        return _with_imports(_read_folder(path, is_mine))
    return _with_imports([_read(path, project_around(path, None), is_mine)])


def _with_imports(sources: list[Source]) -> list[Source]:
    """Adds the files that the rules files import. Each is read for its topmost importer."""
    importers = [
        (path, source)
        for source in sources
        if (path := source.whole_file) and rules.is_rules_file(path)
    ]
    imported: dict[Path, Source] = {}
    for path, source in sorted(importers, key=lambda importer: len(importer[0].parts)):
        project = Path(source.within) if source.within else None
        for file in imported_files(path, project):
            if file.resolve() in imported or note_at(file):
                continue
            try:
                found = _read_file(file, project, imported_by=path)
            except (UnreadableError, OSError) as error:
                source.notes.append(f"Skipped what {path.name} imports: {error}")
                continue
            if found.system == rules.SYSTEM:
                found.within, found.is_shipped = source.within, source.is_shipped
                imported[file.resolve()] = found
    for source in sources:
        if source.whole_file and (wider := imported.pop(source.whole_file.resolve(), None)):
            source.memories = [replace(one, file=source.whole_file) for one in wider.memories]
    return [*sources, *imported.values()]


def _read(path: Path, project: Path | None, is_mine: bool) -> Source:
    """The one way in for a file or a vault, so that none gets past `limit`."""
    if path.is_dir():
        found = memem.read(path) if memem.is_root(path) else mason.read(path)
    else:
        found = _read_file(path, project)
    if found.owner is Owner.PERSON:  # an agent's own notes. Codex keeps them in a repository
        return found
    found.within = printable(str(project or ""))
    if found.system != rules.SYSTEM:
        limit_authority(found, path, project, is_mine)
    return found


def _read_file(path: Path, project: Path | None, imported_by: Path | None = None) -> Source:
    if is_database(path):
        return _read_database(path)
    if path.suffix.lower() in DATABASES:
        raise UnreadableError(f"{path} is damaged: it is not a SQLite file.")
    is_markdown = path.suffix.lower() in rules.SUFFIXES
    if is_export(path):
        return others_export.read(path)
    if not is_markdown and reader_for(path):
        raise UnknownFileError(f"{path} is an agent's transcript. Read it with `memtui ingest`.")
    if path.stat().st_size > LARGEST_TEXT:
        raise UnknownFileError(f"{path} is too large to be read whole. {KNOWN}")
    text = read_text(path)
    if not text.strip():
        if is_markdown or rules.is_rules_file(path):
            return Source(rules.SYSTEM, whole_file=path)
        raise UnknownFileError(f"{path} is empty.")
    if path.suffix.lower() == ".json" or (LOOKS_LIKE_JSON.match(text) and not is_markdown):
        return _read_json(path, text)
    if WEB_PAGE.match(text):
        raise UnknownFileError(f"{path} is a web page. {KNOWN}")
    fields, _ = front_matter(text)
    if memem.is_page(fields):
        return memem.read_pages([path])
    if mason.is_page(fields):
        return mason.read_concepts([path], {})
    if not is_markdown and path.suffix.lower() not in ("", ".txt") and not _has_headings(text):
        raise UnknownFileError(f"{path} is not a kind of file that is known here. {KNOWN}")
    if len(text) > LARGEST_MARKDOWN:
        raise UnknownFileError(f"{path} is too long to be a list of rules: over 2 MB.")
    if has_conflict_markers(text):
        raise UnreadableError(f"{path} has the markers of a merge conflict. Settle that first.")
    if note := note_at(path) or notes.stray_note(path, fields):
        return notes.read(note, text)
    return rules.read_rules(path, text, project, imported_by)


def _has_headings(text: str) -> bool:
    """As in `CLAUDE.md.bak`. A script's comments look like headings, but head no lists."""
    return bool(re.match(r"\s*(?:#+ |---\n)", text) and re.search(r"^[-*] \w", text, re.MULTILINE))


def _read_database(path: Path) -> Source:
    with tables_of(path) as tables:
        if tables.names >= claude_memory.TABLES:
            return claude_memory.read(path, tables)
        if tables.names >= epistemic.TABLES:
            return epistemic.read(path, tables)
        if tables.names >= {"facts", "receipts", "ledger"}:
            raise UnknownFileError(
                f"{path} is a memtui store. Run `memtui export` where it is used, and import that."
            )
    raise UnknownFileError(f"{path} is a SQLite file of some other program. {KNOWN}")


def _read_json(path: Path, text: str) -> Source:
    try:
        document = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at').lower()} at line {error.lineno}"
        raise UnreadableError(f"{path} is not valid JSON: {cause}.") from None
    except (RecursionError, ValueError):
        raise UnknownFileError(f"{path} is JSON of a shape that is not known here.") from None
    if mem0.recognises(document):
        return mem0.read(path, document)
    if claude_memory.recognises_export(document):
        return claude_memory.read_export(path, document)
    raise UnknownFileError(f"{path} is JSON of a shape that is not known here. {KNOWN}")


def _read_folder(root: Path, is_mine: bool) -> list[Source]:
    found, skipped, remarks = [], 0, []
    for path, searched in sorted(_candidates(root)):
        suffix, project = path.suffix.lower(), project_around(path, searched)
        is_known = path.is_dir() or rules.is_rules_file(path) or path.name in STORES
        is_known = is_known or bool(note_at(path))
        if searched and not is_known:  # a project's README and its docs are not rules
            continue
        if leads_out(path, project):
            remarks.append(f"Skipped {path}, a link that leads out of its project.")
        elif suffix == ".json" and is_export(path):
            remarks.append(f"Skipped {path}, a memtui export. Import it by itself.")
        elif is_known or suffix in (*rules.SUFFIXES, *DATABASES, ".json"):
            try:
                found.append(_read(path, project, is_mine))
                found[-1].is_shipped = bool(searched and project)
            except UnreadableError as error:
                # Any folder may hold JSON that is none of our business.
                if suffix != ".json" and not isinstance(error, UnknownFileError):
                    raise
                skipped += 1
        else:
            skipped += 1
    if not found:
        lack = f"{root} holds no rules file and no memory."
        raise UnknownFileError(" ".join((lack, *remarks, KNOWN)))
    if skipped:
        remarks.append(f"Skipped {plural(skipped, 'other file')}.")
    found[0].notes += remarks
    return found


def _candidates(root: Path) -> Iterator[tuple[Path, Path | None]]:
    """Yields files and whole vaults, each with the outermost folder that looks like its project."""
    projects: dict[Path, Path | None] = {}
    for folder in walk(root):
        if folder.error:
            raise folder.error
        project = projects.get(folder.place.parent)
        if (not project or is_home(project)) and PROJECT_MARKS & {*map(str.lower, folder.names)}:
            project = folder.place
        projects[folder.place] = project
        if memem.is_root(folder.place) or mason.is_root(folder.place):
            folder.folders = []
            yield folder.place, project
        else:
            folder.folders = [name for name in folder.folders if name not in NOT_ENTERED]
            paths = (folder.place / name for name in folder.files if not name.startswith("._"))
            yield from ((path, project) for path in paths if path.is_file())
