"""The clipboard: the system's if there is one, else the terminal's."""

from typing import Any

import pyperclip
from textual.app import App

from ..core.text.display import one_line


def copy(app: App[Any], copied: str) -> str:
    """Returns what to say about it."""
    try:
        pyperclip.copy(copied)
    except (pyperclip.PyperclipException, OSError):
        app.copy_to_clipboard(copied)  # OSC 52, which a terminal may ignore
        return f"Sent to the terminal's clipboard: {one_line(copied, 40)}"
    return f"Copied: {one_line(copied, 50)}"
