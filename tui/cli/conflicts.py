"""`conflicts`, `dispute` and `resolve`."""

from argparse import Namespace
from collections.abc import Sequence

from ...core.api.conflicts import advise, why_they_clash
from ...core.model import Conflict
from ..format import words
from . import display, json_output
from .context import fact_named, number, opened
from .display import say
from .facts import report


def conflicts(options: Namespace) -> None:
    with opened(options) as memory:
        display.listing(options, memory.conflicts.list(), "open conflicts", _shape, _print)


def dispute(options: Namespace) -> None:
    with opened(options) as memory:
        a, b = (fact_named(memory, name) for name in options.sides)
        conflict = memory.conflicts.mark(a, b, options.reason)
        sides = memory.facts.get_many([a.id, b.id])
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
        conflict = memory.conflicts.get(number(options.conflict, "conflict"))
        ids = [conflict.older.id, conflict.newer.id]
        if options.both:
            qualifiers = {number(name, "fact"): words for name, words in options.qualify}
            memory.conflicts.keep_both(conflict, qualifiers)
        elif options.suggested:
            memory.conflicts.keep_suggested(conflict)
        elif options.neither:
            memory.conflicts.keep_neither(conflict)
        elif options.rewrite is not None:
            ids.append(memory.conflicts.rewrite(conflict, options.rewrite).id)
        else:
            memory.conflicts.keep(conflict, number(options.keep, "fact"))
        settled = memory.facts.get_many(ids)
        if options.json:
            json_output.emit(
                {"id": conflict.id, "facts": [json_output.fact(memory, f) for f in settled]}
            )
        else:
            report(memory, options, "Settled", settled)


def _shape(conflict: Conflict) -> json_output.Json:
    advice = advise(conflict)
    return {
        "id": conflict.id,
        "project": json_output.project_of(conflict.newer) or json_output.project_of(conflict.older),
        "facts": [conflict.older.id, conflict.newer.id],
        "reason": conflict.reason,
        "why": why_they_clash(conflict),
        "marked": conflict.marked,
        "supported": [
            {"fact": s.fact_id, "file": s.path, "line": s.line, "saying": s.saying}
            for s in conflict.supports
        ],
        "suggestion": {"keep": advice.keep and advice.keep.id, "because": advice.because},
    }


def _print(found: Sequence[Conflict]) -> None:
    for conflict in found:
        say((f"Conflict {conflict.id}", "bold"), f"  {conflict.reason}")
        for side, fact in (("older", conflict.older), ("newer", conflict.newer)):
            about = f"  ({words.day(fact.valid_from)}, {words.times_said(fact)})"
            say((f"{side}, fact {fact.id}: ", "dim"), fact.text, (about, "dim"), indent=2)
            if support := conflict.support_for(fact):
                say((f"✓ {support}", "green"), indent=4)
        advice = advise(conflict)
        verdict = f"Suggested, fact {advice.keep.id}" if advice.keep else "No ground to choose"
        say(why_they_clash(conflict), indent=2)
        say((verdict, "bold"), f": {advice.because}.", indent=2)
    say(
        (
            "\nSettle one: memtui resolve CONFLICT --keep FACT (or --suggested, --both, --neither)",
            "dim",
        )
    )
