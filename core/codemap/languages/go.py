"""Reads Go."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from .base import Found, Import, Reader, child

KINDS = {"struct_type": "struct", "interface_type": "interface"}
VERSION = re.compile(r"[/.]v\d+$")


class Go(Reader):
    QUERY = """
        [(function_declaration) (method_declaration) (type_spec) (type_alias)] @definition
        (type_spec (interface_type (method_elem) @definition))
        (source_file (const_declaration (const_spec name: (identifier) @definition)))
        (source_file (var_declaration (var_spec name: (identifier) @definition)))
        (source_file (var_declaration (var_spec_list (var_spec name: (identifier) @definition))))
        (call_expression) @call
        (import_spec) @imports
        [(parameter_declaration) (var_spec) (short_var_declaration)] @binding
    """

    def definition(self, node: Node) -> Found | None:
        if node.type == "identifier" and (spec := node.parent):
            kind = "constant" if spec.type == "const_spec" else "variable"
            return Found(self.text(node), kind, node.end_byte, self._doc(spec))
        name, doc = self.field(node, "name"), self._doc(node)
        if shape := child(node, "type"):
            if kind := KINDS.get(shape.type, ""):
                return Found(name, kind, shape.children[0].end_byte, doc, self._embedded(shape))
            return Found(name, "type", node.end_byte, doc)
        receiver = child(node, "receiver")
        owners = [self.binding(part)[1] for part in receiver.named_children] if receiver else []
        owner = "".join(owners[:1])
        kind = "method" if owner else "function"
        return Found(name, kind, self.head_end(node, "body"), doc, owner=owner)

    def _doc(self, node: Node) -> str:
        """One that is declared alone has its comment above the keyword."""
        parent = node.parent
        if parent and parent.type.endswith("_declaration") and parent.named_child_count == 1:
            node = parent
        return self.comment_above(node)

    def _embedded(self, shape: Node) -> Iterator[str]:
        for part in shape.named_children:
            if part.type == "type_elem":
                yield self.type_name(part)
            elif part.type == "field_declaration_list":
                for field in part.named_children:
                    if not child(field, "name"):
                        yield self.type_name(child(field, "type"))

    def returned(self, node: Node) -> str:
        result = child(node, "result")
        if result and result.type == "parameter_list" and result.named_child_count:
            result = result.named_children[0].child_by_field_name("type")  # (*Cart, error)
        return self.type_name(result)

    def call(self, node: Node) -> tuple[Node | None, Node | None]:
        called = child(node, "function")
        if called and called.type == "index_expression":  # F[int]()
            called = child(called, "operand")
        if called and called.type == "selector_expression":
            return child(called, "operand"), child(called, "field")
        return None, called if called and called.type == "identifier" else None

    def binding(self, node: Node) -> tuple[str, str]:
        if node.type != "short_var_declaration":
            return self.field(node, "name"), self.type_name(child(node, "type"))
        left, right = child(node, "left"), child(node, "right")
        value = right and right.child(0)
        value = child(value, "operand") or value  # &T{}
        return self.dotted(left and left.child(0)), self.type_name(child(value, "type", "function"))

    def imports(self, node: Node) -> Iterator[Import]:
        module, alias = self.field(node, "path")[1:-1], self.field(node, "name")
        usual = VERSION.sub("", module).rpartition("/")[2]
        yield "*" if alias == "." else alias or usual, module, ""
