"""The docs name everything that exists, and the layers import one way."""

import re
import subprocess
import sys

import pytest

from memtui.core.config.keys import KEYS
from memtui.tui.cli.commands import GROUPS
from memtui.tui.keys import key_names
from memtui.tui.screens.main import key_groups
from support import ROOT


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_every_key_command_and_setting_is_documented():
    for binding in (binding for group in key_groups().values() for binding in group):
        names = " ".join(f"`{name}`" for name in key_names(binding))
        assert f"| {names} | {binding.tooltip} |" in read("docs/keys.md")
    for command in (name for group in GROUPS.values() for name in group):
        assert re.search(f"`{command}[ `]", read("docs/commands.md"))
    for setting in KEYS:
        assert f"| `{setting}` |" in read("docs/config.md")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", read(page)):
        headings = re.findall(r"^#+ (.+)", read(page.parent / target), re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
        assert not anchor or anchor in anchors


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*$", read("README.md"), re.MULTILINE)
    assert command in read(".ci/run")


@pytest.mark.parametrize(
    ("layer", "above"),
    [("core", "memtui.hooks memtui.tui textual"), ("hooks", "memtui.tui textual")],
)
def test_imports_go_one_way(layer, above):
    paths = (path.relative_to(ROOT).with_suffix("") for path in (ROOT / layer).rglob("*.py"))
    modules = ", ".join(".".join(("memtui", *path.parts)) for path in paths)
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not set(loaded.stdout.split()) & set(above.split())
