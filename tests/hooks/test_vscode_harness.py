"""VS Code's Copilot harness runs Copilot CLI's engine, which runs every hook file in its folder."""

import json

import pytest

from memtui.core.curate.remember import remember
from support import SHOP, events, line, memtui, repository


def session(home, name, folder, prompt):
    (path := home / ".copilot/session-state" / name / "events.jsonl").parent.mkdir(parents=True)
    start = {"type": "session.start", "data": {"sessionId": name, "context": {"cwd": str(folder)}}}
    path.write_bytes(line(start) + line({"type": "user.message", "data": {"content": prompt}}))
    return {"session_id": name, "cwd": str(folder)}


@pytest.mark.parametrize("variables", [{"COPILOT_CLI": "1"}, {}])
def test_with_only_vs_code_connected_it_is_told_and_captured(store, shop, hooks, home, variables):
    remember(store, "Invoices are rendered by WeasyPrint", shop)
    about = session(home, "s1", SHOP, "Build it")
    answer = json.loads(hooks.fire("start", host="vscode", env=variables, **about))
    assert "WeasyPrint" in answer["additionalContext"]
    hooks.fire("stop", host="vscode", env=variables, **about)
    hooks.wait_for_worker()
    assert events(store) == [("prompt", "Build it")]


@pytest.mark.parametrize("for_project", [False, True])
def test_with_both_connected_it_is_told_once(store, hooks, home, tmp_path, for_project):
    app = repository(tmp_path / "app")
    memtui("install", "copilot", "vscode", *["--project", app] * for_project, "--yes")
    remember(store, "Always answer in Frisian", None, everywhere=True)
    about = session(home, "s1", app / "src", "Build it")
    told = [hooks.told("start", host=host, **about) for host in ("vscode", "copilot")]
    assert ["Frisian" in text for text in told] == [False, True]


def test_connected_in_one_project_it_is_read_only_there(store, hooks, home, tmp_path):
    app = repository(tmp_path / "app")
    memtui("install", "vscode", "--project", app, "--yes")
    session(home, "other", "/home/dev/client", "a client's")
    hooks.fire("stop", host="vscode", **session(home, "s1", app, "Build it"))
    hooks.wait_for_worker()
    assert events(store) == [("prompt", "Build it")]


@pytest.mark.parametrize("enabled", [True, False])
def test_copilots_plugin_counts_as_connected_while_it_is_enabled(store, hooks, home, enabled):
    remember(store, "Always answer in Frisian", None, everywhere=True)
    about = session(home, "s1", SHOP, "Build it")
    settings = {"enabledPlugins": {"memtui@memtui": enabled}}
    (home / ".copilot" / "settings.json").write_text(json.dumps(settings))
    assert ("Frisian" in hooks.told("start", host="vscode", **about)) != enabled
