"""The commands that ask the repository: `analyze`, `verify`, `about` and `code`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from ...core.api import Memory
from ...core.api.facts import Link
from ...core.api.repository import Repository
from ...core.model import Fact
from ...core.text.display import one_line, plural
from ..format import words
from ..format.facts import link_row
from ..format.repository import choice_rows, fact_groups, others_confirmed
from . import display, json_output
from .context import opened
from .display import aside, say
from .prompts import progress_bar
from .sessions import print_sessions

if TYPE_CHECKING:
    from ...core.api.repository import Report, Verification

DEFINITIONS_SHOWN = 30  # for people, unless --limit says otherwise
FLAWS = {"link": "symbolic link"}


def verify(options: Namespace) -> None:
    with opened(options) as memory:
        found = memory.repository.verify()
        if options.json:
            json_output.emit([json_output.verification(memory, one) for one in found])
            return
        for one in found:
            _print_verification(memory, one)
        if any(one.stale for one in found):
            say(("\nSettle a stale fact: memtui confirm ID (or edit, reject)", "dim"))
        if any(one.stack.contradicted for one in found):
            say(("\nSettle a contradicted fact: memtui conflicts", "dim"))


def about(options: Namespace) -> None:
    with opened(options) as memory:
        found = memory.repository.about(options.name)
        if options.json:
            json_output.emit(json_output.about(memory, found, options.limit))
            return
        facts, definitions = found.facts[: options.limit], found.definitions[: options.limit]
        if not facts:
            say(f"No fact is about {found.name}.", "" if options.all else " Try --all.")
        for related in facts:
            _print_fact(related.fact, [related.link] if related.link else [])
        if definitions:
            say(("\nDefined", "bold"))
        for one in definitions:
            say((f"{one.path}:{one.line}", "dim"), f"  {one.signature}", indent=2)
        if found.sessions:
            say(("\nEdited in", "bold"))
            print_sessions(memory, found.sessions)


def analyze(options: Namespace) -> None:
    with opened(options) as memory:
        report, root = memory.repository.analyze(dry_run=options.dry_run), memory.repository.root
    if options.json:
        json_output.emit(json_output.analysis(report, options.dry_run))
    else:
        _print_analysis(report, root, options.dry_run)


def code(options: Namespace) -> None:
    if (options.action in ("find", "callers")) != (options.name is not None):
        options.usage_error("NAME goes with `find` and `callers`, and both need one")
    if options.all:
        options.usage_error("a map is of one project: name it with --project")
    with opened(options) as memory:
        action = {"find": _find, "callers": _callers, "drop": _drop_map}.get(
            options.action, _map_state
        )
        action(memory.repository, options)


def _print_verification(memory: Memory, one: Verification) -> None:
    if not one.has_checkout:
        say((one.project.name, "bold"), f": no checkout at {one.project.path}; left as it is.")
        return
    groups = fact_groups(one)
    tally = [f"{plural(len(one.linked), 'fact')} tied to code"]
    tally.append(f"{len(one.stack.confirmed):,} confirmed")
    tally += [f"{len(groups[name]):,} {name}" for name in ("stale", "contradicted")]
    say((one.project.name, "bold"), f": {', '.join(tally)}.")
    for name, facts in groups.items():
        if facts:
            say((f"\n{name.capitalize()}", "bold"))
        for fact in facts:
            links = memory.facts.links(fact) if name in ("stale", "renamed") else []
            _print_fact(fact, [k for k in links if (k.gone_at if name == "stale" else k.renamed)])
            if name in ("contradicted", "overridden"):
                found = one.stack.evidence[fact.id]
                say((f"{found.path} {found.saying}", "yellow"), indent=5)
    unread = [f"Couldn't read {path}: {why}." for path, why in one.stack.unreadable.items()]
    for problem in unread + one.problems:
        say((problem, "yellow"))


def _print_fact(fact: Fact, links: Sequence[Link]) -> None:
    say((f"{fact.id:>3}", "bold"), f"  {fact.text}", aside(words.flags(fact)))
    for link in links:
        say((": ".join(link_row(link)), "yellow" if link.gone_at else "dim"), indent=5)


def _print_analysis(report: Report, root: str, dry_run: bool) -> None:
    rows = []
    for choice in choice_rows(report, dry_run):
        style = "green" if choice.state == "new" else "dim"
        place = f"{choice.file}:{choice.line}"
        rows.append(_analysis_row(choice.id, (choice.state, style), choice.text, place))
    groups = {
        ("confirmed", "green"): others_confirmed(report),
        ("disputed", "red"): report.contradicted,
        ("overridden", "yellow"): report.overridden,
        ("retired", "yellow"): report.withdrawn,
    }
    for state, facts in groups.items():
        for fact in facts:
            found = report.evidence.get(fact.id)
            why = f"{found.path} {found.saying}" if found else ""
            rows.append(_analysis_row(fact.id, state, fact.text, why))
    if rows:
        display.table(rows, wide_column=2)
    for path, why in report.unreadable.items():
        say(("Skipped ", "yellow"), f"{path}: {why}.")
    say(_analysis_summary(report, root, dry_run))


def _analysis_row(
    fact_id: int | None, state: display.Piece, said: str, source: str
) -> list[display.Cell]:
    number = f"{fact_id:>3}" if fact_id else ""
    return [(number, "bold"), state, display.text(said, (f"  {source}" if source else "", "dim"))]


def _analysis_summary(report: Report, root: str, dry_run: bool) -> str:
    if not (report.files_read or report.unreadable):
        return f"Found no manifest, lock file or settings in {root}."
    skipped = f" and skipped {len(report.unreadable):,}" if report.unreadable else ""
    said = [f"Read {plural(report.files_read, 'file')}{skipped}."]
    added = plural(len(report.added), "new fact")
    said.append(f"It would store {added}; nothing was stored." if dry_run else f"Stored {added}.")
    if not report.is_whole:
        said.append("The tree is too large to look through, so nothing is disputed or retired.")
    elif not report.is_main_line:
        said.append("This is not the default branch, so nothing is retired.")
    if report.contradicted and not dry_run:
        said.append("`memtui conflicts` shows what the repository disputes.")
    return " ".join(said)


def _map_state(repository: Repository, options: Namespace) -> None:
    done = None
    if options.action == "index":
        with progress_bar("Mapping the code") as progress:
            done = repository.map_code(progress)
    state = repository.map_state(refresh=not done)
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
    display.result(options, asdict(state) | (asdict(done) if done else {}), *lines)


def _find(repository: Repository, options: Namespace) -> None:
    found = repository.definitions(options.name)
    if options.json:
        json_output.emit([*map(json_output.definition, found[: options.limit])])
        return
    shown = found[: options.limit or DEFINITIONS_SHOWN]
    for one in shown:
        say((one.full_name, "bold"), (f"  {one.kind}  ", "dim"), f"{one.path}:{one.line}")
        if one.signature != one.name:
            say(one.signature, indent=2)
        if one.doc:
            say((one_line(one.doc, 150), "dim"), indent=2)
    if not found:
        say("No definition has that in its name.")
    _say_rest(len(found) - len(shown))


def _callers(repository: Repository, options: Namespace) -> None:
    found = repository.callers(options.name)
    sites = found.sites[: options.limit]
    if options.json:
        json_output.emit(json_output.call_sites(found, options.limit))
        return
    rows: list[list[display.Cell]] = []
    for site in sites:
        caller = display.text((site.full_name, "bold"), (found.meaning(site, "  → "), "dim"))
        rows.append([f"{site.path}:{site.line}", caller])
    if rows:
        display.table(rows, wide_column=1)
    else:
        say("No call is known to mean it.")
    _say_rest(len(found.sites) - len(sites))
    if found.unsure:
        say((found.caveat, "dim"))


def _say_rest(count: int) -> None:
    if count:
        say((f"And {count:,} more. --limit shows them.", "dim"))


def _drop_map(repository: Repository, options: Namespace) -> None:
    dropped = repository.drop_map()
    news = "Deleted the code map." if dropped else "This project has no code map."
    display.result(options, {"dropped": dropped}, news)
