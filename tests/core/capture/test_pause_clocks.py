"""A pause holds whatever the transcript's clock says."""

import time

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.store.pauses import Pause, follow_setting, pause, unpause
from support import Transcript, events, line, memtui, statuses, stored_bytes

HOUR = 3600
ERRORS = [-90, 90, -8 * HOUR, 5.5 * HOUR]


@pytest.fixture
def history(home):
    (folder := home / ".claude" / "projects" / "shop").mkdir(parents=True)
    return folder


def say(log, text, error):
    """The pauses on either side keep the disk's coarse clock from blurring the order."""
    time.sleep(0.02)
    log.at = time.time() + error - 1
    log.prompt(text)
    time.sleep(0.02)


def texts(store):
    return sorted(text for _, text in events(store))


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("known_by", ["its folder", "an earlier reading"])
@pytest.mark.parametrize("read_meanwhile", [False, True])
def test_only_the_paused_turn_is_left_out(store, history, logs, error, known_by, read_meanwhile):
    log = Transcript(history if known_by == "its folder" else logs)
    say(log, "first", error)
    if known_by == "an earlier reading":
        ingest(store, [log.path])
    say(log, "just before", error)
    pause(store, Pause(), [history])
    say(log, "layoffs", error)
    if read_meanwhile:
        ingest(store, [log.path])
    unpause(store, Pause(), [history])
    say(log, "just after", error)
    log.write(line({"type": "ai-title", "aiTitle": "layoffs", "sessionId": log.id}))
    ingest(store, [log.path])
    ingest(store, [log.fork().path])
    assert texts(store) == ["first", "just after", "just before"]
    assert b"layoffs" not in stored_bytes(store)


def test_the_commands_and_a_time_with_no_offset(store, history):
    memtui("pause", "--all")
    local = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - 5 * HOUR))
    log = Transcript(history).prompt("layoffs", timestamp=local)
    memtui("unpause", "--all")
    say(log, "lunch", 0)
    memtui("ingest")
    assert texts(store) == ["lunch"]


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("goes_on", [False, True])
def test_a_file_that_memtui_first_sees_after_the_pause(store, logs, error, goes_on):
    log = Transcript(logs)
    say(log, "before", -HOUR if error > 0 and not goes_on else 0)
    pause(store, Pause())
    say(log, "layoffs", error)
    unpause(store, Pause())
    if goes_on:
        say(log, "after", 0)
    ingest(store, [log.path])
    assert texts(store) == ["after"] * goes_on + ["before"]


def test_a_clock_that_is_known_to_be_wrong_costs_no_later_turn(store, history):
    log = Transcript(history)
    pause(store, Pause(), [history])
    during = time.time()
    say(log, "layoffs", -90)
    unpause(store, Pause(), [history])
    log.at = during - 1
    ingest(store, [log.prompt("lunch").path])
    assert texts(store) == ["lunch"]


def test_another_projects_pause_and_old_history_are_untouched(store, shop, history):
    pause(store, Pause(shop), [history])
    say(Transcript(history, cwd="/home/dev/blog"), "elsewhere", -90)
    Transcript(history, days_ago=3).prompt("copied in")
    ingest(store, [history])
    assert texts(store) == ["copied in", "elsewhere"]


def test_a_rewritten_file_is_not_judged_by_its_old_length(store, history):
    log = Transcript(history)
    say(log, "a long turn that a rewind cuts out " * 9, 0)
    pause(store, Pause(), [history])
    log.path.write_bytes(b"")
    say(log, "layoffs", -90)
    ingest(store, [history])
    assert texts(store) == []


def test_a_setting_that_turns_capture_off(store, logs):
    say(log := Transcript(logs), "before", 0)
    ingest(store, [log.path])
    follow_setting(store, log.id, False, time.time())
    say(log, "layoffs", -90)
    ingest(store, [log.path])
    assert texts(store) == ["before"]


def test_geminis_turns_on_either_side_of_a_mark(store, home):
    (path := home / "chats" / "session-1.jsonl").parent.mkdir()
    path.write_bytes(line({"sessionId": "s", "projectHash": "0"}))

    def add(text):
        turn = {"id": text, "type": "user", "content": text, "timestamp": (time.time() - 90) * 1000}
        with path.open("ab") as file:
            file.write(line(turn))
        time.sleep(0.02)

    add("before")
    pause(store, Pause(), [path.parent])
    add("layoffs")
    unpause(store, Pause(), [path.parent])
    add("after")
    ingest(store, [path])
    assert texts(store) == ["after", "before"]


def test_a_rewind_during_a_pause_still_takes_back_the_earlier_turn(store, logs):
    log = Transcript(logs).prompt("Hello").reply("Hi.").prompt("Always use pnpm.").reply("OK.")
    ingest(store, [log.path])
    pause(store, Pause())
    log.at = time.time()
    log.prompt("layoffs", parentUuid=log.records[2]["parentUuid"])
    ingest(store, [log.path])
    assert "current" not in statuses(store).values() and b"layoffs" not in stored_bytes(store)
