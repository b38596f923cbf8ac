"""The hook, the spool and the worker, as real processes."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hooking import payload, wait_until
from memtui.core.store.sessions import list_sessions
from memtui.core.store.view import EVERYTHING
from memtui.hooks import spool
from memtui.hooks.health import capture_health
from memtui.hooks.spool import take_lock
from support import (
    API_KEY,
    SHOP,
    Transcript,
    events,
    facts,
    git,
    memtui,
    memtui_json,
    repository,
    stored_bytes,
)

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
linux = pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")


def workers(hooks):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            words = (process / "cmdline").read_bytes().split(b"\0")
        except OSError:
            continue
        if b"memtui.hooks.worker" in words and hooks.data.encode() in words:
            found.append(int(process.name))
    return found


def test_a_whole_session_is_captured_and_leaves_the_repository_alone(store, hooks, logs, tmp_path):
    app = repository(tmp_path / "Jane O'Doe" / "app")
    log = Transcript(logs, cwd=app, days_ago=0)
    hooks.fire("start", log)
    hooks.fire("prompt", log, prompt="We use Go.")
    log.prompt("We use Go.").reply("Noted.")
    assert hooks.fire("stop", log, last_assistant_message=f"Noted {API_KEY}") == ""
    hooks.wait_for_worker()
    assert [(fact.text, fact.project_path) for fact in facts(store)] == [("We use Go", str(app))]
    assert git(app, "status", "--porcelain", "--ignored") == ""
    assert API_KEY.encode() not in stored_bytes(store)
    status = memtui_json("status", "--all")
    assert (status["pending"], status["sessions"], status["last_fault"]) == (0, 1, None)


def test_a_reply_that_reaches_the_disk_after_the_last_hook(store, hooks, logs):
    log = Transcript(logs).prompt("hello")
    hooks.fire("stop", log)
    time.sleep(0.5)
    log.reply("late")
    hooks.wait_for_worker()
    assert ("reply", "late") in events(store)


@linux
def test_many_sessions_and_repeated_hooks_at_once(store, hooks, logs):
    sessions = [Transcript(logs).prompt("We use Go.").reply(f"reply {n}") for n in range(16)]
    calls = [(hooks.start("stop"), log) for log in sessions + [sessions[0]] * 16]
    for hook, log in calls:
        hook.stdin.write(payload(log))
        hook.stdin.close()
    seen = set()
    while any(hook.poll() is None for hook, _ in calls) or spool.entries(hooks.data):
        seen.add(len(workers(hooks)))
    assert {hook.wait() for hook, _ in calls} == {0} and max(seen) == 1
    assert len(events(store)) == 32 and facts(store)[0].times_said == 16
    wait_until(lambda: not workers(hooks))


@pytest.mark.parametrize("event", ["start", "prompt", "stop", ""])
@pytest.mark.parametrize("data", [b"", b'{"session_id": "a' + API_KEY.encode() + b" \xff", b"[1]"])
def test_empty_or_garbled_input_shows_as_a_fault(store, hooks, event, data):
    assert hooks.raw(event, data.replace(b'"a', b'" ')) == ""
    hooks.wait_for_worker()
    assert "its input" in capture_health(hooks.home).last_fault.message
    assert API_KEY.encode() not in stored_bytes(store)


@pytest.mark.parametrize(
    "arguments", [[], ["claude", "--nonsense"], ["../x"], ["claude", "a", "b"]]
)
def test_the_hook_command_exits_0_whatever_it_is_given(arguments):
    assert memtui("hook", *arguments, input="{", env={"MEMTUI_MODE": "bad"}).stdout == ""


def test_work_that_keeps_failing_is_set_aside_and_blocks_nothing(store, hooks, logs):
    (logs / "notes.jsonl").write_text("not a transcript\n")
    hooks.fire("stop", transcript_path=str(logs / "notes.jsonl"), last_assistant_message="wombat")
    hooks.fire("stop", Transcript(logs).prompt("hello"))
    hooks.wait_for_worker()
    status = memtui_json("status")
    assert (status["pending"], status["set_aside"]) == (0, 1)
    assert "not a transcript" in status["last_fault"]["message"]
    assert events(store) == [("prompt", "hello")] and b"wombat" not in stored_bytes(store)


def test_a_locked_store_delays_capture_but_not_the_hook(store, said, hooks, logs):
    said("We use Go.")
    log = Transcript(logs).prompt("hello")
    with store.writing():
        assert "We use Go" in hooks.told("start")
        hooks.fire("stop", log)
        assert memtui_json("status")["pending"] > 0
    hooks.wait_for_worker()
    assert ("prompt", "hello") in events(store)


@pytest.mark.parametrize(
    ("name", "cause"), [("memtui.db", "not a SQLite file"), ("config.toml", "not valid TOML")]
)
def test_work_waits_out_a_corrupt_store_or_config(hooks, logs, name, cause):
    broken = hooks.home.data / name
    broken.write_text("wrong " * 100)
    log = Transcript(logs).prompt("hello")
    assert hooks.fire("start", log) == hooks.fire("prompt", log, prompt="wombat") == ""
    hooks.wait_for_worker(empty_spool=False)
    hooks.fire("stop", log, last_assistant_message="wombat")
    hooks.wait_for_worker(empty_spool=False)
    health = capture_health(hooks.home)
    assert health.failing and health.pending == 3 and cause in health.last_fault.message
    assert cause in memtui("status", code=1).stderr
    assert not any(b"wombat" in path.read_bytes() for path in hooks.home.data.glob("spool/*"))
    broken.unlink()
    wait_until(lambda: memtui_json("status")["pending"] == 0)
    assert len(memtui_json("sessions", "--all")) == 1 and not capture_health(hooks.home).failing


@pytest.fixture
def small_disk(tmp_path):
    """Runs a shell script with MEMTUI_HOME on a file system of its own."""

    def run(script):
        (disk := tmp_path / "disk").mkdir(exist_ok=True)
        mount = f'mount -t tmpfs -o size=2m none "$DISK" || exit 77\n{script}'
        variables = {"DISK": str(disk), "MEMTUI_HOME": str(disk / "m"), "PYTHON": sys.executable}
        if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
            pytest.skip("needs a mount namespace")
        command = ["unshare", "-rm", "sh", "-c", mount]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        if done.returncode == 77:
            pytest.skip("can't mount a tmpfs")
        return done.stdout

    return run


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [('cat /dev/zero > "$DISK/filler"', "full"), ('mount -o remount,ro "$DISK"', "read-only")],
)
def test_a_full_or_read_only_disk(small_disk, mishap, cause):
    printed = small_disk(
        f"""memtui() {{ "$PYTHON" -P -m memtui "$@"; }}
        memtui remember "We use Go" > /dev/null
        {mishap}
        for event in start stop; do
            echo '{{"session_id": "s"}}' | memtui hook claude $event 2>&1; echo "exit $?"
        done
        memtui status 2>&1"""
    )
    assert printed.count("exit 0") == 2 and "Traceback" not in printed and cause in printed


@linux
def test_a_suspended_worker_holds_up_no_hook_and_a_killed_one_loses_nothing(store, hooks, logs):
    hooks.fire("stop", Transcript(logs).prompt("one"))
    (worker,) = workers(hooks)
    os.kill(worker, signal.SIGSTOP)
    try:
        hooks.fire("stop", Transcript(logs).prompt("two"))
        first = Path(spool.folder(hooks.data), spool.entries(hooks.data)[0])
        first.rename(first.with_name("1000-1.claude.stop"))  # as if it had waited for long
        assert "isn't taking them" in memtui_json("status")["last_fault"]["message"]
        assert workers(hooks) == [worker]
    finally:
        os.kill(worker, signal.SIGKILL)
    wait_until(lambda: memtui_json("status")["pending"] == 0)
    assert len(events(store)) == 2


def test_with_our_files_deleted_the_installed_command_still_exits_0(hooks):
    shutil.rmtree(hooks.home.data)
    assert hooks.fire("prompt", prompt="hello") == ""


@posix
def test_an_agent_that_never_closes_the_pipe_is_not_kept_waiting(hooks):
    with hooks.start("stop") as hook:
        hook.stdin.write(payload())
        hook.stdin.flush()
        assert hook.wait(timeout=30) == 0


def test_sessions_that_no_hook_reported_are_caught_up(store, hooks, home, logs):
    folder = home / ".claude" / "projects" / "shop"
    folder.mkdir(parents=True)
    Transcript(folder).prompt("missed")
    ancient = Transcript(folder).prompt("from long before memtui")
    os.utime(ancient.path, (1e9, 1e9))
    hooks.fire("start", Transcript(logs))
    hooks.wait_for_worker()
    assert events(store) == [("prompt", "missed")]


def test_a_session_run_with_capture_off_is_never_stored(store, hooks, logs):
    log, off = Transcript(logs, days_ago=0.01), {"MEMTUI_SYNC": "false"}
    hooks.fire("stop", log.prompt("before"))
    hooks.wait_for_worker()
    lock = take_lock(hooks.data)  # so that the ingest below comes before the worker
    hooks.fire("stop", log.prompt("during"), env=off, last_assistant_message="during")
    assert b"during" not in stored_bytes(store)
    memtui("ingest", logs)
    os.close(lock)
    hooks.fire("start", log, source="resume")
    log.at = time.time()
    hooks.fire("stop", log.prompt("after"))
    hooks.wait_for_worker()
    memtui("ingest", shutil.copy(log.path, logs / "copy.jsonl"))
    assert [text for _, text in events(store)] == ["before", "after"]


@pytest.mark.parametrize("scope", ["session", "project", "everything"])
def test_pausing(store, logs, scope):
    ours, sibling = Transcript(logs), Transcript(logs)
    elsewhere = Transcript(logs, cwd="/home/dev/blog")
    flags = {
        "session": ["--session", ours.id],
        "project": ["--project", SHOP],
        "everything": ["--all"],
    }

    def everyone_says(word):
        for name, log in (("ours", ours), ("sibling", sibling), ("elsewhere", elsewhere)):
            log.at = time.time() - 1
            log.prompt(f"{name} {word}")

    memtui("pause", *flags[scope])
    everyone_says("during")
    assert len(memtui_json("status")["paused"]) == 1
    memtui("unpause", *flags[scope])
    everyone_says("after")
    memtui("ingest", logs)
    heard = {"session": ["sibling", "elsewhere"], "project": ["elsewhere"], "everything": []}[scope]
    assert {text for _, text in events(store)} == {f"{name} during" for name in heard} | {
        f"{name} after" for name in ("ours", "sibling", "elsewhere")
    }


def test_an_excluded_folder_leaves_no_trace_even_once_it_is_allowed(store, hooks, logs):
    hooks.home.config_file.write_text(f"exclude = {json.dumps(['/home/dev/private'])}")
    log = Transcript(logs, cwd="/home/dev/private/diary")
    hooks.fire("start", log)
    hooks.fire("stop", log.prompt("We use Go."))
    hooks.wait_for_worker()
    hooks.home.config_file.unlink()
    memtui("ingest", shutil.copy(log.path, logs / "copy.jsonl"))
    assert list_sessions(store, EVERYTHING) == [] and facts(store) == []
