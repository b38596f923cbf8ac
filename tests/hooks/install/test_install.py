"""The installer, on real files."""

import json
import os
import shutil
import tomllib

import pytest
from installing import installed_hosts

from memtui.core.errors import MemtuiError
from memtui.core.paths import Home
from memtui.hooks import launcher
from memtui.hooks.agents.hosts import HOSTS
from memtui.hooks.install.plan import apply, detect, plan_install, plan_uninstall
from support import API_KEY, git, repository

ALL = list(HOSTS)
THEIRS = {"hooks": [{"type": "command", "command": "~/bin/memtui_hook.sh"}]}
SETTINGS = {"model": "café", "hooks": {"SessionStart": [THEIRS], "Stop": []}, "key": API_KEY}
JSON_FILES = [
    ".claude/settings.json",
    ".claude.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".copilot/mcp-config.json",
    ".config/opencode/opencode.json",
]
TOML = '# mine\nmodel   = "o3"\n\n[mcp_servers.other]\ncommand = "x"  # why\n\n[tui]\ntheme = "a"'
LAYOUTS = {
    "two spaces": lambda text: text + "\n",
    "no final newline": lambda text: text,
    "tabs": lambda text: text.replace("  ", "\t") + "\n",
    "CRLF and BOM": lambda text: "\ufeff" + (text + "\n").replace("\n", "\r\n"),
}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and links")


def install(*hosts, project=None):
    apply(plan := plan_install(Home.default(), hosts or ALL, project))
    return plan


def uninstall(*hosts, **options):
    apply(plan := plan_uninstall(Home.default(), hosts or ALL, **options))
    return plan


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def edit(path, change):
    change(settings := read(path))
    write(path, json.dumps(settings, indent=2))


def read(path):
    return json.loads(path.read_bytes())


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(params=LAYOUTS)
def lived_in(request, home):
    layout = LAYOUTS[request.param]
    for name in JSON_FILES:
        write(home / name, layout(json.dumps(SETTINGS, indent=2, ensure_ascii=False)))
    write(home / ".codex/config.toml", layout(TOML))
    return contents(home)


def test_an_empty_home_is_empty_again(home):
    install()
    assert installed_hosts(Home.default()) == ALL
    assert not install().changes
    uninstall()
    assert contents(home) == {}
    assert installed_hosts(Home.default()) == []


def test_install_twice_then_uninstall_restores_every_byte(home, lived_in):
    assert not any(agent.left_alone for agent in install().agents)
    once = contents(home)
    install()
    assert contents(home) == once != lived_in
    uninstall()
    assert contents(home) == lived_in


def test_the_layout_and_the_other_hooks_stay(home, lived_in):
    install("codex")
    path = home / ".codex/hooks.json"
    settings = read(path)
    assert settings["hooks"]["SessionStart"][0] == THEIRS
    assert launcher.MODULE in settings["hooks"]["SessionStart"][1]["hooks"][0]["command"]
    layout = next(f for f in LAYOUTS.values() if f(TOML).encode() in lived_in.values())
    assert path.read_bytes().decode() == layout(json.dumps(settings, indent=2, ensure_ascii=False))


def test_later_edits_survive_a_reinstall_and_uninstall(home, lived_in):
    install()
    for name in [*JSON_FILES, ".codex/config.toml"]:
        write(home / name, (home / name).read_bytes().replace(b"model", b"mood"))
    install()
    uninstall()
    assert contents(home) == {p: b and b.replace(b"model", b"mood") for p, b in lived_in.items()}


def test_what_the_person_adds_beside_ours_stays(home):
    install("claude", "codex")
    settings, config = home / ".claude/settings.json", home / ".codex/config.toml"
    edit(settings, lambda s: s["hooks"]["Stop"][0]["hooks"].extend(THEIRS["hooks"]))
    write(config, config.read_text() + "\n# about the next table\n[tui]\ntheme = 'a'\n")
    uninstall()
    assert read(settings) == {"hooks": {"Stop": [THEIRS]}}
    assert config.read_text().strip() == "# about the next table\n[tui]\ntheme = 'a'"


