"""The commands that look over memory as a whole: `review` and `reflect`."""

from argparse import Namespace
from collections.abc import Sequence

from ...core import clock
from ...core.errors import NotFoundError
from ...core.review import answers, urgent
from ...core.review import reflect as reflecting
from ...core.review.scan import Scan, scan
from ...core.review.suggestions import Move, Suggestion, suggestions
from ...core.review.walk import Walk
from ...core.store.database import Store
from ...core.store.sessions import get_session
from ...core.store.view import EVERYTHING, View
from ..format import review as review_words
from . import json_output
from .context import own_store, view_of
from .curate import report
from .display import say


def review(options: Namespace) -> None:
    if options.text is not None and options.accept is None:
        options.usage_error("--text goes with --accept")
    if options.accept is not None or options.dismiss is not None:
        _answer(options)
        return
    with own_store() as store:
        view = view_of(store, options)
        found = Walk(store, view).refresh(scan(store, view))[: options.limit]
        if options.json:
            json_output.emit([_shape(store, suggestion) for suggestion in found])
        elif found:
            _print_suggestions(store, found)
        else:
            print("Nothing to review." if options.all else "Nothing to review here. Try --all.")


def _answer(options: Namespace) -> None:
    with own_store() as store:
        name = options.dismiss if options.accept is None else options.accept
        chosen = _named(store, view_of(store, options), name)
        if options.accept is None:
            answers.dismiss(store, chosen)
            if options.json:
                json_output.emit({"dismissed": chosen.id})
            else:
                say(f"Dismissed: {chosen.text}")
            return
        if options.text is None:
            fact = answers.accept(store, chosen)
        else:
            fact = answers.accept_as(store, chosen, options.text)
        report(store, options, review_words.DONE[chosen.move], [fact])


def _named(store: Store, view: View, name: str) -> Suggestion:
    if waiting := urgent.named(store, name):
        return waiting
    for where in dict.fromkeys((view, EVERYTHING)):
        found = Scan() if name.startswith(Move.CONFIRM) else scan(store, where)
        for suggestion in suggestions(store, where, found):
            if suggestion.id == name:
                return suggestion
    raise NotFoundError(f"There is no suggestion {name}. `memtui review --all` lists them.")


def _shape(store: Store, suggestion: Suggestion) -> json_output.Json:
    sightings = suggestion.recurrence.sightings if suggestion.recurrence else ()
    return {
        "id": suggestion.id,
        "type": suggestion.move,
        "text": suggestion.text,
        "why": suggestion.why,
        "project": review_words.home(store, suggestion),
        "facts": [json_output.fact(store, fact) for fact in suggestion.facts],
        "sightings": [
            {
                "quote": seen.quote,
                "session": get_session(store, seen.session_id).native_id,
                "at": clock.iso(seen.at),
            }
            for seen in sightings
        ],
    }


def _print_suggestions(store: Store, found: Sequence[Suggestion]) -> None:
    for suggestion in found:
        say((suggestion.id, "bold"), f"  {suggestion.text}")
        for other in suggestion.facts[1:]:
            say((f"and fact {other.id}: ", "dim"), other.text, indent=2)
        say((f"{suggestion.why} {review_words.effect(store, suggestion)}", "dim"), indent=2)
    say(("\nAnswer one: memtui review --accept ID (or --dismiss ID)", "dim"))


def reflect(options: Namespace) -> None:
    since = clock.parse_date(options.since or f"{reflecting.USUAL_DAYS}d")
    with own_store() as store:
        digest = reflecting.reflect(store, view_of(store, options), since)
        if options.json:
            themes = [
                {
                    "theme": theme.name,
                    "facts": [json_output.fact(store, e.fact) for e in theme.entries],
                }
                for theme in digest.themes
            ]
            json_output.emit(
                {"since": clock.iso(since), "themes": themes, "left_out": digest.left_out}
            )
            return
        say(f"{review_words.tally(digest)}." + " Try --all." * (not (digest.themes or options.all)))
        for theme in digest.themes:
            say((f"\n{theme.name}", "bold"))
            for entry in theme.entries:
                say(entry.fact.text, indent=2)
                for note in review_words.notes(entry):
                    say((note, "dim"), indent=4)
                say((review_words.citation(store, entry), "dim"), indent=4)
