"""Gathers what an agent loads in a folder, with each line's fact."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from ..follow.find import signature_of
from ..loading.files import NEVER, ON_DEMAND, PATHS, RULES, START, AgentFile
from ..loading.folders import is_inside
from ..loading.loader import loaded_files, loads_later
from ..recall.preview import Brief
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.file_lines import known_files
from ..store.followed import FileLine, followed_files, lines_in
from ..store.view import View
from ..text.display import count_tokens
from .lines import lines_of_file
from .report import BRIEF, Line, Source, When

WHEN = {START: When.ALWAYS, PATHS: When.PATHS, ON_DEMAND: When.ON_DEMAND, NEVER: When.NEVER}
TOLD_FACT = re.compile(r"(?:^- | VERSUS )\[m(\d+)\]")


class Files:
    """The files of one project, as each agent loads them."""

    def __init__(self, store: Store, view: View, folder: str) -> None:
        self.store, self.folder = store, folder
        self._followed = {file.path: file for file in followed_files(store, view)}  # by real path
        self._lines: dict[str, list[Line]] = {}  # agents share files

    def of(self, agent: str) -> list[Source]:
        """Returns what the agent loads or passes over."""
        files = loaded_files(agent, self.folder)
        files += self._in_subfolders(agent, {file.real for file in files})
        return [*map(self._source, files)]

    def unread(self) -> list[str]:
        """Returns those of the files asked for that memory doesn't know as they are now."""
        known = {file.path: file.signature for file in known_files(self.store)}
        return [real for real in self._lines if known.get(real) != signature_of(real)]

    def _in_subfolders(self, agent: str, besides: set[str]) -> Iterator[AgentFile]:
        root = os.path.realpath(self.folder)
        for real, followed in self._followed.items():
            is_below = followed.kind == RULES and followed.project_id and is_inside(real, root)
            if is_below and real not in besides and loads_later(agent, followed.path):
                file = AgentFile(followed.path, RULES, PATHS)
                folders = Path(real).relative_to(root).parts[:-1]
                below = takewhile(lambda name: not name.startswith("."), folders)
                file.paths = ("/".join((*below, "**")),)
                yield file

    def _source(self, file: AgentFile) -> Source:
        followed = self._followed.get(file.real)
        if file.real not in self._lines:
            items = lines_in(self.store, followed.id) if followed else []
            self._lines[file.real] = self._read(file.text, items)
        lines = [
            Line(line.number, line.text, line.fact, line.last, line.number in file.cut)
            for line in self._lines[file.real]
        ]
        numbered = [*enumerate(file.lines, 1)]
        return Source(
            file.path,
            file.kind,
            WHEN[file.when],
            lines,
            _tokens(said for number, said in numbered if number not in file.cut),
            file.why,
            file.paths,
            file.imported_by,
            file.cut,
            _tokens(said for number, said in numbered if number in file.cut),
            file.problem or (followed.problem if followed else ""),
        )

    def _read(self, text: str, items: list[FileLine]) -> list[Line]:
        facts = facts_by_id(self.store, {item.fact_id for item in items})
        return lines_of_file(text, items, {fact.id: fact for fact in facts})


def brief_as_source(store: Store, brief: Brief) -> Source:
    facts = {fact.id: fact for fact in facts_by_id(store, brief.facts)}

    def lines() -> Iterator[Line]:
        for number, said in enumerate(brief.text.splitlines(), 1):
            told = [facts[n] for n in map(int, TOLD_FACT.findall(said)) if n in facts]
            yield from (Line(number, fact.text, fact) for fact in told)
            if not told:
                yield Line(number, said)

    return Source("", BRIEF, When.ALWAYS, [*lines()], brief.tokens)


def _tokens(lines: Iterable[str]) -> int:
    return count_tokens(len("\n".join(lines).strip().encode(errors="replace")))
