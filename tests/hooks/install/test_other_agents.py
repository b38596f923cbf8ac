"""Installing for the agents that are built from their vendors' docs."""

import json
import os
import shutil
from subprocess import PIPE, Popen

import pytest
import yaml

from driving import running
from memtui.core.curate.remember import remember
from memtui.core.paths import Home
from memtui.hooks.agents import base
from memtui.hooks.agents.hosts import HOSTS
from memtui.hooks.doctor.checks import examine
from memtui.hooks.install.plan import apply, detect, plan_install, plan_uninstall
from memtui.hooks.launcher import MODULE
from support import ROOT, Transcript, line, memtui

OTHERS = [name for name, host in HOSTS.items() if not host.run_for_real]
CODE = ".config/Code/User"
SERVERS = {
    ".cursor/mcp.json": ["mcpServers"],
    f"{CODE}/mcp.json": ["servers"],
    ".zcode/cli/config.json": ["mcp", "servers"],
    ".codeium/windsurf/mcp_config.json": ["mcpServers"],
    ".cline/data/settings/cline_mcp_settings.json": ["mcpServers"],
    ".config/Claude/claude_desktop_config.json": ["mcpServers"],
    ".gemini/config/mcp_config.json": ["mcpServers"],
    ".qoder/settings.json": ["mcpServers"],
    ".hermes/config.yaml": ["mcp_servers"],
}
SHARED_RULES = [
    ".zcode/AGENTS.md",
    ".codeium/windsurf/memories/global_rules.md",
    ".gemini/GEMINI.md",
    ".hermes/SOUL.md",
]
OWN_RULES = [
    ".cursor/rules/memtui.mdc",
    f"{CODE}/prompts/memtui.instructions.md",
    ".cline/rules/memtui.md",
    ".qoder/rules/memtui.md",
]


@pytest.fixture(autouse=True)
def linux_folders(monkeypatch):
    monkeypatch.setattr(base, "WINDOWS", False)
    monkeypatch.setattr(base, "MACOS", False)


def install(*hosts, project=None):
    apply(plan := plan_install(Home.default(), hosts or OTHERS, project))
    return plan


def uninstall(*hosts, **options):
    apply(plan := plan_uninstall(Home.default(), hosts or OTHERS, **options))
    return plan


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_each_gets_its_server_and_rules_and_later_edits_survive(home, start, newline):
    for name in SERVERS:
        write(home / name, f'{start}{{\n  "model": "café"\n}}\n'.replace("\n", newline))
    write(home / ".hermes/config.yaml", f"{start}model: café  # mine{newline}")
    for name in SHARED_RULES:
        write(home / name, f"{start}# My model{newline}- Be brief, café{newline}")
    before = contents(home)
    assert not any(agent.left_alone for agent in install().agents)
    for name, keys in SERVERS.items():
        tree = yaml.safe_load((home / name).read_text("utf-8-sig"))
        for key in keys:
            tree = tree[key]
        assert tree["memtui"]["args"][-2:] == ["memtui", "mcp"]
    assert all(b"memory_recall" in (home / name).read_bytes() for name in SHARED_RULES + OWN_RULES)
    for name in [*SERVERS, *SHARED_RULES]:
        write(home / name, (home / name).read_bytes().replace(b"model", b"mood"))
    assert not install().changes
    uninstall()
    assert contents(home) == {p: b and b.replace(b"model", b"mood") for p, b in before.items()}


def test_only_agents_that_were_used_here_are_found(home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for folder in (".cursor", ".config/devin", f"{CODE}/globalStorage/saoudrizwan.claude-dev"):
        (home / folder).mkdir(parents=True)
    assert detect() == ["cursor", "vscode", "windsurf", "cline"]
    install("windsurf")
    assert "memtui" in (home / ".config/devin/config.json").read_text()


@pytest.mark.parametrize(
    ("system", "folder"), [("MACOS", "Library/Application Support"), ("WINDOWS", "AppData/Roaming")]
)
def test_desktop_apps_on_other_systems(home, monkeypatch, system, folder):
    monkeypatch.setattr(base, system, True)
    install("claude-desktop", "vscode")
    assert (home / folder / "Claude/claude_desktop_config.json").exists()
    assert (home / folder / "Code/User/mcp.json").exists()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        "mcp_servers:\n# about the next\nmodel: a\n",
        "mcp_servers: {}  # none yet\nmodel: a\n",
        "mcp_servers:\n    other:\n        args:\n        - a\n\n# about the next\nmodel: a\n",
        "base: &b {command: x}\nmcp_servers:\n  other: *b\nprompt: |\n  two\n  lines",
        "mcp_servers:\n  other:\n    note: |\n      two\n      lines\nmodel: a\n",
    ],
)
def test_yaml_keeps_every_other_line(home, monkeypatch, text):
    path = write(home / ".hermes/config.yaml", text + "\n" * ("|" in text[-20:]))
    text = path.read_text()
    assert not install("hermes").agents[0].left_alone
    monkeypatch.setattr("sys.executable", "/new: #python")
    install("hermes")
    assert yaml.safe_load(path.read_text())["mcp_servers"]["memtui"]["command"] == "/new: #python"
    write(path, "# later\n" + path.read_text())
    uninstall("hermes")
    assert (
        path.read_text().replace(" {}", "").split() == f"# later {text}".replace(" {}", "").split()
    )


