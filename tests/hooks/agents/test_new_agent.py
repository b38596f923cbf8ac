"""An agent is a row, a reader and a host file, and no other module knows it by name."""

import ast
import json
import shlex
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import pytest

import memtui
from memtui.core.agents import AGENTS, Agent, agent_named
from support import SHOP, statuses

SOURCE, ACME = Path(memtui.__file__).parent, Path(__file__).with_name("acme")
ROW = (
    'Agent("acme", "Acme Coder", reader="acme", has_hooks=True, home=".acme",'
    ' project_rules=("ACME.md",)),'
)
MAY_NAME_AGENTS = (
    "core/agents.py",
    "hooks/caller.py",  # tells apart those that run each other's hooks
    "hooks/agents/",
    "core/transcripts/",
    "core/demo/",  # writes transcripts
    "core/importers/sources/",  # other tools' formats
    "core/importers/authority.py",  # a folder of rules is called `windsurf`
    "core/exporters/rules_file.py",  # the file that it publishes is Claude Code's
)


@pytest.fixture
def python_with_acme(tmp_path):
    """A Python that has a copy of memtui, to which the agent is added as the manual says."""
    copy = tmp_path / "source" / "memtui"
    for package in ("core", "hooks", "tui"):
        shutil.copytree(SOURCE / package, copy / package)
    for module in SOURCE.glob("__*__.py"):
        shutil.copy(module, copy)

    rows = copy / "core" / "agents.py"
    rows.write_text(rows.read_text("utf-8").replace("_ROWS = (", f"_ROWS = ({ROW}"), "utf-8")
    shutil.copy(ACME / "reader.py", copy / "core" / "transcripts" / "acme.py")
    shutil.copy(ACME / "host.py", copy / "hooks" / "agents" / "acme.py")

    venv.create(folder := tmp_path / "python", symlinks=True)
    site = sysconfig.get_path("purelib", "venv", {"base": str(folder)})
    Path(site, "copy.pth").write_text(f"{copy.parent}\n{sysconfig.get_path('purelib')}\n")
    return folder / "bin" / "python"


@pytest.mark.skipif(sys.platform == "win32", reason="runs the hooks' lines as a POSIX shell does")
def test_a_new_agent_is_installed_captured_labelled_and_briefed(
    python_with_acme, home, store, hooks
):
    def run(*command, sent=""):
        done = subprocess.run(command, input=sent, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        return done.stdout

    def command(*words):
        return run(python_with_acme, "-m", "memtui", *words)

    (logs := home / ".acme" / "logs").mkdir(parents=True)
    assert "Acme Coder" in command("install")  # it is found by its folder
    settings = json.loads((home / ".acme" / "settings.json").read_text())
    assert "memtui" in settings["mcpServers"]

    def fire(event, **fields):
        line = settings["hooks"][event][0]["hooks"][0]["command"]
        return run(*shlex.split(line), sent=json.dumps({"cwd": SHOP, **fields}))

    asked = {"type": "asked", "text": "We use PostgreSQL.", "cwd": SHOP, "time": time.time()}
    (log := logs / "one.jsonl").write_text(f'{{"acme_version": 1}}\n{json.dumps(asked)}\n')
    fire("Stop", session_id="one", transcript_path=str(log))
    hooks.wait_for_worker()
    assert statuses(store) == {"We use PostgreSQL": "current"}
    assert "Acme Coder" in command("sessions", "--all")

    answer = json.loads(fire("SessionStart", session_id="two"))
    assert "We use PostgreSQL" in answer["hookSpecificOutput"]["additionalContext"]
    hooks.wait_for_worker()

    command("uninstall", "acme")
    assert not (home / ".acme" / "settings.json").exists()


def test_the_manual_gives_that_row():
    assert ROW in (SOURCE / "docs" / "internals" / "contributing.md").read_text("utf-8")


def test_no_other_module_names_an_agent_or_imports_its_files():
    names = {*AGENTS, *(agent.label for agent in AGENTS.values())}
    found = []
    for package in ("core", "hooks", "tui"):
        for path in (SOURCE / package).rglob("*.py"):
            if (name := path.relative_to(SOURCE).as_posix()).startswith(MAY_NAME_AGENTS):
                continue
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.ImportFrom):
                    words = {*(node.module or "").split("."), *(alias.name for alias in node.names)}
                else:
                    words = {node.value} if isinstance(node, ast.Constant) else set()
                found += [f"{name}:{node.lineno} {word}" for word in words & names]
    assert found == []


@pytest.mark.parametrize("name", AGENTS)
def test_a_row_gives_only_traits_that_exist_each_of_its_type(name):
    for trait, value in vars(AGENTS[name]).items():
        assert trait in ("name", "label") or type(value) is type(getattr(Agent, trait))


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Claude Code", "claude"),
        ("gemini-cli", "gemini"),
        ("Codex", "codex"),
        ("my-tool", "my-tool"),
    ],
)
def test_a_person_may_give_an_agents_name_or_its_label(typed, name):
    assert agent_named(typed) == name
