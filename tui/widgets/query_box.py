"""The search box. It completes filters, and its border says how the query was read."""

from collections.abc import Callable, Sequence

from textual.widgets import Input

from ..keys import key
from .lines import MUTED, text

Suggest = Callable[[str], tuple[str, list[str]]]  # gives the text that stays, and what may follow


class QueryBox(Input):
    BINDINGS = [
        key("down", "pass_on(1)", "next", "Move down the results.", "search.down", False),
        key("up", "pass_on(-1)", "previous", "Move up the results.", "search.up", False),
    ]

    def __init__(
        self,
        step: Callable[[int], None],
        placeholder: str,
        suggest: Suggest = lambda typed: (typed, []),
    ) -> None:
        super().__init__(placeholder=placeholder, id="query")
        self.step, self.suggest = step, suggest
        self.kept, self.choices = "", list[str]()
        self.notes: Sequence[str] = ()

    @property
    def chosen(self) -> int | None:
        """Which choice the last completion put in, if nothing was typed since."""
        whole = [self.kept + choice for choice in self.choices]
        return whole.index(self.value) if self.value in whole else None

    def check_consume_key(self, key: str, character: str | None) -> bool:
        # Textual knows no character for this key, and would leave a path's `/` to the screen.
        return key == "slash" or super().check_consume_key(key, character)

    def action_pass_on(self, direction: int) -> None:
        self.step(direction)

    def offer(self) -> None:
        """Finds the completions of what is typed, and lists them in the border."""
        if self.chosen is None or len(self.choices) == 1 or self.value.endswith(":"):
            self.kept, self.choices = self.suggest(self.value)
        self._show_border()

    def complete(self) -> bool:
        """Puts in the first completion, or the next. Returns False if there is none."""
        self.offer()
        if not self.choices:
            return False
        following = 0 if self.chosen is None else (self.chosen + 1) % len(self.choices)
        self.value = self.kept + self.choices[following]
        self.cursor_position = len(self.value)
        self.offer()
        return True

    def explain(self, notes: Sequence[str]) -> None:
        self.notes = notes
        self._show_border()

    def _show_border(self) -> None:
        chosen = self.chosen
        first = max((chosen or 0) - 1, 0)  # so that the chosen one stays in sight
        choices = [
            (f" {choice} ", "reverse" if place == chosen else "")
            for place, choice in enumerate(self.choices)
        ]
        self.border_subtitle = text(("tab ", MUTED), *choices[first:]) if choices else None
        self.border_title = text((" · ".join(self.notes), "not bold $text-warning")) or None