@pytest.mark.parametrize(
    ("host", "name", "content", "reason"),
    [
        ("hermes", ".hermes/config.yaml", "key: sk-secret: [\n", "not valid YAML: see line 1"),
        ("hermes", ".hermes/config.yaml", "mcp_servers: {a: {b: c}}\n", "without changing more"),
        ("hermes", ".hermes/config.yaml", "mcp_servers: [a]\n", "is not an object"),
        ("windsurf", SHARED_RULES[1], "x" * 5900, "6,000 characters"),
        ("zcode", ".zcode/AGENTS.md", "Be brief".encode("utf-16"), "UTF-8"),
        ("zcode", ".zcode/AGENTS.md", "Be brief".encode("utf-16-le"), "UTF-8"),
        ("zcode", ".zcode/AGENTS.md", "<!-- memtui rules for zcode: begin -->\nMine", "end mark"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone(home, host, name, content, reason):
    before = write(home / name, content).read_bytes()
    (left,) = install(host).agents[0].left_alone
    assert reason in left.reason and "sk-secret" not in left.reason and "memtui" in left.snippet
    uninstall(host)
    assert left.path.read_bytes() == before


@pytest.mark.parametrize("hooks", [{"enabled": False}, {"events": {"Stop": [{"hooks": []}]}}])
def test_zcodes_hooks_are_not_switched_on_for_the_person(home, hooks):
    path = write(home / ".zcode/cli/config.json", json.dumps({"hooks": hooks}))
    (left,) = install("zcode").agents[0].left_alone
    assert "`hooks.enabled`" in left.reason and json.loads(left.snippet)["hooks"]["enabled"]
    assert json.loads(path.read_text())["hooks"] == hooks


def test_in_a_project(home, tmp_path):
    rules = write(tmp_path / "shop/.clinerules", "Be brief")
    plan = {agent.host: agent for agent in install(project=rules.parent).agents}
    assert contents(home) == {} and "memory_recall" in rules.read_text()
    assert "no settings by project" in plan["hermes"].left_alone[0].reason
    assert any("memtui install cline" in step for step in plan["cline"].todo)
    uninstall(everywhere=True)
    assert contents(rules.parent) == {rules: b"Be brief"}


def test_doctor_asks_of_each_agent_only_what_it_was_given(store, home):
    install("zcode", "qoder")
    findings = {found.check: found.ok for found in examine(store.home)}
    assert all(findings.values()) and "qoder hooks" not in findings
    assert {"zcode hooks", "qoder MCP server", "qoder rules"} <= findings.keys()
    shutil.rmtree(home / ".qoder")
    settings = home / ".zcode/cli/config.json"
    assert MODULE in settings.read_text()
    write(settings, settings.read_text().replace('"enabled": true', '"enabled": false'))
    failing = [found.check for found in examine(store.home) if not found.ok]
    assert failing == ["zcode settings", "qoder MCP server", "qoder rules"]


def test_our_rules_are_never_imported_as_memory(home):
    path = write(home / ".zcode/AGENTS.md", "- Always use tabs\n")
    install("zcode")
    memtui("import", path, "--yes")
    assert [f["text"] for f in json.loads(memtui("facts", "--json").stdout)] == ["Always use tabs"]


async def test_the_first_run_fits_80x24_with_every_agent(store, home):
    for host in HOSTS.values():
        host.folder().mkdir(parents=True, exist_ok=True)
    for number in range(12):
        window = home / CODE / "workspaceStorage" / f"{number:032}"
        write(window / "GitHub.copilot-chat/transcripts/a.jsonl", "{}")
        write(home / f".gemini/tmp/project-{number}/chats/a.jsonl", "{}")
    for name in (".codex/sessions", ".codex/archived_sessions", ".copilot/session-state"):
        write(home / name / "a.jsonl", "{}")
    write(home / ".local/share/opencode/opencode.db", "x")
    Transcript(write(home / ".claude/projects/a/b.txt", "").parent).prompt("hello")
    async with running(store, size=(80, 24)) as app:
        assert all(words in app.screen for words in ("12 files", "this machine", "not now"))
        await app.press("escape")
        await app.see("Connect your agents")
        assert all(words in app.screen for words in ("Hermes", "install", "close"))
        await app.press("i")
        assert "Installed." in app.screen and "close" in app.screen
        await app.press("escape")
        await app.press("escape")
        await app.press("A")
        assert "Uninstall" in app.screen


def test_the_support_table_tells_what_was_run():
    page = (ROOT / "docs/guide/connect.md").read_text("utf-8")
    run, from_docs = page.split("### Tested end to end")[1].split("### Set up from the vendor")
    for name, host in HOSTS.items():
        assert f"| `{name}` |" in (run if host.run_for_real else from_docs)


def test_a_server_started_outside_the_project_lets_each_call_name_it(store, shop, home):
    remember(store, "Invoices are rendered by WeasyPrint", shop)
    install("claude-desktop")
    settings = json.loads((home / ".config/Claude/claude_desktop_config.json").read_text())
    entry = settings["mcpServers"]["memtui"]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    call = {"name": "memory_recall", "arguments": {"query": "invoices", "project": "shop"}}
    with Popen(
        [entry["command"], *entry["args"]], env=os.environ | entry["env"], stdin=PIPE, stdout=PIPE
    ) as server:

        def send(**message):
            server.stdin.write(line({"jsonrpc": "2.0", **message}))
            server.stdin.flush()
            return server.stdout.readline() if "id" in message else b""

        client = {"name": "claude-ai", "version": "1"}
        send(id=1, method="initialize", params={**hello, "clientInfo": client})
        send(method="notifications/initialized")
        assert b"WeasyPrint" in send(id=2, method="tools/call", params=call)
        server.stdin.close()
