"""What Claude Code loads, and where it keeps its notes."""

import os

from ..agents import Agent
from .files import INDEX, NEVER, START, AgentFile, front_matter, lines_within, notes_in
from .folders import ancestors, files_in, is_inside, main_checkout, upwards
from .loader import Loader
from .settings import Settings, texts_in

KEYS = ("autoMemory", "claudeMdExcludes", "instructionFiles", "DISABLE_AUTO_MEMORY")
INDEX_LINES, INDEX_LETTERS = 200, 25_000
LONGEST_FOLDER_NAME = 200  # it cuts a longer one, and adds a hash


class ClaudeCode(Loader):
    hides_markup = True
    import_marks = "*_.,;:!?"

    def __init__(self, agent: Agent, folder: str) -> None:
        super().__init__(agent, folder)
        self.settings = settings_in(agent, folder)

    def find_rules(self) -> None:
        for path in files_in([self.agent.folder()], self.agent.home_rules):
            self.add(path)
        hiding = self.hiding_fallback()
        for path in self.in_project((*self.agent.project_rules, *self.agent.fallback_rules)):
            if hiding and path.endswith(self.agent.fallback_rules) and not self.is_in_rules(path):
                self.pass_over(path, hiding)
            else:
                self.add(path, within=self.folder)

    def is_in_rules(self, path: str) -> bool:
        at_home = is_inside(path, os.path.join(self.agent.folder(), "rules"))
        return at_home or "/.claude/rules/" in path.replace(os.sep, "/")

    def in_project(self, names: tuple[str, ...]) -> list[str]:
        """It looks in every folder above, but a worktree inside its repository has its own copy."""
        root, main = upwards(self.folder)[0], main_checkout(self.folder)
        home = os.path.realpath(self.agent.folder())
        return [
            path
            for above in ancestors(self.folder)
            for path in files_in([above], names)
            if is_inside(above, root) or not is_inside(above, main) or path.endswith(".local.md")
            if not is_inside(path, home) or is_inside(above, home)
        ]

    def hiding_fallback(self) -> str:
        """Says why it passes over AGENTS.md, if it does."""
        plugins = ("agents-md@builtin", "cc-plugin-agents-md@builtin")
        keys = (("pluginConfigs", name, "options", "instructionFiles") for name in plugins)
        mode = next(filter(None, (self.settings.value(*key) for key in keys)), None)
        if mode == "claude-md-and-agents-md":
            return ""
        if mode == "claude-md":
            return "its settings leave AGENTS.md out"
        own = self.in_project(tuple(name for name in self.agent.project_rules if name[-1] != "/"))
        return f"{os.path.relpath(own[-1], upwards(self.folder)[0])} hides it" if own else ""

    def refuses_import(self, path: str, within: str, depth: int) -> str:
        is_outside = within and not is_inside(os.path.realpath(path), within)
        if is_outside and not _may_import_from_outside(self.agent, self.folder):
            return "it lies outside the working folder, and such imports aren't approved"
        return super().refuses_import(path, "", depth)

    def set_when(self, file: AgentFile) -> None:
        excluded = map(texts_in, self.settings.values("claudeMdExcludes"))
        if patterns := [pattern for layer in excluded for pattern in layer]:
            from fnmatch import fnmatchcase

            spellings = [path.replace(os.sep, "/") for path in (file.path, file.real)]
            patterns += [pattern.replace("/**/", "/") for pattern in patterns]
            if any(fnmatchcase(path, pattern) for path in spellings for pattern in patterns):
                file.when, file.why = NEVER, "claudeMdExcludes names it"
                return
        if self.is_in_rules(file.path):
            self.wait_for(file, front_matter(file.text).get("paths"))

    def notes(self) -> list[AgentFile]:
        chosen = chosen_folder(self.settings)
        folder = chosen or usual_folder(self.agent, self.folder)
        notes = notes_in(folder, INDEX, _keeps_notes(self.settings))
        for index in (note for note in notes if note.when == START):
            index.hides_markup = True
            lines = index.lines
            first = next((place for place, line in enumerate(lines) if line.strip()), 0)
            fitting = lines_within(lines[first:], INDEX_LETTERS, in_bytes=False)
            why = f"past {INDEX_LINES} lines"
            if fitting < INDEX_LINES:
                why = f"past {INDEX_LETTERS:,} characters"
            index.cut_after(first + min(fitting, INDEX_LINES), why)
        return notes


LOADER = ClaudeCode


def settings_in(agent: Agent, folder: str = "", shared: bool = True) -> Settings:
    """The person's, and a folder's own. `shared`: also those that are checked in."""
    paths = [os.path.join(agent.folder(), "settings.json")]
    if folder and shared:
        paths.append(os.path.join(folder, ".claude", "settings.json"))
    for place in (folder, main_checkout(folder)) if folder else ():
        paths.append(os.path.join(place, ".claude", "settings.local.json"))
    return Settings(paths, KEYS)


def _keeps_notes(settings: Settings) -> bool:
    name = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
    switch = str(settings.value("env", name) or os.environ.get(name, "")).lower()
    if switch in ("0", "false"):
        return True
    return switch not in ("1", "true") and settings.value("autoMemoryEnabled") is not False


def chosen_folder(settings: Settings) -> str:
    """The folder that the settings name for its notes, if they do."""
    chosen = os.path.expanduser("".join(settings.names("autoMemoryDirectory")[:1]))
    return os.path.normpath(chosen) if os.path.isabs(chosen) else ""


def usual_folder(agent: Agent, folder: str) -> str:
    """Where it keeps its notes on a folder. A repository's worktrees and subfolders share them."""
    name = project_name(main_checkout(folder))
    return os.path.join(agent.folder(), "projects", name, "memory")


def project_name(folder: str) -> str:
    """A path as it names it in `projects`, where it counts in UTF-16 as JavaScript does."""
    units: list[int] = []
    for code in map(ord, folder):
        high, low = divmod(code - 0x10000, 0x400)
        units += [code] if high < 0 else [0xD800 + high, 0xDC00 + low]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= LONGEST_FOLDER_NAME:
        return name
    number, digits = 0, ""
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:LONGEST_FOLDER_NAME]}-{digits}"


def _may_import_from_outside(agent: Agent, folder: str) -> bool:
    """Whether the person has allowed this project's imports from outside the working folder."""
    key = "hasClaudeMdExternalIncludesApproved"
    place = os.environ.get(agent.home_variable) or "~"
    path = os.path.expanduser(os.path.join(place, ".claude.json"))
    state = Settings([path], (f'"{key}": true', f'"{key}":true'))
    names = (name.replace(os.sep, "/") for name in (folder, main_checkout(folder)))
    return any(state.value("projects", name, key) is True for name in names)
