"""The keys that work in every pane, and which keys the bar and the help offer."""

from textual.binding import Binding

from ..keys import IMPORT, KEEP, LOCAL_MODELS, MEND, PANE_KEYS, READ_PAST, WRITE, declared, key
from ..panes.base import Pane
from ..panes.registry import pane_classes
from ..panes.timeline import TimelinePane
from ..widgets.bars import Button, key_button
from ..widgets.rows import Rows

UNDO = key("u", "undo", "undo", "Undo your last change, even after a restart.", "undo")
HELP = key("question_mark", "help", "help", "Show these keys.", "help")
BACK = key("escape", "back", "back", "Step out, go back, or clear marks and filters.", "back")
PALETTE = key("ctrl+p", "app.command_palette", "palette", "Open the command palette.", "palette")
EVERYWHERE = [
    *PANE_KEYS,
    BACK,
    key("slash", "pane(5)", "search", "Search.", "search"),
    KEEP,
    MEND,
    WRITE,
    key("y", "copy", "copy", "Copy what is selected.", "copy"),
    key("Y", "copy_markdown", "markdown", "Copy it as Markdown.", "copy.markdown", False),
    key("w", "switch_project", "project", "Switch project: one, all, or global.", "project"),
    key("A", "wizard", "archive", "Archive, back up, forget or uninstall.", "wizard"),
    key("r", "read_history", "read", "Read what is new in your agents' history.", "read"),
    key("C", "connect", "connect", "Connect your agents, for live capture.", "connect"),
    READ_PAST,
    key(
        "O",
        "model",
        "model",
        "Let your own model read new sessions, or see its calls.",
        "model",
        False,
    ),
    LOCAL_MODELS,
    IMPORT,
    key("H", "health", "health", "Show capture's health and last fault.", "health"),
    key("T", "app.toggle_theme", "theme", "Switch between dark and light.", "theme", False),
    UNDO,
    key(
        "U",
        "skip_undo",
        "skip",
        "Let your last change stand, and undo past it.",
        "undo.skip",
        False,
    ),
    key("l,right", "panel(1)", "right", "Go to the next panel.", "panel.next", False),
    key("h,left", "panel(-1)", "left", "Go to the panel before.", "panel.previous", False),
    HELP,
    PALETTE,
    key("q", "app.quit", "quit", "Quit.", "quit"),
]


def key_groups(first: type[Pane] = TimelinePane) -> dict[str, list[Binding]]:
    """Returns every key by where it works, starting with one pane's."""
    return {
        first.TITLE: declared(first.BINDINGS),
        "Everywhere": EVERYWHERE,
        "In a list": declared(Rows.BINDINGS),
        **{pane.TITLE: declared(pane.BINDINGS) for pane in pane_classes()},
    }


def key_scopes() -> list[list[Binding]]:
    """Returns for each pane the keys that are live together."""
    shared = [*EVERYWHERE, *declared(Rows.BINDINGS)]
    return [[*shared, *declared(pane.BINDINGS)] for pane in pane_classes()]


def bar_buttons(pane: Pane, can_go_back: bool) -> tuple[list[Button], list[Button]]:
    """Returns the buttons at the left of the key bar, and those at its right."""
    screen = pane.screen
    typing = not isinstance(screen.focused, Rows)

    def useful(binding: Binding) -> bool:
        if binding is BACK:
            return can_go_back
        usable = not typing or binding.key in ("enter", "ctrl+p")
        return binding.show and usable and binding not in (UNDO, HELP)

    own = [key_button(b, pane, typing=typing) for b in declared(pane.BINDINGS) if useful(b)]
    if pane.OFFERS_KEEP:
        own.insert(1, key_button(KEEP, screen, typing=typing))
    shared = [key_button(b, screen, typing=typing) for b in EVERYWHERE if useful(b)]
    return own + shared, [] if typing else [key_button(b, screen) for b in (UNDO, HELP)]
