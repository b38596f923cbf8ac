"""The main screen: what the keys that work in every pane do.

What the first frame doesn't need is imported where it is used.
"""

from ...core.api import View
from ...core.api.transfer import Outcome
from ...core.errors import MemtuiError, UndoBlockedError
from ...hooks.health import capture_health
from ..format import words
from .main_keys import EVERYWHERE, key_groups
from .stage import Stage


class MainScreen(Stage):
    BINDINGS = [*EVERYWHERE]

    def _refused_in_the_past(self) -> bool:
        if refusal := self.travel.refusal():
            self.tell(refusal, refused=True)
        return bool(refusal)

    def action_wizard(self) -> None:
        if self._refused_in_the_past():
            return
        self.wizard.start()

    def action_undo(self) -> None:

        if self._refused_in_the_past():
            return
        try:
            undone = self.memory.undo()
        except MemtuiError as error:
            advice = " U lets it stand, to undo earlier ones." * isinstance(error, UndoBlockedError)
            self.tell(f"{error}{advice}", refused=True)
            return
        self.reload()
        self.pane.return_to(undone.fact_ids)  # or the next key would act on something else
        self.tell(f"Undone: {undone.summary}")

    def action_skip_undo(self) -> None:

        if self._refused_in_the_past():
            return
        self.pane.change(lambda: f"Left as it is: {self.memory.skip_undo()}")

    def action_copy(self) -> None:
        self._copy(self.pane.copied_text(), "There is nothing here to copy.")

    def action_copy_markdown(self) -> None:
        self._copy(self.pane.copied_markdown(), "There is nothing here to copy as Markdown.")

    def _copy(self, copied: str | None, otherwise: str) -> None:
        from ..clipboard import copy

        self.tell(copy(self.app, copied) if copied else otherwise, refused=not copied)

    def action_switch_project(self) -> None:
        from ..dialogs.projects import ALL, GLOBAL, ProjectPicker, project_choices

        def switch(view: View | None) -> None:
            if view and view != self.view:
                self.view, self.trail = view, []
                self.pane.main.show([], reset=True)
                self.reload()

        choices = [ALL, GLOBAL, *project_choices(self.memory)]
        self.app.push_screen(ProjectPicker("Switch project", choices, self.view), switch)

    def action_help(self) -> None:
        from ..dialogs.help import Help

        self.app.clear_notifications()  # a toast would cover the line that says how to close it
        self.app.push_screen(Help(key_groups(type(self.pane))))

    def action_read_history(self) -> None:
        self.onboarding.read()

    def action_connect(self) -> None:
        self.onboarding.connect()

    def action_model(self) -> None:
        if self._refused_in_the_past():
            return
        self.onboarding.offer_model()

    def action_import(self) -> None:
        from ..dialogs.imports import ImportDialog
        from ..format.imports import summary

        if self._refused_in_the_past():
            return

        def report(outcome: Outcome | None) -> None:
            if outcome:
                self.reload()
                self.tell(f"Imported: {summary(outcome)}. u takes it back.")

        self.app.push_screen(ImportDialog(self.memory), report)

    def action_health(self) -> None:
        health = capture_health(self.memory.home)
        rows = words.health_rows(self.memory, health)
        self.tell("\n".join(f"{name}: {row}" for name, row in rows.items()), health.failing)
