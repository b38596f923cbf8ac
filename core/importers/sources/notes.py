"""Finds and reads the notes that agents write for themselves."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ...agents import AGENTS
from ...model import Kind, Scope
from ...text.encoding import read_text
from ...text.markdown import front_matter
from ...transcripts.fields import value_at
from ...transcripts.jsonl import first_records
from ..records import ImportedMemory, Quote, Source
from .markdown import Rule, rules_in
from .rules import as_memory
from .values import words

CLAUDE_CODE = "Claude Code's memory"
MEMORY_KINDS = {"user": Kind.PREFERENCE, "feedback": None, "project": None, "reference": None}
WHY = re.compile(r"(?:Why|Reason): *(.+)", re.IGNORECASE)
INDEX_ENTRY = re.compile(r"\[[^\]]*\]\(([^)]+\.md)\)")


@dataclass(frozen=True)
class NoteFile:
    path: Path
    agent: str
    project: str = ""  # its folder. None for a file that is global, or that speaks of several


def note_files(projects: Iterable[str]) -> list[NoteFile]:
    """Lists every agent's notes on these folders, and its global ones. It opens none of them."""
    found = []
    for project in projects:
        name = re.sub("[^a-zA-Z0-9]", "-", project)
        folder = Path(AGENTS["claude"].folder(), "projects", name, "memory")
        found += [NoteFile(path, "claude", project) for path in sorted(folder.glob("*.md"))]
    return found


def note_at(path: Path) -> NoteFile | None:
    """Tells whose note a file is, if it is one."""
    if path.suffix.lower() != ".md":
        return None
    if _is_memory(path):
        return NoteFile(path, "claude", _folder_of_memory(path))
    return None


def is_typed_note(fields: dict[str, object]) -> bool:
    """Whether this is the front matter of one of Claude Code's notes, wherever it lies now."""
    return _type_of(fields) in MEMORY_KINDS and "description" in fields


def read(note: NoteFile) -> Source:
    fields, body = front_matter(read_text(note.path))
    memories = _notes(note.path, note.project, rules_in(body), _type_of(fields))
    return Source(CLAUDE_CODE, memories, whole_file=note.path)


def _type_of(fields: dict[str, object]) -> str:
    return words(fields.get("type")) or words(value_at(fields, "metadata", "type"))


def _notes(path: Path, project: str, rules: list[Rule], memory_type: str) -> list[ImportedMemory]:
    """The agent wrote them. An index entry only repeats the file that it points to."""
    model = ImportedMemory(
        file=path,
        agent="claude",
        at=path.stat().st_mtime,
        scope=Scope.GLOBAL if memory_type == "user" else Scope.PROJECT,
        project=project,
        kind=MEMORY_KINDS.get(memory_type),
    )
    memories: list[ImportedMemory] = []
    for rule in rules:
        if (entry := INDEX_ENTRY.match(rule.quote)) and os.path.isfile(path.parent / entry[1]):
            continue
        if (why := WHY.match(rule.text)) and memories:
            memories[-1].rationale = why[1]
        elif rule.text.lower().startswith("how to apply:") and memories:
            memories[-1].quotes.append(Quote(rule.quote))
        else:
            memories.append(as_memory(model, replace(rule, listed=rule.listed or not memories)))
    return memories


def _is_memory(path: Path) -> bool:
    return path.parent.name == "memory" and os.path.isfile(path.parent / "MEMORY.md")


def _folder_of_memory(path: Path) -> str:
    """The folder's name in `projects` has a dash for every mark, so a transcript must tell."""
    for transcript in sorted(path.parent.parent.glob("*.jsonl")) if _is_memory(path) else ():
        for record in first_records(transcript):
            if folder := words(record.get("cwd")):
                return folder
    is_in_projects = len(path.parents) > 2 and path.parents[2].name == "projects"
    return path.parents[1].name if is_in_projects else ""
