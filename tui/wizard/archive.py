"""The paths that lose nothing: archiving, restoring a session, and backing up."""

from collections.abc import Collection

from ...core import clock
from ...core.api import EVERYTHING, Memory, Progress, View
from ...core.errors import RefusedError
from ...core.model import Session
from ...core.text.display import one_line, plural
from ..format import maintenance, words
from ..widgets.lines import text
from .chart import chart_of
from .steps import AppState, Step, Task, named_folder


def archive_older(state: AppState, age: str) -> Task:
    before = clock.parse_date(f"{age.strip()}d" if age.strip().isdecimal() else age)
    return _review(state, f"Archive logs from before {words.day(before)}", before=before)


def ask_age(state: AppState) -> Step:
    return Step(
        "Archive by age",
        ["Give a number of days, of weeks (2w), or a date (2026-11-03)."],
        question="Older than",
        answer="30",
        then=lambda typed: archive_older(state, typed),
    )


def ask_project(state: AppState) -> Step:
    return state.choose_project(
        "Archive which project?", lambda p: _review(state, f"Archive {p.name}", View(p.id))
    )


def archive_marked(state: AppState) -> Task:
    if not state.marked:
        raise RefusedError("No session is marked. Mark some with space, in the Timeline.")
    return _review(state, "Archive the marked sessions", only=state.marked)


def _review(
    state: AppState,
    title: str,
    view: View = EVERYTHING,
    before: float | None = None,
    only: Collection[int] | None = None,
) -> Task:
    def measure(memory: Memory, _: Progress) -> Step:
        plan = memory.within(view).maintenance.plan_archive(before, only)
        lines, chart = maintenance.archive_plan(memory, plan), chart_of(memory, plan)
        if not plan.sessions:
            if before is None or not chart.used:
                return Step(title, lines, chart)
            lines = ["No raw log is that old."]
            return Step(title, lines, chart, then=lambda _: ask_age(state), verb="another age")

        def run(memory: Memory, progress: Progress) -> Step:
            done = memory.maintenance.archive(plan, progress)
            left = [text((f"{why} That session stays.", "$text-error")) for why in done.problems]
            advice = "They are still in the Timeline, where R restores one."
            return Step("Archived", [*maintenance.archive_result(done), *left, advice])

        task = state.task("Archiving", run, changes=True)
        return Step(title, lines, chart, then=lambda _: task, verb="archive")

    return state.task("Measuring", measure)


def restore_session(state: AppState, session: Session) -> Task:
    def run(memory: Memory, _: Progress) -> str:
        events = plural(memory.maintenance.restore([session]), "event")
        return f"Restored {events} of: {one_line(session.title, 60)}"

    return state.task("Restoring", run, changes=True)


def ask_backup_folder(state: AppState) -> Step:
    home = state.memory.home

    def review(typed: str) -> Step:
        folder = named_folder(typed)
        if state.is_demo and not folder.resolve().is_relative_to(home.data.resolve()):
            raise RefusedError("The demo writes nothing outside its own throwaway folder.")

        def run(memory: Memory, _: Progress) -> Step:
            made, lacks = memory.maintenance.back_up(folder)
            advice = "`memtui backup --restore FOLDER` goes back to it."
            return Step(
                "Backed up", [f"Backed up and checked: {words.from_home(made)}", *lacks, advice]
            )

        store_size = maintenance.size(state.memory.maintenance.store_size())
        archives = plural(len(state.memory.maintenance.archives()), "archive")
        line = (
            f"The store ({store_size}), {archives} and your settings are copied to"
            f" a new folder in {words.from_home(folder)}. Capture goes on meanwhile."
        )
        task = state.task("Backing up", run, changes=True)
        return Step("Back up", [line], then=lambda _: task, verb="back up")

    lines = ["A backup on another disk also outlives this one."]
    default = words.from_home(home.backups)
    return Step("Back up", lines, question="Into the folder", answer=default, then=review)
