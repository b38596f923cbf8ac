"""The installer keeps no copy of a person's files, and finds every folder that it changed."""

import json
import shutil

import pytest

from memtui.core.paths import Home
from memtui.hooks.install import records
from memtui.hooks.install.plan import apply, plan_install, plan_uninstall
from support import memtui

KEY = "no-pattern-knows-this-one"
FILES = {
    ".claude/settings.json": f'{{"env": {{"A": "{KEY}"}}, "hooks": {{ "Stop": [ ] }}}}',
    ".claude.json": f'{{\n  "primaryApiKey": "{KEY}",\n  "mcpServers": {{\n  }}\n}}',
    ".codex/config.toml": f'[mcp_servers]\n\n[mcp_servers.a.env]\nA = "{KEY}"\n\n\n',
    ".codex/hooks.json": "",
    ".gemini/settings.json": f'\ufeff{{ // {KEY}\r\n\t"a": [1,],\r\n}}\r\n',
    ".cursor/hooks.json": f'{{"hooks": {{"stop": [{{"command": "x {KEY}"}}]}}}}\n',
    ".zcode/cli/config.json": f'{{"a": "{KEY}", "hooks": {{"events": {{}}}}}}',
    ".zcode/AGENTS.md": f"Use {KEY}",
    ".hermes/config.yaml": f"mcp_servers: null  # none yet\nkey: {KEY}",
    ".hermes/SOUL.md": f"\n\n{KEY}\n\n\n",
}
HOSTS = ["claude", "codex", "gemini", "cursor", "zcode", "hermes"]
MOVED = {
    "claude": "CLAUDE_CONFIG_DIR",
    "codex": "CODEX_HOME",
    "gemini": "GEMINI_CLI_HOME",
    "copilot": "COPILOT_HOME",
    "opencode": "OPENCODE_CONFIG_DIR",
    "vscode": "XDG_CONFIG_HOME",
    "cline": "CLINE_DATA_DIR",
    "hermes": "HERMES_HOME",
}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def copies_of_the_key():
    return [p for p, data in contents(Home.default().data).items() if data and KEY.encode() in data]


def install(*hosts):
    apply(plan_install(Home.default(), hosts))


def uninstall_all():
    apply(plan_uninstall(Home.default(), [*HOSTS, *MOVED], everywhere=True))


def as_the_first_release_kept_them(before):
    folder = records.folder(Home.default())
    for number, (file, record) in enumerate(records.by_file(Home.default()).items()):
        found = (data for path, data in before.items() if str(path) == record.path)
        original = next((data.decode() for data in found), None)
        kept = {name: getattr(record, name) for name in ("host", "project", "written", "folders")}
        file.write_text(json.dumps({**kept, "original": original}))
        (copies := folder / "backups" / f"settings.json-{number:08x}").mkdir(parents=True)
        (copies / "1.json").write_bytes((original or "").encode())


@pytest.fixture
def before(home):
    for name, text in FILES.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode())
    return contents(home)


def test_files_come_back_whole_though_no_copy_was_kept(home, before, monkeypatch):
    install(*HOSTS)
    assert all(b"memtui" in (home / name).read_bytes() for name in FILES)
    monkeypatch.setattr("sys.executable", "/moved/python")
    install(*HOSTS)
    assert copies_of_the_key() == []
    uninstall_all()
    assert contents(home) == before and copies_of_the_key() == []


@pytest.mark.parametrize(
    "command",
    [("install", "copilot"), ("uninstall", "copilot"), ("forget", "--matching", KEY, "--yes")],
    ids=lambda command: command[0],
)
def test_the_first_releases_copies_go_and_its_records_still_serve(home, store, before, command):
    install(*HOSTS)
    as_the_first_release_kept_them(before)
    memtui("uninstall", "--dry-run")
    assert copies_of_the_key()
    memtui(*command)
    assert copies_of_the_key() == []
    uninstall_all()
    assert contents(home) == before


@pytest.mark.parametrize("host", MOVED)
def test_all_cleans_each_folder_that_an_agent_was_connected_in(home, monkeypatch, host):
    for name in ("work", "own"):
        (home / name).mkdir()
        (home / name / "SOUL.md").write_text("Be brief.")
    before = contents(home)
    for name in ("work", "own"):
        monkeypatch.setenv(MOVED[host], str(home / name))
        install(host)
    monkeypatch.delenv(MOVED[host])
    uninstall_all()
    assert contents(home) == before and records.load_all(Home.default()) == []


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "opencode"])
def test_all_finds_them_from_the_first_releases_records(home, monkeypatch, host):
    for name in ("work", "own"):
        monkeypatch.setenv(MOVED[host], str(home / name))
        install(host)
    as_the_first_release_kept_them({})
    uninstall_all()
    assert not any(contents(home).values())


def test_without_all_the_other_folder_stays_and_is_named(home):
    for name in ("work", "own"):
        memtui("install", "claude", env={"CLAUDE_CONFIG_DIR": str(home / name)})
    done = memtui("uninstall", env={"CLAUDE_CONFIG_DIR": str(home / "own")})
    assert "Still installed in ~/work." in done.stdout.replace("\\", "/")
    assert [path.name for path in home.iterdir()] == ["work"]
    memtui("uninstall", "--all")
    assert contents(home) == {}


def test_a_copied_folder_is_cleaned_too(home, monkeypatch):
    install("codex")
    shutil.copytree(home / ".codex", home / "copy")
    monkeypatch.setenv("CODEX_HOME", str(home / "copy"))
    install("codex")
    monkeypatch.delenv("CODEX_HOME")
    uninstall_all()
    assert not any(b"memtui" in data for data in contents(home).values() if data)


def test_a_file_whose_old_record_was_placed_late_is_not_deleted(home, monkeypatch):
    (home / "moved").mkdir()
    (path := home / "moved/config.yaml").write_text(f"key: {KEY}\n")
    before = contents(home)
    monkeypatch.setenv("HERMES_HOME", str(home / "moved"))
    install("hermes")
    as_the_first_release_kept_them(before)
    with monkeypatch.context() as elsewhere:
        elsewhere.delenv("HERMES_HOME")
        install("codex")
    assert copies_of_the_key() == []
    uninstall_all()
    assert path.read_text().startswith(f"key: {KEY}\n") and "memtui" not in path.read_text()
