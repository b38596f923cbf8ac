"""The path that erases: a text, a project, a session or a fact."""

from ...core.maintenance import forget
from ...core.maintenance.archive import Progress
from ...core.maintenance.erasure import Target
from ...core.model import Fact, Project, Session
from ...core.store.database import Store
from ...core.text.display import one_line
from ...hooks.forget import TRANSCRIPTS_REMAIN, forget_everywhere
from ..format import maintenance
from ..widgets.lines import text
from .steps import Option, Situation, Step, Task, confirmation


def ask_what(here: Situation) -> Step:
    def matching(typed: str) -> Task:
        return _review(here, forget.text_target(typed), "The text", typed.strip())

    def project(chosen: Project) -> Task:
        return _review(here, forget.project_target(here.store, chosen), "The project", chosen.path)

    ask_text = Step("Forget a text", question="The text, such as a name or a key", then=matching)
    return Step(
        "Forget",
        ["For one session or one fact, press X on it in the Timeline or in Facts."],
        options=[
            Option("A text", "wherever it occurs", lambda: ask_text),
            Option(
                "A project",
                "its sessions and its facts",
                lambda: here.choose_project("Forget which project?", project),
            ),
        ],
    )


def forget_one(here: Situation, subject: Session | Fact) -> Task:
    if isinstance(subject, Fact):
        return _review(here, forget.fact_target(subject), "The fact", subject.text)
    return _review(here, forget.session_target(subject), "The session", subject.title)


def _review(here: Situation, target: Target, noun: str, name: str) -> Task:
    def look(store: Store, _: Progress) -> Step:
        plan = forget.plan_forget(store, target)

        def run(store: Store, progress: Progress) -> Step:
            remaining = forget_everywhere(store, plan, progress)
            return Step("Forgotten", ["Forgotten.", *remaining, TRANSCRIPTS_REMAIN])

        subject = text(f"{noun}: ", (one_line(name, 140), "bold"))
        lines = [subject, *map(text, (*maintenance.forget_plan(plan), TRANSCRIPTS_REMAIN))]
        task = here.task("Forgetting", run, changes=True)
        return confirmation("Forget for good", lines, "forget", task)

    return here.task("Looking for it", look)
