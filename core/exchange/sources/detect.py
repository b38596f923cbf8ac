"""Tells what a file or a folder holds, by its content."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...text import plural
from ...transcripts.readers import reader_for
from ...transcripts.sqlite import is_database
from ..found import Found, UnreadableError
from ..text_files import front_matter, read_text
from . import claude_memory, epistemic, mason, mem0, memem, rules
from .tables import tables_of

LARGEST_TEXT = 200 << 20
LARGEST_MARKDOWN = 2 << 20
NOT_ENTERED = {".git", ".obsidian", ".trash", ".venv", "venv", "node_modules", "__pycache__"}
NOT_ENTERED |= {"__MACOSX", "worktrees", "plugins", "vendor", "site-packages"}
DATABASES = (".sqlite", ".sqlite3", ".db")
STORES = ("memory.sqlite3", ".claude_memory.sqlite3", "graph_memory.sqlite")
LOOKS_LIKE_JSON = re.compile(r'\s*(?:\{|\[\s*(?:[\[{"\]]|\Z))')
WEB_PAGE = re.compile(r"\s*<(?:!doctype html|html[\s>])", re.IGNORECASE)
KNOWN = (
    "memtui imports Markdown, its own JSON export, and the memory of mem0, claude_memory, memem,"
    " memory-mason and epistemic-graph-memory."
)


class UnknownFileError(UnreadableError):
    pass


def read_source(path: Path) -> list[Found]:
    return _read_folder(path) if path.is_dir() else [_read_file(path)]


def _read_file(path: Path) -> Found:
    if is_database(path):
        return _read_database(path)
    if path.suffix.lower() in DATABASES:
        raise UnreadableError(f"{path} is damaged: it is not a SQLite file.")
    is_markdown = path.suffix.lower() in rules.SUFFIXES
    if not is_markdown and reader_for(path):
        raise UnknownFileError(f"{path} is an agent's transcript. Read it with `memtui ingest`.")
    if path.stat().st_size > LARGEST_TEXT:
        raise UnknownFileError(f"{path} is too large to be read whole. {KNOWN}")
    text = read_text(path)
    if not text.strip():
        if is_markdown or rules.is_rules_file(path):
            return Found(rules.SYSTEM, whole_file=path)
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
    return rules.read(path)


def _has_headings(text: str) -> bool:
    """As in `CLAUDE.md.bak`. A script's comments look like headings, but head no lists."""
    return bool(re.match(r"\s*(?:#+ |---\n)", text) and re.search(r"^[-*] \w", text, re.MULTILINE))


def _read_database(path: Path) -> Found:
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


def _read_json(path: Path, text: str) -> Found:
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


def _read_folder(root: Path) -> list[Found]:
    """Of a project, only what agents keep there: its README and its docs are not rules."""
    names = {name.lower() for name in os.listdir(root)}
    is_a_project = bool(names & {".git", ".claude", ".cursor", *rules.NAMES})
    found, skipped = [], 0
    for path in _walk(root):
        if path.is_dir():
            found.append(memem.read(path) if memem.is_root(path) else mason.read(path))
        elif is_a_project and not (rules.is_rules_file(path) or path.name in STORES):
            continue
        elif rules.is_rules_file(path) or path.suffix.lower() in (*rules.SUFFIXES, *DATABASES):
            try:
                found.append(_read_file(path))
            except (UnknownFileError, rules.DerivedFileError):
                skipped += 1
        elif path.suffix.lower() == ".json" and (read := _if_known(path)):
            found.append(read)
        else:
            skipped += 1
    if not found:
        raise UnknownFileError(f"{root} holds no rules file and no memory. {KNOWN}")
    if skipped:
        found[0].notes.append(f"Skipped {plural(skipped, 'other file')}.")
    return found


def _if_known(path: Path) -> Found | None:
    """Any folder may hold JSON that is none of our business, valid or not."""
    try:
        return _read_file(path)
    except UnreadableError:
        return None


def _walk(folder: Path) -> Iterator[Path]:
    """Its files, and the vaults in it, which are read whole. No link to a folder is followed."""
    if memem.is_root(folder) or mason.is_root(folder):
        yield folder
        return
    for path in sorted(folder.iterdir()):
        if path.is_file() and not path.name.startswith("._"):
            yield path
        elif path.is_dir() and not path.is_symlink() and path.name not in NOT_ENTERED:
            yield from _walk(path)
