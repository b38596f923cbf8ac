"""The commands that change memory. `undo` reverses each, so none of them asks first."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial

from ...core.curate import conflicts, facts
from ...core.curate import merge as merging
from ...core.curate.remember import remember as store_fact
from ...core.curate.remember import require_capture
from ...core.curate.undo import UndoBlockedError, skip
from ...core.curate.undo import undo as undo_last
from ...core.errors import RefusedError
from ...core.model import PERSON, Fact, Status
from ...core.store.database import Store
from ...core.store.facts import conflicts_of, facts_by_id, get_conflict
from ...core.store.project_identity import ensure_project, find_project
from ...hooks.agents import current_actor, current_session
from . import display, json_output, reports
from .context import fact_named, folder_of, number, own_store

Change = Callable[[Store, list[Fact]], list[Fact]]


def report(store: Store, options: Namespace, done: str, changed: Sequence[Fact]) -> None:
    if options.json:
        shaped = [json_output.fact(store, fact) for fact in changed]
        json_output.emit(shaped if len(getattr(options, "facts", ())) > 1 else shaped[0])
        return
    waits = current_actor() != PERSON and all(f.status is Status.PROPOSED for f in changed)
    display.say("Waiting in the inbox for the person to accept:" if waits else f"{done}:")
    display.facts(changed, name_projects=True)
    for fact in changed:
        for conflict in conflicts_of(store, fact.id):
            other = conflict.rival_of(fact)
            display.say((f"Conflict {conflict.id}", "red"), f" with fact {other.id}: {other.text}")


def _change(options: Namespace, done: str, change: Change) -> None:
    with own_store() as store:
        named = {fact.id: fact for name in options.facts if (fact := fact_named(store, name))}
        report(store, options, done, change(store, [*named.values()]))


def remember(options: Namespace) -> None:
    if options.all:
        raise RefusedError("To remember something for all projects, use --global.")
    with own_store() as store:
        with store.writing():
            locate = find_project if options.everywhere else ensure_project
            project = locate(store, folder := folder_of(store, options))
            if (actor := current_actor()) != PERSON:
                require_capture(store, project.id if project else None, folder)
            fact = store_fact(
                store,
                " ".join(options.text),
                project.id if project else None,
                everywhere=options.everywhere,
                kind=options.kind,
                actor=actor,
                session=current_session(actor),
            )
        report(store, options, "Remembered" if fact.times_said == 1 else "Already known", [fact])


def accept(options: Namespace) -> None:
    _change(options, "Accepted", facts.accept)


def confirm(options: Namespace) -> None:
    _change(options, "Confirmed", facts.confirm)


def reject(options: Namespace) -> None:
    _change(options, "Rejected", facts.reject)


def pin(options: Namespace) -> None:
    _change(options, "Pinned", lambda store, named: facts.pin(store, named, True))


def unpin(options: Namespace) -> None:
    _change(options, "Unpinned", lambda s, named: facts.pin(s, named, False))


def promote(options: Namespace) -> None:
    actor = current_actor()
    _change(
        options, "Promoted", partial(facts.promote, actor=actor, session=current_session(actor))
    )


def demote(options: Namespace) -> None:
    def change(store: Store, named: list[Fact]) -> list[Fact]:
        with store.writing():
            target = None
            if options.project or any(fact.project_id is None for fact in named):
                target = ensure_project(store, folder_of(store, options)).id
            return facts.demote(store, named, target)

    _change(options, "Demoted", change)


def edit(options: Namespace) -> None:
    with own_store() as store:
        fact = fact_named(store, options.fact)
        reason, outcome = options.reason, options.outcome
        if options.text or options.kind:
            text = " ".join(options.text) or fact.text
            edited = facts.edit(store, fact, text, options.kind, reason=reason, outcome=outcome)
        elif reason is None and outcome is None:
            raise RefusedError("Give the new words, or --kind, --reason or --outcome.")
        else:
            edited = facts.annotate(store, fact, reason, outcome)
        report(store, options, "Edited", [edited])
        notes = (("Why", reason, edited.rationale), ("Outcome", outcome, edited.outcome))
        for label, given, note in notes:
            if given is not None and not options.json:
                display.say((f"{label}: {note or 'none'}", "dim"), indent=5)


def merge(options: Namespace) -> None:
    with own_store() as store:
        kept, *duplicates = (fact_named(store, n) for n in (options.fact, *options.duplicates))
        report(store, options, "Merged", [merging.merge(store, kept, duplicates)])


def dispute(options: Namespace) -> None:
    with own_store() as store:
        a, b = (fact_named(store, name) for name in options.sides)
        conflict = conflicts.dispute(store, a, b, options.reason)
        sides = facts_by_id(store, [a.id, b.id])
        if options.json:
            shaped = [json_output.fact(store, fact) for fact in sides]
            json_output.emit({"id": conflict and conflict.id, "facts": shaped})
        elif conflict:
            reports.conflicts([conflict])
        else:
            report(store, options, "In its project, one now overrides the global fact", sides)


def resolve(options: Namespace) -> None:
    if options.qualify and not options.both:
        options.usage_error("--qualify goes with --both")
    with own_store() as store:
        conflict = get_conflict(store, number(options.conflict, "conflict"))
        ids = [conflict.older.id, conflict.newer.id]
        if options.both:
            qualifiers = {number(name, "fact"): words for name, words in options.qualify}
            conflicts.keep_both(store, conflict, qualifiers)
        elif options.suggested:
            conflicts.keep_suggested(store, conflict)
        elif options.neither:
            conflicts.keep_neither(store, conflict)
        elif options.rewrite is not None:
            ids.append(conflicts.rewrite(store, conflict, options.rewrite).id)
        else:
            conflicts.keep(store, conflict, number(options.keep, "fact"))
        settled = facts_by_id(store, ids)
        if options.json:
            json_output.emit(
                {"id": conflict.id, "facts": [json_output.fact(store, f) for f in settled]}
            )
        else:
            report(store, options, "Settled", settled)


def undo(options: Namespace) -> None:
    with own_store() as store:
        try:
            step = skip(store) if options.skip else undo_last(store).summary
        except UndoBlockedError as error:
            raise RefusedError(
                f"{error} `undo --skip` lets it stand, to undo earlier ones."
            ) from None
    if options.json:
        json_output.emit({"skipped" if options.skip else "undone": step})
    else:
        display.say(f"{'Left as it is' if options.skip else 'Undone'}: {step}.")
