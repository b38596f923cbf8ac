"""Inside an agent, a command runs only if it reads, or writes in a name that isn't the person's."""

import shlex
from argparse import Namespace

import pytest

from memtui.core.errors import RefusedError
from memtui.core.paths import Home
from memtui.hooks.agents.hosts import HOSTS
from memtui.hooks.caller import AGENT_VARIABLES
from memtui.tui.cli import commands, main, parser
from memtui.tui.cli.access import require_access
from memtui.tui.cli.declare import Command, switch
from support import memtui, memtui_json

ALLOWED = """
    status; sessions --all --limit 3; show s --markdown; resume s --print; resume s --json
    facts --status any --kind rule --scope global --as-of 7d; explain 1; conflicts; review
    ledger --agent codex --since 7d --until today --decisions; changes --since 7d; reflect
    search x --why --archived; recall x --why; brief --why --max-tokens 0 --prompt x; about x
    code; code find x; code callers x; code index; lint; lint vault; doctor --json; projects
    model; model run; semantic; semantic index; commands; completion zsh; demo; mcp; mcp --all
    remember x --global --kind rule --yes; promote 1; hook claude stop; ingest; ingest x --source y
    analyze; analyze --dry-run; verify; pause; pause --session s; backup; backup elsewhere
    export -; export new.json; export new.html; export --format html new
    install --dry-run; uninstall --delete-data --dry-run; import x --global --dry-run
    archive --dry-run; restore s --dry-run; forget --fact 1 --dry-run; redistill --dry-run
    backup --restore x --dry-run; projects --merge a b --dry-run; keep s x --dry-run
    model read claude --all --since 7d --dry-run; model on --dry-run
    drift; drift 1 --file x --json; drift --fix --dry-run; write 1 --to x --dry-run
    model next --limit 2 --max-tokens 9000; model submit s --through 4
"""
REFUSED = """
    drift --fix; drift --fix --yes --json; write 1; write 1 --to x --yes
    keep s x; keep s x --text y --yes
    accept 1; reject 1; confirm 1; edit 1 x; pin 1; unpin 1; demote 1; merge 1 2; dispute 1 2
    resolve 1 --both; review --accept 1; review --dismiss 1; review --accept ''; undo; undo --skip
    forget --fact 1 --yes; forget --project . --yes; forget --matching x --json --yes
    backup --restore x --yes; backup --rest x; restore s; archive --yes; sweep; redistill
    projects --merge a b --yes; doctor --fix; lint --fix; code drop; import x --yes
    install; uninstall; uninstall --delete-data --yes; publish; publish --remove
    export taken; export --format html taken; export --format obsidian new
    export new --keep-current; export new --no-keep-current; export new --take-over
    model on claude; model off; model undo; model run --daily-calls 0; model run --since 7d
    model read; model read claude --yes; model undo --history; model off --dry-run
    semantic on; semantic off; mcp --http; unpause; pause --all; resume s; --all; --project .
"""


def lines(listed):
    return [line.strip() for row in listed.strip().splitlines() for line in row.split(";")]


def parsed(line):
    return parser.build_parser(line.split()[0]).parse_args(shlex.split(line))


@pytest.fixture
def inside(monkeypatch, home):
    (home / "taken").write_text("the person's own file")
    monkeypatch.setenv("CLAUDECODE", "1")


def test_every_command_is_tried_here():
    tried = {line.split()[0] for line in lines(ALLOWED) + lines(REFUSED)}
    assert {one.name for group in commands.COMMANDS.values() for one in group} <= tried


def test_what_reads_or_leaves_the_persons_name_alone_is_allowed(inside):
    for line in lines(ALLOWED):
        require_access(parsed(line))


@pytest.mark.parametrize("line", [*lines(REFUSED), ""])
def test_the_rest_is_refused_before_anything_is_touched(inside, home, capsys, line):
    assert main(shlex.split(line)) == 1
    refusal = capsys.readouterr().err
    assert "Only the person can" in refusal and "a terminal of their own" in refusal
    assert not Home.default().data.exists() and [p.name for p in home.iterdir()] == ["taken"]


def test_outside_an_agent_nothing_is_refused():
    for line in lines(REFUSED):
        require_access(parsed(line))


def declare(monkeypatch, new):
    others = [one for one in commands.COMMANDS["Look"] if one.name != new.name]
    monkeypatch.setitem(commands.COMMANDS, "Look", [*others, new])


def test_a_new_command_is_refused_until_it_says_otherwise(inside, monkeypatch, capsys):
    declare(monkeypatch, Command("shred", "facts", "Shred everything"))
    assert main(["shred"]) == 1
    assert "Only the person can run `memtui shred`" in capsys.readouterr().err


def test_a_new_flag_of_an_allowed_command_is_refused_too(inside, monkeypatch, capsys):
    usual = parsed("facts").command
    declare(monkeypatch, usual.takes(switch("--shred", "")))
    assert main(["facts", "--shred"]) == 1 and "this way" in capsys.readouterr().err
    assert main(["facts"]) == 0


def test_every_declared_handler_and_allowed_argument_exists():
    for line in lines(ALLOWED) + lines(REFUSED):
        if command := (options := parsed(line)).command:
            assert callable(command.handler)
            allowed = " ".join(form.arguments for form in command.agents).split()
            assert {name.partition("=")[0] for name in allowed} <= vars(options).keys()


def test_each_agent_that_runs_commands_is_known_by_a_variable(monkeypatch):
    assert HOSTS.keys() - AGENT_VARIABLES.values() == {"claude-desktop"}
    for name in AGENT_VARIABLES:
        with monkeypatch.context() as patch, pytest.raises(RefusedError, match="open the app"):
            patch.setenv(name, "1")
            require_access(Namespace(command=None))


def test_an_agent_sees_the_plan_and_erases_nothing():
    memtui("remember", "We use ruff")
    agent = {"GEMINI_CLI": "1"}
    assert "We use ruff" in memtui("forget", "--fact", 1, "--dry-run", env=agent).stdout
    assert "Gemini CLI" in memtui("forget", "--fact", 1, "--yes", env=agent, code=1).stderr
    memtui("uninstall", "--delete-data", "--yes", env=agent, code=1)
    assert [fact["text"] for fact in memtui_json("facts", env=agent)] == ["We use ruff"]
