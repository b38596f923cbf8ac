"""Reads the notes that agents write for themselves."""

import os
import re
from dataclasses import replace
from pathlib import Path

from ...agents import AGENTS
from ...loading.files import INDEX
from ...model import Authority, Kind, Scope, Status
from ...text.encoding import read_text
from ...text.markdown import front_matter
from ...transcripts.fields import value_at
from ..records import ImportedMemory, Owner, Quote, Source, UnknownFileError, notes_name
from . import codex_notes, rules
from .markdown import Rule, rules_in
from .note_files import CODEX_FILES, NoteFile, folder_of_session, geminis_own_file
from .paragraphs import plain
from .values import words

NOTE_TYPES = {"user": Kind.PREFERENCE, "feedback": None, "project": None, "reference": None}
ASIDE = re.compile(  # at the start of a line, or in bold within one
    r"(?:^[ \t]*(?:[-*] )?|(?<=\s)(?=\*\*))[*_]*(?:(Why|Reason)|How to apply)[*_]*:[*_]*[ \t]*",
    re.IGNORECASE,
)
ENDS_AN_ASIDE = re.compile(r"\s*(?:$|[-*+] |\d+[.)] |#|```|\|)")
# A line of an index that leads to another note: a link, or the file's name as its subject.
POINTER = re.compile(
    r"""\s*(?:[-*+]|\d+[.)]|\|)?\s*[*_]*(?:[\w /&-]{1,40}[*_]*(?::[*_]*|\s[—–→-])\s+)?
    (?:[Ss]ee\s+)?(?:
        \[[^\]]*\]\(<?(?:\./)?(?P<link>[^):]+\.md)(?:\#[^)]*)?>?\)
        | `?(?P<name>[\w.-]+\.md)`?[*_]*\s*(?:[—–:|]|-+\s|$|for\b))""",
    re.VERBOSE,
)
ONLY_RELATED = re.compile(r"^\W*(?:related|see also|see|links?)?(?:\W*\[\[[^\]\n]*\]\])+\W*$", re.I)
ADDED_MEMORIES = re.compile(r"^(#+) *Gemini Added Memories *$", re.MULTILINE)


def stray_note(path: Path, fields: dict[str, object]) -> NoteFile | None:
    """Knows one of Claude Code's notes by its front matter, wherever it lies now."""
    is_note = _field(fields, "type") in NOTE_TYPES and "description" in fields
    return NoteFile(path, "claude", is_in_place=False) if is_note else None


def read(note: NoteFile, text: str | None = None) -> Source:
    """Reads a file's notes. Gemini CLI's own file also gives the person's rules, with no agent."""
    path, text = note.path, read_text(note.path) if text is None else text
    if path == geminis_own_file():
        return _with_added_memories(rules.read_rules(path, text, None), text)
    is_global = note.is_in_place and not note.project
    model = ImportedMemory(
        file=path,
        agent=note.agent,
        at=path.stat().st_mtime,
        scope=Scope.GLOBAL if is_global else Scope.PROJECT,
        project=note.project,
        noted_in=(note.project,) if note.project else (),
    )
    if note.agent != "codex":
        memories = _notes(model, text)
    elif path.name in CODEX_FILES:
        memories = codex_notes.memories_in(model, text)
    else:
        raise UnknownFileError(
            f"{path} is one of the files from which Codex writes its memory."
            f" Import its {' and '.join(CODEX_FILES)} instead."
        )
    owner = Owner.PERSON if note.is_in_place else Owner.UNKNOWN
    return Source(notes_name(note.agent), memories, whole_file=path, owner=owner)


def _field(fields: dict[str, object], name: str) -> str:
    return words(fields.get(name)) or words(value_at(fields, "metadata", name))


