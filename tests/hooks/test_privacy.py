"""No way in stores a secret, or anything of an excluded folder."""

import json

import pytest
from mcp import Client

from codebases import write
from memtui.core.store.projects import ensure_project
from memtui.hooks.mcp.calls import Setup
from memtui.hooks.mcp.server import build_server
from support import SHOP, Transcript, facts, memtui, repository, stored_bytes

CORE = "q7Zt4Kw9Xb2Rm5Vc8"
TOKEN = "sb_secret" + f"_{CORE}{CORE}"
SPOKEN = f"пароль: {CORE}"


def holds(store, text):
    store.db.execute("PRAGMA wal_checkpoint")
    return text.lower().encode() in stored_bytes(store).lower()


def test_no_field_of_a_session_keeps_a_secret(store, hooks, logs):
    log = Transcript(logs, gitBranch=f"fix/{TOKEN}")
    log.prompt(f"Always deploy with {TOKEN}. {SPOKEN}", uuid=f"id-{TOKEN}")
    log.add("custom-title", customTitle=f"Rotate {TOKEN}")
    log.run(f"htpasswd -b users ann {CORE}", f"Error: user,password\nann,{CORE}", failed=True)
    log.call("Write", file_path=f"{SHOP}/{TOKEN}.txt", content="")
    log.result("ok").reply(f"Done. The creds are admin:{CORE}")
    log.call("Bash", command=f"sqlplus scott/{CORE}@orcl")  # its result is still to come
    hooks.fire("stop", log)
    hooks.raw("stop", json.dumps({"prompt": f"{SPOKEN} {TOKEN}"}).encode())  # is set aside
    hooks.fire("stop", session_id="lost", transcript_path=str(logs), cwd=SHOP, prompt=TOKEN)
    hooks.wait_for_worker()
    assert holds(store, "fix/[redacted]") and holds(store, "Rotate [redacted]")
    assert not holds(store, CORE)


async def test_no_command_or_tool_keeps_a_secret(store, home):
    app = write(repository(home / "app"), {"AGENTS.md": f"- Always log in with admin:{CORE}."})
    memtui("remember", f"We deploy with {TOKEN}", cwd=app)
    memtui("edit", facts(store)[0].id, f"We ship, {SPOKEN}", "--reason", TOKEN, "--outcome", SPOKEN)
    memtui("import", app, "--yes", cwd=app)
    async with Client(build_server(Setup(store.home, str(app), False, False))) as client:
        decision = {"what": f"Use {TOKEN}", "why": SPOKEN, "alternatives": [TOKEN], "quote": TOKEN}
        assert not (await client.call_tool("memory_decide", decision)).is_error
    assert len(facts(store)) == 3 and not holds(store, CORE)


@pytest.fixture
def client(store, home):
    """A repository that was known before it was excluded."""
    (home / "clients").mkdir()
    files = {"AGENTS.md": "- Always bill Zorblax.", "uv.lock": "", "a.py": "def zorblax(): ..."}
    folder = write(repository(home / "clients/acme"), files)
    ensure_project(store, str(folder))
    store.home.config_file.write_text('exclude = ["~/clients/*"]')
    return folder


@pytest.mark.parametrize("command", [["analyze"], ["code", "index"], ["import", ".", "--yes"]])
def test_commands_refuse_an_excluded_folder(store, client, command):
    assert "is excluded" in memtui(*command, cwd=client, code=1).stderr
    assert facts(store) == [] and not holds(store, "zorblax")


async def test_hooks_and_tools_store_nothing_of_an_excluded_folder(store, hooks, logs, client):
    log = Transcript(logs, cwd=str(client), gitBranch="zorblax").prompt("Always bill Zorblax.")
    hooks.fire("stop", log)
    hooks.fire("prompt", host="mytool", session_id="s", cwd=str(client), prompt="Bill Zorblax")
    hooks.wait_for_worker()
    async with Client(build_server(Setup(store.home, str(client), False, False))) as agent:
        for everywhere in (False, True):
            fact = {"text": "We bill Zorblax monthly", "global": everywhere}
            assert (
                "Capture is off" in (await agent.call_tool("memory_remember", fact)).content[0].text
            )
    assert facts(store) == [] and not holds(store, "zorblax")


def test_analyze_passes_over_an_excluded_subfolder(store, home):
    app = write(repository(home / "app"), {"uv.lock": "", "legal/pnpm-lock.yaml": ""})
    store.home.config_file.write_text('exclude = ["**/legal"]')
    memtui("analyze", cwd=app)
    learned = " ".join(fact.text for fact in facts(store))
    assert "uv" in learned and "pnpm" not in learned
