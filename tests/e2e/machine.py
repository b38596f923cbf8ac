"""A person's computer in a throwaway folder: a home, a repository, some agents and memtui."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

from support import MEMTUI

from .agents import PACKAGES
from .packages import installed, program, search_path
from .sandbox import run_isolated

TYPIST = Path(__file__).with_name("typist.py")


class Machine:
    def __init__(self, folder, *agents):
        self.folder = folder
        self.home = folder / "home"
        self.project = folder / "shop"
        self.runs = []
        for name in ("home", "memtui", "shop", "tmp"):
            (folder / name).mkdir()
        commands = [installed(PACKAGES[agent.name]) for agent in agents]
        self.environment = {
            "HOME": str(self.home),
            "MEMTUI_HOME": str(folder / "memtui"),
            "TMPDIR": str(folder / "tmp"),
            "PATH": search_path(*commands, sysconfig.get_path("scripts")),  # plugins run `memtui`
            "LANG": "C.UTF-8",
        }
        for agent in agents:
            for name, text in agent.files.items():
                (self.home / name).parent.mkdir(parents=True, exist_ok=True)
                (self.home / name).write_text(text.replace("$project", str(self.project)))
        self.git("init")
        self.git("commit", "--allow-empty", "-m", "Start")

    def configure(self, **settings):
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in settings.items()]
        (self.folder / "memtui" / "config.toml").write_text("".join(lines))

    def run(self, command, environment=None, **script):
        report = self.folder / f"run-{len(self.runs) + 1}.json"
        environment = {**self.environment, **(environment or {})}
        self.runs.append(run_isolated(command, self.project, environment, report, **script))
        return self.runs[-1]

    def ask(self, agent, *arguments, **script):
        run = self.run([*agent.command, *arguments], agent.environment, **script)
        # The sandbox has waited for the worker. Asking twice would hide a hook that failed to
        # start one, since `status` does so too.
        status = self.query("status")
        assert (status["pending"], status["set_aside"], status["last_fault"]) == (0, 0, None)
        return run

    def converse(self, agent, steps, **script):
        """One interactive session. The steps are those of typist.py."""
        program("tmux")
        plan = json.dumps([agent.interactive, *steps])
        environment = {**agent.environment, "TMUX_TMPDIR": str(self.folder / "tmp")}
        return self.run([sys.executable, TYPIST, plan], environment, **script)

    def install(self, *arguments):
        # In the sandbox, as the installer may start an agent to learn its version.
        self.run([*MEMTUI, "install", *arguments, "--yes"])

    def output_of(self, *command):
        """For memtui and git. Whatever can start an agent goes through `run`."""
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.environment,
            input="",
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def git(self, *arguments):
        identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        return self.output_of("git", *identity, *arguments)

    def memtui(self, *arguments):
        return self.output_of(*MEMTUI, *arguments)

    def query(self, *arguments):
        return json.loads(self.memtui(*arguments, "--json"))

    def git_status(self):
        # Claude Code adds its local settings to the person's global ignore file.
        unfiltered = ("-c", "core.excludesFile=/dev/null")
        return self.git(*unfiltered, "status", "--porcelain", "--untracked-files=all")
