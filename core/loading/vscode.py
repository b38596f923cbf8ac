"""What Copilot in VS Code loads, and where it keeps its notes."""

import os
import sys

from .files import ON_DEMAND, START, AgentFile, front_matter, notes_in
from .folders import entries, upwards
from .loader import Loader
from .settings import Settings

MEMORIES = os.path.join("memory-tool", "memories")
NOTES_LINES = 200  # for all of them together, with one more line for each file's name


class VSCode(Loader):
    def set_when(self, file: AgentFile) -> None:
        super().set_when(file)
        if file.path.endswith(".instructions.md") and not front_matter(file.text).get("applyTo"):
            file.when, file.why = ON_DEMAND, "when the agent or you ask for it"

    def notes(self) -> list[AgentFile]:
        notes = []
        for user in user_folders():
            left = NOTES_LINES
            for note in notes_in(global_notes(user), ""):
                note.when, note.why = START, ""
                note.cut_after(max(left - 1, 0), f"past {NOTES_LINES} lines of its notes")
                left -= 1 + len(note.lines)
                notes.append(note)
            for folder, project in workspace_notes(user):
                if project and os.path.realpath(project) in upwards(self.folder):
                    notes += notes_in(folder, "")
        return notes


LOADER = VSCode


def user_folders() -> list[str]:
    """Those of its two editions, on this computer and as the server for another."""
    if sys.platform == "win32":
        apps = os.environ.get("APPDATA") or "~/AppData/Roaming"
    elif sys.platform == "darwin":
        apps = "~/Library/Application Support"
    else:
        apps = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    editions = (f"{apps}/Code", f"{apps}/Code - Insiders")
    servers = ("~/.vscode-server/data", "~/.vscode-server-insiders/data")
    return [os.path.normpath(os.path.expanduser(f"{app}/User")) for app in (*editions, *servers)]


def global_notes(user: str) -> str:
    return os.path.join(user, "globalStorage", "github.copilot-chat", MEMORIES)


def workspace_notes(user: str) -> list[tuple[str, str]]:
    """Each folder of its notes on a repository, and that repository's folder."""
    found = []
    for workspace in entries(os.path.join(user, "workspaceStorage")):
        names = ("GitHub.copilot-chat", "github.copilot-chat")
        places = (os.path.join(workspace, name, MEMORIES, "repo") for name in names)
        if notes := next(filter(os.path.isdir, places), ""):
            found.append((notes, folder_of(workspace)))
    return found


def folder_of(workspace: str) -> str:
    """The folder that a window had open, or "" for a window with several or with a remote one."""
    from urllib.parse import unquote

    window = Settings([os.path.join(workspace, "workspace.json")], ("folder",))
    uri = "".join(window.names("folder"))
    if not uri.startswith("file:///"):
        return ""
    folder = unquote(uri.removeprefix("file://"))
    return folder[1].upper() + folder[2:] if folder[2:3] == ":" else folder
