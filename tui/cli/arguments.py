"""Each command's own arguments. Flags are a promise: add, but never rename or drop."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction

from ...core.model import Kind, Scope, Status


def add_arguments(commands: dict[str, ArgumentParser]) -> None:
    _add_own_arguments(commands)
    _add_settling_arguments(commands)
    _add_agent_arguments(commands)
    _add_repository_arguments(commands)
    _add_exchange_arguments(commands)
    _add_upkeep_arguments(commands)


def _add_own_arguments(commands: dict[str, ArgumentParser]) -> None:
    add = commands["ingest"].add_argument
    add("paths", nargs="*", metavar="PATH", help="a file or a folder")
    add("--source", metavar="NAME", help="for plain JSON Lines: the tool that wrote them")
    add("--session-id", metavar="ID", help="for plain JSON Lines: the session that they are")
    for name in ("show", "resume"):
        commands[name].add_argument("session", metavar="SESSION", help="its id, or the id's start")
    commands["show"].add_argument("--markdown", action="store_true", help="print it as Markdown")
    commands["resume"].add_argument("--print", action="store_true", help="only print the command")
    commands["completion"].add_argument("shell", choices=["bash", "zsh", "fish"], help="your shell")
    for name in ("facts", "recall", "brief"):
        commands[name].add_argument("--as-of", metavar="DATE", help="as memory stood then")
    add = commands["changes"].add_argument
    add("--since", metavar="DATE", help="2026-11-03, today, yesterday, 7d (the default) or 2w")
    add("--until", metavar="DATE", help="default: now")
    add = commands["facts"].add_argument
    add("--status", choices=[*map(str, Status), "any"], help="only this status, or any")
    add("--scope", choices=[*map(str, Scope)], help="only this scope")
    add = commands["ledger"].add_argument
    add("--agent", metavar="A", help="what this agent did or was told, such as claude")
    add("--since", metavar="DATE", help="2026-11-03, today, yesterday, 7d or 2w")
    add("--until", metavar="DATE", help="before this date")
    add("--decisions", action="store_true", help="only decisions")
    for name in ("search", "recall"):
        add = commands[name].add_argument
        add("query", nargs="+", metavar="QUERY", help='words, "a phrase", -without, kind:rule')
        add("--why", action="store_true", help="show why each fact matched")
    for name in ("explain", "edit"):
        commands[name].add_argument("fact", metavar="FACT", help="a fact's id")
    for name in ("accept", "reject", "confirm", "pin", "unpin", "promote", "demote"):
        commands[name].add_argument("facts", nargs="+", metavar="FACT", help="a fact's id")
    add = commands["remember"].add_argument
    add("text", nargs="+", metavar="TEXT", help="one short sentence")
    add("--global", dest="everywhere", action="store_true", help="for all your projects")
    commands["edit"].add_argument("text", nargs="*", metavar="TEXT", help="the new words")
    commands["edit"].add_argument("--reason", metavar="TEXT", help="why it was decided")
    commands["edit"].add_argument("--outcome", metavar="TEXT", help="how it turned out")
    for name in ("facts", "remember", "edit"):
        commands[name].add_argument("--kind", choices=[*map(str, Kind)], help="the kind of fact")
    commands["undo"].add_argument("--skip", action="store_true", help="let the last change stand")


def _add_settling_arguments(commands: dict[str, ArgumentParser]) -> None:
    for name in ("resolve", "review"):
        commands[name].set_defaults(usage_error=commands[name].error)
    commands["resolve"].add_argument("conflict", metavar="CONFLICT", help="a conflict's id")
    add = commands["resolve"].add_mutually_exclusive_group(required=True).add_argument
    add("--keep", metavar="FACT", help="keep this side")
    add("--both", action="store_true", help="both hold")
    add("--neither", action="store_true", help="reject both")
    add("--rewrite", metavar="TEXT", help="replace both with this fact")
    add("--suggested", action="store_true", help="keep the side that `conflicts` suggests")
    commands["resolve"].add_argument(
        "--qualify",
        nargs=2,
        action="append",
        default=[],
        metavar=("FACT", "WORDS"),
        help='with --both: where or when this side holds, such as "in tests"; repeatable',
    )
    add = commands["merge"].add_argument
    add("fact", metavar="FACT", help="the fact whose wording stays")
    add("duplicates", nargs="+", metavar="DUPLICATE", help="a fact that becomes its alias")
    add = commands["dispute"].add_argument
    add("sides", nargs=2, metavar="FACT", help="a fact's id")
    add("--reason", default="", metavar="TEXT", help="what they disagree on")
    add = commands["review"].add_mutually_exclusive_group().add_argument
    add("--accept", metavar="ID", help="do what this suggestion says")
    add("--dismiss", metavar="ID", help="change no fact, and don't suggest it again")
    commands["review"].add_argument("--text", help="with --accept: your own words for the fact")
    commands["reflect"].add_argument("--since", metavar="DATE", help="default: 30d")


def _add_agent_arguments(commands: dict[str, ArgumentParser]) -> None:
    for name in ("pause", "unpause"):
        commands[name].add_argument("--session", metavar="ID", help="only this session")
    for name in ("install", "uninstall"):
        add = commands[name].add_argument
        add("hosts", nargs="*", metavar="HOST", help="such as claude, codex, cursor or vscode")
        add("--dry-run", action="store_true", help="show the changes, and make none")
    for name in ("brief", "publish"):
        add = commands[name].add_argument
        add("--max-tokens", type=count, metavar="N", help="the budget (default 800)")
        add("--min-trust", type=_share, metavar="T", help="leave out facts below this (0 to 1)")
    commands["brief"].add_argument(
        "--agent", default="", metavar="A", help="leave out what its own rules files say"
    )
    commands["brief"].add_argument("--why", action="store_true", help="also what is left out")
    commands["brief"].add_argument("--prompt", metavar="TEXT", help="what this prompt would recall")
    add = commands["publish"].add_argument
    add("--mode", choices=["shared", "local", "home"], default="local", help="default: local")
    add("--to", metavar="FILE", help="a marked block in this file, such as AGENTS.md")
    add("--remove", action="store_true", help="take the published text away again")
    add = commands["model"].add_argument
    add("action", nargs="?", choices=["on", "off", "run", "undo"], help="or show its state")
    add("via", nargs="?", metavar="VIA", help="for on: an agent, or an OpenAI-compatible URL")
    add("--name", metavar="MODEL", help="which model to ask for")
    add("--daily-calls", type=count, metavar="N", help="the cap on calls a day")
    add("--since", metavar="DATE", help="also read sessions from this date on")
    commands["redistill"].add_argument(
        "--dry-run", action="store_true", help="only show what would change"
    )
    add = commands["semantic"].add_argument
    add("action", nargs="?", choices=["on", "off", "index"], help="or show its state")
    add("folder", nargs="?", metavar="FOLDER", help="for on: copy the model from here, offline")
    add = commands["mcp"].add_argument
    add("--http", action="store_true", help="streamable HTTP instead of stdio")
    add("--host", default="127.0.0.1", help="beyond loopback, MEMTUI_MCP_TOKEN must be set")
    add("--port", type=count, default=8765, help="default: 8765")
    commands["hook"].add_argument("host", metavar="HOST", help="the agent that is calling")
    commands["hook"].add_argument("event", nargs="?", help="start, prompt, stop or compact")


def _add_repository_arguments(commands: dict[str, ArgumentParser]) -> None:
    commands["analyze"].add_argument("--dry-run", action="store_true", help="store nothing")
    commands["about"].add_argument("name", metavar="NAME", help="a path, or a name in the code")
    commands["code"].set_defaults(usage_error=commands["code"].error)
    add = commands["code"].add_argument
    add("action", nargs="?", choices=["index", "find", "callers", "drop"], help="or show its state")
    add("name", nargs="?", metavar="NAME", help="for find, parts of a name; for callers, a name")


def _add_exchange_arguments(commands: dict[str, ArgumentParser]) -> None:
    add = commands["import"].add_argument
    add("path", metavar="PATH", help="a file or a folder, told apart by content")
    add("--global", dest="everywhere", action="store_true", help="for all your projects")
    add("--mine", action="store_true", help="it is your own export or store, not someone else's")
    add("--dry-run", action="store_true", help="stop at the preview")
    commands["export"].set_defaults(usage_error=commands["export"].error)
    add = commands["export"].add_argument
    add("--format", choices=["json", "obsidian", "html"], help="default: by PATH and the flags")
    add("path", metavar="PATH", help="the file to write, or the vault's folder")
    add = commands["export"].add_argument_group("with --format obsidian").add_argument
    add("--keep-current", action=BooleanOptionalAction, help="update it as memory changes")
    add("--per-project", action=BooleanOptionalAction, help="a subfolder for each project")
    add("--raw-logs", action=BooleanOptionalAction, help="also the raw logs, by day")
    add("--take-over", action="store_true", help="use a vault that another store wrote")
    commands["lint"].add_argument("folders", nargs="*", metavar="VAULT", help="default: all ours")
    commands["lint"].add_argument("--fix", action="store_true", help="apply the safe remedies")


def _add_upkeep_arguments(commands: dict[str, ArgumentParser]) -> None:
    for name in ("archive", "restore", "forget", "backup", "projects"):
        commands[name].add_argument("--dry-run", action="store_true", help="stop at the plan")
    add = commands["archive"].add_argument
    add("--before", metavar="DATE", help="sessions that ended before this (default: 90d)")
    add("--session", action="append", default=[], metavar="ID", help="only this one; repeatable")
    commands["restore"].add_argument("session", metavar="SESSION", help="or a backup's folder")
    commands["search"].add_argument("--archived", action="store_true", help="look inside archives")
    commands["forget"].set_defaults(usage_error=commands["forget"].error)
    add = commands["forget"].add_mutually_exclusive_group().add_argument
    add("--session", metavar="ID", help="a session, with the facts that only it produced")
    add("--fact", metavar="ID", help="a fact, and its words where it was said")
    add("--matching", metavar="TEXT", help="this text, in any case, in every project")
    add("--secrets", action="store_true", help="secrets that an earlier version didn't redact")
    add = commands["backup"].add_mutually_exclusive_group().add_argument
    add("folder", nargs="?", metavar="FOLDER", help="where to (default: the data folder)")
    add("--restore", metavar="FOLDER", help="replace the store with this backup")
    commands["projects"].add_argument(
        "--merge", nargs=2, metavar=("FROM", "INTO"), help="each a name, a folder or an id"
    )
    commands["doctor"].add_argument("--fix", action="store_true", help="apply the safe remedies")
    commands["doctor"].add_argument(
        "--start-afresh", action="store_true", help="go on without a store that was lost"
    )
    add = commands["sweep"].add_argument
    add("--budget", type=_seconds, default=10.0, metavar="SECONDS", help="default: 10")
    add = commands["uninstall"].add_argument
    add("--backup", metavar="FOLDER", help="also back up the data to this folder")
    add("--delete-data", action="store_true", help="also delete the data, after you type a word")


def count(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return min(int(text), 10**9)


def _between(text: str, most: float, wanted: str) -> float:
    try:
        if 0 <= float(text) <= most:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not {wanted}")


def _share(text: str) -> float:
    return _between(text, 1, "a number from 0 to 1")


def _seconds(text: str) -> float:
    return _between(text, 1e9, "a number of seconds")
