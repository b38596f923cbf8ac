"""The commands that look over memory as a whole: `review` and `reflect`."""

from argparse import Namespace

from ...core.api import Memory
from ...core.api.review import USUAL_DAYS, Move
from ..format import review as review_words
from . import json_output
from .context import opened
from .display import result, say
from .facts import print_exchange, report


def review(options: Namespace) -> None:
    if options.text is not None and options.accept is None:
        options.usage_error("--text goes with --accept")
    with opened(options) as memory:
        chosen = None if options.accept is None else memory.review.find(options.accept)
        if chosen and chosen.lines and options.text is None:
            from .drift import carry_out

            lines = memory.drift.list(chosen.facts)
            carry_out(memory, options, memory.drift.plan(lines))
        elif chosen:
            fact = memory.review.accept(chosen, options.text)
            report(memory, options, review_words.DONE[chosen.move], [fact])
        elif options.dismiss is not None:
            chosen = memory.review.find(options.dismiss)
            memory.review.dismiss(chosen)
            result(options, {"dismissed": chosen.id}, f"Dismissed: {chosen.text}")
        else:
            _list_suggestions(memory, options)


def _list_suggestions(memory: Memory, options: Namespace) -> None:
    found = memory.review.list()[: options.limit]
    if options.json:
        json_output.emit([json_output.suggestion(memory, one) for one in found])
        return
    if not found:
        print("Nothing to review." if options.all else "Nothing to review here. Try --all.")
        return
    for suggestion in found:
        say((suggestion.id, "bold"), f"  {suggestion.text}")
        for other in suggestion.facts[1:]:
            say((f"and fact {other.id}: ", "dim"), other.text, indent=2)
        say((f"{suggestion.why} {review_words.effect(memory, suggestion)}", "dim"), indent=2)
        if suggestion.move is Move.PROPOSAL:
            print_exchange(memory.review.exchange(suggestion.facts[0]))
    say(("\nAnswer one: memtui review --accept ID (or --dismiss ID)", "dim"))


def reflect(options: Namespace) -> None:
    with opened(options) as memory:
        digest = memory.review.digest(options.since or f"{USUAL_DAYS}d")
        if options.json:
            json_output.emit(json_output.digest(memory, digest))
            return
        say(f"{review_words.tally(digest)}.", "" if digest.themes or options.all else " Try --all.")
        for theme in digest.themes:
            say((f"\n{theme.name}", "bold"))
            for entry in theme.entries:
                say(entry.fact.text, indent=2)
                for note in review_words.notes(entry):
                    say((note, "dim"), indent=4)
                say((review_words.citation(memory, entry), "dim"), indent=4)
