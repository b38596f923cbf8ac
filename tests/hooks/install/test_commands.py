"""What is installed really runs, and `memtui install` as people and scripts meet it."""

import json
import os
import shutil
import subprocess

import pytest

from memtui.core.paths import Home
from memtui.hooks import launcher
from memtui.hooks.agents import base
from memtui.hooks.agents.hosts import HOSTS
from memtui.hooks.install.plan import apply, plan_install
from support import MEMTUI, memtui, memtui_json

ECHO = """import json, sys
payload = json.load(sys.stdin)
with open({log!r}, "a") as log:
    print(json.dumps([*sys.argv[2:], payload]), file=log)
print(sys.argv[3], payload.get("prompt", "brief"))
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell or terminal")


@pytest.fixture
def jane(tmp_path, monkeypatch):
    folder = tmp_path / "Jane O'Doe $HOME é"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE", "MEMTUI_HOME"):
        monkeypatch.setenv(name, str(folder))
    apply(plan_install(Home.default(), list(HOSTS)))
    return folder


@pytest.fixture
def calls(jane):
    """Puts a hook in place that notes its calls and echoes."""
    log = jane / "calls"
    (module,) = jane.rglob(f"{launcher.MODULE}.py")
    module.write_text(ECHO.format(log=str(log)), "utf-8")
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def handlers(host):
    hooks = HOSTS[host].parts(base.Setup(Home.default(), host, None))[0]
    installed = json.loads(hooks.file.read_bytes())["hooks"]
    return {event: item.get("hooks", [item])[0] for event, (item,) in installed.items()}


def shell(handler, payload="{}"):
    return subprocess.run(
        ["sh", "-c", handler["command"]], input=payload, capture_output=True, text=True
    )


@posix
@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"])
def test_each_command_passes_through_a_shell(calls, host):
    assert {shell(handler).returncode for handler in handlers(host).values()} == {0}
    assert {call[0] for call in calls()} == {host}
    assert [call[1] for call in calls()][:4] == ["start", "prompt", "stop", "stop"]


@posix
def test_the_real_hook_answers_and_then_outlives_memtui(jane):
    memtui("remember", "Always answer in Frisian", "--global", "--kind", "preference")
    start = handlers("claude")["SessionStart"]
    payload = {"session_id": "s1", "cwd": str(jane), "hook_event_name": "SessionStart"}
    assert "Frisian" in shell(start, json.dumps(payload)).stdout
    next(jane.rglob(f"{launcher.MODULE}.py")).unlink()
    done = shell(start)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_windows_gets_powershell_or_no_shell(monkeypatch):
    monkeypatch.setattr(base, "WINDOWS", True)
    monkeypatch.setattr("sys.executable", r"C:\Jane O'Doe’s\python.exe")
    apply(plan_install(Home.default(), ["claude", "codex"]))
    assert handlers("codex")["Stop"]["command"].startswith(r"& 'C:\Jane O''Doe’’s\python.exe' '-I'")
    direct = handlers("claude")["Stop"]
    argv = launcher.hook_command(Home.default(), "claude", "stop")
    assert [direct["command"], *direct["args"]] == argv
    assert not plan_install(Home.default(), ["claude", "codex"]).changes


VERSION_1 = """
const client = { session: { get: async ({ path }) => ({ data: describe(path.id) }) } };
const hooks = await plugin.server({ client, directory: "/shop" });
async function turn(sessionID) {
  const parts = [{ type: "text", text: "hé", id: "p", messageID: "m" }], system = [];
  await hooks["chat.message"]({ sessionID }, { parts });
  await hooks["experimental.chat.system.transform"]({ sessionID }, { system });
  return [...system, ...parts.slice(1).map((part) => part.text)];
}
const send = (type) => hooks.event({ event: { type, properties: { sessionID: "main" } } });
const [compacted, idle] = ["session.compacted", "session.idle"];
"""
VERSION_2 = """
const hooks = {};
let deliver;
async function* subscribe() { for (;;) yield await new Promise((done) => (deliver = done)); }
await plugin.setup({
  location: { directory: "/shop" },
  event: { subscribe },
  session: { hook: (name, run) => (hooks[name] = run), get: async (s) => describe(s.sessionID) },
});
async function turn(sessionID) {
  const system = [], content = [];
  await hooks.prompt({ sessionID, messageID: sessionID, prompt: { text: "hé" } });
  await hooks.context({ sessionID, system, messages: [{ id: sessionID, content }] });
  return [...system, ...content].map((part) => part.text);
}
const send = (type) => (deliver({ type, data: { sessionID: "main" } }), new Promise(setImmediate));
const [compacted, idle] = ["session.compaction.ended", "session.execution.succeeded"];
"""
SESSION = """
import { ChildProcess } from "node:child_process";
ChildProcess.prototype.unref = () => {}; // so that the last call is noted before node exits
const told = [await turn("main"), await turn("main"), await turn("child")];
await send(compacted);
told.push(await turn("main"));
await send(idle);
console.log(JSON.stringify(told));
"""


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("version", [VERSION_1, VERSION_2], ids=["1", "2"])
def test_the_opencode_plugin(jane, calls, version):
    def run(plugin):
        (jane / "plugin.mjs").write_text(plugin, "utf-8")
        start = """import plugin from "./plugin.mjs";
        const describe = (id) => ({ parentID: id === "child" ? "main" : undefined });"""
        (jane / "run.mjs").write_text(start + version + SESSION, "utf-8")
        return json.loads(subprocess.check_output(["node", jane / "run.mjs"]))

    plugin = (jane / ".config/opencode/plugins/memtui.js").read_text("utf-8")
    told = ["start brief", "prompt hé"]
    assert run(plugin) == [told, told, [], told]
    assert [call[1] for call in calls()] == ["start", "prompt", "prompt", "start", "prompt", "stop"]
    assert calls()[1][2] == {"session_id": "main", "cwd": "/shop", "prompt": "hé"}
    assert run(plugin.replace('": [\n    "', '": [\n    "gone')) == [[]] * 4


def test_the_command_picks_the_agents_that_are_present(home):
    bare = {"PATH": ""}
    assert "No agent was found" in memtui("install", env=bare, code=1).stderr
    assert "no agent called vim" in memtui("install", "vim", code=1).stderr
    (home / ".codex").mkdir()
    assert "+ mcp_servers.memtui" in memtui("install", "--dry-run", env=bare).stdout
    assert not os.listdir(home / ".codex") and not Home.default().data.exists()
    assert "approve memtui's hooks" in memtui("install", env=bare).stdout
    report = memtui_json("uninstall")
    assert report["applied"] and [agent["host"] for agent in report["agents"]] == ["codex"]
    assert not os.listdir(home / ".codex")


def test_a_script_learns_that_an_agent_was_not_connected(home):
    (settings := home / ".claude/settings.json").parent.mkdir()
    settings.write_text("{ broken")
    memtui("install", "claude", "--dry-run")
    failed = memtui("install", "claude", "codex", "--json", code=1)
    assert "Claude Code is not fully connected" in failed.stderr
    assert "settings.json" in failed.stderr and settings.read_text() == "{ broken"
    claude, codex = json.loads(failed.stdout)["agents"]
    assert claude["left_alone"][0]["is_fault"] and codex["changes"]


def test_a_script_learns_that_hooks_remain_but_an_edited_skill_is_no_fault(home):
    memtui("install", "claude")
    next((home / ".claude/skills").rglob("SKILL.md")).write_text("my own words")
    assert "Left alone" in memtui("install", "claude").stdout
    settings = home / ".claude/settings.json"
    whole = settings.read_text()
    settings.write_text(whole + "{")
    assert "Claude Code may still call memtui" in memtui("uninstall", code=1).stderr
    settings.write_text(whole)
    assert "Left alone" in memtui("uninstall").stdout


@posix
@pytest.mark.parametrize(("typed", "installed"), [(b"d\nn\n", False), (b"\n", True)])
def test_on_a_terminal_it_asks_first(home, typed, installed):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    with subprocess.Popen([*MEMTUI, "install", "claude"], stdin=terminal, stdout=terminal) as child:
        os.close(terminal)
        try:
            while os.read(keyboard, 4096):
                pass
        except OSError:  # Linux ends a terminal's output this way
            pass
    os.close(keyboard)
    assert child.returncode == 0 and (home / ".claude.json").exists() == installed