def test_a_file_of_ours_that_was_only_reformatted_goes(home):
    install("copilot")
    for path in (home / ".copilot").rglob("*.json"):
        write(path, json.dumps(read(path)))
    uninstall()
    assert contents(home) == {}


def test_a_moved_memtui_updates_its_entries_in_place(home, monkeypatch):
    install("codex")
    hooks, config = home / ".codex/hooks.json", home / ".codex/config.toml"
    edit(hooks, lambda s: s["hooks"]["Stop"].append(THEIRS))
    write(config, config.read_text().replace("args =", "startup_timeout_sec = 30\nargs ="))
    monkeypatch.setattr("sys.executable", "/elsewhere/python")
    assert [c.summary for c in install("codex").changes] == ["update 5 hooks", "update MCP server"]
    ours, theirs = read(hooks)["hooks"]["Stop"]
    assert "/elsewhere/python" in ours["hooks"][0]["command"] and theirs == THEIRS
    server = tomllib.loads(config.read_text())["mcp_servers"]["memtui"]
    assert (server["command"], server["startup_timeout_sec"]) == ("/elsewhere/python", 30)
    uninstall()
    assert read(hooks) == {"hooks": {"Stop": [THEIRS]}}


def test_doubled_and_obsolete_hooks_of_ours_go(home):
    install("claude")
    path = home / ".claude/settings.json"
    hooks = read(path)["hooks"]
    edit(path, lambda s: s["hooks"].update(Stop=hooks["Stop"] * 2, PreToolUse=hooks["Stop"]))
    install("claude")
    assert read(path)["hooks"] == {**hooks, "PreToolUse": []}


def test_uninstall_works_after_the_data_folder_is_gone(home):
    path = write(home / ".gemini/settings.json", '{\n  "theme": "a"\n}\n')
    install()
    shutil.rmtree(Home.default().data)
    uninstall()
    assert path.read_text() == '{\n  "theme": "a"\n}\n'
    assert not any(b"memtui" in content for content in contents(home).values() if content)


