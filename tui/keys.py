"""A key is declared once. The key bar, the help, the palette and the docs' check all read that."""

from collections.abc import Iterable

from textual.binding import Binding, BindingType

NAMES = {
    "down": "↓",
    "enter": "⏎",
    "escape": "esc",
    "exclamation_mark": "!",
    "left": "←",
    "pagedown": "pgdn",
    "pageup": "pgup",
    "question_mark": "?",
    "right": "→",
    "slash": "/",
    "up": "↑",
}


def key(keys: str, action: str, label: str, tooltip: str, id: str, show: bool = True) -> Binding:
    # With priority, a key acts before the next one is routed, so fast typing keeps its order.
    return Binding(keys, action, label, show=show, priority=True, tooltip=tooltip, id=id)


# A narrow header has no room for their names, so the Facts pane shows these keys too.
REVIEW = key("6", "pane(6)", "review", "Go to Review: all that needs you.", "pane.review", False)
REFLECT = key("7", "pane(7)", "reflect", "Go to Reflect: recent decisions.", "pane.reflect", False)
BRIEF = key("8", "pane(8)", "brief", "Go to Brief: what an agent is told.", "pane.brief", False)
CODE = key("9", "pane(9)", "code", "Go to Code: facts about a file or a name.", "pane.code", False)
OVERVIEW = key(
    "0", "pane(10)", "overview", "Go to Overview: charts and settings.", "pane.overview", False
)
FURTHER_PANES = (REVIEW, REFLECT, BRIEF, CODE, OVERVIEW)


def key_names(binding: Binding) -> list[str]:
    return [NAMES.get(name, name) for name in binding.key.split(",")]


def declared(bindings: Iterable[BindingType]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding)]
