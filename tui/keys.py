"""A key is declared once. The key bar, the help, the palette and the docs' check all read that."""

from collections.abc import Iterable

from textual.binding import Binding, BindingType

NAMES = {
    "down": "↓",
    "enter": "⏎",
    "escape": "esc",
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


def key_names(binding: Binding) -> list[str]:
    return [NAMES.get(name, name) for name in binding.key.split(",")]


def declared(bindings: Iterable[BindingType]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding)]
