"""`conflicts`, `dispute` and `resolve`."""

from argparse import Namespace
from collections.abc import Sequence

from ...core.api.conflicts import advise, why_they_clash
from ...core.model import Conflict
from ..format import words
from ..format.conflicts import RAISED, suggestion, whereabouts
from . import display, json_output
from .context import opened
from .display import say
from .facts import report

HOW_TO_SETTLE = "memtui resolve CONFLICT --keep FACT (or --suggested, --both, --neither, --dismiss)"


def conflicts(options: Namespace) -> None:
    with opened(options) as memory:
        found = memory.conflicts.list()
        display.listing(options, found, "open conflicts", json_output.conflict, _print)


def dispute(options: Namespace) -> None:
    with opened(options) as memory:
        a, b = options.sides
        conflict = memory.conflicts.mark(a, b, options.reason)
        sides = memory.facts.get_many([a, b])
        if options.json:
            shaped = [json_output.fact(memory, fact) for fact in sides]
            json_output.emit({"id": conflict and conflict.id, "facts": shaped})
        elif conflict:
            _print([conflict])
        else:
            report(memory, options, "In its project, one now overrides the global fact", sides)


def resolve(options: Namespace) -> None:
    if options.qualify and not options.both:
        options.usage_error("--qualify goes with --both")
    with opened(options) as memory:
        conflict = memory.conflicts.get(options.conflict)
        ids = [conflict.older.id, conflict.newer.id]
        if options.both:
            memory.conflicts.keep_both(conflict, dict(options.qualify))
        elif options.dismiss:
            memory.conflicts.dismiss(conflict)
        elif options.suggested:
            memory.conflicts.keep_suggested(conflict)
        elif options.neither:
            memory.conflicts.keep_neither(conflict)
        elif options.rewrite is not None:
            ids.append(memory.conflicts.rewrite(conflict, options.rewrite).id)
        else:
            memory.conflicts.keep(conflict, options.keep)
        settled = memory.facts.get_many(ids)
        if options.json:
            shaped = [json_output.fact(memory, fact) for fact in settled]
            json_output.emit({"id": conflict.id, "facts": shaped})
        else:
            report(memory, options, "Not a conflict" if options.dismiss else "Settled", settled)


def _print(found: Sequence[Conflict]) -> None:
    for conflict in found:
        label = f"  {conflict.reason}".rstrip(), (f"  ({RAISED[conflict.raised_by]})", "dim")
        say((f"Conflict {conflict.id}", "bold"), *label)
        for side, fact in (("older", conflict.older), ("newer", conflict.newer)):
            waits = ", in the inbox" if fact is conflict.waiting else ""
            about = f"  ({words.day(fact.valid_from)}, {words.times_said(fact)}{waits})"
            say((f"{side}, fact {fact.id}: ", "dim"), fact.text, (about, "dim"), indent=2)
            if where := ", ".join(filter(None, (*fact.limited_to, fact.context))):
                say((f"under {where}", "dim"), indent=4)
            if where := whereabouts(conflict, fact):
                say((where, "cyan"), indent=4)
            if support := conflict.support_for(fact):
                say((f"✓ {support}", "green"), indent=4)
        verdict, because = suggestion(conflict, advise(conflict))
        say(why_they_clash(conflict), indent=2)
        say((verdict, "bold"), because, indent=2)
    say((f"\nSettle one: {HOW_TO_SETTLE}", "dim"))
