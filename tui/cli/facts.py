"""The commands that list, explain and curate facts. `undo` reverses each, so none asks first."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial

from ...core.api import Memory
from ...core.api.facts import Explanation, Facts
from ...core.api.sessions import Turn
from ...core.errors import MemtuiError, RefusedError, UndoBlockedError
from ...core.model import PERSON, Fact, Status
from ...core.text.display import one_line
from ..format import words
from ..format.exchange import passage, speaker
from ..format.facts import (
    LISTED_MEANS,
    about_reach,
    link_rows,
    linked_facts,
    place_rows,
    reach_of,
    way_kept,
)
from . import display, json_output
from .context import opened, opened_as_of
from .display import say
from .drift import mention

Change = Callable[[Facts, list[str]], list[Fact]]
LISTED_SHOWN = 10
QUOTED_ROOM, OTHER_ROOM = 320, 130  # characters of a turn


def facts(options: Namespace) -> None:
    with opened_as_of(options) as memory:
        found = memory.facts.list(options.status, kind=options.kind, scope=options.scope)
        shape = partial(json_output.fact, memory)
        display.listing(options, found, "facts", shape, partial(_print_facts, options))


def _print_facts(options: Namespace, found: Sequence[Fact]) -> None:
    """Unless they are asked for, hundreds of listed lines mustn't scroll the rest away."""
    is_cut = not (options.status or options.limit)
    left_out = {fact.id for fact in [f for f in found if f.is_listed and is_cut][LISTED_SHOWN:]}
    display.facts([fact for fact in found if fact.id not in left_out], name_projects=options.all)
    if left_out:
        say((f"{len(left_out):,} more are listed: add --status listed.", "dim"))


def explain(options: Namespace) -> None:
    with opened(options) as memory:
        about = memory.facts.explain(options.fact)
        if options.json:
            json_output.emit(json_output.explanation(memory, about))
        else:
            _print_explanation(memory, about)


def remember(options: Namespace) -> None:
    if options.all:
        raise RefusedError("To remember something for all projects, use --global.")
    with opened(options) as memory:
        said = " ".join(options.text)
        fact = memory.facts.remember(said, kind=options.kind, everywhere=options.everywhere)
        report(memory, options, "Remembered" if fact.times_said == 1 else "Already known", [fact])


def keep(options: Namespace) -> None:
    with opened(options) as memory:
        draft = memory.facts.draft_from(options.session, " ".join(options.words))
        everywhere = options.everywhere or draft.everywhere
        if not options.dry_run:
            kept = memory.facts.keep(draft, options.text, kind=options.kind, everywhere=everywhere)
            report(memory, options, way_kept(kept), [kept.fact])
            return
        shown = {"text": options.text or draft.text, "kind": options.kind or draft.kind}
        shown["scope"] = "global" if everywhere else "project"
        if options.json:
            json_output.emit({**shown, "exchange": [*map(json_output.turn, draft.turns)]})
        else:
            say((shown["text"], "bold"), display.aside([shown["kind"], shown["scope"]]))
            print_exchange([*draft.turns])


def _change(done: str, change: Change, options: Namespace) -> None:
    with opened(options) as memory:
        report(memory, options, done, change(memory.facts, options.facts))


accept = partial(_change, "Accepted", Facts.accept)
confirm = partial(_change, "Confirmed", Facts.confirm)
reject = partial(_change, "Rejected", Facts.reject)
pin = partial(_change, "Pinned", Facts.pin)
unpin = partial(_change, "Unpinned", partial(Facts.pin, pinned=False))
promote = partial(_change, "Promoted", Facts.promote)


def demote(options: Namespace) -> None:
    _change("Demoted", partial(Facts.demote, here=bool(options.project)), options)


