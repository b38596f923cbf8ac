"""Adds and removes whole entries of YAML mappings, leaving every other line as it is.

Only the indented style is edited. For any other, `Document` finds the result wrong and refuses.
PyYAML is imported late, because every worker imports this module.
"""

import re
from typing import Any

from ...core.files import line_ending
from .keys import Keys, nested

STEP = 2


def parse(text: str) -> Any:
    import yaml

    try:
        tree = yaml.safe_load(text)
    except yaml.YAMLError as error:  # its own message quotes the file, which may hold secrets
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"see line {mark.line + 1}" if mark else "it has a stray byte") from None
    if isinstance(tree, dict):  # `mcp_servers:` alone is an empty section
        return {key: {} if value is None else value for key, value in tree.items()}
    return {} if tree is None else tree


def render(value: Any) -> str:
    import yaml

    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=10_000).rstrip("\n")


def put(text: str, keys: Keys, value: Any) -> str:
    trail = _trail(text, keys)
    if len(trail) == len(keys):
        key, node = trail[-1]
        rest = text[_line_end(text, _end(node)) :]
        added = _lines(text, nested(keys[-1:], value), key.start_mark.column)
        return text[: _line_start(key)] + added + rest
    missing = nested(keys[len(trail) :], value)
    if not trail:
        return _insert(text, len(text), _lines(text, missing, 0))
    key, node = trail[-1]
    if node.id == "mapping" and node.value:
        added = _lines(text, missing, node.value[0][0].start_mark.column)
        return _insert(text, _line_end(text, _end(node)), added)
    text = text[: node.start_mark.index].rstrip(" ") + text[node.end_mark.index :]  # `{}` or `null`
    added = _lines(text, missing, key.start_mark.column + STEP)
    return _insert(text, _line_end(text, key.end_mark.index), added)


def remove(text: str, keys: Keys) -> str:
    if len(trail := _trail(text, keys)) < len(keys):
        return text
    key, node = trail[-1]
    before, after = text[: _line_start(key)], text[_line_end(text, _end(node)) :]
    if len(trail) > 1 and len(trail[-2][1].value) == 1:  # so that its parent stays a mapping
        colon = text.index(":", trail[-2][0].end_mark.index) + 1
        before = f"{before[:colon]} {{}}{before[colon:]}"
    return before + after


def _trail(text: str, keys: Keys) -> list[tuple[Any, Any]]:
    """The key's and the value's node at each step, as far as the file has them."""
    import yaml

    node, trail = yaml.compose(text, yaml.SafeLoader), []
    for name in keys:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        if not (found := [pair for pair in pairs if pair[0].value == name]):
            break
        trail.append(found[-1])
        node = found[-1][1]
    return trail


def _end(node: Any) -> int:
    """Where a node's text ends. Its own end mark lies past the comments before the next node."""
    while node.id != "scalar" and node.value and not node.flow_style:
        last = node.value[-1][1] if node.id == "mapping" else node.value[-1]
        if last.start_mark.index <= node.start_mark.index and node.id == "mapping":
            return int(node.value[-1][0].end_mark.index)  # an alias, whose marks are its anchor's
        if last is node:
            break
        node = last
    return int(node.end_mark.index)


def _line_start(node: Any) -> int:
    return int(node.start_mark.index - node.start_mark.column)


def _line_end(text: str, at: int) -> int:
    return text.find("\n", at - 1) + 1 or len(text)


def _lines(text: str, value: Any, margin: int) -> str:
    lines = re.sub("(?m)^", " " * margin, render(value)) + "\n"
    return lines.replace("\n", line_ending(text))


def _insert(text: str, at: int, lines: str) -> str:
    gap = line_ending(text) if at and text[at - 1] != "\n" else ""
    return text[:at] + gap + lines + text[at:]
