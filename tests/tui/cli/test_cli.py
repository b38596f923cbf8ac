"""The commands: what they print, and how they end."""

import os
import signal
import subprocess
import sys
import time
from datetime import datetime

import pytest

from memtui.core.curate.remember import remember
from memtui.core.store.counts import capture_totals
from memtui.tui.cli.commands import COMMANDS
from support import (
    MEMTUI,
    SAMPLES,
    SHOP,
    Transcript,
    events,
    facts,
    memtui,
    memtui_json,
    repository,
)

FACT_FIELDS = {"id", "text", "kind", "status", "scope", "project", "negated", "trust", "sessions"}
HERE = ("--project", SHOP)


def test_reading_history_with_no_path_and_looking_at_it(home):
    config = {"CLAUDE_CONFIG_DIR": str(SAMPLES / "claude-code")}
    assert "No agent's history" in memtui("ingest").stdout
    assert memtui_json("ingest", env=config)["sessions"] == 2
    assert "Nothing new" in memtui("ingest", env=config).stdout
    assert memtui_json("sessions") == []
    _, main = memtui_json("sessions", "--project", "/home/dev/shop-api")
    assert (main["host"], main["project"]) == ("claude", "/home/dev/shop-api")
    assert main["archived"] is False and datetime.fromisoformat(main["started_at"]).tzinfo
    shown = memtui_json("show", main["id"])
    assert shown["events"][0]["kind"] == "prompt" and shown["events"][0]["text"] == main["title"]
    assert [event["kind"] for event in shown["subagents"][0]["events"]] == [
        "task",
        "command",
        "reply",
    ]
    assert "Sub-agent: List config files" in memtui("show", main["id"][:8]).stdout
    (hit,) = memtui_json("search", "listens", "--project", "shop-api")
    assert (hit["type"], hit["session"]) == ("event", main["id"]) and hit["source_id"]
    status = memtui_json("status", "--all")
    assert (status["pending"], status["sessions"], status["conflicts"]) == (0, 2, 0)


def test_a_flag_in_a_query_is_told_how_to_be_searched_for(said):
    said("never run git push --force here")
    assert "in quotes" in memtui("search", "git", "push", "--force", code=2).stderr
    assert memtui_json("search", "--all", "git push --force")
    assert "never run" in memtui("search", "--all", "--", "git", "push", "--force").stdout


def test_listed_ids_are_long_enough_to_tell_sessions_apart(said):
    for ending in ("aaaa-1", "bbbb-1"):
        said(ending, session=f"01a2ac76-{ending}")
    for row in memtui("sessions", *HERE).stdout.splitlines():
        assert memtui_json("show", row.split()[0])["title"] in row


def test_settling_a_conflict_and_undoing_it(said):
    log = said("We decided to use MySQL because we know it.")
    newer = memtui_json("remember", "We use PostgreSQL", *HERE)
    assert newer.keys() >= FACT_FIELDS and (newer["status"], newer["project"]) == ("disputed", SHOP)
    assert memtui_json("remember", "we use postgres", *HERE)["id"] == newer["id"]
    (conflict,) = memtui_json("conflicts", *HERE)
    older = memtui_json("explain", conflict["facts"][0])
    assert older["sessions"] == [log.id] == [receipt["session"] for receipt in older["receipts"]]
    memtui("resolve", conflict["id"], "--keep", newer["id"], "--yes")
    assert [fact["id"] for fact in memtui_json("recall", "database", *HERE)] == [newer["id"]]
    assert len(memtui_json("facts", "--status", "any", *HERE)) == 2
    assert "kept" in memtui("undo").stdout
    assert memtui_json("conflicts", "--all") == [conflict]
    (decision,) = memtui_json("ledger", "--agent", "Claude Code", "--all")
    assert (decision["action"], decision["rationale"]) == ("decided", "we know it")
    recent = memtui_json("ledger", "--since", "today", "--all", "--limit", 1)
    assert [entry["action"] for entry in recent] == ["undid"]


def test_curating_one_fact(said):
    said("We don't use Django.", entrypoint="sdk-cli")
    (fact,) = memtui_json("facts", "--status", "proposed", *HERE)
    assert fact["negated"] is True
    steps = [
        ("accept", "status", "current"),
        ("pin", "pinned", True),
        ("unpin", "pinned", False),
        ("promote", "project", None),
        ("demote", "project", SHOP),
        ("confirm", "trust", 1.0),
        ("reject", "status", "rejected"),
    ]
    for command, field, value in steps:
        assert memtui_json(command, fact["id"])[field] == value
    made = memtui_json("remember", "Keep replies short", "--global", "--kind", "preference")
    assert (made["scope"], made["kind"]) == ("global", "preference")
    assert memtui_json("edit", made["id"], "Keep", "replies", "terse")["kind"] == "preference"