def edit(options: Namespace) -> None:
    with opened(options) as memory:
        fact, reason, outcome = memory.facts.get(options.fact), options.reason, options.outcome
        if not (options.text or options.kind) and reason is None and outcome is None:
            raise RefusedError("Give the new words, or --kind, --reason or --outcome.")
        said = (" ".join(options.text) or fact.text) if options.text else None
        edited = memory.facts.edit(fact, said, kind=options.kind, reason=reason, outcome=outcome)
        report(memory, options, "Edited", [edited])
        notes = (("Why", reason, edited.rationale), ("Outcome", outcome, edited.outcome))
        for label, given, note in notes:
            if given is not None and not options.json:
                say((f"{label}: {note or 'none'}", "dim"), indent=5)


def merge(options: Namespace) -> None:
    with opened(options) as memory:
        report(memory, options, "Merged", [memory.facts.merge(options.fact, options.duplicates)])


def undo(options: Namespace) -> None:
    if options.skip and options.clean_up:
        raise MemtuiError("Give --skip or --clean-up, not both.")
    with opened(options) as memory:
        reverse = memory.capture.undo_clean_up if options.clean_up else memory.undo
        try:
            step = memory.skip_undo() if options.skip else reverse().summary
        except UndoBlockedError as error:
            advice = "`undo --skip` lets it stand, to undo earlier ones."
            raise RefusedError(f"{error} {advice}") from None
    field, done = ("skipped", "Left as it is") if options.skip else ("undone", "Undone")
    display.result(options, {field: step}, f"{done}: {step}.")


def report(memory: Memory, options: Namespace, done: str, changed: Sequence[Fact]) -> None:
    """Prints the facts that a command changed, with the conflicts that they are now in."""
    if options.json:
        shaped = [json_output.fact(memory, fact) for fact in changed]
        json_output.emit(shaped if len(getattr(options, "facts", ())) > 1 else shaped[0])
        return
    waits = memory.actor != PERSON and all(f.status is Status.PROPOSED for f in changed)
    say("Waiting in the inbox for the person to accept:" if waits else f"{done}:")
    display.facts(changed, name_projects=True)
    for fact in changed:
        for conflict in memory.conflicts.of(fact):
            other = conflict.rival_of(fact)
            say((f"Conflict {conflict.id}", "red"), f" with fact {other.id}: {other.text}")
    mention(memory, changed)


def print_exchange(turns: list[Turn]) -> None:
    rows: list[list[display.Cell]] = []
    for turn in turns:
        said, spans = passage(turns, turn, QUOTED_ROOM if turn.quoted else OTHER_ROOM)
        marked = display.text((said, "" if turn.receipt else "dim"))
        for span in spans:
            marked.stylize("bold yellow", *span)
        rows.append([(f"  {'>' if turn.receipt else ' '} {speaker(turn)}", "cyan"), marked])
    if rows:
        display.table(rows, wide_column=1)


def _print_explanation(memory: Memory, about: Explanation) -> None:
    fact, short_id = about.fact, memory.sessions.short_id
    say((fact.text, "bold"))
    facets = [f"fact {fact.id}", fact.kind, *(words.flags(fact) or ["current"])]
    say((" · ".join([*facets, f"trust {fact.trust:.0%}", words.times_said(fact)]), "dim"))
    for label, value in (*words.reasons(fact), *place_rows(fact), *link_rows(fact, about.links)):
        say((f"{label}: ", "dim"), value)
    for label, other in linked_facts(about):
        say((f"{label} fact {other.id}: ", "dim"), other.text)
    if fact.is_listed:
        say((LISTED_MEANS, "dim"))
    if fact.in_inbox:
        say(("\nWhy it waits: ", "bold"), memory.review.why_it_waits(fact))
        print_exchange(memory.review.exchange(fact))
    say(("\nReceipts", "bold"))
    for receipt in about.receipts:
        session = f" · session {short_id(receipt.session)}" if receipt.session else ""
        say(f"“{receipt.quote}”\n", (words.attribution(receipt) + session, "dim"), indent=2)
    if about.told:
        say(("\nSessions", "bold"), (f"  {reach_of(about)}", "dim"))
    for reach in about.told:
        verb, title, how = about_reach(reach)
        session = short_id(reach.telling.session)
        say(f"{verb:<6}{one_line(title, 60)}", (f"  {how} · session {session}", "dim"), indent=2)
    say(("\nHistory", "bold"))
    display.ledger(about.history)
