"""Adds and removes our marked block in a text file that the person writes too."""

from ...core.errors import RefusedError
from ..agents.base import Block


def present(text: str, block: Block) -> str:
    """The block as the file has it, with its line ending."""
    if (start := text.find(block.begin)) < 0:
        return ""
    if (end := text.find(block.end, start)) < 0:
        raise RefusedError("memtui's block in it has lost its end mark")
    rest = text[end + len(block.end) :]
    return text[start : len(text) - len(rest.removeprefix("\r").removeprefix("\n"))]


def add(text: str, block: Block) -> str:
    if "\0" in text:
        raise RefusedError("it is not in UTF-8")
    newline = "\r\n" if "\r\n" in text else "\n"
    ours = block.text.replace("\n", newline)
    if old := present(text, block):
        return text.replace(old, ours, 1)
    gap = "" if not text else newline if text.endswith("\n") else newline * 2
    if block.longest and len(text + gap + ours) > block.longest:
        raise RefusedError(f"it would pass the {block.longest:,} characters that the agent reads")
    return text + gap + ours


def strip(text: str, block: Block) -> str:
    if not (ours := present(text, block)):
        return text
    before, _, after = text.partition(ours)
    if not before.removeprefix("\ufeff"):
        return before + after.lstrip("\r\n")
    if before.endswith(("\n\n", "\n\r\n")):  # the empty line that `add` put there
        before = before.removesuffix("\n").removesuffix("\r")
    return before + after
