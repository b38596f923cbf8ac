"""What a language's reader provides."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

SELF, SUPER, UNKNOWN = "self", "super", "?"
Import = tuple[str, str, str]  # alias ("*": every name), module ("": this file), name ("": itself)

_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_WRAPPED = re.compile(r"(?:Optional|Box|Arc|Rc)[<\[](.*)[>\]]|(.*?) ?\| ?(?:None|null|undefined)")
_DOTTED = re.compile(r"[\w$#]+(?:\.[\w$#]+)*")
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+|//[/!]?|\*(?!/))[ \t]?|\*+/\s*$", re.MULTILINE)
LONGEST_NAME = 200
MOST_COMMENTS = 1000  # each step back costs more, the more nodes stand before it


class Found(NamedTuple):
    name: str
    kind: str
    head_end: int  # where its signature stops. A variable's value is never part of it
    doc: str = ""
    bases: Iterable[str] = ()
    owner: str = ""  # where it doesn't stand inside its owner, as in Go and Rust


def child(node: Node | None, *fields: str) -> Node | None:
    """The child in the first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, fields)), None) if node else None


class Reader:
    """Reads the nodes of one file. `QUERY` captures them under the names of these methods."""

    QUERY = ""

    def __init__(self, source: bytes) -> None:
        self.source = source

    def definition(self, node: Node) -> Found | None:
        raise NotImplementedError

    def call(self, node: Node) -> tuple[Node | None, Node | None]:
        """What it is called on, if anything, and the name that is called."""
        raise NotImplementedError

    def imports(self, node: Node) -> Iterable[Import]:
        raise NotImplementedError

    def binding(self, node: Node) -> tuple[str, str]:
        """A variable, and its type or the function that makes it, if the code spells that out."""
        raise NotImplementedError

    def returned(self, node: Node) -> str:
        """The type that a definition says it returns."""
        return self.type_name(child(node, "return_type"))

    def receiver(self, node: Node) -> str:
        return self.dotted(node) or UNKNOWN

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def field(self, node: Node, name: str) -> str:
        return self.text(child(node, name))

    def dotted(self, node: Node | None) -> str:
        """Spells `a.b` or `a::b` as "a.b". Any other expression gives nothing."""
        if node is None or node.end_byte - node.start_byte > LONGEST_NAME:
            return ""
        text = self.text(node).replace("::", ".")
        return text if _DOTTED.fullmatch(text) else ""

    def type_name(self, node: Node | None) -> str:
        """Spells `&mut a::B<T>`, `*a.B[T]` or `: a.B<T>` as "a.B"."""
        if node is None or node.end_byte - node.start_byte > LONGEST_NAME:
            return ""
        text = self.text(node).lstrip(":&* \"'").removeprefix("mut ")
        if wrapped := _WRAPPED.fullmatch(text):
            text = wrapped[1] or wrapped[2] or ""
        if (text := text.removeprefix("dyn ")) == "Any" or text.startswith("[") or "[]" in text:
            return ""
        count = 1
        while count:
            text, count = _ARGUMENTS.subn("", text)
        text = text.rstrip("\"':").replace("::", ".")
        return text if _DOTTED.fullmatch(text) else ""

    def head_end(self, node: Node, *fields: str) -> int:
        return found.start_byte if (found := child(node, *fields)) else node.end_byte

    def comment_above(self, node: Node) -> str:
        """The comments that stand right above it, on lines of their own."""
        lines: list[str] = []
        row, above = node.start_point[0], node.prev_named_sibling
        while above is not None and above.end_point[0] >= row - 1 and len(lines) < MOST_COMMENTS:
            if above.type.endswith("comment"):
                start = above.start_byte
                if self.source[start - above.start_point[1] : start].strip():
                    break
                lines.append(self.text(above).rstrip())
            elif above.type not in ("attribute_item", "decorator"):
                break
            row, above = above.start_point[0], above.prev_named_sibling
        return _COMMENT_MARKS.sub("", "\n".join(reversed(lines)))
