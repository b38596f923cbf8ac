"""What the wizard's paths are made of. A path describes its steps, and the screen runs them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from textual.content import Content

from ...core.api import Memory, Progress
from ...core.errors import RefusedError
from ...core.files import typed_path
from ...core.model import Project
from .chart import SpaceChart

Next: TypeAlias = "Step | Task"


@dataclass(frozen=True)
class Option:
    label: str
    note: str
    then: Callable[[], Next]


@dataclass(frozen=True)
class Step:
    """A page, and under it options, a line to type in, or neither. With no way on, it's the end."""

    title: str
    lines: Sequence[str | Content] = ()
    chart: SpaceChart | None = None
    options: Sequence[Option] = ()
    question: str = ""
    answer: str = ""  # the default
    then: Callable[[str], Next] | None = None  # is given what was typed
    verb: str = "next"  # what Enter does


@dataclass(frozen=True)
class Task:
    """Work for a thread. It ends in a step, or in a few words with which the wizard closes."""

    label: str
    run: Callable[[Progress], Step | str]
    changes: bool = False  # so it can't be left, and there is no way back from its result
    deletes_store: bool = False


@dataclass(frozen=True)
class AppState:
    """What a path knows of the app, as the wizard opens."""

    memory: Memory  # the app's own connection, which no task may use
    marked: Collection[int] = ()
    is_demo: bool = False
    is_reading: bool = False
    is_downloading: bool = False

    def task(
        self, label: str, work: Callable[[Memory, Progress], Step | str], changes: bool = False
    ) -> Task:
        """Returns a task that works on memory, through a connection of its own."""

        def run(progress: Progress) -> Step | str:
            with self.memory.reopen() as memory:
                return work(memory, progress)

        return Task(label, run, changes)

    def choose_project(self, title: str, then: Callable[[Project], Next]) -> Step:
        def option(project: Project) -> Option:
            return Option(project.name, project.path, lambda: then(project))

        if not (projects := self.memory.projects.list()):
            raise RefusedError("There is no project yet.")
        return Step(title, options=[option(project) for project in projects])


def confirmation(title: str, lines: Sequence[str | Content], word: str, task: Task) -> Step:
    """Returns a step that runs the task only once a word is typed, which Enter alone can't do."""

    def check(typed: str) -> Task:
        if typed.strip().lower() != word:
            raise RefusedError(f"Type {word} to go ahead, or press esc to go back.")
        return task

    return Step(title, lines, question=f"Type {word} to confirm", then=check, verb=word)


def named_folder(typed: str) -> Path:
    if not typed.strip():
        raise RefusedError("Name a folder.")
    folder = typed_path(typed.strip()).absolute()
    if folder.exists() and not folder.is_dir():
        raise RefusedError(f"{folder} is not a folder.")
    return folder
