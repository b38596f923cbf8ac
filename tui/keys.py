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


PANES = {
    "Timeline": "",
    "Conflicts": "",
    "Facts": "",
    "Ledger": "",
    "Search": "",
    "Review": ": all that needs you",
    "Reflect": ": recent decisions",
    "Brief": ": what an agent is told",
    "Code": ": facts about a file or a name",
    "Overview": ": charts and settings",
}
PANE_KEYS = [
    key(str(n % 10), f"pane({n})", name, f"Go to {title}{about}.", f"pane.{name}", False)
    for n, (title, about) in enumerate(PANES.items(), 1)
    for name in [title.lower()]
]


def key_names(binding: Binding) -> list[str]:
    return [NAMES.get(name, name) for name in binding.key.split(",")]


def declared(bindings: Iterable[BindingType]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding)]


IMPORT = key("I", "import", "import", "Import rules or another tool's memory.", "import", False)
