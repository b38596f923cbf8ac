"""Declaring keys, and remapping them with `[keys]` in config.toml.

A key is declared once, and the key bar, the help and the palette all read that declaration.
"""

import difflib
import string
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.keys import Keys

from ..core.errors import ConfigError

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
    "shift+down": "shift+↓",
    "shift+up": "shift+↑",
    "slash": "/",
    "up": "↑",
}
Keymap = Mapping[str, Sequence[str]]  # Textual's names of keys, by binding id
MODIFIERS = ("alt", "ctrl", "shift", "super")  # in the order in which Textual names them
RESERVED = {
    "ctrl+q": "always quits",
    "ctrl+c": "is kept for copying",
    "ctrl+i": "is Tab to a terminal",
    "ctrl+m": "is Enter to a terminal",
}
SPELLINGS = {**{shown: name for name, shown in NAMES.items()}, ",": "comma", " ": "space"}
# These ids are newer than the first release, so a `[keys]` that works may already use their keys.
NEWER = {
    *("keep", "past", "timeline.pick", "timeline.above", "timeline.below", "conflict.dismiss"),
    *("mend", "write", "brief.marks", "brief.editor"),
}
SPARE = [f"f{number}" for number in range(2, 25)]
NAMED = {key.value for key in Keys if key.value.isalnum()} - {"return"}


def key(keys: str, action: str, label: str, tooltip: str, id: str, show: bool = True) -> Binding:
    """Declares a key. `show` puts it in the key bar, and `id` is its name in `[keys]`."""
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
    "Brief": ": all that an agent is told",
    "Code": ": facts about a file or a name",
    "Overview": ": charts and settings",
}
PANE_KEYS = [
    key(str(n % 10), f"pane({n})", name, f"Go to {title}{about}.", f"pane.{name}", False)
    for n, (title, about) in enumerate(PANES.items(), 1)
    for name in [title.lower()]
]
KEEP = key("K,ctrl+s", "keep", "keep", "Keep a line of a conversation as a fact.", "keep", False)
READ_PAST = key(
    "L", "read_past", "past", "Let your own model read past history, or stop it.", "past", False
)
LOCAL_MODELS = key(
    "S",
    "local_models",
    "meaning",
    "Download the local models, to find conflicts and search by meaning.",
    "semantic",
    False,
)
MEND = key("F", "mend", "mend", "Mend the files' lines that memory has overruled.", "mend", False)
WRITE = key("W", "write", "to a file", "Add the fact to AGENTS.md or CLAUDE.md.", "write", False)
IMPORT = key("I", "import", "import", "Import rules or another tool's memory.", "import", False)


def key_names(binding: Binding) -> list[str]:
    """Returns a binding's default keys as they are shown."""
    return [NAMES.get(name, name) for name in binding.key.split(",")]


def declared(bindings: Iterable[BindingType]) -> list[Binding]:
    """Returns a `BINDINGS` list without the tuples that Textual also allows there."""
    return [binding for binding in bindings if isinstance(binding, Binding)]


def real_names(binding: Binding, owner: DOMNode, typing: bool = False) -> list[str]:
    """Returns a binding's keys as they are shown, after remapping."""
    keymap: Keymap = getattr(owner.app, "keymap", {})
    keys = (while_typing(keymap) if typing else keymap).get(binding.id or "")
    names = [_shown(name) for name in keys] if keys else key_names(binding)
    return sorted(names, key=lambda name: typing and name.isalpha() and len(name) == 1)


def while_typing(keymap: Keymap) -> Keymap:
    """Returns the keymap without the keys that write and edit in a text box."""
    if not keymap:
        return keymap
    from textual.widgets import Input

    taken = {*_signs(), "space", *_keys_of(declared(Input.BINDINGS))} - {"enter"}
    free = {id: [k for k in keys if len(k) > 1 and k not in taken] for id, keys in keymap.items()}
    return {id: keys for id, keys in free.items() if keys}


def checked_keymap(wanted: Keymap, scopes: Sequence[Sequence[Binding]]) -> Keymap:
    """Returns `[keys]` with Textual's names, or raises ConfigError.

    A scope is the bindings that are live together, so that no two of them may share a key.
    """
    known = {binding.id or "" for scope in scopes for binding in scope}
    for id in wanted:
        if id not in known:
            near = "".join(f" Is it {n!r}?" for n in difflib.get_close_matches(id, known, 1))
            raise ConfigError(f"{id!r} is no key's id.{near} In the help, i shows the ids.")
    keymap = {id: [_name(key, id) for key in keys] for id, keys in wanted.items()}
    keymap |= _giving_way(keymap, scopes)
    for scope in scopes:
        holders: dict[str, str] = {}
        for binding in scope:
            id = binding.id or ""
            for key in keymap.get(id) or _keys_of([binding]):
                holder = holders.setdefault(key, id)
                if holder != id and keymap.keys() & {holder, id}:
                    raise ConfigError(
                        f"{_shown(key)} is the key of both {holder!r} and {id!r}. Move one of them."
                    )
    return keymap


def _giving_way(keymap: Keymap, scopes: Sequence[Sequence[Binding]]) -> dict[str, list[str]]:
    """Returns the newer ids' keys, with a spare one for each that `[keys]` has taken."""
    used = {key for keys in keymap.values() for key in keys}
    spare = (key for key in SPARE if key not in used)
    newer = {b.id or "": b for scope in scopes for b in scope if b.id in NEWER - keymap.keys()}
    moved = {}
    for id, binding in newer.items():
        beside = {other.id for scope in scopes if binding in scope for other in scope}
        taken = {key for other, keys in keymap.items() if other in beside for key in keys}
        if lost := taken.intersection(own := _keys_of([binding])):
            moved[id] = [key for key in own if key not in lost] + [next(spare, k) for k in lost]
    return moved


def _name(written: str, id: str) -> str:
    *held, last = written.split("+") if len(written) > 1 else [written]
    last = SPELLINGS.get(last, last)
    if last in string.punctuation and len(last) == 1:
        (last,) = _keys_of([Binding(last, "")])
    is_character = (len(last) == 1 and last.isalnum()) or last in _signs()
    if not (is_character or last in NAMED) or not set(held) <= set(MODIFIERS):
        raise ConfigError(
            f"{written!r}, for {id!r}, is no key. Write it like x, X, ?, f2, space or ctrl+x."
        )
    if is_character and (held == ["shift"] or (held and last.isupper())):
        raise ConfigError(f"{written!r}, for {id!r}, never arrives. Write it like X or ctrl+x.")
    name = "+".join([*sorted(set(held)), last])
    if name in RESERVED:
        raise ConfigError(f"{id!r} can't have {name}, which {RESERVED[name]}.")
    return name


def _keys_of(bindings: Iterable[Binding]) -> list[str]:
    return [binding.key for binding in Binding.make_bindings(bindings)]


@cache
def _signs() -> dict[str, str]:
    """Returns each punctuation mark by Textual's name for it."""
    signs = string.punctuation.replace(",", "")
    return {"comma": ",", **dict(zip(_keys_of(Binding(s, "") for s in signs), signs, strict=True))}


def _shown(name: str) -> str:
    return NAMES.get(name) or _signs().get(name, name)
