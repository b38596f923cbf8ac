"""Doctor and memtui as a plugin. The settings are as each agent's plugin manager writes them."""

import json
import os
import sysconfig
import time

import pytest

from memtui.core.paths import Home
from memtui.hooks.doctor.checks import examine
from memtui.hooks.install.plan import apply, plan_install
from own_model import pose_as
from support import Transcript

AGENTS = ("claude", "codex", "gemini", "copilot")


@pytest.fixture
def plugin(home, monkeypatch):
    def add(agent, is_on=True, **settings):
        rule = f"{'' if is_on else '!'}/{home.as_posix().strip('/')}/*"
        listed = json.dumps({"installedPlugins": [{"name": "memtui", "enabled": is_on}]})
        name, text = {
            "claude": (
                "settings.json",
                json.dumps({"enabledPlugins": {"memtui@memtui": is_on, "a@b": True}, **settings}),
            ),
            "codex": ("config.toml", f'[plugins."memtui@local"]\nenabled = {json.dumps(is_on)}\n'),
            "gemini": (
                "extensions/extension-enablement.json",
                json.dumps({"memtui": {"overrides": [rule]}}),
            ),
            "copilot": ("config.json", f"// This file is managed automatically.\n{listed}"),
        }[agent]
        (home / f".{agent}" / "extensions" / "memtui").mkdir(parents=True)
        (home / f".{agent}" / name).write_text(text)

    monkeypatch.setenv("PATH", os.pathsep.join([sysconfig.get_path("scripts"), os.defpath]))
    return add


def report():
    return {found.check: found for found in examine(Home.default())}


def failures():
    return {check: found.finding for check, found in report().items() if not found.ok}


@pytest.mark.parametrize("is_on", [True, False])
def test_each_agents_plugin_is_seen_while_it_is_on(plugin, is_on):
    for agent in AGENTS:
        plugin(agent, is_on)
    findings = report()
    assert all(found.ok for found in findings.values())
    assert [f"{agent} plugin" in findings for agent in AGENTS] == [is_on] * 4
    assert ("agents" in findings) is not is_on


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("other", "", "not on the PATH"),
        ("memtui", "import gone", "No module named 'gone'"),
        ("memtui", "print('memtui ok /elsewhere')", "another store, in /elsewhere"),
    ],
)
def test_a_program_that_does_not_reach_the_store(plugin, tmp_path, monkeypatch, name, code, cause):
    plugin("codex")
    pose_as(name, tmp_path, monkeypatch, code)
    assert cause in failures()["codex plugin"]


def test_hooks_that_are_switched_off(plugin):
    plugin("claude", disableAllHooks=True)
    assert "disableAllHooks" in failures()["claude plugin"]


def test_hooks_that_run_twice(plugin):
    plugin("claude")
    apply(plan_install(Home.default(), ["claude"]))
    assert "runs twice" in failures()["claude plugin"]


def test_turns_that_a_plugins_hooks_missed(plugin, store, home):
    plugin("claude")
    (began := store.home.data / "capture-began").touch()
    os.utime(began, (time.time() - 7200,) * 2)
    (folder := home / ".claude" / "projects" / "shop").mkdir(parents=True)
    log = Transcript(folder, days_ago=0.04).prompt("We use Go").reply("OK.")
    os.utime(log.path, (log.at,) * 2)
    assert [*failures()] == ["capture"]
