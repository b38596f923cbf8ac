"""Shows what merging two projects would do, and does it on a yes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from ...core.api import Memory
from ...core.api.projects import Projects
from ...core.errors import MemtuiError
from ...core.model import Project
from ..format.projects import merge_plan
from ..keys import key
from ..threads import on_a_thread
from ..widgets.lines import muted, text

if TYPE_CHECKING:
    from ...core.api.projects import ProjectMerge

Step = Callable[[Projects, Project, Project], "ProjectMerge"]


class MergeProjects(ModalScreen["ProjectMerge"]):
    BINDINGS = [
        key("y", "merge", "merge", "Merge the projects.", "merge_projects.yes"),
        key("escape,n", "cancel", "cancel", "Leave them apart.", "merge_projects.cancel"),
    ]

    def __init__(self, memory: Memory, source: Project, into: Project) -> None:
        super().__init__()
        self.memory, self.source, self.into = memory, source, into
        self.body = Static(muted("Comparing their facts…"))
        self.dialog = Vertical(self.body, classes="dialog")
        self.planned = self.merging = False

    def compose(self) -> ComposeResult:
        self.dialog.border_title = "Merge two projects"
        self.dialog.border_subtitle = "esc cancel"
        yield self.dialog

    @work
    async def on_mount(self) -> None:
        if plan := await self._apart(Projects.plan_merge):
            self.body.update(text("\n".join(merge_plan(plan))))
            self.dialog.border_subtitle = "y merge · esc cancel"
            self.planned = True

    def action_merge(self) -> None:
        if self.planned:
            self.planned, self.merging = False, True
            self.body.update(muted("Merging…"))
            self.dialog.border_subtitle = None
            self._merge()

    def action_cancel(self) -> None:
        if self.is_active and not self.merging:
            self.dismiss()

    @work
    async def _merge(self) -> None:
        done = await self._apart(Projects.merge)
        self.merging = False
        if done:
            self.dismiss(done)

    async def _apart(self, step: Step) -> ProjectMerge | None:
        """On a thread, since a large project takes seconds."""

        try:
            return await on_a_thread(
                self.memory, lambda m: step(m.projects, self.source, self.into)
            )
        except MemtuiError as error:
            self.body.update(text((str(error), "$text-warning")))
            self.dialog.border_subtitle = "esc close"
            return None
