"""Adds and removes whole tables in TOML, leaving every other line as it is."""

import tomllib
from typing import Any

from ...core.files import line_ending
from .keys import Keys, find, nested

parse = tomllib.loads


def render(value: Any) -> str:
    import tomlkit  # the worker loads this module, and never writes TOML

    return tomlkit.dumps(value).strip()


def put(text: str, keys: Keys, value: Any) -> str:
    newline = line_ending(text)
    rest = remove(text, keys)
    table = render(nested(keys, value)).replace("\n", newline)
    if not rest:
        return table + newline
    return rest + newline + table + newline if rest.endswith("\n") else rest + newline * 2 + table


def remove(text: str, keys: Keys) -> str:
    """Removes a table by lines: tomlkit would also drop the comments before the next one."""
    kept: list[str] = []
    inside = False
    for line in text.split("\n"):
        if header := _header(line):
            inside = find(header, *keys) is not None
            if inside and kept and not kept[-1].strip():
                kept.pop()
        if not inside or line.strip()[:1] in ("", "#"):
            kept.append(line)
    return "\n".join(kept).removesuffix("\r")


def _header(line: str) -> dict[str, Any] | None:
    try:
        return parse(line.strip()) if line.lstrip().startswith("[") else None
    except tomllib.TOMLDecodeError:
        return None
