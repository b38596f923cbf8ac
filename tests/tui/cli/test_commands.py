"""Adding a command as the manual says, and what the quick ones import."""

import re
import subprocess
import sys
from textwrap import dedent

import pytest

from memtui.tui.cli import commands, facts
from support import ROOT, memtui

SLOW = ("memtui.core.distill", "memtui.core.resolve", "memtui.hooks.install", "textual", "tomlkit")


def test_the_manuals_recipe_adds_a_command(monkeypatch):
    page = (ROOT / "docs" / "internals" / "contributing.md").read_text("utf-8")
    recipe = page.partition("## Add a command")[2].partition("\n## ")[0]
    declaration, handler = map(dedent, re.findall(r"```\n(.*?) *```", recipe, re.DOTALL))
    (new,) = eval(declaration, vars(commands))
    exec(handler, scope := {**vars(facts)})
    monkeypatch.setitem(commands.COMMANDS, "Look", [*commands.COMMANDS["Look"], new])
    monkeypatch.setattr(facts, new.name, scope[new.name], raising=False)
    memtui("remember", "We use Go")
    assert memtui("trust", "m1", env={"CLAUDECODE": "1"}).stdout == "100%\n"
    assert memtui("trust", "1", "--json").stdout == "1.0\n"
    assert "no fact 2" in memtui("trust", "2", code=1).stderr
    assert new.help in memtui("commands").stdout and "trust" in memtui("completion", "bash").stdout


@pytest.mark.parametrize(
    ("line", "spared"),
    [("facts", SLOW), ("search go", SLOW), ("hook claude prompt", (*SLOW, "argparse", "typing"))],
)
def test_a_quick_command_does_without_the_slow_modules(line, spared):
    command = [sys.executable, "-PX", "importtime", "-m", "memtui", *line.split()]
    done = subprocess.run(command, input="{}", capture_output=True, text=True, check=True)
    loaded = re.findall(r"\| +(\S+)$", done.stderr, re.MULTILINE)
    assert "memtui.tui.cli" in loaded
    assert [name for name in loaded if name.startswith(spared)] == []
