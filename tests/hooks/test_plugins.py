"""The plugin folders, and the skills that they copy."""

import json
import re
import runpy
import shutil
import subprocess
import sys

import pytest

from memtui.tui.cli.commands import MODEL_ACTIONS
from support import ROOT

SKILLS = sorted(ROOT.glob("hooks/skills/*/SKILL.md"))


def test_the_plugins_are_in_step_with_the_source():
    expected = runpy.run_path(str(ROOT / "plugins/update.py"))["files"]()
    patterns = ("plugins/**/*.json", "plugins/**/*.md", ".claude-plugin/*")
    found = {p.relative_to(ROOT): p.read_text("utf-8") for s in patterns for p in ROOT.glob(s)}
    assert found == expected, "run `python plugins/update.py`"


def test_the_update_script_runs_as_documented(tmp_path):
    (tmp_path / "plugins" / "memtui").mkdir(parents=True)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    shutil.copy(ROOT / "plugins" / "update.py", tmp_path / "plugins")
    subprocess.run([sys.executable, "plugins/update.py"], cwd=tmp_path, check=True)
    assert (tmp_path / ".claude-plugin" / "marketplace.json").exists()


def server_of(manifest):
    plugin = ROOT / "plugins" / "memtui"
    servers = json.loads((plugin / manifest / "plugin.json").read_text())["mcpServers"]
    return json.loads((plugin / servers).read_text())["mcpServers"]["memtui"]


def test_a_plugins_server_finds_the_store_and_the_project():
    assert "MEMTUI_HOME" in server_of(".codex-plugin")["env_vars"]
    assert server_of(".github/plugin")["cwd"] == "."


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_a_plugin_blocks_nothing_when_memtui_is_missing():
    texts = [path.read_text() for path in ROOT.glob("plugins/*/hooks/*.json")]
    commands = [json.loads(c) for text in texts for c in re.findall(r'"command": (".*")', text)]
    assert len(texts) == 4 and len(commands) > 4
    for command in commands:
        done = subprocess.run(
            [shutil.which("sh"), "-c", command], env={"PATH": "/nowhere"}, capture_output=True
        )
        assert (done.returncode, done.stdout) == (0, b"")


@pytest.mark.parametrize("skill", SKILLS, ids=lambda path: path.parent.name)
def test_a_skill_is_named_after_its_folder_and_calls_real_tools(skill):
    text = skill.read_text("utf-8")
    assert re.match(rf"---\nname: {skill.parent.name}\ndescription: [^:\n]+\n---\n", text)
    server = "".join(path.read_text("utf-8") for path in ROOT.glob("hooks/mcp/*.py"))
    tools = set(re.findall(r"memory_\w+", text))
    assert tools <= set(re.findall(r"memory_\w+", server))
    actions = set(re.findall(r"memtui model (\w+)", text))
    assert actions <= set(MODEL_ACTIONS) and (tools or actions)
