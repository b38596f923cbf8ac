"""`brief` and `publish`."""

from argparse import Namespace
from typing import Any

from ...core.api import Memory
from ...core.errors import MemtuiError
from ...core.text.display import plural, printable
from ..format.brief import KNOWN, cost, recall_cost, why_left_out
from . import display, json_output
from .context import opened, opened_as_of


def brief(options: Namespace) -> None:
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
