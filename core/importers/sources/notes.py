"""Finds and reads the notes that agents write for themselves."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...agents import AGENTS
from ...loading import claude, codex, gemini, vscode
from ...loading.files import INDEX, notes_in
from ...loading.folders import entries, is_inside, main_checkout, small_text
from ...model import Authority, Kind, Scope, Status
from ...text.encoding import read_text
from ...text.markdown import front_matter
from ...transcripts.fields import value_at
from ...transcripts.jsonl import first_records
from ..records import ImportedMemory, Owner, Quote, Source, UnknownFileError, notes_name
from . import codex_notes, rules
from .markdown import Rule, plain, rules_in
from .values import words

NOTE_TYPES = {"user": Kind.PREFERENCE, "feedback": None, "project": None, "reference": None}
CODEX_FILES = (codex.SUMMARY, INDEX)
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


@dataclass(frozen=True)
class NoteFile:
    path: Path
    agent: str
    project: str = ""  # the folder that it is about. None if it is global, or about several
    is_in_place: bool = True  # where the agent keeps it, and not a copy


def note_files(projects: Iterable[str]) -> list[NoteFile]:
    """Lists every agent's notes on these projects, and its global ones. It opens none of them."""
    roots = {os.path.normcase(os.path.realpath(project)): project for project in projects}
    found: dict[Path, NoteFile] = {}
    for agent, folder, project in (*_claudes_folders(roots.values()), *_others_folders()):
        if (
            not project
            or os.path.normcase(main_checkout(project)) in roots
            or project in roots.values()
        ):
            for path in (Path(note.path) for note in notes_in(folder, INDEX)):
                if agent != "codex" or path.name in CODEX_FILES:
                    # Projects that share a folder of notes all get them.
                    found[path] = NoteFile(path, agent, "" if path in found else project)
    if os.path.isfile(own := _geminis_own_file()):
        found[own] = NoteFile(own, "gemini")
    return [*found.values()]


def note_at(path: Path) -> NoteFile | None:
    """Tells whose note a file is, if it is one: by where it lies, or by what lies beside it."""
    if path.suffix != ".md":
        return None
    if path == _geminis_own_file():
        return NoteFile(path, "gemini")
    folder, claude_row = path.parent, AGENTS["claude"]
    for above in path.parents[:4]:
        is_codexs = above.name.startswith("memories") and _is_same(
            above.parent, AGENTS["codex"].folder()
        )
        if is_codexs or (
            folder == above and path.name in CODEX_FILES and (above / codex.SUMMARY).exists()
        ):
            return NoteFile(path, "codex", is_in_place=is_codexs)
    if _is_same(folder, claude.chosen_folder(claude.settings_in(claude_row))):
        return NoteFile(path, "claude")
    if "memory-tool" in folder.parts[-3:-1]:
        known = (found for found in _others_folders() if _is_same(folder, found[1]))
        return next((NoteFile(path, agent, project) for agent, _, project in known), None)
    if folder.name != "memory":
        return None
    if project := small_text(str(folder.parent / ".project_root")).strip():
        return NoteFile(
            path,
            "gemini",
            project,
            _is_same(folder.parent.parent.parent, AGENTS["gemini"].folder()),
        )
    is_in_place = _is_same(folder.parent.parent, os.path.join(claude_row.folder(), "projects"))
    if is_in_place or (folder / INDEX).is_file():
        return NoteFile(path, "claude", _claudes_project(folder.parent), is_in_place)
    return None


def stray_note(path: Path, fields: dict[str, object]) -> NoteFile | None:
    """Knows one of Claude Code's notes by its front matter, wherever it lies now."""
    is_note = _field(fields, "type") in NOTE_TYPES and "description" in fields
    return NoteFile(path, "claude", is_in_place=False) if is_note else None


def read(note: NoteFile, text: str | None = None) -> Source:
    """Reads a file's notes. Gemini CLI's own file also gives the person's rules, with no agent."""
    path, text = note.path, read_text(note.path) if text is None else text
    if path == _geminis_own_file():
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


