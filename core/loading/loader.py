"""Lists an agent's files from its row. An agent with ways of its own has a module beside this.

What is said of Claude Code, Codex, Gemini CLI, Copilot CLI and OpenCode is checked against them in
tests/e2e/test_loading.py.
"""

import os

from ..agents import Agent, agent_row
from .files import NEVER, ON_DEMAND, PATHS, RULES, AgentFile, front_matter, imports_in
from .folders import files_in, is_inside, upwards

MOST_FILES = 200
EVERY_PATH = {"**", "**/*"}


def loaded_files(host: str, folder: str) -> list[AgentFile]:
    """Returns the agent's own files for a session in this folder, also those that it passes over.

    Those in subfolders aren't among them: see `loads_later`.
    """
    loader = loader_for(host, folder)
    loader.find_rules()
    return [*loader.files.values(), *loader.notes()]


def loads_later(host: str, path: str) -> bool:
    """Whether the agent loads a subfolder's rules file once it works on something there."""
    if not agent_row(host).loads_subfolders:
        return False
    folder = os.path.dirname(path)
    hidden = [above for above in upwards(folder)[1:] if os.path.basename(above).startswith(".")]
    loader = loader_for(host, os.path.dirname(hidden[-1]) if hidden else folder)
    loader.find_rules()
    file = loader.files.get(os.path.realpath(path))
    return file is not None and file.when != NEVER


def loader_for(host: str, folder: str) -> "Loader":
    agent, kind = agent_row(host), Loader
    if agent.loader:
        kind = __import__(agent.loader, globals(), fromlist=["LOADER"], level=1).LOADER
    return kind(agent, os.path.realpath(folder))


class Loader:
    """Loads what an agent's row names, at home and then from the repository's root downwards."""

    hides_markup = False
    import_marks = ""  # that may stand around an import

    def __init__(self, agent: Agent, folder: str) -> None:
        self.agent, self.folder = agent, folder
        self.files: dict[str, AgentFile] = {}  # by their real paths

    def find_rules(self) -> None:
        for path in files_in([self.agent.folder()], self.agent.home_rules):
            self.add(path)
        folders = upwards(self.folder)
        for path in files_in(folders, self.agent.project_rules):
            self.add(path, within=folders[0])

    def notes(self) -> list[AgentFile]:
        return []

    def add(self, path: str, within: str = "", by: str = "", depth: int = 0) -> AgentFile | None:
        """Adds a file that is due, and what it imports from `within` a folder, or from anywhere."""
        file = AgentFile(path, RULES)
        known = self.files.get(file.real)
        if (known and known.when != NEVER) or len(self.files) >= MOST_FILES:
            return None
        self.files[file.real] = file
        file.imported_by, file.hides_markup = by, self.hides_markup
        self.set_when(file)
        if file.when != NEVER and self.follows_imports(file):
            for target in imports_in(file, self.import_marks):
                if refusal := self.refuses_import(target, within, depth + 1):
                    self.pass_over(target, refusal, by=path)
                else:
                    self.add(target, within, path, depth + 1)
        return file

    def pass_over(self, path: str, why: str, when: str = NEVER, by: str = "") -> None:
        file = AgentFile(path, RULES, when, why)
        file.imported_by = by
        if len(self.files) < MOST_FILES:
            self.files.setdefault(file.real, file)

    def follows_imports(self, file: AgentFile) -> bool:
        return self.agent.import_depth > 0

    def refuses_import(self, path: str, within: str, depth: int) -> str:
        if depth > self.agent.import_depth:
            return f"imports go only {self.agent.import_depth} files deep"
        is_outside = within and not is_inside(os.path.realpath(path), within)
        return f"it lies outside {within}" if is_outside else ""

    def set_when(self, file: AgentFile) -> None:
        """A file in a folder of rules may say in its front matter when it applies."""
        place, fields = file.path.replace(os.sep, "/"), front_matter(file.text)
        if "/rules/" not in place and "/instructions/" not in place and not file.imported_by:
            return
        is_cursors = "/.cursor/rules/" in place
        is_triggered = is_cursors or "trigger" in fields
        if fields.get("alwaysApply") == ["true"] or fields.get("trigger") == ["always_on"]:
            return
        self.wait_for(file, fields.get("globs" if is_triggered else "applyTo", fields.get("paths")))
        if is_triggered and not file.paths:
            file.when, file.why = ON_DEMAND, "when the agent or you ask for it"

    def wait_for(self, file: AgentFile, globs: list[str] | None) -> None:
        if globs and not EVERY_PATH.intersection(globs):
            file.when, file.paths = PATHS, tuple(globs)
            file.why = f"only for {', '.join(globs)}"
