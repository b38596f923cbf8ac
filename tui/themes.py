"""The app's two looks, by the names that the `theme` setting has for them."""

from textual.theme import BUILTIN_THEMES, Theme

# Textual's own light theme is grey, and its orange can't be read on it.
LIGHT = Theme(
    name="memtui-light",
    primary="#0969da",
    secondary="#0550ae",
    accent="#bc4c00",
    warning="#b07800",
    error="#cf222e",
    success="#1a7f37",
    foreground="#000000",
    background="#ffffff",
    surface="#f0f2f5",
    panel="#e1e5ea",
    dark=False,
)
THEMES = {"dark": BUILTIN_THEMES["textual-dark"], "light": LIGHT}
