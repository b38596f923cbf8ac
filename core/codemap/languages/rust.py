"""Reads Rust. Its paths are kept with dots, as `crate.cart.total`."""

from collections.abc import Iterator

from tree_sitter import Node

from .base import SELF, UNKNOWN, Found, Import, Reader, child

KINDS = {
    "function_item": "function",
    "function_signature_item": "function",
    "struct_item": "struct",
    "union_item": "struct",
    "enum_item": "enum",
    "trait_item": "trait",
    "type_item": "type",
    "const_item": "constant",
    "static_item": "variable",
    "macro_definition": "macro",
    "mod_item": "module",
}
DEEPEST_USE = 20


class Rust(Reader):
    QUERY = f"""
        [{" ".join(f"({kind})" for kind in KINDS)} (impl_item)] @definition
        [(call_expression) (macro_invocation)] @call
        (token_tree (identifier) @call . (token_tree . "("))
        (use_declaration) @imports
        [(parameter) (let_declaration)] @binding
    """

    def definition(self, node: Node) -> Found | None:
        end, doc = self.head_end(node, "body", "value"), self.comment_above(node)
        if node.type == "impl_item":
            trait = self.type_name(child(node, "trait"))
            owner = self.type_name(child(node, "type")).rpartition(".")[2]
            return Found(owner, "impl", end, doc, [trait])
        name = child(node, "name")
        if name is None or (node.type == "mod_item" and end == node.end_byte):
            return None  # `mod cart;` only points to a file
        bounds = child(node, "bounds")
        bases = map(self.type_name, bounds.named_children) if bounds else ()
        end = name.end_byte if node.type == "macro_definition" else end
        return Found(self.text(name), KINDS[node.type], end, doc, bases)

    def call(self, node: Node) -> tuple[Node | None, Node | None]:
        if node.type == "identifier":  # among a macro's arguments, which are only tokens
            around = node.parent
            while around and around.type == "token_tree":
                around = around.parent
            if around and around.type == "attribute":  # #[cfg(not(test))]
                return None, None
            link = node.prev_sibling
            if link and link.type in (".", "::"):
                return link.prev_sibling or link, node
            return None, None if link and link.type == "fn" else node
        called = child(node, "function", "macro")
        if called and called.type == "generic_function":
            called = child(called, "function")
        if called and called.type == "field_expression":
            return child(called, "value"), child(called, "field")
        if called and called.type == "scoped_identifier":
            return child(called, "path"), child(called, "name")
        return None, called if called and called.type == "identifier" else None

    def receiver(self, node: Node) -> str:
        """A path starts with a dot, which tells `cart::total()` from `cart.total()`."""
        if not self.source.startswith(b"::", node.end_byte):
            return self.dotted(node) or UNKNOWN
        path = self.type_name(node)
        return SELF if path == "Self" else f".{path}" if path else UNKNOWN

    def binding(self, node: Node) -> tuple[str, str]:
        variable = self.dotted(child(node, "pattern"))
        if declared := child(node, "type"):
            return variable, self.type_name(declared)
        value = child(node, "value")
        if value and value.type == "struct_expression":
            return variable, self.type_name(child(value, "name"))
        called = self.dotted(child(value, "function"))
        made, _, maker = called.rpartition(".")
        return variable, made if maker in ("new", "default") else called

    def imports(self, node: Node) -> Iterator[Import]:
        return self._used(child(node, "argument"), [])

    def _used(self, node: Node | None, before: list[str]) -> Iterator[Import]:
        if node is None or len(before) > DEEPEST_USE:
            return
        path = self.dotted(child(node, "path"))
        if node.type == "scoped_use_list":
            yield from self._used(child(node, "list"), [*before, path])
        elif node.type == "use_list":
            for part in node.named_children:
                yield from self._used(part, [*before, ""])
        elif node.type == "use_wildcard":
            yield "*", ".".join(filter(None, [*before, self.dotted(node.child(0))])), ""
        elif last := path if node.type == "use_as_clause" else self.dotted(node):
            whole = ".".join(filter(None, [*before, last])).removesuffix(".self")
            module, _, name = whole.rpartition(".")
            yield self.field(node, "alias") or name, module or name, name if module else ""
