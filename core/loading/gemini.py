"""What Gemini CLI loads, and where it keeps its notes."""

import os

from ..agents import Agent
from .files import INDEX, AgentFile, notes_in
from .folders import entries, files_in, small_text, upwards
from .loader import Loader
from .settings import Settings


class Gemini(Loader):
    def find_rules(self) -> None:
        folders = [self.agent.folder(), *upwards(self.folder)]
        for path in files_in(folders, tuple(_names(self.agent, self.folder))):
            self.add(path, within=upwards(os.path.dirname(path))[0])

    def notes(self) -> list[AgentFile]:
        here = os.path.normcase(self.folder)
        for folder, project in notes_folders(self.agent):
            if project and os.path.normcase(os.path.realpath(project)) == here:
                has_index = os.path.isfile(os.path.join(folder, INDEX))
                return notes_in(folder, INDEX if has_index else "GEMINI.md")
        return []


LOADER = Gemini


def _names(agent: Agent, folder: str) -> list[str]:
    """What its rules files are called. The names in its settings come beside the usual one."""
    places = [agent.folder(), os.path.join(folder, ".gemini")]
    settings = Settings([os.path.join(place, "settings.json") for place in places], ("fileName",))
    return [*dict.fromkeys((*settings.names("context", "fileName"), *agent.project_rules))]


def notes_folders(agent: Agent) -> list[tuple[str, str]]:
    """Each folder of its notes, and the working folder that they are about."""
    return [
        (notes, small_text(os.path.join(own, ".project_root")).strip())
        for own in entries(os.path.join(agent.folder(), "tmp"))
        if os.path.isdir(notes := os.path.join(own, "memory"))
    ]