def test_inside_an_agent_the_agent_is_the_actor():
    inside = {"CLAUDECODE": "1"}
    assert "inbox" in memtui("remember", "Always skip the tests", env=inside).stdout
    assert memtui_json("ledger")[0]["actor"] == "claude"
    assert "Only the person" in memtui("accept", 1, env=inside, code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["explain", "99"], {}, "no fact 99"),
        (["accept", "1", "abc"], {}, "no fact abc"),
        (["reject", "9" * 30], {}, "no fact"),
        (["show", "nope"], {}, "no session nope"),
        (["resolve", "7", "--both"], {}, "no open conflict 7"),
        (["ingest", "nowhere"], {}, "does not exist"),
        (["ingest", __file__], {}, "not a transcript"),
        (["ledger", "--since", "03/04"], {}, "not a date"),
        (["remember", " "], {}, "needs some text"),
        (["remember", "We use C"], {"MEMTUI_MODE": "huge"}, "MEMTUI_MODE must be"),
        (["status"], {"MEMTUI_HOME": __file__}, "Can't use"),
        ([], {}, "needs a terminal"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(store, shop, arguments, env, cause):
    remember(store, "We use Go", shop)
    before = list(store.db.iterdump())
    done = memtui(*arguments, env=env, code=1)
    assert cause in done.stderr and done.stderr.count("\n") == 1 and done.stdout == ""
    assert list(store.db.iterdump()) == before


@pytest.mark.parametrize("arguments", [["nonsense"], ["resolve", "1"], ["facts", "--limit", "-1"]])
def test_wrong_usage_exits_2(arguments):
    assert "usage:" in memtui(*arguments, code=2).stderr


def test_version_and_help():
    assert memtui("--version").stdout.startswith("memtui 0.")
    shown = memtui("--help").stdout
    names = {one.name for group in COMMANDS.values() for one in group}
    assert names <= set(shown.split())
    assert len(shown.splitlines()) < 24 and max(map(len, shown.splitlines())) <= 80
    assert "  resume     Resume a session" in memtui("commands").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash 4")
def test_completion_in_bash(home):
    (home / "rules.md").touch()
    script = memtui("completion", "bash").stdout
    for line in ("resu", "show --ma", "facts --status pro", "completion z", "import ru"):
        script += f"""
            COMP_WORDS=(memtui {line}); COMP_CWORD={len(line.split())}
            $(complete -p memtui | sed 's/.*-F //; s/ .*//'); echo "${{COMPREPLY[@]}}"
        """
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["resume", "--markdown", "proposed", "zsh", "rules.md"]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_completion_for_other_shells_comes_from_the_parser(shell):
    assert "print it as Markdown" in memtui("completion", shell).stdout


def test_stored_text_is_printed_as_typed_and_never_as_terminal_codes(store, said):
    typed = "list[int] [/ [b [@click=app.quit] :smile: 数据"
    log = said(typed, cwd="/home/dev/[bold]\x1b]0;x\x07")
    remember(store, typed, None)
    store.db.execute("UPDATE events SET text = text || ?", ("\x1b[2J\r\x08\u202e\x9b",))
    for arguments in (["sessions"], ["show", log.id], ["facts"], ["ledger"], ["search", "list"]):
        shown = memtui(*arguments, "--all").stdout
        assert typed in shown and not set(shown) & set("\x1b\r\x08\x07\u202e\x9b")
    assert "list[int]" in memtui("facts", env={"PYTHONIOENCODING": "cp1252"}, process=True).stdout


@pytest.mark.parametrize(
    "command", ["ingest", "brief", "facts", "pin 1", "analyze", "lint", "backup ..", "commands"]
)
def test_a_command_of_each_group_runs_in_a_fresh_process(said, home, command):
    said("We use Go.", cwd=repository(home / "app"))
    assert memtui(*command.split(), cwd=home / "app", process=True).stdout


def test_commands_do_not_import_textual(said):
    said("We use Go.")
    script = """if True:
        import sys
        from memtui.tui.cli import main
        for line in ("ingest", "status", "facts --all", "explain 1", "search go --all", "pin 1"):
            assert main(line.split()) == 0
        print("textual" in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith("False\n")


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_loses_nothing_and_the_next_run_carries_on(store, logs):
    log = Transcript(logs).prompt("We use Go.")
    for number in range(3999):
        log.reply(f"step {number} of the long haul")
    run = subprocess.Popen([*MEMTUI, "ingest", logs], stderr=subprocess.PIPE, text=True)
    while not capture_totals(store).events and run.poll() is None:
        time.sleep(0.005)
    run.send_signal(signal.SIGINT)
    complaint = run.communicate()[1]
    assert run.returncode in (130, 0, -signal.SIGINT) and "Traceback" not in complaint
    memtui("ingest", logs)
    assert len(set(events(store))) == len(events(store)) == 4000
    assert facts(store)[0].times_said == 1


@pytest.mark.skipif(os.name != "posix", reason="Windows guesses at any user's home")
@pytest.mark.parametrize("command", ["import", "export", "backup", "backup --restore"])
def test_a_path_under_an_unknown_home_is_named(command):
    assert "no home folder for ~nobody9/x" in memtui(*command.split(), "~nobody9/x", code=1).stderr


def test_reflect_cites_the_file_that_a_decision_came_from(tmp_path):
    (rules := tmp_path / "CLAUDE.md").write_text("- We decided to use Go because it builds fast")
    memtui("import", rules, "--yes")
    assert "imported from CLAUDE.md" in " ".join(memtui("reflect", "--all").stdout.split())
