"""Reads Python."""

from collections.abc import Iterator

from tree_sitter import Node

from .base import SELF, SUPER, UNKNOWN, Found, Import, Reader, child


class Python(Reader):
    QUERY = """
        [(function_definition) (class_definition) (type_alias_statement)] @definition
        (module (expression_statement (assignment left: (identifier)) @definition))
        (call) @call
        (decorator [(identifier) (attribute)] @call)
        [(import_statement) (import_from_statement)] @imports
        [(assignment) (typed_parameter) (typed_default_parameter)] @binding
        (parameters [(identifier) @binding (default_parameter name: (identifier) @binding)])
        (for_statement left: [(identifier) @binding (pattern_list (identifier) @binding)])
        (as_pattern_target (identifier) @binding)
    """

    def definition(self, node: Node) -> Found | None:
        if node.type == "assignment":
            name = self.field(node, "left")
            kind = "constant" if name.isupper() else "variable"
            return Found(name, kind, self.head_end(node, "right"))
        if node.type == "type_alias_statement":
            return Found(self.type_name(child(node, "left")), "type", node.end_byte)
        name, body = self.field(node, "name"), child(node, "body")
        colon = body.prev_sibling if body else None
        while colon and colon.type == "comment":
            colon = colon.prev_sibling
        end, doc = colon.start_byte if colon else node.end_byte, self._docstring(body)
        if node.type == "function_definition":
            return Found(name, "function", end, doc)
        bases = child(node, "superclasses")
        named = map(self.type_name, bases.named_children) if bases else ()
        return Found(name, "class", end, doc, named)

    def _docstring(self, body: Node | None) -> str:
        first = body.named_child(0) if body and body.named_child_count else None
        string = first.child(0) if first and first.type == "expression_statement" else None
        if string is None or string.type != "string":
            return ""
        return "".join(self.text(part) for part in string.children[1:-1])

    def call(self, node: Node) -> tuple[Node | None, Node | None]:
        called = child(node, "function") or node
        if called.type == "list_splat":  # how the grammar reads `[*f(x)]`
            called = called.named_children[0]
        if called.type == "attribute":
            return child(called, "object"), child(called, "attribute")
        return None, called if called.type == "identifier" else None

    def receiver(self, node: Node) -> str:
        if node.type == "call":
            made = self.dotted(child(node, "function"))
            return SUPER if made == "super" else f":{made}" if made else UNKNOWN
        if node.type == "list_splat":
            node = node.named_children[0]
        name = self.dotted(node)
        return SELF if name == "cls" else name or UNKNOWN

    def binding(self, node: Node) -> tuple[str, str]:
        if node.type == "identifier":
            return self.text(node), ""
        variable = self.dotted(node.child(0))
        if declared := child(node, "type"):
            return variable, self.type_name(declared)
        value = child(node, "right")
        return variable, self.dotted(child(value, "function"))

    def imports(self, node: Node) -> Iterator[Import]:
        module = self.field(node, "module_name")
        if node.children[-1].type == "wildcard_import":
            yield "*", module, ""
        for item in node.children_by_field_name("name"):
            alias, name = self.field(item, "alias"), self.field(item, "name") or self.text(item)
            if module:
                yield alias or name, module, name
            else:
                top = name.partition(".")[0]
                yield (alias, name, "") if alias else (top, top, "")
