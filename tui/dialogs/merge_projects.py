"""Shows what merging two projects would do, and does it on a yes."""

import asyncio
from collections.abc import Callable

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from ...core.curate.projects import ProjectMerge, merge_projects, plan_merge
from ...core.errors import MemtuiError
from ...core.model import Project
from ...core.store.database import Store, open_store
from ..format.projects import merge_plan
from ..keys import key
from ..widgets.lines import muted, text

Step = Callable[[Store, Project, Project], ProjectMerge]


class MergeProjects(ModalScreen[ProjectMerge]):
    BINDINGS = [
        key("y", "merge", "merge", "Merge the projects.", "merge_projects.yes"),
        key("escape,n", "cancel", "cancel", "Leave them apart.", "merge_projects.cancel"),
    ]

    def __init__(self, store: Store, source: Project, into: Project) -> None:
        super().__init__()
        self.store, self.source, self.into = store, source, into
        self.body = Static(muted("Comparing their facts…"))
        self.dialog = Vertical(self.body, classes="dialog")
        self.planned = self.merging = False

    def compose(self) -> ComposeResult:
        self.dialog.border_title = "Merge two projects"
        self.dialog.border_subtitle = "esc cancel"
        yield self.dialog

    @work
    async def on_mount(self) -> None:
        if plan := await self._apart(plan_merge):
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
        done = await self._apart(merge_projects)
        self.merging = False
        if done:
            self.dismiss(done)

    async def _apart(self, step: Step) -> ProjectMerge | None:
        """On a thread and its own connection, since a large project takes seconds."""

        def run() -> ProjectMerge:
            with open_store(self.store.home, self.store.config) as store:
                return step(store, self.source, self.into)

        try:
            return await asyncio.to_thread(run)
        except MemtuiError as error:
            self.body.update(text((str(error), "$text-warning")))
            self.dialog.border_subtitle = "esc close"
            return None