def _claudes_folders(projects: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Yields the agent, a folder of its notes, and their project."""
    agent = AGENTS["claude"]
    for_all = claude.chosen_folder(claude.settings_in(agent))
    if for_all:
        yield agent.name, for_all, ""
    for project in projects:
        chosen = claude.chosen_folder(claude.settings_in(agent, project))
        if not chosen:
            yield agent.name, claude.usual_folder(agent, project), project
        elif chosen != for_all and os.path.isfile(os.path.join(chosen, INDEX)):
            # A clone's settings may name any folder of the person's, or another project's notes.
            is_private = chosen == claude.chosen_folder(claude.settings_in(agent, project, False))
            real = os.path.realpath(chosen)
            is_anothers = is_inside(
                real, os.path.realpath(os.path.join(agent.folder(), "projects"))
            )
            if (is_private and not is_anothers) or is_inside(real, os.path.realpath(project)):
                yield agent.name, chosen, project


def _others_folders() -> Iterator[tuple[str, str, str]]:
    agent = AGENTS["codex"]
    yield agent.name, codex.notes_folder(agent, codex.settings_in(agent)), ""
    places = gemini.notes_folders(AGENTS["gemini"])
    yield from (("gemini", folder, project) for folder, project in places if project)
    for user in vscode.user_folders():
        yield "vscode", vscode.global_notes(user), ""
        places = vscode.workspace_notes(user)
        yield from (("vscode", folder, project) for folder, project in places if project)


def _geminis_own_file() -> Path:
    return Path(AGENTS["gemini"].folder(), "GEMINI.md")


def _is_same(folder: Path, other: str) -> bool:
    return bool(other) and os.path.realpath(folder) == os.path.realpath(other)


def _claudes_project(own: Path) -> str:
    """A folder's name in `projects` has a dash for every mark, so a transcript must tell.

    Those are deleted after a month. Then the folders on the disk tell, or else the name must do.
    """
    folders = filter(None, map(_folder_of_session, sorted(own.glob("*.jsonl"))))
    if folder := next(folders, ""):
        return folder
    if own.parent.name != "projects":
        return ""
    places = [os.path.abspath(os.sep)]
    for place in places:  # it grows with each folder whose name fits so far
        for inner in entries(place):
            if (name := claude.project_name(inner)) == own.name and os.path.isdir(inner):
                return inner
            if own.name.startswith(f"{name}-"):
                places.append(inner)
    return own.name


def _folder_of_session(transcript: Path) -> str:
    return next(
        filter(None, (words(record.get("cwd")) for record in first_records(transcript))), ""
    )


def _field(fields: dict[str, object], name: str) -> str:
    return words(fields.get(name)) or words(value_at(fields, "metadata", name))


def _notes(model: ImportedMemory, text: str) -> list[ImportedMemory]:
    """Reads an index, or a note beside it."""
    fields, body = front_matter(text)
    note_type, session = _field(fields, "type"), _field(fields, "originSessionId")
    if model.scope is Scope.GLOBAL and re.fullmatch(r"[\w-]+", session):
        # One folder holds the notes of every project, so only its session tells which.
        transcripts = Path(AGENTS["claude"].folder(), "projects").glob(f"*/{session}.jsonl")
        if folder := next(map(_folder_of_session, transcripts), ""):
            model = replace(model, scope=Scope.PROJECT, project=folder, noted_in=(folder,))
    if note_type == "user":
        model = replace(model, scope=Scope.GLOBAL, kind=NOTE_TYPES[note_type])
    lines = ["" if ONLY_RELATED.match(line) else line for line in body.split("\n")]
    if model.file.name == INDEX:
        _blank_pointers(lines, model.file.parent)
    asides = _take_asides(lines)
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


def _take_asides(lines: list[str]) -> list[tuple[Rule, bool]]:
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
