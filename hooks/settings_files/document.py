"""Reads an agent's file exactly, and holds its settings in memory for editing."""

import copy
import os
import stat
from pathlib import Path
from typing import Any, Protocol

from ...core.errors import RefusedError
from ...core.jsonc import strict
from . import json_text, toml_text, yaml_text
from .keys import Keys, dotted, find, nested

BOM = "\ufeff"


class Syntax(Protocol):
    def parse(self, text: str, /) -> Any: ...
    def render(self, value: Any) -> str: ...
    def put(self, text: str, keys: Keys, value: Any) -> str: ...
    def remove(self, text: str, keys: Keys) -> str: ...


SYNTAXES: dict[str, Syntax] = {
    ".json": json_text,
    ".jsonc": json_text,
    ".toml": toml_text,
    ".yaml": yaml_text,
}


class Document:
    """A settings file's text. Each edit is read back, and refused unless it did only its job."""

    def __init__(self, path: Path, text: str | None) -> None:
        self.syntax = SYNTAXES[path.suffix]
        self._bom = BOM if text and text.startswith(BOM) else ""
        self._body = (text or "").removeprefix(BOM)
        try:
            self.tree = self.syntax.parse(self._body)
        except (ValueError, RecursionError) as error:
            raise RefusedError(f"it is not valid {path.suffix[1:].upper()}: {error}") from None
        if not isinstance(self.tree, dict):
            raise RefusedError("it does not hold an object")

    @property
    def text(self) -> str:
        return self._bom + self._body

    @property
    def is_strict(self) -> bool:
        """False for JSON with comments or a trailing comma."""
        return self.syntax is not json_text or strict(self.text) == self.text

    def put(self, keys: Keys, value: Any) -> None:
        if find(self.tree, *keys) == value:
            return
        expected = copy.deepcopy(self.tree)
        parent: Any = expected
        for depth, key in enumerate(keys):
            if not _can_hold(parent, key):
                noun = "a list" if isinstance(key, int) else "an object"
                raise RefusedError(f"its `{dotted(keys[:depth])}` is not {noun}")
            is_new = key == len(parent) if isinstance(key, int) else key not in parent
            if is_new or depth == len(keys) - 1:
                break
            parent = parent[key]
        added = nested(keys[depth + 1 :], value)
        if is_new and isinstance(key, int):
            parent.append(added)
        else:
            parent[key] = added
        self._adopt(self.syntax.put(self._body, keys, value), expected, keys)

    def remove(self, keys: Keys) -> None:
        expected = copy.deepcopy(self.tree)
        del find(expected, *keys[:-1])[keys[-1]]
        self._adopt(self.syntax.remove(self._body, keys), expected, keys)

    def _adopt(self, body: str, expected: Any, keys: Keys) -> None:
        try:
            tree = self.syntax.parse(body)
        except ValueError:
            tree = None
        # TOML's outer table goes with its last inner one.
        if tree is None or expected not in (tree, {keys[0]: {}} | tree):
            raise RefusedError(f"its `{dotted(keys)}` can't be edited without changing more")
        self._body, self.tree = body, tree


def _can_hold(parent: object, key: str | int) -> bool:
    return isinstance(parent, list if isinstance(key, int) else dict)


def read_exactly(path: Path) -> str | None:
    """The text with its line endings and byte-order mark. None if there is no such file."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise RefusedError("it is not a file")
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise RefusedError("it is not in UTF-8") from None
    except OSError as error:
        raise RefusedError(f"it can't be read: {error.strerror}") from None


def read_settings(path: Path) -> dict[str, Any]:
    """The parsed settings. Empty if the file is missing or can't be read."""
    try:
        return dict(Document(path, read_exactly(path)).tree)
    except RefusedError:
        return {}


def check_writable(path: Path) -> None:
    """Refuses a read-only file too, though it could be replaced through its folder."""
    target = real_path(path)
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise RefusedError("it is read-only")
    if not os.access(next(filter(os.path.exists, target.parents), target), os.W_OK):
        raise RefusedError("its folder is read-only")


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))
