"""What Codex loads, and where it keeps its notes."""

import os

from ..agents import Agent
from .files import INDEX, START, AgentFile, lines_within, notes_in
from .folders import files_in, small_text, upwards
from .loader import Loader
from .settings import Settings, texts_in

KEYS = ("project_doc_", "project_root_markers", "memories")
SUMMARY = "memory_summary.md"
RULES_BYTES = 32_768  # for all of a project's files together
SUMMARY_TOKENS, BYTES_PER_TOKEN = 2500, 4


class Codex(Loader):
    def __init__(self, agent: Agent, folder: str) -> None:
        super().__init__(agent, folder)
        self.settings = settings_in(agent, folder)

    def find_rules(self) -> None:
        at_home = files_in([self.agent.folder()], self.agent.home_rules)
        self.add_first([path for path in at_home if small_text(path).strip()])
        names = (*self.agent.project_rules, *self.settings.names("project_doc_fallback_filenames"))
        marks = texts_in([".git", *self.settings.values("project_root_markers")][-1])
        limit = self.settings.value("project_doc_max_bytes")
        left = limit = limit if isinstance(limit, int) else RULES_BYTES
        for above in upwards(self.folder, tuple(marks)):
            if (file := self.add_first(files_in([above], names))) and file.text.strip():
                why = f"past {limit:,} bytes of the project's rules"
                file.cut_after(lines_within(file.lines, left), why)
                left -= len(file.text.encode())

    def add_first(self, paths: list[str]) -> AgentFile | None:
        """It takes one file from a folder."""
        file = self.add(paths[0]) if paths else None
        for path in paths[1:]:
            self.pass_over(path, f"{os.path.basename(paths[0])} hides it")
        return file

    def notes(self) -> list[AgentFile]:
        folder = notes_folder(self.agent, self.settings)
        found = notes_in(folder, SUMMARY, _keeps_notes(self.settings))
        notes = [note for note in found if os.path.basename(note.path) in (SUMMARY, INDEX)]
        room = SUMMARY_TOKENS * BYTES_PER_TOKEN
        for summary in (note for note in notes if note.when == START):
            if len((text := summary.text.strip()).encode()) > room:  # it keeps both ends
                lines = text.split("\n")
                first = summary.text.count("\n", 0, summary.text.index(text)) + 1
                head, tail = (lines_within(end, room // 2) for end in (lines, lines[::-1]))
                summary.cut = range(first + head, first + len(lines) - tail)
                summary.why = f"past {SUMMARY_TOKENS:,} tokens, so its middle is left out"
        return notes


LOADER = Codex


def settings_in(agent: Agent, folder: str = "") -> Settings:
    places = [os.path.join(above, ".codex") for above in (upwards(folder) if folder else ())]
    paths = [os.path.join(place, "config.toml") for place in (agent.folder(), *places)]
    return Settings(paths, KEYS)


def _keeps_notes(settings: Settings) -> bool:
    is_on = settings.value("features", "memories") is True
    return is_on and settings.value("memories", "use_memories") is not False


def notes_folder(agent: Agent, settings: Settings) -> str:
    is_second = settings.value("memories", "version") == "v2"
    return os.path.join(agent.folder(), "memories_v2" if is_second else "memories")
