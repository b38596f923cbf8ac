"""Paths of keys into parsed settings."""

from typing import Any

Keys = tuple[str | int, ...]


def find(tree: Any, *keys: str | int) -> Any:
    """The value at this path, or None."""
    for key in keys:
        if isinstance(tree, dict):
            tree = tree.get(key)
        elif isinstance(tree, list) and isinstance(key, int) and key < len(tree):
            tree = tree[key]
        else:
            return None
    return tree


def nested(keys: Keys, value: Any) -> Any:
    """The smallest tree that holds this value at this path."""
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def dotted(keys: Keys) -> str:
    return ".".join(key for key in keys if isinstance(key, str))
