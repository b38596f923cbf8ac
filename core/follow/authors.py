"""Finds the session in which an agent wrote a line, and makes it that line's receipt.

An edit's event names only the file. So its transcript is read again for the words that it wrote,
and a line that came by any other way, such as a pull, is nobody's.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..capture.clean import safe_text
from ..errors import MemtuiError
from ..importers.lines.branches import bare_words
from ..model import EventKind
from ..repo.folders import contains
from ..store.database import Store
from ..store.file_lines import KnownFile
from ..store.line_authors import Mention, credit, uncredited
from ..store.projects import AGENT_WORKTREE
from ..store.sources import source_paths
from ..transcripts.base import Position, Purpose, ToolCall, ToolResult
from ..transcripts.readers import READERS

MOST_SESSIONS = 10  # whose transcripts are read for one file, the latest first
LAG = 60  # seconds between a file's change and the record of it
SESSION_IN_A_NAME = 8  # Gemini CLI's files hold only so much of the id
NEW_KEYS = ("content", "file_text", "code", "newstring", "new_string", "new_str", "new_source")
OLD_KEYS = ("oldstring", "old_string", "old_str")
PATCH_KEYS = ("input", "patchtext", "unified_diff")
PATCH_HEADER = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
REPLACED_UNSEEN = re.compile(r"overwr[oi]te|has been updated")
LINE_NUMBERS = re.compile(r"^ *\d+(?:[\t→|]|[.:] )", re.MULTILINE)
NAME = r"""["']?([^\s"'<>|;&()]+)"""
REDIRECTED = re.compile(rf"(?:>|\btee(?: +-\w+)* |-Content(?: -Path)? ) *{NAME}")
EDITS_IN_PLACE = re.compile(r"\b(?:sed|perl)(?: +-\w+)* +-\w*i|\.write(?:_text)?\(")
ADDRESS = re.compile(r"""(?:^|['";\s])s?([/|#])(?:\\.|(?!\1).)+\1[aic]?""")  # what sed looks for


@dataclass(frozen=True)
class Writing:
    """The words that one edit put into a file, and those that were there before."""

    event: Mention
    new: str
    old: str = ""


class Authors:
    def __init__(self, store: Store, root: Path | None) -> None:
        self._store, self._root = store, root
        self._calls = cache(self._read_calls)

    def credit_lines(self, file: KnownFile, events: list[Mention]) -> None:
        """`events` are edits and commands that may be about the file, the latest first."""
        events = [event for event in events if self._names(event, file)]
        lines = {line: bare_words(line.quote) for line in uncredited(self._store, file)}
        for session_id in [*dict.fromkeys(event.session_id for event in events)][:MOST_SESSIONS]:
            its_own = [event for event in events if event.session_id == session_id]
            for writing in self._writings(file, its_own) if lines else ():
                # A line that the file held before the edit is not that edit's.
                later = {
                    line: words for line, words in lines.items() if line.at > writing.event.at - LAG
                }
                written = [line for line, words in later.items() if _wrote(writing, words)]
                changed = [line for line, words in later.items() if _changed(writing, words)]
                if not written and len(changed) == 1 and changed[0].at < writing.event.at + LAG:
                    written = changed
                with self._store.writing():
                    for line in written:
                        credit(self._store, line, writing.event)
                        del lines[line]

    def _names(self, event: Mention, file: KnownFile) -> bool:
        if event.kind == EventKind.EDIT:
            return self._is_file(event.text, event.folder, file)
        names = REDIRECTED.findall(event.text)
        if EDITS_IN_PLACE.search(event.text):
            names += re.findall(NAME, event.text)
        return any(self._is_file(name, event.folder, file) for name in names)

    def _is_file(self, name: str, folder: str, file: KnownFile) -> bool:
        """A worktree's file counts as the main checkout's."""
        name = os.path.expanduser(re.sub(r"^\$\{?HOME\}?", "~", name.replace("\0", "")))
        paths = [os.path.join(folder, name)]
        is_apart = self._root and not contains(str(self._root), folder)
        if self._root and (is_apart or AGENT_WORKTREE.search(folder)):
            paths.append(os.path.join(self._root, os.path.relpath(paths[0], folder or os.sep)))
        return file.path in map(os.path.realpath, paths)

    def _writings(self, file: KnownFile, events: list[Mention]) -> Iterator[Writing]:
        """Yields what one session wrote into a file, the latest first."""
        edits = [event for event in events if event.kind == EventKind.EDIT]
        found = [*self._edits(file, edits)] if edits else []
        for event in events:
            if event.kind == EventKind.COMMAND:
                is_sed = EDITS_IN_PLACE.search(event.text)
                said = ADDRESS.sub(" ", event.text) if is_sed else event.text
                found.append(Writing(event, bare_words(re.sub(r"\\[nt]", " ", said))))
        yield from sorted(found, key=lambda writing: writing.event.at)[::-1]

    def _edits(self, file: KnownFile, events: list[Mention]) -> Iterator[Writing]:
        first = events[0]
        seen = ""  # what the session has read of the file, or written
        for at, call, result in self._calls(first.host, first.session, first.subagent):
            if call.purpose is not Purpose.EDIT:
                if os.path.basename(file.path) in call.target:
                    seen += _as_stored(LINE_NUMBERS.sub("", result.text))
                continue
            names = [n for n in call.target.split("\n") if self._is_file(n, first.folder, file)]
            # Edits in a row are stored as one event. A paused turn has none.
            event = next((event for event in events if event.at <= at + 1), None)
            if not (names and event) or at - event.at > 10 * LAG:
                continue
            new, old, is_whole = _sides(call.changes or call.input, names[0])
            if not (is_whole and not seen and REPLACED_UNSEEN.search(result.text)):
                yield Writing(event, _as_stored(new), seen if is_whole else _as_stored(old))
            seen += _as_stored(new)

    def _read_calls(
        self, host: str, session: str, subagent: str
    ) -> list[tuple[float, ToolCall, ToolResult]]:
        """Returns a session's calls that succeeded, each with its time. Its file may be gone."""
        if not (reader := READERS.get(host)):
            return []
        names = (session[:SESSION_IN_A_NAME], subagent or session, ".db")
        paths = dict.fromkeys(p for name in names for p in source_paths(self._store, host, name))
        calls, done = dict[str, ToolCall](), dict[str, tuple[float, ToolCall, ToolResult]]()
        for path in dict.fromkeys(re.sub(r"#\w+$", "", path) for path in paths):
            with suppress(OSError, MemtuiError):
                for record in reader.read(Path(path), Position()):
                    is_its = (record.origin.session, record.origin.subagent) == (session, subagent)
                    for part in record.parts if is_its else ():
                        if isinstance(part, ToolCall):
                            calls[part.call_id] = part
                        elif isinstance(part, ToolResult) and not (part.failed or part.declined):
                            call = calls.pop(part.call_id, None)
                            if call and re.search(r"\.md|rules", call.target):
                                done[call.call_id] = (record.at, call, part)
        return sorted(done.values(), key=lambda found: found[0])


def _wrote(writing: Writing, words: str) -> bool:
    return bool(words.strip()) and words in writing.new and words not in writing.old


def _changed(writing: Writing, words: str) -> bool:
    """Whether an edit replaced a few words within the line."""
    is_a_part = writing.new.strip() and writing.new in words
    return bool(is_a_part and writing.old.strip() and writing.new not in writing.old)


def _as_stored(text: str) -> str:
    return bare_words(safe_text(text))


def _sides(arguments: object, name: str) -> tuple[str, str, bool]:
    """Returns what an edit wrote, what that replaced, and whether it wrote the whole file."""
    if isinstance(arguments, dict) and name in arguments:
        arguments = arguments[name]
    new, old, is_whole = [], [], True
    for key, text in _texts(arguments):
        if key in PATCH_KEYS:
            parts = PATCH_HEADER.split(text)
            lines = dict(zip(parts[1::2], parts[2::2], strict=True)).get(name, parts[0]).split("\n")
            new += [line[1:] for line in lines if line[:1] in ("+", " ")]
            old += [line[1:] for line in lines if line[:1] in ("-", " ")]
        new += [text] if key in NEW_KEYS else []
        old += [text] if key in OLD_KEYS else []
        is_whole = is_whole and key not in (*PATCH_KEYS, *OLD_KEYS)
    return "\n".join(new), "\n".join(old), is_whole


def _texts(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key.lower(), value
    elif isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(inner, str(name))
