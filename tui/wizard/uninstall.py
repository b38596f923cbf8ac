"""The path that uninstalls: each file's change, then what becomes of the data."""

from dataclasses import replace

from textual.content import Content

from ...core.api import Progress
from ...core.errors import RefusedError
from ...core.text.display import plural
from ...hooks.install.plan import AgentPlan
from ...hooks.install.uninstall import (
    DELETE_WORD,
    UninstallPlan,
    carry_out_uninstall,
    plan_full_uninstall,
)
from ..format import uninstall, words
from ..format.words import NOT_IN_THE_DEMO
from ..widgets.lines import muted, text
from .steps import AppState, Option, Step, Task, confirmation, named_folder

TITLE = "Uninstall"


def review_changes(state: AppState) -> Task:
    if state.is_demo:
        raise RefusedError(NOT_IN_THE_DEMO)
    if state.is_reading:
        raise RefusedError("Your history is still being read. Uninstall when that has finished.")
    if state.is_downloading:
        raise RefusedError("The local models are being downloaded. Cancel that first.")

    def look(_: Progress) -> Step:
        departure = plan_full_uninstall(state.memory.home, everywhere=True)
        parts = departure.parts
        lines = [line for part in parts for line in _files(part)]
        changes = [change for part in parts for change in part.changes]
        if changes:
            lines += [text(""), text(("Line by line", "bold"))]
        for change in changes:
            lines += [text(words.from_home(change.path)), muted(change.diff)]
        nothing = ["No agent holds anything of memtui's, and nothing is published."]
        return Step(TITLE, lines or nothing, then=lambda _: _ask_about_data(departure))

    return Task("Reading your agents' settings", look)


def _files(part: AgentPlan) -> list[Content]:
    place = f" in {words.from_home(part.project)}" if part.project else ""
    return [
        text((part.title, "bold"), place),
        *(text(f"  {c.summary:<18} ", muted(words.from_home(c.path))) for c in part.changes),
        *(
            text(("  Left alone: ", "$text-warning"), f"{words.from_home(x.path)}, as {x.reason}.")
            for x in part.left_alone
        ),
    ]


def _ask_about_data(departure: UninstallPlan) -> Step:
    ask_folder = Step(
        TITLE,
        question="Back up into the folder",
        answer="~",
        then=lambda typed: _confirm(replace(departure, backup_into=named_folder(typed))),
    )
    deleting = replace(departure, delete_data=True)
    return Step(
        TITLE,
        ["What about your memory?"],
        options=[
            Option("Keep it", "installing again picks it up", lambda: _confirm(departure)),
            Option("Back it up to a folder", "and keep it", lambda: ask_folder),
            Option("Delete it", "for good", lambda: _confirm(deleting)),
        ],
    )


def _confirm(departure: UninstallPlan) -> Step:
    def run(_: Progress) -> Step:
        lines = uninstall.outcome(departure, carry_out_uninstall(departure))
        return Step("Uninstalled", [*lines, "", uninstall.last_step()])

    changes = sum(len(part.changes) for part in departure.parts)
    files = f"This makes the {plural(changes, 'change')} that you saw."
    lines = [files if changes else "No agent's files change.", *uninstall.data_plan(departure)]
    task = Task("Uninstalling", run, changes=True, deletes_store=departure.delete_data)
    if departure.delete_data:
        return confirmation(TITLE, lines, DELETE_WORD, task)
    return Step(TITLE, lines, then=lambda _: task, verb="uninstall")
