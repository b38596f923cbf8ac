"""Reads the two files that Codex writes its memory to: memory_summary.md and MEMORY.md.

Much of each only helps it to search: tasks, keywords, and the names of past sessions.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from ...model import Kind, Scope
from ..records import ImportedMemory
from .markdown import Rule, rules_in
from .paragraphs import plain
from .rules import as_memory

HEADING = re.compile(r"(#{1,6}) +(.*)")
ITEM = re.compile(r"( *)[-*] +(?=\S)")
SEARCH_AIDS = re.compile(r"(?:rollout_summary_files|keywords|references)\b", re.IGNORECASE)
NO_NOTE = re.compile(
    r"(?:scope|applies_to|desc|keywords|related skills?):|v\d+$"
    r"|\W*(?:rollout_summaries|skills)/\S+(?: \(|$)",
    re.IGNORECASE,
)
CONTENTS = re.compile(r"What.s in Memory", re.IGNORECASE)
LEARNINGS = re.compile(r"learnings: *", re.IGNORECASE)
CITATIONS = re.compile(r" *\[(?:Tasks? [\d, -]+|ad-hoc note|chronicle memory)\]", re.IGNORECASE)
KINDS = {"user preferences": Kind.PREFERENCE, "failures and how to do differently": Kind.LESSON}
WORKING_FOLDER = re.compile(r"cwd=(.*?)(?:;|, \w+=|\)?$)")
PATH = re.compile(
    r"""`((?:~?/|[A-Za-z]:[\\/])[^`]*)`
    | (?<![^\s=,|(?\\])((?:~?/|[A-Za-z]:[\\/]).*?)
        (?=\s(?:and|or|plus|with|family|[+|&])(?:\s|$) | \s\( | [,`|] | \.?$)""",
    re.VERBOSE,
)
EVERYWHERE = re.compile(r"\W*(?:any|all|global|cross)\b|\*$", re.IGNORECASE)
OWN_WORKTREE = re.compile(r".*/\.codex/worktrees/[^/]+/([^/]+)")
DATE = re.compile(r"\d{4}-\d\d-\d\d|Older Memory Topics", re.IGNORECASE)

Section = tuple[list[str], int, list[str]]  # its headings, its first line's number, its lines


def memories_in(model: ImportedMemory, text: str) -> list[ImportedMemory]:
    """Each note belongs to the folder that its block names. The summary's first part is global."""
    memories: list[ImportedMemory] = []
    blocks: dict[int, list[Section]] = {}
    for section in _sections(text):
        headings, first, _ = section
        is_a_start = len(headings) == 1 or not blocks
        blocks.setdefault(first if is_a_start else next(reversed(blocks)), []).append(section)
    for block in blocks.values():
        of_block = _placed(model, [line for _, _, lines in block for line in lines], block[0][0])
        for headings, first, lines in block:
            if any(map(CONTENTS.match, headings)):
                memories += _learnings(model, headings, first, lines)
            elif of_block and not any(map(SEARCH_AIDS.match, headings[1:])):
                kind = KINDS.get(headings[-1].lower()) if headings else None
                notes = (note for note in _notes(first, lines) if not NO_NOTE.match(note.quote))
                memories += [as_memory(replace(of_block, kind=kind), note) for note in notes]
    return memories


def whole_item(text: str, quote: str, line: int, last_line: int) -> Rule:
    return Rule(text=text, quote=quote, line=line, last_line=last_line, heading="", listed=True)


def _sections(text: str) -> Iterator[Section]:
    above: dict[int, str] = {}
    lines: list[str] = []
    first, in_code = 1, False
    for number, line in enumerate(text.split("\n"), 1):
        in_code ^= line.lstrip().startswith("```")
        if not in_code and (heading := HEADING.match(line)):
            yield [*above.values()], first, lines
            above = {level: name for level, name in above.items() if level < len(heading[1])}
            above[len(heading[1])], first, lines = heading[2].strip(), number + 1, []
        else:
            lines.append(line)
    yield [*above.values()], first, lines


def _notes(first: int, lines: list[str]) -> list[Rule]:
    """An item stays whole, since its symptom, cause and fix mean little apart."""
    items = [*_items(first, lines)]
    taken = {number for item in items for number in range(item.line, item.last_line + 1)}
    numbered = enumerate(lines, first)
    prose = ["" if number in taken or NO_NOTE.match(line) else line for number, line in numbered]
    sentences = rules_in("\n".join(prose)) if any(prose) else []
    shift = first - 1
    moved = [replace(s, line=s.line + shift, last_line=s.last_line + shift) for s in sentences]
    return sorted(items + moved, key=lambda note: note.line)


def _items(first: int, lines: list[str]) -> Iterator[Rule]:
    for start, line in enumerate(lines):
        if bullet := ITEM.match(line):
            end = start + 1
            while end < len(lines) and lines[end][:1] == " " and not ITEM.match(lines[end]):
                end += 1
            quote = " ".join(" ".join(lines[start:end])[bullet.end() :].split())
            if (text := plain(CITATIONS.sub("", quote))) and not text.endswith(":"):
                yield whole_item(text, quote, first + start, first + end - 1)


def _learnings(
    model: ImportedMemory, headings: list[str], first: int, lines: list[str]
) -> Iterator[ImportedMemory]:
    """In the summary's table of contents, only these lines say something of their own."""
    label = next((name for name in reversed(headings[1:]) if not DATE.match(name)), "")
    described: list[str] = []
    for item in _items(first, lines):
        if found := LEARNINGS.match(item.text):
            folders = _folders(label) or described
            if placed := _in_folders(model, folders or [plain(label).strip("`")]):
                yield as_memory(placed, replace(item, text=item.text[found.end() :]))
        else:
            described = _folders(item.quote.partition("cwd=")[2].partition("`")[0])


def _placed(model: ImportedMemory, lines: list[str], headings: list[str]) -> ImportedMemory | None:
    """A block that names no folder is where its sessions were."""
    applies = next((line for line in lines if line.startswith("applies_to:")), "")
    if not applies and not "".join(headings).startswith("Task Group"):
        return model
    named = found[1].strip() if (found := WORKING_FOLDER.search(applies)) else ""
    cited = (
        found[1] for line in lines if line != applies and (found := WORKING_FOLDER.search(line))
    )
    sessions = [folder for value in cited for folder in _folders(value)]
    if not _folders(named) and EVERYWHERE.match(named):
        return replace(model, noted_in=tuple(sessions))
    placed = _in_folders(model, _folders(named) or sessions or [named.strip("`")])
    return placed and replace(placed, noted_in=(*placed.noted_in, *sessions))


def _in_folders(model: ImportedMemory, folders: list[str]) -> ImportedMemory | None:
    if not folders[0]:
        return None
    return replace(model, scope=Scope.PROJECT, project=folders[0], noted_in=tuple(folders))


def _folders(value: str) -> list[str]:
    """The folders in a value that a model wrote, such as "/work/shop and its worktrees"."""
    if os.path.isabs(value) and os.path.isdir(value):
        return [value]
    folders = []
    for found in PATH.finditer(value):
        folder = os.path.expanduser(found[1] or found[2]).replace("\\", "/")
        if (worktree := OWN_WORKTREE.match(folder)) and not os.path.isdir(folder):
            folder = worktree[1]  # it is gone, and had its repository's name
        folders.append(re.sub(r"/?\*.*", "", folder).rstrip("/"))
    return [*filter(None, folders)]
