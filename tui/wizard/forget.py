"""The path that erases: a text, a project, a session or a fact."""

from collections.abc import Callable

from ...core.api import Memory, Progress
from ...core.api.maintenance import TRANSCRIPTS_REMAIN, ForgetPlan, Maintenance
from ...core.model import Fact, Project, Session
from ...core.text.display import one_line
from ..format import maintenance
from ..widgets.lines import text
from .steps import Option, Situation, Step, Task, confirmation


def ask_what(here: Situation) -> Step:
    def matching(typed: str) -> Task:
        return _review(
            here, lambda upkeep: upkeep.plan_forget(text=typed), "The text", typed.strip()
        )

    def project(chosen: Project) -> Task:
        return _review(
            here, lambda upkeep: upkeep.plan_forget(project=chosen), "The project", chosen.path
        )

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
        return _review(
            here, lambda upkeep: upkeep.plan_forget(fact=subject), "The fact", subject.text
        )
    return _review(
        here, lambda upkeep: upkeep.plan_forget(session=subject), "The session", subject.title
    )


def _review(
    here: Situation, make_plan: Callable[[Maintenance], ForgetPlan], noun: str, name: str
) -> Task:
    def look(memory: Memory, _: Progress) -> Step:
        plan = make_plan(memory.maintenance)

        def run(memory: Memory, progress: Progress) -> Step:
            remaining = memory.maintenance.forget(plan, progress)
            return Step("Forgotten", ["Forgotten.", *remaining, TRANSCRIPTS_REMAIN])

        subject = text(f"{noun}: ", (one_line(name, 140), "bold"))
        lines = [subject, *map(text, (*maintenance.forget_plan(plan), TRANSCRIPTS_REMAIN))]
        task = here.task("Forgetting", run, changes=True)
        return confirmation("Forget for good", lines, "forget", task)

    return here.task("Looking for it", look)
