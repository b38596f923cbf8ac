"""One file's definitions, imports and calls. Only this and the readers need tree-sitter."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor, Tree

from ..redaction.redact import redact
from ..text.display import one_line, printable
from .languages.base import LONGEST_NAME, SELF, UNKNOWN, Found, Import, Reader
from .languages.go import Go
from .languages.javascript import JavaScript, Tsx, TypeScript
from .languages.python import Python
from .languages.rust import Rust

GRAMMARS: dict[str, tuple[type[Reader], str, str]] = {
    "python": (Python, "python", "language"),
    "javascript": (JavaScript, "javascript", "language"),
    "typescript": (TypeScript, "typescript", "language_typescript"),
    "tsx": (Tsx, "typescript", "language_tsx"),
    "go": (Go, "go", "language"),
    "rust": (Rust, "rust", "language"),
}
LONGEST_SIGNATURE = 300
LONGEST_DOC = 600
STEP_SECONDS = 3.0  # on broken code, each of a file's three steps can take quadratic time
CHUNK = 4096
DEEPEST = 400  # a query slows down with depth, and no code that people write goes so deep
OWNERS = ("class", "interface", "struct", "enum", "trait", "impl")
ROLES = ("definition", "imports", "binding", "call")


class Entry(NamedTuple):
    name: str
    kind: str
    owner: str
    inside: int
    line: int
    end_line: int
    signature: str
    doc: str
    bases: str
    returns: str


@dataclass
class Outline:
    """What one file defines, imports and calls.

    A call's receiver is "", "self", "super", "?", a dotted name, or ":" and a type or maker.
    """

    definitions: list[Entry] = field(default_factory=list)
    imports: set[Import] = field(default_factory=set)
    calls: dict[str, list[tuple[str, int, int]]] = field(default_factory=lambda: defaultdict(list))
    is_partial: bool = False


class _Scope(NamedTuple):
    end: int
    number: int
    types: dict[str, str]  # of its variables; "" where the code doesn't say


class _Timer:
    """In processor time, so that a busy machine doesn't cut files short."""

    def __init__(self) -> None:
        self._deadline, self.ran_out = time.thread_time() + STEP_SECONDS, False

    def is_up(self, _offset: int = 0) -> bool:
        self.ran_out = time.thread_time() > self._deadline
        return self.ran_out


def outline_of(source: bytes, language: str) -> Outline:
    """Parses a source file. Where it is broken or takes too long, the outline is partial."""
    grammar, query = _grammar(language)
    tree = _parse(grammar, source, parsing := _Timer())
    reader = GRAMMARS[language][0](source)
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(DEEPEST)
    captures = cursor.captures(tree.root_node, progress_callback=(querying := _Timer()).is_up)
    # In the order of the text, so that a stack says which definition each node stands in.
    nodes = [
        (node.start_byte, rank, -node.end_byte, node)
        for rank, role in enumerate(ROLES)
        for node in captures.get(role, ())
    ]
    nodes.sort(key=lambda item: item[:3])
    outline, reading = Outline(), _Timer()
    scopes = [_Scope(len(source) + 1, -1, {})]
    for count, (start, rank, _, node) in enumerate(nodes, 1):
        if not count % 64 and reading.is_up():
            break
        while scopes[-1].end <= start:
            scopes.pop()
        match ROLES[rank]:
            case "call":
                _add_call(outline, reader, node, scopes)
            case "binding":
                variable, type_name = reader.binding(node)
                if variable and variable != SELF:
                    scopes[-1].types[variable] = type_name
            case "imports":
                outline.imports.update(
                    (alias, printable(redact(module)), name)
                    for alias, module, name in reader.imports(node)
                    if alias and len(alias + module + name) < 3 * LONGEST_NAME
                )
            case _ if (found := reader.definition(node)) and 0 < len(found.name) <= LONGEST_NAME:
                entry = _entry(found, node, reader, outline.definitions, scopes[-1].number)
                scopes.append(_Scope(node.end_byte, len(outline.definitions), {}))
                outline.definitions.append(entry)
    was_cut = parsing.ran_out or querying.ran_out or reading.ran_out
    outline.is_partial = was_cut or tree.root_node.has_error
    return outline


@cache
def _grammar(language: str) -> tuple[Language, Query]:
    reader, package, function = GRAMMARS[language]
    grammar = Language(getattr(import_module(f"tree_sitter_{package}"), function)())
    return grammar, Query(grammar, reader.QUERY)


def _parse(grammar: Language, source: bytes, timer: _Timer) -> Tree:
    """When time runs out, the parser is told that the file ends there."""
    end = len(source)

    def read(offset: int, _point: object) -> bytes:
        nonlocal end
        if timer.is_up():
            end = min(end, offset)
        return source[offset : min(end, offset + CHUNK)]

    return Parser(grammar).parse(read)


def _add_call(outline: Outline, reader: Reader, node: Node, scopes: list[_Scope]) -> None:
    target, called = reader.call(node)
    if called is None or not 0 < len(name := reader.text(called)) <= LONGEST_NAME:
        return
    receiver = reader.receiver(target) if target else ""
    variable = receiver.partition(".")[0] if target else name
    for scope in scopes[:0:-1]:
        if variable in scope.types:  # a local variable hides whatever else has its name
            if not target:
                return
            known = scope.types[variable] if variable == receiver else ""
            receiver = f":{known}" if known else UNKNOWN
            break
    else:
        if known := scopes[0].types.get(receiver, ""):
            receiver = f":{known}"
    outline.calls[name].append((receiver, scopes[-1].number, called.start_point[0] + 1))


def _entry(found: Found, node: Node, reader: Reader, earlier: list[Entry], inside: int) -> Entry:
    kind, owner = found.kind, found.owner
    if inside >= 0 and not owner:
        around = earlier[inside]
        is_object = kind == "method" and around.kind in ("constant", "variable")
        if around.kind in OWNERS or is_object:
            kind, owner = "method" if kind == "function" else kind, around.name
    head = reader.source[node.start_byte : found.head_end].decode(errors="replace")
    signature = _cleaned(head.rstrip(" \t\r\n;").removesuffix("="), LONGEST_SIGNATURE)
    signature = signature.replace("( ", "(").replace(", )", ")").replace(" )", ")")
    doc, bases = _cleaned(found.doc, LONGEST_DOC), " ".join(filter(None, found.bases))
    row, column = node.end_point
    lines = node.start_point[0] + 1, row + bool(column)
    returns = reader.returned(node)
    return Entry(found.name, kind, owner, inside, *lines, signature, doc, bases, returns)


def _cleaned(text: str, limit: int) -> str:
    """Redacted while it is whole, since half of a secret can't be recognised."""
    return text and printable(one_line(redact(text), limit))
