"""The search and recall commands."""

import sys
from argparse import Namespace

from ...core.model import Fact
from ...core.search import find
from ...core.search.find import EventHit, Results
from ...core.text.display import plural, printable
from ..format.search import why_line
from . import display, json_output, reports
from .context import own_store, store_as_of, view_of


def search(options: Namespace) -> None:
    with own_store() as store:
        view, query = view_of(store, options), " ".join(options.query)
        found = find.search(
            store, view, query, options.limit, archived=options.archived, roaming=True
        )
        _say_how_it_was_read(options, found)
        if options.json:
            json_output.emit(
                [_with_why(json_output.hit(store, hit), hit, found) for hit in found.hits]
            )
        elif not found.hits:
            _say_none(options, "matches")
        else:
            for hit in found.hits:
                reports.hits(store, [hit], found.phrases)
                _say_why(options, hit, found, indent=2)
    for problem in found.problems:
        print(printable(problem), file=sys.stderr)
    if found.archived_left_out:
        left_out = plural(found.archived_left_out, "archived session")
        stream = sys.stderr if options.json else sys.stdout
        print(f"Left out {left_out}, but for their titles. --archived looks inside.", file=stream)


def recall(options: Namespace) -> None:
    with store_as_of(options, searchable=True) as store:
        view, query = view_of(store, options), " ".join(options.query)
        found = find.recalled(store, view, query, options.limit, roaming=True)
        facts = [hit for hit in found.hits if isinstance(hit, Fact)]
        _say_how_it_was_read(options, found)
        if options.json:
            json_output.emit(
                [_with_why(json_output.fact(store, fact), fact, found) for fact in facts]
            )
        elif not facts:
            _say_none(options, "matching facts")
        elif not options.why:
            display.facts(facts, options.all)
        else:
            for fact in facts:
                display.facts([fact], options.all)
                _say_why(options, fact, found, indent=5)


def _say_none(options: Namespace, noun: str) -> None:
    print(f"No {noun}." if options.all else f"No {noun} in this project. Try --all.")


def _with_why(shape: json_output.Json, hit: Fact | EventHit, found: Results) -> json_output.Json:
    if not isinstance(hit, Fact) or not (why := found.why.get(hit.id)):
        return shape
    parts = {"terms": why.terms, "bonuses": why.bonuses}
    rounded = {name: {k: round(v, 4) for k, v in part.items()} for name, part in parts.items()}
    return {**shape, "why": {"score": round(why.score, 4), **rounded}}


def _say_why(options: Namespace, hit: Fact | EventHit, found: Results, indent: int) -> None:
    if options.why and isinstance(hit, Fact) and (why := found.why.get(hit.id)):
        display.say((why_line(why), "dim"), indent=indent)


def _say_how_it_was_read(options: Namespace, found: Results) -> None:
    if found.notes:
        line = printable(f"Read as: {' · '.join(found.notes)}")
        print(line, file=sys.stderr if options.json else sys.stdout)
