"""`code`: makes the code map, and finds definitions and callers in it."""

from argparse import Namespace
from dataclasses import asdict

from ...core.api.repository import Repository
from ...core.text.display import one_line, plural
from . import display, json_output
from .context import opened
from .prompts import progress_bar

SHOWN = 30  # for people, unless --limit says otherwise
FLAWS = {"link": "symbolic link"}


def code(options: Namespace) -> None:
    if (options.action in ("find", "callers")) != (options.name is not None):
        options.usage_error("NAME goes with `find` and `callers`, and both need one")
    if options.all:
        options.usage_error("a map is of one project: name it with --project")
    with opened(options) as memory:
        action = {"find": _find, "callers": _callers, "drop": _drop}.get(options.action, _state)
        action(memory.repository, options)


def _state(repository: Repository, options: Namespace) -> None:
    done = None
    if options.action == "index":
        with progress_bar("Mapping the code") as progress:
            done = repository.map_code(progress)
    state = repository.map_state(refresh=not done)
    if options.json:
        json_output.emit(asdict(state) | (asdict(done) if done else {}))
        return
    languages = ", ".join(f"{count:,} {name}" for name, count in state.languages.items())
    lines = [
        f"{state.root}: {plural(state.files, 'file')}" + (f" ({languages})" if languages else ""),
        f"{plural(state.definitions, 'definition')}, {plural(state.imports, 'import')}"
        f" and {plural(state.calls, 'call')}.",
    ]
    if done:
        lines.append(f"Parsed {plural(done.parsed, 'file')}, and removed {done.removed:,}.")
    if state.partial:
        lines.append(f"Read in part, as the parser stumbled: {plural(state.partial, 'file')}.")
    if state.skipped:
        counts = (plural(n, FLAWS.get(flaw, f"{flaw} file")) for flaw, n in state.skipped.items())
        lines.append(f"Skipped: {', '.join(counts)}.")
    display.say("\n".join(lines))


def _find(repository: Repository, options: Namespace) -> None:
    found = repository.definitions(options.name)
    if options.json:
        json_output.emit([*map(json_output.definition, found[: options.limit])])
        return
    shown = found[: options.limit or SHOWN]
    for one in shown:
        display.say((one.full_name, "bold"), (f"  {one.kind}  ", "dim"), f"{one.path}:{one.line}")
        if one.signature != one.name:
            display.say(one.signature, indent=2)
        if one.doc:
            display.say((one_line(one.doc, 150), "dim"), indent=2)
    if not found:
        display.say("No definition has that in its name.")
    _say_rest(len(found) - len(shown))


def _callers(repository: Repository, options: Namespace) -> None:
    found = repository.callers(options.name)
    sites = found.sites[: options.limit]
    if options.json:
        json_output.emit(json_output.call_sites(found, options.limit))
        return
    rows = [
        [
            display.text(f"{site.path}:{site.line}"),
            display.text((site.full_name, "bold"), (found.meaning(site, "  → "), "dim")),
        ]
        for site in sites
    ]
    if rows:
        display.table(rows, wide_column=1)
    else:
        display.say("No call is known to mean it.")
    _say_rest(len(found.sites) - len(sites))
    if found.unsure:
        display.say((found.caveat, "dim"))


def _say_rest(count: int) -> None:
    if count:
        display.say((f"And {count:,} more. --limit shows them.", "dim"))


def _drop(repository: Repository, options: Namespace) -> None:
    dropped = repository.drop_map()
    if options.json:
        json_output.emit({"dropped": dropped})
    else:
        display.say("Deleted the code map." if dropped else "This project has no code map.")
