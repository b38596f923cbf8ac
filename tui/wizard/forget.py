"""The path that erases: a text, a project, a session or a fact."""

from typing import Any

from ...core.api import Memory, Progress
from ...core.api.maintenance import TRANSCRIPTS_REMAIN
from ...core.model import Fact, Project, Session
from ...core.text.display import one_line
from ..format import maintenance
from ..widgets.lines import text
from .steps import AppState, Option, Step, Task, confirmation


def ask_what(state: AppState) -> Step:
    def matching(typed: str) -> Task:
        return _review(state, "The text", typed.strip(), text=typed)

    def project(chosen: Project) -> Task:
        return _review(state, "The project", chosen.path, project=chosen)

    ask_text = Step("Forget a text", question="The text, such as a name or a key", then=matching)
    return Step(
        "Forget",
        ["For one session or one fact, press X on it in the Timeline or in Facts."],
        options=[
            Option("A text", "wherever it occurs", lambda: ask_text),
            Option(
                "A project",
                "its sessions and its facts",
                lambda: state.choose_project("Forget which project?", project),
            ),
        ],
    )


def forget_one(state: AppState, subject: Session | Fact) -> Task:
    if isinstance(subject, Fact):
        return _review(state, "The fact", subject.text, fact=subject)
    return _review(state, "The session", subject.title, session=subject)


def _review(state: AppState, noun: str, name: str, **target: Any) -> Task:
    """Shows what forgetting the target would erase, and asks for the word that confirms it."""

    def look(memory: Memory, _: Progress) -> Step:
        plan = memory.maintenance.plan_forget(**target)

        def run(memory: Memory, progress: Progress) -> Step:
            remaining = memory.maintenance.forget(plan, progress)
            return Step("Forgotten", ["Forgotten.", *remaining, TRANSCRIPTS_REMAIN])

        subject = text(f"{noun}: ", (one_line(name, 140), "bold"))
        lines = [subject, *map(text, (*maintenance.forget_plan(plan), TRANSCRIPTS_REMAIN))]
        task = state.task("Forgetting", run, changes=True)
        return confirmation("Forget for good", lines, "forget", task)

    return state.task("Looking for it", look)
