"""Finds, adds and removes what is ours in a shared file: entries in settings, a block in rules."""

import json
from collections.abc import Sequence
from typing import Any

from ...core.errors import RefusedError
from ...core.files import line_ending
from ..agents.base import SERVER, Block, Hooks, Server
from ..launcher import HOME_VARIABLES, MODULE
from ..settings_files.document import Document
from ..settings_files.keys import Keys, dotted, find, nested

Entry = Hooks | Server
MARK = f"import {MODULE}"  # the name alone could be that of the person's own script


def ours(tree: Any, part: Entry) -> list[Keys]:
    """Where our entries are, in the order of the file."""
    if isinstance(part, Server):
        keys = (*part.keys, SERVER)
        return [keys] if "-m memtui mcp" in _command_line(find(tree, *keys)) else []
    events = find(tree, *part.keys)
    return [
        handler
        for event in (events if isinstance(events, dict) else ())
        for item in _items(tree, (*part.keys, event))
        for handler in _items(tree, (*item, "hooks")) or [item]
        if MARK in _command_line(find(tree, *handler))
    ]


def add_entry(document: Document, part: Entry) -> None:
    """Adds the hooks or the server, or brings those that are there up to date."""
    if isinstance(part, Hooks):
        _add_hooks(document, part)
        return
    keys = (*part.keys, SERVER)
    present = find(document.tree, *keys)
    if present is not None and not ours(document.tree, part):
        raise RefusedError(f"it has an MCP server called {SERVER} that memtui didn't add")
    # The person's own additions, such as a timeout, stay.
    entry = {**(present or {}), **part.entry}
    for name in entry.keys() & {"env", "environment"}:
        if isinstance(theirs := find(present, name), dict):
            own = {key: value for key, value in theirs.items() if key not in HOME_VARIABLES}
            entry[name] = {**own, **entry[name]}
    document.put(keys, entry)


def strip_entry(document: Document, part: Entry, original: Any) -> None:
    """Removes our entries, and what that leaves empty unless the file had it before we came."""
    for keys in reversed(found := ours(document.tree, part)):
        _prune(document, _remove(document, keys), original)
    if found and isinstance(part, Hooks) and part.switch and not _has_hooks(document.tree, part):
        is_ours = find(original, *part.switch) is None
        if is_ours and find(document.tree, *part.switch) is True:
            _prune(document, _remove(document, part.switch), original)


def strip_leftovers(document: Document, part: Hooks, original: Any) -> None:
    """Removes the values that the hooks needed, and events that an update left empty."""
    for key in part.needs:
        if key in document.tree and key not in original:
            document.remove((key,))
    events = find(document.tree, *part.keys)
    for event in [*events] if isinstance(events, dict) else ():
        _prune(document, (*part.keys, event, 0), original)


def outline(tree: Any, parts: Sequence[Entry]) -> dict[str, Any]:
    """The keys that a file has where our entries go, with none of their values."""
    paths: list[Keys] = [part.keys for part in parts]
    for part in parts:
        if isinstance(part, Hooks):
            paths += [part.switch, *((key,) for key in part.needs)]
            if isinstance(events := find(tree, *part.keys), dict):
                paths += [(*part.keys, event) for event in events]
    found: dict[str, Any] = {}
    for keys in paths:
        place = found
        for depth, key in enumerate(keys):
            if find(tree, *keys[: depth + 1]) is not None:
                place = place.setdefault(str(key), {})
    return found


def listed(tree: Any, parts: Sequence[Entry]) -> list[str]:
    """Our entries, one to a line. The rest of a file may hold secrets, and is never shown."""
    return [
        f"{dotted(keys)}: {json.dumps(find(tree, *keys), ensure_ascii=False, default=str)}"
        for part in parts
        for keys in ours(tree, part)
    ]


def settings_with_only(part: Entry) -> Any:
    """A file with only this part in it."""
    if isinstance(part, Server):
        return nested((*part.keys, SERVER), part.entry)
    tree = part.needs | nested(part.keys, {event: [item] for event, item in part.events.items()})
    if part.switch:
        find(tree, *part.switch[:-1])[part.switch[-1]] = True
    return tree


def block_in(text: str, block: Block) -> str:
    """The block as the file has it, with its line ending."""
    if (start := text.find(block.begin)) < 0:
        return ""
    if (end := text.find(block.end, start)) < 0:
        raise RefusedError("memtui's block in it has lost its end mark")
    rest = text[end + len(block.end) :]
    return text[start : len(text) - len(rest.removeprefix("\r").removeprefix("\n"))]


def add_block(text: str, block: Block) -> str:
    if "\0" in text:
        raise RefusedError("it is not in UTF-8")
    newline = line_ending(text)
    ours = block.text.replace("\n", newline)
    if old := block_in(text, block):
        return text.replace(old, ours, 1)
    gap = "" if not text else newline if text.endswith("\n") else newline * 2
    if block.longest and len(text + gap + ours) > block.longest:
        raise RefusedError(f"it would pass the {block.longest:,} characters that the agent reads")
    return text + gap + ours


def strip_block(text: str, block: Block) -> str:
    if not (ours := block_in(text, block)):
        return text
    before, _, after = text.partition(ours)
    if not before.removeprefix("\ufeff"):
        return before + after.lstrip("\r\n")
    if before.endswith(("\n\n", "\n\r\n")):  # the empty line that `add_block` put there
        before = before.removesuffix("\n").removesuffix("\r")
    return before + after


def _add_hooks(document: Document, part: Hooks) -> None:
    for key, value in part.needs.items():
        if key not in document.tree:
            document.put((key,), value)
    if part.switch and (switch := find(document.tree, *part.switch)) is not True:
        # Switching it on would also start the hooks that the person has left off.
        if switch is not None or _has_hooks(document.tree, part):
            raise RefusedError(f"its hooks are off until you set `{dotted(part.switch)}` to true")
        document.put(part.switch, True)

    def of(event: str | int) -> list[Keys]:
        return [keys for keys in ours(document.tree, part) if keys[len(part.keys)] == event]

    for keys in reversed(ours(document.tree, part)):
        event = keys[len(part.keys)]
        if event not in part.events or keys != of(event)[0]:
            _remove(document, keys)
    for event, item in part.events.items():
        # In place or at the end, because Codex remembers approvals by position.
        if present := of(event):
            document.put(present[0], find(item, "hooks", 0) or item)
        else:
            others = _items(document.tree, (*part.keys, event))
            document.put((*part.keys, event, len(others)), item)


def _has_hooks(tree: Any, part: Hooks) -> bool:
    events = find(tree, *part.keys)
    return isinstance(events, dict) and any(events.values())


def _prune(document: Document, keys: Keys, original: Any) -> None:
    while keys := keys[:-1]:
        if find(document.tree, *keys) in ({}, []) and find(original, *keys) is None:
            document.remove(keys)


def _remove(document: Document, keys: Keys) -> Keys:
    """Removes a handler with its group, unless the person has put another beside it."""
    if keys[-2:] == ("hooks", 0) and len(find(document.tree, *keys[:-1])) == 1:
        keys = keys[:-2]
    document.remove(keys)
    return keys


def _items(tree: Any, keys: Keys) -> list[Keys]:
    found = find(tree, *keys)
    return [(*keys, index) for index in range(len(found))] if isinstance(found, list) else []


def _command_line(entry: Any) -> str:
    values = (find(entry, key) for key in ("command", "args"))
    return " ".join(" ".join(map(str, v)) if isinstance(v, list) else str(v) for v in values)
