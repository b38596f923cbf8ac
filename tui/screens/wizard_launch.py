"""The ways into the wizard from the main screen. The paths are imported late: they are slow."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...core.model import Fact, Session
from ..panes.base import Frame
from ..widgets.rows import Rows
from .first_run import Onboarding

if TYPE_CHECKING:
    from ..wizard.steps import Next, Situation


class Doorway:
    def __init__(
        self, frame: Frame, sessions: Rows[Any], history: Onboarding, back: Callable[[], None]
    ) -> None:
        self.frame, self.sessions, self.history, self.back = frame, sessions, history, back
        self.is_open = False

    def start(self) -> None:
        from ..wizard.menu import menu

        self._open(menu(self._situation()), self._unmark)

    def forget(self, subject: Session | Fact) -> None:
        from ..wizard.forget import forget_one

        self._open(forget_one(self._situation(), subject), lambda: None)

    def restore(self, session: Session, then: Callable[[], object]) -> None:
        from ..wizard.archive import restore_session

        self._open(restore_session(self._situation(), session), then)

    def _unmark(self) -> None:
        self.sessions.marked.clear()
        self.frame.reload()

    def _situation(self) -> Situation:
        from ..wizard.steps import Situation

        marked = [name for name in self.sessions.marked if isinstance(name, int)]
        return Situation(self.frame.memory, marked, self.history.is_demo, self.history.display)

    def _open(self, first: Next, after_a_change: Callable[[], object]) -> None:
        from ..wizard.screen import Closed, Wizard

        def closed(how: Closed | None) -> None:
            self.is_open = False
            self.back()
            if how and how.changed:
                after_a_change()
            if how and how.news:
                self.frame.tell(how.news)

        if not self.is_open:
            self.is_open = True
            self.sessions.app.push_screen(Wizard(self.frame.memory, first), closed)