@pytest.mark.parametrize(
    ("host", "name", "content", "reason"),
    [
        ("claude", ".claude/settings.json", '{"a": 1, // why\n"b": 2}', "comments"),
        ("claude", ".claude/settings.json", '{"a": 1,}', "trailing comma"),
        ("claude", ".claude/settings.json", '{"a": ', "not valid JSON"),
        ("claude", ".claude/settings.json", "[]", "does not hold an object"),
        ("claude", ".claude/settings.json", '{"hooks": null}', "`hooks` is not an object"),
        ("claude", ".claude/settings.json", '{"hooks": {"Stop": {}}}', "is not a list"),
        ("claude", ".claude/settings.json", "{}".encode("utf-16"), "UTF-8"),
        ("claude", ".claude.json", '{"mcpServers": {"memtui": {"url": "x"}}}', "didn't add"),
        ("codex", ".codex/config.toml", "model = ", "not valid TOML"),
        ("codex", ".codex/config.toml", "mcp_servers = {a = {}}", "without changing more"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone(home, host, name, content, reason):
    before = write(home / name, content).read_bytes()
    (agent,) = install(host).agents
    (left,) = agent.left_alone
    assert left.path == home / name and reason in left.reason and "memtui" in left.snippet
    assert len(agent.changes) == 5
    uninstall(host)
    assert left.path.read_bytes() == before


def test_one_refused_part_of_a_file_does_not_stop_the_other(home):
    path = write(home / ".gemini/settings.json", '{"hooks": {"AfterAgent": "x"}}')
    (left,) = install("gemini").agents[0].left_alone
    assert list(json.loads(left.snippet)) == ["hooks"]
    assert read(path)["hooks"] == {"AfterAgent": "x"} and "memtui" in read(path)["mcpServers"]


def test_comments_stay_where_the_agent_reads_them(home):
    text = '{\n  // mine\n  "mcp": {\n    "a": {"url": "http://a/*"}, // first\n  },\n}\n'
    path = write(home / ".config/opencode/opencode.jsonc", text)
    install("opencode")
    assert '// first\n    "memtui": {\n' in path.read_text()
    write(path, "// later\n" + path.read_text())
    uninstall()
    assert path.read_text() == "// later\n" + text


def test_an_edited_skill_is_neither_replaced_nor_removed(home):
    install("claude")
    skill = write(home / ".claude/skills/memtui-recall/SKILL.md", "My own way.")
    for plan in (install("claude"), uninstall("claude")):
        assert [left.path for left in plan.agents[0].left_alone] == [skill]
    assert skill.read_text() == "My own way."


def test_a_file_that_changed_since_the_plan_is_not_overwritten(home):
    plan = plan_install(Home.default(), ALL)
    write(home / ".gemini/settings.json", "{}")
    before = contents(home)
    with pytest.raises(MemtuiError, match=r"settings\.json changed"):
        apply(plan)
    assert contents(home) == before


def test_a_plan_shows_nothing_else_of_a_file(home):
    write(home / ".claude.json", json.dumps({"mcpServers": {"a": {"key": API_KEY}}}))
    for plan in (install("claude"), uninstall("claude")):
        assert "mcpServers.memtui" in plan.changes[1].diff
        assert API_KEY not in repr(plan)


@posix
def test_links_and_modes_stay_and_records_are_private(home):
    target = write(home / "dotfiles/claude.json", "{ }")
    target.chmod(0o640)
    (link := home / ".claude.json").symlink_to(target)
    install("claude")
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o640
    assert read(target)["mcpServers"]["memtui"]["alwaysLoad"]
    kept = Home.default().data / "install"
    assert not any(path.stat().st_mode & 0o077 for path in (kept, *kept.iterdir()))
    uninstall()
    assert target.read_text() == "{ }"


@posix
def test_a_read_only_file_is_left_alone(home):
    write(home / ".claude.json", "{}").chmod(0o444)
    assert [left.reason for left in install("claude").agents[0].left_alone] == ["it is read-only"]


@posix
def test_agents_that_share_a_skills_folder(home):
    for name in ("skills", ".claude", ".codex"):
        (home / name).mkdir()
    for name in (".claude", ".codex"):
        (home / name / "skills").symlink_to(home / "skills")
    before = contents(home)
    install("claude", "codex")
    assert len(list(home.glob("skills/*/SKILL.md"))) == 4
    uninstall()
    assert contents(home) == before


def test_a_failed_write_is_one_line_and_can_be_run_again(home, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(MemtuiError, match="No space left"):
        patch.setattr("memtui.hooks.install.plan.write_atomically", full)
        install()
    assert len(install().changes) > 20


def test_one_project_only(home, tmp_path):
    project = repository(tmp_path / "shop")
    plan = install(project=project)
    assert list(contents(home)) == [home / ".claude.json"]
    assert list(read(home / ".claude.json")["projects"]) == [project.as_posix()]
    assert (project / ".claude/settings.local.json").exists()
    assert "out of commits" in plan.agents[0].todo[-1]
    assert {*ALL} - {*installed_hosts(Home.default())} == {"claude-desktop", "hermes"}
    assert not uninstall().changes
    uninstall(everywhere=True)
    assert contents(home) == {} and git(project, "status", "--short") == ""
    assert os.listdir(project) == [".git"]


def test_relocated_agents_are_found_and_changed_there(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert detect() == []
    names = "CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME OPENCODE_CONFIG_DIR"
    for name in names.split():
        monkeypatch.setenv(name, str(tmp_path / name))
    install(*ALL[:5])
    assert detect() == ALL[:5] and contents(home) == {}
    assert (tmp_path / "CLAUDE_CONFIG_DIR/.claude.json").exists()
