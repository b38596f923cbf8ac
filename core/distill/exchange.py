"""What the agent did just before a prompt, which a correction or a "yes" answers."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import takewhile

from ..model import Event, EventKind
from ..text.technologies import mentions

LONGEST_COMMAND = 80
REMEMBER = re.compile(r"[/$](?:memtui:)?memtui[-:]remember")


class Exchange:
    """The turn before a prompt. `earlier` gives the session's latest events, newest first."""

    def __init__(self, earlier: Callable[[], Sequence[Event]]) -> None:
        self._earlier = earlier

    @cached_property
    def _events(self) -> Sequence[Event]:
        return self._earlier()

    @cached_property
    def turn(self) -> list[Event]:
        """The events since the last prompt, newest first."""
        return list(takewhile(lambda event: event.kind is not EventKind.PROMPT, self._events))

    def last_prompt(self) -> str:
        return next((event.text for event in self._events if event.kind is EventKind.PROMPT), "")

    def asks_to_remember(self) -> bool:
        """Whether the prompt is the argument of our own skill, called by its name."""
        last = self.turn[0] if self.turn else None
        return bool(last and last.kind is EventKind.NOTICE and REMEMBER.fullmatch(last.text))

    def _texts(self, *kinds: EventKind) -> list[str]:
        return [event.text for event in self.turn if event.kind in kinds]

    def closing_reply(self) -> str | None:
        closes = self.turn and self.turn[0].kind is EventKind.REPLY
        return self.turn[0].text if closes else None

    def last_command(self) -> str | None:
        """Returns the command that was the last action, if it is short enough for a rule."""
        command = self._last_action(EventKind.COMMAND)
        fits = command and len(command) <= LONGEST_COMMAND and not re.search(r"[\n`]", command)
        return command if fits else None

    def last_edit(self) -> str | None:
        """Returns the file that was edited last, if no other was edited in the turn."""
        return (
            self._last_action(EventKind.EDIT) if len({*self._texts(EventKind.EDIT)}) == 1 else None
        )

    def _last_action(self, kind: EventKind) -> str | None:
        actions = (e for e in self.turn if e.kind in (EventKind.COMMAND, EventKind.EDIT))
        return action.text if (action := next(actions, None)) and action.kind is kind else None

    def rival_of(self, text: str) -> str | None:
        """Returns the tool that the agent just ran, if the text names another in its place."""
        if not (named := [mention for mention in mentions(text) if mention.is_tool]):
            return None
        names, wanted = {mention.name for mention in named}, set(named[0].categories)
        ran = [m for command in self._texts(EventKind.COMMAND) for m in mentions(command[:200])]
        if any(mention.name == named[0].name for mention in ran):
            return None
        rivals = (m.name for m in ran if m.name not in names and wanted.intersection(m.categories))
        return next(rivals, None)


NOTHING_BEFORE = Exchange(list)
