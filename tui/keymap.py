"""The person's own keys, from `[keys]`: checking them, and naming the key that really acts."""

import difflib
import string
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import Keys

from ..core.errors import ConfigError
from .keys import NAMES, declared, key_names

Keymap = Mapping[str, Sequence[str]]  # Textual's names of keys, by binding id
MODIFIERS = ("alt", "ctrl", "shift", "super")  # in the order in which Textual names them
RESERVED = {
    "ctrl+q": "always quits",
    "ctrl+c": "is kept for copying",
    "ctrl+i": "is Tab to a terminal",
    "ctrl+m": "is Enter to a terminal",
}
SPELLINGS = {**{shown: name for name, shown in NAMES.items()}, ",": "comma", " ": "space"}
NAMED = {key.value for key in Keys if key.value.isalnum()} - {"return"}


def real_names(binding: Binding, owner: DOMNode, typing: bool = False) -> list[str]:
    """Like `key_names`, after remapping."""
    keymap: Keymap = getattr(owner.app, "keymap", {})
    keys = (while_typing(keymap) if typing else keymap).get(binding.id or "")
    return [_shown(name) for name in keys] if keys else key_names(binding)


def while_typing(keymap: Keymap) -> Keymap:
    """A text box keeps the keys that write and edit. What was moved to one has its default."""
    if not keymap:
        return keymap
    from textual.widgets import Input

    taken = {*_signs(), "space", *_keys_of(declared(Input.BINDINGS))} - {"enter"}
    free = {id: [k for k in keys if len(k) > 1 and k not in taken] for id, keys in keymap.items()}
    return {id: keys for id, keys in free.items() if keys}


def checked_keymap(wanted: Keymap, scopes: Sequence[Sequence[Binding]]) -> Keymap:
    """A scope is the bindings that are live together, so that no two of them may share a key."""
    known = {binding.id or "" for scope in scopes for binding in scope}
    for id in wanted:
        if id not in known:
            near = "".join(f" Is it {n!r}?" for n in difflib.get_close_matches(id, known, 1))
            raise ConfigError(f"{id!r} is no key's id.{near} In the help, i shows the ids.")
    keymap = {id: [_name(key, id) for key in keys] for id, keys in wanted.items()}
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
    """Punctuation, by Textual's name for it."""
    signs = string.punctuation.replace(",", "")
    return {"comma": ",", **dict(zip(_keys_of(Binding(s, "") for s in signs), signs, strict=True))}


def _shown(name: str) -> str:
    return NAMES.get(name) or _signs().get(name, name)
