"""Reads JavaScript and TypeScript, each with or without JSX."""

from collections.abc import Iterator

from tree_sitter import Node

from .base import SELF, UNKNOWN, Found, Import, Reader, child

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
KINDS = {
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "type_alias_declaration": "type",
    "internal_module": "module",
    "method_definition": "method",
    "method_signature": "method",
    "abstract_method_signature": "method",
}
WRAPPERS = {
    "export_statement",
    "lexical_declaration",
    "variable_declaration",
    "expression_statement",
}
_FUNCTION = "[(arrow_function) (function_expression) (generator_function)]"
SHARED = f"""
    [(function_declaration) (generator_function_declaration) (class_declaration)
        (method_definition)] @definition
    (pair value: {_FUNCTION}) @definition
    (assignment_expression right: {_FUNCTION}) @definition
    (assignment_expression right: [(function_expression name: (_)) (class name: (_))] @imports)
    (export_statement value: {_FUNCTION}) @definition
    (variable_declarator) @definition @binding
    [(call_expression) (new_expression)] @call
    [(import_statement) (export_statement)] @imports
    (variable_declarator value: (call_expression arguments: (arguments . (string) .))) @imports
    (assignment_expression left: (member_expression) right: (identifier)) @imports
"""
JSX = "[(jsx_opening_element) (jsx_self_closing_element)] @call"
TYPES = f"""
    [(abstract_class_declaration) (interface_declaration) (enum_declaration) (internal_module)
        (type_alias_declaration) (abstract_method_signature)] @definition
    (interface_body (method_signature) @definition)
    (ambient_declaration (function_signature) @definition)
    (public_field_definition value: {_FUNCTION}) @definition
    [(required_parameter) (optional_parameter)] @binding
"""


class JavaScript(Reader):
    QUERY = f"""{SHARED} {JSX} (field_definition value: {_FUNCTION}) @definition
        (formal_parameters (identifier) @binding)
        (assignment_expression right: (class name: (_)) @definition)"""

    def definition(self, node: Node) -> Found | None:
        outer = node
        while (parent := outer.parent) and parent.type in WRAPPERS:
            outer = parent
        value = child(node, "value", "right")
        if value is None and node.type != "variable_declarator":
            kind = "class" if node.type == "class" else KINDS.get(node.type, "function")
            name, end = self.dotted(child(node, "name")), self.head_end(node, "body")
            return Found(name, kind, end, self.comment_above(outer), self._bases(node))
        if node.type == "type_alias_declaration":
            end = self.head_end(node, "value")
            return Found(self.field(node, "name"), "type", end, self.comment_above(outer))
        return self._assigned(node, value, outer)

    def _assigned(self, node: Node, value: Node | None, outer: Node) -> Found | None:
        """`const f = () => …`, `f: () => …`, `A.prototype.f = function …`, or a variable."""
        place = child(node, "name", "property", "key", "left")
        before, _, name = self.dotted(place).rpartition(".")
        if node.type == "export_statement":  # `export default () => …`
            name = "default"
        if value and (value.type in FUNCTIONS or value.type == "class"):
            owner = before.removesuffix(".prototype") if before.endswith(".prototype") else ""
            if (before, name) == ("module", "exports"):
                name = self.field(value, "name") or "default"
            kind = "class" if value.type == "class" else "function"
            kind = "method" if owner or node.type == "pair" else kind
            end = self.head_end(value, "body")
            return Found(name, kind, end, self.comment_above(outer), self._bases(value), owner)
        if not (outer.parent and outer.parent.type == "program") or self._required(value):
            return None
        is_constant = node.parent and self.field(node.parent, "kind") == "const"
        kind = "constant" if is_constant else "variable"
        return Found(name, kind, self.head_end(node, "value"), self.comment_above(outer))

    def _bases(self, node: Node) -> Iterator[str]:
        for item in node.named_children:
            if item.type in ("class_heritage", "extends_type_clause"):
                for part in item.named_children:
                    is_clause = part.type.endswith("_clause")
                    yield from map(self.type_name, part.named_children if is_clause else [part])

    def call(self, node: Node) -> tuple[Node | None, Node | None]:
        called = child(node, "function", "constructor")
        if called is None:
            called = child(node, "name")
            if called is None or (called.type == "identifier" and self.text(called)[:1].islower()):
                return None, None  # <div> is no component
        if called.type in ("await_expression", "non_null_expression"):  # `await f<T>()`, `f!()`
            called = called.named_children[0]
        if called.type == "member_expression":
            return child(called, "object"), child(called, "property")
        return None, called if called.type == "identifier" else None

    def receiver(self, node: Node) -> str:
        if node.type == "new_expression":
            return f":{self.dotted(child(node, 'constructor'))}"
        return SELF if node.type == "this" else self.dotted(node) or UNKNOWN

    def binding(self, node: Node) -> tuple[str, str]:
        if node.type == "identifier":
            return self.text(node), ""
        value = child(node, "value")
        if value and (value.type in FUNCTIONS or value.type == "class" or self._required(value)):
            return "", ""
        variable = child(node, "name", "pattern")
        made = child(value, "constructor", "function")
        return self.dotted(variable), self.type_name(child(node, "type") or made)

    def _required(self, value: Node | None) -> str:
        if value and self.dotted(child(value, "function")) == "require":
            return self.field(value, "arguments").strip("()'\"` \n")
        return ""

    def imports(self, node: Node) -> Iterator[Import]:
        module = self.field(node, "source")[1:-1]
        if node.type == "variable_declarator":
            yield from self._requires(node)
        elif node.type in ("import_statement", "export_statement"):
            yield from self._clauses(node, module)
            if any(item.type == "default" for item in node.children):
                declared = child(node, "declaration")
                name = declared and self.field(declared, "name")
                if name := name or self.dotted(child(node, "value")):
                    yield "default", "", name
        elif assignment := node if node.type == "assignment_expression" else node.parent:
            before, _, alias = self.field(assignment, "left").rpartition(".")
            name = self.field(node, "name") or self.field(node, "right")
            if (before, alias) == ("module", "exports"):
                yield "default", "", name
            elif before in ("exports", "module.exports") and alias != name:
                yield alias, "", name

    def _clauses(self, node: Node, module: str) -> Iterator[Import]:
        for item in node.children:
            match item.type:
                case "import_clause" | "named_imports" | "export_clause":
                    yield from self._clauses(item, module)
                case "import_specifier" | "export_specifier":
                    name, alias = self.field(item, "name"), self.field(item, "alias")
                    if module or alias:
                        yield alias or name, module, name
                case "namespace_import" | "namespace_export":
                    yield self.text(item.children[-1]), module, ""
                case "identifier" if module:
                    yield self.text(item), module, "default"
                case "*" if module:
                    yield "*", module, ""

    def _requires(self, node: Node) -> Iterator[Import]:
        target = child(node, "name")
        if not (target and (module := self._required(child(node, "value")))):
            return
        if target.type == "identifier":
            yield self.text(target), module, ""
        for part in target.named_children:
            name = self.dotted(child(part, "key") or part)
            yield self.dotted(child(part, "value")) or name, module, name


class TypeScript(JavaScript):
    QUERY = SHARED + TYPES


class Tsx(JavaScript):
    QUERY = SHARED + TYPES + JSX
