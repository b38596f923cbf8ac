"""The manual names everything that exists, and nothing that doesn't."""

import re

import pytest
from release.surface import flags_in, mcp_schemas, printed

from memtui.core.config.keys import KEYS, VAULT_KEYS
from memtui.core.config.model import MODEL_KEYS
from memtui.tui.keys import key_names
from memtui.tui.screens.main_keys import key_groups
from support import ROOT

MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL, *ROOT.glob("training/**/README.md")]
SOURCE_PATH = re.compile(r"(?<![\w./-])(?:core|hooks|tui|tests|training|plugins)/[\w./*-]*")
IN_AN_AGENTS_FOLDER = {"hooks/memtui.json", "plugins/memtui.js"}
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_every_key_is_documented():
    page = read("docs/reference/app.md")
    for binding in (binding for group in key_groups().values() for binding in group):
        names = " ".join(f"`{name}`" for name in key_names(binding))
        assert f"| {names} | {binding.tooltip} |" in page


def test_every_command_and_flag_is_documented():
    page = read("docs/reference/commands.md")
    shared = page.partition("\n## ")[0]
    commands = re.findall(r"^  ([a-z]+) ", printed("commands"), re.MULTILINE)
    assert "remember" in commands
    for command in commands:
        rows = re.findall(rf"^\| (?:`\w+`, )*`{command}[ `].*", page, re.MULTILINE)
        assert rows, command
        flags = {flag for flag in flags_in(printed(command, "--help")) if flag.startswith("--")}
        assert flags <= set(re.findall(r"--[a-z-]+", " ".join([shared, *rows]))), command


def test_every_setting_is_documented():
    for setting in (*KEYS, *MODEL_KEYS, *VAULT_KEYS):
        assert f"| `{setting}` |" in read("docs/reference/settings.md")


async def test_every_mcp_tool_and_argument_is_documented():
    page = read("docs/reference/mcp.md")
    for tool, schema in (await mcp_schemas())["own"].items():
        (arguments,) = re.findall(rf"^\| `{tool}` \|([^|]*)", page, re.MULTILINE)
        assert set(re.findall(r"\w+", arguments)) == set(schema.get("properties", ()))


def test_the_index_lists_every_page():
    listed = re.findall(r"\]\((.+?)\)", read("docs/README.md"))
    assert {ROOT / "docs" / name for name in [*listed, "README.md"]} == set(MANUAL)


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", read(page)):
        text = read(page.parent / target if target else page)
        headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
        anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
        assert not anchor or anchor in anchors


@every_page
def test_source_paths_exist(page):
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", read(page), re.DOTALL))
    paths = set(SOURCE_PATH.findall(code)) - IN_AN_AGENTS_FOLDER
    assert [path for path in paths if not any(ROOT.glob(path))] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*$", read("README.md"), re.MULTILINE)
    assert command in read(".ci/run")
