"""Where each agent's transcripts are found."""

import subprocess
import sys

import pytest

from memtui.hooks.agents.hosts import history_folders, session_files

ID = "2de89acf-7d57"
DAY = ".codex/sessions/2026/12/25"
CHATS = ".gemini/tmp/shop/chats"
SESSIONS = {
    "claude": [f".claude/projects/-shop/{ID}.jsonl", f".claude/projects/-shop/{ID}/subagents/"],
    "codex": [f"{DAY}/rollout-1-{ID}.jsonl", f"{DAY}/rollout-2-child.jsonl"],
    "gemini": [f"{CHATS}/session-2026-12-25T08-59-2de89acf.jsonl", f"{CHATS}/{ID}/"],
    "copilot": [f".copilot/session-state/{ID}/events.jsonl"],
    "opencode": [".local/share/opencode/opencode.db"],
}
OTHERS = [
    f"{DAY}/rollout-3-other.jsonl",
    ".gemini/tmp/bin/rg",
    f".copilot/session-state/{ID}/plan.md",
    ".copilot/events.jsonl",
]


@pytest.fixture(autouse=True)
def history(home):
    for name in [*OTHERS, *(name for names in SESSIONS.values() for name in names)]:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (home / name).mkdir()
        else:
            (home / name).write_text(f'{{"session_id":"{ID}"}}' if "child" in name else "{}")


def test_history_is_only_transcripts(home):
    folders = [".claude/projects", ".codex/sessions", CHATS, ".copilot/session-state"]
    expected = [*folders, *SESSIONS["opencode"]]
    assert history_folders() == [home / name for name in expected]


@pytest.mark.parametrize("host", SESSIONS)
def test_a_session_and_its_sub_agents_are_found_whatever_the_payload_names(home, host):
    expected = [home / name for name in SESSIONS[host]]
    for transcript in (expected[0], None, expected[0].with_name("gone.jsonl"), home):
        assert session_files(host, ID, transcript) == expected


@pytest.mark.parametrize("session", ["..", "*", "", f"../session-state/{ID}", "a\0", "a" * 999])
def test_a_session_id_steers_no_path(session):
    assert [path for host in SESSIONS for path in session_files(host, session, None)] == []


def test_importing_the_hosts_stays_light():
    code = "import sys, memtui.hooks.agents.hosts; print({'tomlkit', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
