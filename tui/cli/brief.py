"""`brief` and `publish`."""

from argparse import Namespace
from typing import Any

from ...core.api import Memory
from ...core.api.brief import Audit, Line, Mark, Source
from ...core.errors import MemtuiError
from ...core.text.display import one_line, plural, printable
from ..format import audit as wording
from ..format.brief import KNOWN, cost, recall_cost, why_left_out
from . import display, json_output
from .context import opened, opened_as_of

MOST_LINES, LONGEST_LINE = 5, 160


def brief(options: Namespace) -> None:
    if options.audit:
        _audit(options)
        return
    previews = options.why or options.prompt is not None
    with opened_as_of(options, searchable=previews) as memory:
        if previews:
            _preview(memory, options)
            return
        told = memory.brief.text(options.agent, **_limits(options))
    if options.json:
        json_output.emit({"text": told.text, "facts": told.facts, "tokens": told.tokens})
    else:
        print(printable(told.text))


def publish(options: Namespace) -> None:
    mode, to = options.mode, options.to
    with opened(options) as memory:
        if options.remove:
            path, found = memory.brief.unpublish(mode, to)
            news = [f"{'Removed from' if found else 'Nothing of ours is in'} {path}"]
        else:
            path = memory.brief.publish(mode, to, **_limits(options))
            news = [f"Published to {path}"]
            if mode == "local" and memory.brief.shows_in_git(path):
                news.append("Git can see this file, so your preferences and global facts stay out.")
    display.result(options, {"path": str(path), "mode": mode, "removed": options.remove}, *news)


def _limits(options: Namespace) -> dict[str, Any]:
    return {"max_tokens": options.max_tokens, "min_trust": options.min_trust}


def _preview(memory: Memory, options: Namespace) -> None:
    if options.all:
        raise MemtuiError("--why and --prompt are about one project, so leave out --all.")
    brief = memory.brief.preview(options.agent, **_limits(options))
    recall = None if options.prompt is None else memory.brief.preview_recall(brief, options.prompt)
    if options.json:
        json_output.emit(json_output.brief_preview(brief, recall))
        return
    if options.why:
        _print(brief.text, f"{plural(len(brief.facts), 'fact')} · {cost(brief)}")
        for reason, ids in brief.left_out.items():
            title, remark = why_left_out(brief, reason)
            _list(memory, f"Left out: {title.lower()}", remark, ids)
        if not brief.left_out:
            display.say("Nothing is left out.")
    if recall:
        _print(f"\n{recall.text}" if options.why else recall.text, recall_cost(recall))
        if recall.known:
            _list(memory, *KNOWN, recall.known)


def _print(told: str, verdict: str) -> None:
    if told:
        print(printable(told), end="\n\n" if told.strip() else "")
    display.say((verdict, "bold"))


def _list(memory: Memory, title: str, remark: str, ids: list[int]) -> None:
    display.say((f"\n{title}", "bold"), (f" ({remark})", "dim"))
    display.facts(memory.facts.get_many(ids))


def _audit(options: Namespace) -> None:
    if options.all or options.as_of or options.why or options.prompt is not None:
        options.usage_error("--audit goes without --all, --as-of, --why and --prompt")
    with opened(options) as memory:
        audit = memory.brief.audit(options.agent, **_limits(options))
    if options.json:
        json_output.emit(json_output.audit(audit))
        return
    display.say((wording.total(audit), "bold"), "\n")
    display.table((_source_row(source, audit) for source in audit.sources), wide_column=3)
    if remark := wording.remark(audit):
        display.say((f"\n{remark[0].upper()}{remark[1:]}.", "dim"))
    for source in audit.sources:
        _print_marks(source, audit)
    for source in audit.lacking:
        name = wording.source_name(source, audit.folder)
        display.say((f"\n{name}", "bold"), (f" ({wording.loading(source)})", "dim"))
        _print_some(source.lines)


def _source_row(source: Source, audit: Audit) -> list[display.Cell]:
    notes = [source.problem, *(wording.counted(*mark) for mark in source.marks.items())]
    return [
        wording.source_name(source, audit.folder),
        (wording.WHEN[source.when], "dim"),
        f"{source.tokens:>6,}",
        " · ".join(filter(None, [wording.reason(source), *notes])),
    ]


def _print_marks(source: Source, audit: Audit) -> None:
    if not source.marks:
        return
    display.say((f"\n{wording.source_name(source, audit.folder)}", "bold"))
    for line in source.lines:
        if remarks := [f for f in line.findings if f.mark not in wording.UNREMARKED]:
            _print_some([line])
            for finding in remarks:
                display.say((wording.explain(finding, audit), "yellow"), indent=7)
    if source.cut:
        display.say((f"Past the limit: {wording.limit(source)}", "yellow"), indent=2)
    if alone := [line for line in source.lines if Mark.ONLY_HERE in line.marks]:
        display.say((f"Not told to {wording.agents(audit.others)}:", "dim"), indent=2)
        _print_some(alone)


def _print_some(lines: list[Line]) -> None:
    for line in lines[:MOST_LINES]:
        display.say((f"{line.number:>5}  ", "dim"), one_line(line.text, LONGEST_LINE))
    if more := lines[MOST_LINES:]:
        display.say((f"and {len(more):,} more, which --json lists", "dim"), indent=7)