def _notes(model: ImportedMemory, text: str) -> list[ImportedMemory]:
    """Reads an index, or a note beside it."""
    fields, body = front_matter(text)
    note_type, session = _field(fields, "type"), _field(fields, "originSessionId")
    if model.scope is Scope.GLOBAL and re.fullmatch(r"[\w-]+", session):
        # One folder holds the notes of every project, so only its session tells which.
        transcripts = Path(AGENTS["claude"].folder(), "projects").glob(f"*/{session}.jsonl")
        if folder := next(map(folder_of_session, transcripts), ""):
            model = replace(model, scope=Scope.PROJECT, project=folder, noted_in=(folder,))
    if note_type == "user":
        model = replace(model, scope=Scope.GLOBAL, kind=NOTE_TYPES[note_type])
    lines = ["" if ONLY_RELATED.match(line) else line for line in body.split("\n")]
    if model.file.name == INDEX:
        _blank_pointers(lines, model.file.parent)
    asides = take_asides(lines)
    memories: list[ImportedMemory] = []
    for rule in rules_in("\n".join(lines)):
        memory = rules.as_memory(model, rule if memories else replace(rule, listed=True))
        # A note with a description is about one thing, which it says first. The rest tells how.
        is_opening = not memories or all(lines[(memories[0].line or 1) - 1 : rule.line])
        if memory.status is Status.CURRENT or is_opening or "description" not in fields:
            memories.append(memory)
    for aside, is_why in asides:
        before = [memory for memory in memories if (memory.line or 0) <= aside.line]
        if not before:
            memories.append(rules.as_memory(model, aside))
            continue
        about = before[0] if "description" in fields and len(asides) <= 2 else before[-1]
        if is_why:
            about.rationale = aside.text
        else:
            about.quotes.append(Quote(aside.quote))
    return memories


def _blank_pointers(lines: list[str], folder: Path) -> None:
    is_a_pointer = False
    for number, line in enumerate(lines):
        is_wrapped = is_a_pointer and line[:1] == " " and not ENDS_AN_ASIDE.match(line)
        if is_a_pointer := is_wrapped or _points_to_a_note(line, folder):
            lines[number] = ""


def _points_to_a_note(line: str, folder: Path) -> bool:
    """Such a line only repeats its note. If the note is gone, so is what the line says."""
    if not (found := POINTER.match(line)):
        return False
    if link := found["link"]:
        return not link.startswith(("..", "/", "~"))
    return os.path.isfile(folder / found["name"])


def take_asides(lines: list[str]) -> list[tuple[Rule, bool]]:
    """Blanks the words that say why or how to apply. Returns them, and which say why."""
    found = []
    for start, line in enumerate(lines):
        if not (first := ASIDE.search(line)):
            continue
        end = start + 1
        is_a_list = first[1] and first.end() == len(line)  # of reasons
        while end < len(lines) and lines[end].strip() and not ASIDE.match(lines[end]):
            if ENDS_AN_ASIDE.match(lines[end]) and not is_a_list:
                break
            end += 1
        said = "\n".join([line[first.start() :], *lines[start + 1 : end]])
        lines[start:end] = [line[: first.start()], *[""] * (end - start - 1)]
        labels = [*ASIDE.finditer(said)]
        for label, following in zip(labels, [*labels[1:], None], strict=True):
            stop = following.start() if following else len(said)
            quote = " ".join(said[label.start() : stop].split()).removeprefix("- ")
            if text := plain(said[label.end() : stop]).removeprefix("- "):
                found.append((codex_notes.whole_item(text, quote, start + 1, end), bool(label[1])))
    return found


def _with_added_memories(source: Source, text: str) -> Source:
    """What stands under that heading the agent wrote, and the rest the person."""
    for heading in ADDED_MEMORIES.finditer(text):
        following = re.compile(rf"^#{{1,{len(heading[1])}}} ", re.M).search(text, heading.end())
        first = text.count("\n", 0, heading.start()) + 1
        last = text.count("\n", 0, following.start() if following else len(text)) + 1
        for memory in source.memories:
            if first < (memory.line or 0) <= last:
                memory.agent, memory.authority, memory.context = "gemini", Authority.AGENT, ""
                memory.scope = Scope.GLOBAL
    return source
