"""`search` and `recall`."""

import sys
from argparse import Namespace

from ...core.api import Memory
from ...core.api.search import EventHit, Results
from ...core.model import Fact
from ...core.text.display import one_line, plural, printable
from ...core.text.snippet import match_spans, snippet
from ..format import words
from ..format.facts import why_line
from . import display, json_output
from .context import opened, opened_as_of
from .display import say, text


def search(options: Namespace) -> None:
    with opened(options) as memory:
        found = memory.search(" ".join(options.query), options.limit, archived=options.archived)
        _say_how_it_was_read(options, found)
        if options.json:
            json_output.emit([json_output.search_hit(memory, hit, found) for hit in found.hits])
        elif not found.hits:
            display.say_none(options, "matches")
        else:
            for hit in found.hits:
                _print_hit(memory, hit, found.phrases)
                _say_why(options, hit, found, indent=2)
    for problem in found.problems:
        print(printable(problem), file=sys.stderr)
    if found.archived_left_out:
        left_out = plural(found.archived_left_out, "archived session")
        stream = sys.stderr if options.json else sys.stdout
        print(f"Left out {left_out}, but for their titles. --archived looks inside.", file=stream)


def recall(options: Namespace) -> None:
    with opened_as_of(options, searchable=True) as memory:
        found = memory.recall(" ".join(options.query), options.limit)
        facts = [hit for hit in found.hits if isinstance(hit, Fact)]
        _say_how_it_was_read(options, found)
        if options.json:
            json_output.emit([json_output.matching_fact(memory, fact, found) for fact in facts])
        elif not facts:
            display.say_none(options, "matching facts")
        elif not options.why:
            display.facts(facts, options.all)
        else:
            for fact in facts:
                display.facts([fact], options.all)
                _say_why(options, fact, found, indent=5)


def _say_why(options: Namespace, hit: Fact | EventHit, found: Results, indent: int) -> None:
    if options.why and isinstance(hit, Fact) and (why := found.why.get(hit.id)):
        display.say((why_line(why), "dim"), indent=indent)


def _say_how_it_was_read(options: Namespace, found: Results) -> None:
    if found.notes:
        line = printable(f"Read as: {' · '.join(found.notes)}")
        print(line, file=sys.stderr if options.json else sys.stdout)


def _print_hit(memory: Memory, hit: Fact | EventHit, phrases: list[str]) -> None:
    if isinstance(hit, EventHit):
        label = words.event_label(hit.event.kind, hit.session.host)
        about = [label, words.day(hit.event.at), one_line(hit.session.title, 40)]
        name = memory.sessions.short_id(hit.session.native_id)
        body = snippet(hit.event.text, phrases, 150)
    else:
        about = [hit.kind, *words.flags(hit), words.day(hit.valid_from)]
        name, body = f"fact {hit.id}", hit.text
    marked = text(body)
    for start, end in match_spans(body, phrases):
        marked.stylize("bold yellow", start, end)
    say((name, "bold"), (f"  {' · '.join(about)}", "dim"))
    say(marked, indent=2)
