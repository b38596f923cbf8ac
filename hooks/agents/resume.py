"""Resumes a stored session in its own agent. What is stored never becomes a flag or shell code."""

import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass

from ...core.agents import agent_label
from ...core.errors import RefusedError
from ...core.model import Session
from ...core.repo.folders import is_foreign
from ...core.store.database import Store
from ...core.store.sessions import agents_id, starting_folder
from ...core.store.sources import source_paths
from .hosts import HOSTS

# Also safe for cmd.exe, which runs an agent's .cmd launcher on Windows.
SAFE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,199}")
PLAIN_PATH = re.compile(r"[\w/.-]+")


@dataclass(frozen=True)
class Resumption:
    """The command that resumes a session, and the folder to run it in."""

    agent: str
    command: list[str]
    folder: str

    @property
    def line(self) -> str:
        """The line to paste into a shell: PowerShell on Windows, else sh, bash, zsh or fish."""
        command = " ".join(self.command)
        if sys.platform == "win32":
            folder = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", self.folder)
            return f"cd -LiteralPath '{folder}'; if ($?) {{ {command} }}"
        # Not shlex.quote: fish reads a backslash even between single quotes.
        quoted = "'" + re.sub(r"['\\]", r"'\\\g<0>'", self.folder) + "'"
        return f"cd {self.folder if PLAIN_PATH.fullmatch(self.folder) else quoted} && {command}"

    def program(self) -> str:
        if not (found := shutil.which(self.command[0])):
            raise RefusedError(f"{self.agent} isn't installed: `{self.command[0]}` is not on PATH.")
        return os.path.abspath(found)  # it will run in another folder

    def run(self) -> int:
        """Lends the agent the terminal, with Ctrl-C, and returns its exit code."""
        command = [self.program(), *self.command[1:]]
        before = signal.signal(signal.SIGINT, lambda *_: None)  # SIG_IGN would be inherited
        try:
            variables = {**os.environ, "PWD": self.folder}
            return subprocess.run(command, cwd=self.folder, env=variables).returncode
        except OSError as error:
            raise RefusedError(f"Can't start {command[0]}: {error.strerror}.") from error
        finally:
            signal.signal(signal.SIGINT, before)


def resumption(store: Store, session: Session) -> Resumption:
    """How to resume a session. Raises RefusedError with the reason if it can't be."""
    agent, name = agent_label(session.host), agents_id(session.native_id)
    if not (host := HOSTS.get(session.host)) or not host.resume:
        raise RefusedError(f"memtui knows no command that resumes a session of {agent}.")
    if not SAFE_ID.fullmatch(name):
        raise RefusedError(f"This session's id isn't safe to pass to {agent}.")
    # An agent files a transcript under the folder where the session began.
    folder = starting_folder(store, session)
    if not folder:
        raise RefusedError("This session's transcript names no folder to resume it in.")
    if is_foreign(folder) or not folder.isprintable() or not os.path.isdir(folder):
        raise RefusedError(f"This session's folder is gone: {folder}")
    sources = source_paths(store, session.host, name[: host.id_in_path])
    # With no file on record, as after an import, only the agent can tell.
    if sources and not any(map(_is_there, sources)):
        raise RefusedError(
            f"{agent}'s transcript of this session is gone, so it can't resume it."
            " memtui's copy can still be read, or copied as Markdown."
        )
    return Resumption(agent, [word.format(name) for word in host.resume.split()], folder)


def _is_there(source: str) -> bool:
    """Whether its file exists. A note on how it was read may follow the path."""
    return os.path.exists(source) or os.path.exists(source.rpartition("#")[0])
