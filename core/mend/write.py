"""Carries out a plan, as one step of undo.

What undo needs is stored before any file is written, and the ledger is told afterwards. So after a
kill at any point, undo restores whatever was written, and the ledger claims nothing that wasn't.
"""

import os
from dataclasses import asdict
from pathlib import Path

from ..curate.facts import require_unchanged
from ..errors import RefusedError
from ..files import rewrite, write_atomically
from ..follow.run import follow_paths
from ..importers.lines.mirror import adopt_file
from ..importers.records import notes_name
from ..model import Authority, Receipt
from ..resolve.resolver import add_receipt
from ..store.database import Store
from ..store.file_edits import digest, drop_action, drop_edits
from ..store.file_lines import RULES_FILE
from ..store.followed import NOTES, RULES
from ..store.journal import Action
from ..store.projects import ensure_project
from ..text.display import plural, printable
from .plan import MENDED, WRITTEN, Applied, Edit, Plan, Work


def apply(store: Store, plan: Plan, through_links: bool) -> Applied:
    """Writes each file that is still as the plan found it. Refuses if that leaves none."""
    if not plan.edits:
        raise RefusedError(" ".join(plan.problems) or "There is nothing to mend.")
    with store.writing():
        for edit in plan.edits:
            facts = [entry.fact for entry in edit.work.entries]
            require_unchanged(store, [*facts, *(new.fact for new in edit.work.written)])
        action = Action(store)
        action.note_files(len(plan.edits))
        for edit in plan.edits:
            _record(action, edit)
    failed: dict[str, str] = {}
    with store.writing():  # nobody follows a file, or undoes this, between here and the ledger
        for edit in plan.edits:
            if problem := _write(edit, through_links, failed):
                failed[edit.path] = printable(problem)
                drop_edits(store, action.id, str(edit.work.target))
        written = [edit for edit in plan.edits if edit.path not in failed]
        for entry in (entry for edit in written for entry in edit.work.entries):
            action.log(entry.verb, entry.fact, entry.why)
        for edit in written:
            _tie_new_lines(action, edit.work)
        if not written:
            drop_action(store, action.id)
    if not written:
        raise RefusedError(" ".join(failed.values()))
    files = [edit.path for edit in written]
    follow_paths(store, files)
    return Applied(files, [*failed.values(), *plan.problems], _summary(written))


def _record(action: Action, edit: Edit) -> None:
    work = edit.work
    whole = {
        "action_id": action.id,
        "path": str(work.target),
        "encoding": work.saved.encoding,
        "before": work.before,
        "after": digest(work.saved.data),
        "corrects": work.corrects,
        "folders": sum(not os.path.exists(folder) for folder in work.target.parents),
    }
    for step in work.steps:
        action.store.insert("file_edits", whole | asdict(step))


def _write(edit: Edit, through_links: bool, failed: dict[str, str]) -> str:
    """Returns why the file wasn't written, if it wasn't."""
    work = edit.work
    if edit.outside and not through_links:
        return f"{edit.path} was left alone: it links out of the repository, to {edit.outside}."
    if work.needs in failed:
        return f"{edit.path} was left alone too, since it goes with {work.needs}."
    try:
        data = work.target.read_bytes() if os.path.exists(work.target) else None
        if digest(data) != work.before or Path(os.path.realpath(edit.path)) != work.target:
            return f"{edit.path} has changed since the diff was made, so it was left alone."
        if data is None:
            write_atomically(work.target, work.saved.data, 0o644 if work.root else 0o600)
        else:
            rewrite(work.target, work.saved.data)
    except RefusedError as error:
        return str(error)
    except OSError as error:
        return f"Can't write {edit.path}: {error.strerror}."
    return ""


def _tie_new_lines(action: Action, work: Work) -> None:
    """Records whose words each new line has, so that following makes no second fact of it."""
    if not work.written:
        return
    store = action.store
    project_id = ensure_project(store, str(work.root)).id if work.root else None
    file = adopt_file(store, printable(str(work.target)), project_id, RULES, "")
    speaker, authority = RULES_FILE, Authority.REPOSITORY
    if file.kind == NOTES:
        speaker, authority = notes_name(file.agent), Authority.AGENT
    for new in work.written:
        place = {"line": new.line, "last_line": new.last_line, "quote": new.quote}
        store.insert("file_lines", {"file_id": file.id, "fact_id": new.fact.id, **place})
        receipt = Receipt(
            quote=new.quote,
            speaker=speaker,
            authority=authority,
            at=action.at,
            source=file.path,
            line=new.line,
        )
        add_receipt(action, new.fact.id, receipt)


def _summary(written: list[Edit]) -> str:
    edited = [edit for edit in written if not edit.work.corrects]
    verbs = [entry.verb for edit in edited for entry in edit.work.entries]
    names = [*dict.fromkeys(Path(edit.path).name for edit in edited)]
    files = " and ".join(names) if len(names) == len(edited) < 3 else plural(len(edited), "file")
    if WRITTEN in verbs and MENDED not in verbs:
        return f"Added to {files}"
    mended = f"Mended {plural(verbs.count(MENDED), 'line')} in {files}"
    if len(edited) == len(written):
        return mended
    notes = plural(len(written) - len(edited), "note")
    return f"{mended}, and left Codex {notes}" if edited else f"Left Codex {notes}"
