"""`brief --why` and `brief --prompt`: the Brief pane, on the command line."""

from argparse import Namespace

from ...core.config.recall import Limits
from ...core.errors import MemtuiError
from ...core.store.database import Store
from ...core.store.facts import facts_by_id
from ...core.text.display import plural, printable
from ...core.transcripts.readers import agent_named
from ...hooks.preview import Brief, Recall, preview_brief, preview_recall
from ..format.brief import KNOWN, cost, recall_cost, why_left_out
from . import display, json_output
from .context import folder_of, view_of


def preview(store: Store, options: Namespace, limits: Limits) -> None:
    if (project_id := view_of(store, options).project_id) is None:
        raise MemtuiError("--why and --prompt are about one project, so leave out --all.")
    host, folder = agent_named(options.agent), folder_of(store, options)
    brief = preview_brief(store, host, folder, project_id, limits)
    recall = None if options.prompt is None else preview_recall(store, brief, options.prompt)
    if options.json:
        json_output.emit(_shape(brief, recall))
        return
    if options.why:
        _print(brief.text, f"{plural(len(brief.facts), 'fact')} · {cost(brief)}")
        for reason, ids in brief.left_out.items():
            title, remark = why_left_out(brief, reason)
            _list(store, f"Left out: {title.lower()}", remark, ids)
        if not brief.left_out:
            display.say("Nothing is left out.")
    if recall:
        _print("\n" * options.why + recall.text, recall_cost(recall))
        if recall.known:
            _list(store, *KNOWN, recall.known)


def _print(told: str, verdict: str) -> None:
    if told:
        print(printable(told), end="\n\n" if told.strip() else "")
    display.say((verdict, "bold"))


def _list(store: Store, title: str, remark: str, ids: list[int]) -> None:
    display.say((f"\n{title}", "bold"), (f" ({remark})", "dim"))
    display.facts(facts_by_id(store, ids))


def _shape(brief: Brief, recall: Recall | None) -> json_output.Json:
    shape: json_output.Json = {
        "text": brief.text,
        "facts": brief.facts,
        "tokens": brief.tokens,
        "budget": brief.budget,
        "left_out": brief.left_out,
    }
    if recall:
        shape["recall"] = {**vars(recall), "tokens": recall.tokens}
    return shape
