"""What is read from each language, and which definition each call is tied to."""

import pytest

from codebases import mapped
from memtui.core.codemap import queries
from memtui.core.codemap.names import Resolver

PYTHON = {
    "src/shop/__init__.py": "from .cart import Cart\n",
    "src/shop/json.py": "def dumps(): pass\n",
    "src/shop/base.py": """
        class Base:
            def save(self): pass
            def get(self): pass
            def audit(self): pass
        def helper(): pass
    """,
    "src/shop/other.py": "def helper(): pass\nclass Order:\n    def save(self): pass\n",
    "src/shop/cart.py": '''
        import json
        from . import other
        from .base import Base, helper as aid
        LIMIT = 3
        class Cart(Base):
            """A basket."""
            @aid
            async def total(
                self, tax: int = 0,
            ) -> int:  # a comment
                """Adds it up."""
                self.save()
                other.helper()
                json.dumps()
            def get(self):
                return super().get()
    ''',
    "tests/test_it.py": """
        import shop.other
        from threading import Thread
        from shop import Cart
        from shop.base import *
        def typed(order: shop.other.Order | None):
            order.save()
        def made():
            cart = Cart()
            cart.save()
        def untyped(thing, helper):
            thing.save(), thing.audit(), thing.get(), helper()
        def foreign(thing: Thread):
            thing.audit()
        def starred():
            return [*helper()]
    """,
}
SCRIPTS = {
    "packages/ui/package.json": '{"name": "@acme/ui"}',
    "packages/ui/src/index.ts": 'export * from "./money"; export {default as Button} from "./b"',
    "packages/ui/src/b.jsx": "export default function Plain() { return <div/> }",
    "packages/ui/src/money.ts": """
        /** Formats
         * cents. */
        export const format = (cents: number): string => "";
        export interface Priced<T> { price(): number }
        export abstract class Base { protected save() {} }
    """,
    "apps/web/src/util.ts": "export function format() {}",
    "apps/admin/src/util.ts": "export function format() {}",
    "apps/web/src/page.tsx": """
        import { Button, format as money, Base, Priced } from "@acme/ui";
        import * as util from "@/util";
        import { format } from "date-fns";
        export class Page extends Base implements Priced<number> {
          render = () => { this.save(); money(1); util.format(); format(); return <Button/> }
        }
    """,
    "tools/lib.js": "function run() {}\nmodule.exports = run;\nexports.stop = function () {};",
    "tools/main.js": """
        const go = require("./lib.js");
        const { stop: halt } = require("./lib");
        function main() { [1].map(() => go()); halt(); }
    """,
}
GO = {
    "go.mod": "module example.com/shop\n",
    "cart/cart.go": """
        package cart
        // Cart holds items.
        type Cart struct { *Base; n int }
        const Limit = 3
        func New() *Cart { return nil }
        // Total adds up.
        func (c *Cart) Total() int { c.Save(); return round() }
    """,
    "cart/base.go": "package cart\ntype Base struct{}\nfunc (b Base) Save() {}\nfunc round() {}\n",
    "order/order.go": "package order\ntype O struct{}\nfunc (o O) Save() {}\nfunc New() {}\n",
    "main.go": """
        package main
        import ("errors"; "example.com/shop/cart")
        func main() { c := cart.New(); c.Total(); c.Save(); errors.New("") }
    """,
}
RUST = {
    "money/Cargo.toml": '[package]\nname = "shop-money"\n',
    "money/src/lib.rs": "pub fn round() {}\n",
    "app/src/cart/mod.rs": """
        /// A basket.
        #[derive(Debug)]
        pub struct Cart { n: u8 }
        pub trait Saved { fn save(&self) {} }
        impl Saved for Cart {}
        impl Cart {
            pub fn new() -> Self { Self::check(); shop_money::round() }
            fn check() { super::log() }
        }
        pub fn total() {}
        mod tests { use super::*; fn adds() { assert_eq!(total(), 1) } }
    """,
    "app/src/order.rs": "pub struct Order;\nimpl Order { pub fn new() {} fn save(&self) {} }\n",
    "app/src/main.rs": """
        mod cart;
        use crate::cart::{self as basket, Cart};
        fn log() {}
        fn main() { let c = Cart::new(); c.save(); basket::total(); Vec::new(); }
    """,
}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            PYTHON,
            {
                "Cart": {"base.py helper"},
                "Cart.total": {"base.py Base.save", "other.py helper"},
                "Cart.get": {"base.py Base.get"},
                "typed": {"other.py Order.save"},
                "made": {"cart.py Cart", "base.py Base.save"},
                "untyped": {"base.py Base.audit"},
                "starred": {"base.py helper"},
            },
        ),
        (
            SCRIPTS,
            {
                "Page.render": {
                    *("money.ts Base.save", "money.ts format", "util.ts format", "b.jsx Plain")
                },
                "main": {"lib.js run", "lib.js stop"},
            },
        ),
        (
            GO,
            {
                "Cart.Total": {"base.go Base.Save", "base.go round"},
                "main": {"cart.go New", "cart.go Cart.Total", "base.go Base.Save"},
            },
        ),
        (
            RUST,
            {
                "Cart.new": {"mod.rs Cart.check", "lib.rs round"},
                "Cart.check": {"main.rs log"},
                "adds": {"mod.rs total"},
                "main": {"mod.rs Cart.new", "mod.rs Saved.save", "mod.rs total"},
            },
        ),
    ],
    ids=["python", "scripts", "go", "rust"],
)
def test_calls_are_resolved_only_where_the_code_says_which(store, tmp_path, files, expected):
    found = {}
    with mapped(store, tmp_path / "repo", files) as db:
        for site in queries.call_sites(db, Resolver(db)):
            if len(site.targets) == 1:
                (target,) = site.targets
                place = target.path.rpartition("/")[2]
                found.setdefault(site.full_name, set()).add(f"{place} {target.full_name}")
        assert queries.state(db).partial == 0
    assert found == expected


def test_definitions_have_their_lines_signature_doc_and_bases(store, tmp_path):
    def described(name, ending):
        (d,) = (d for d in queries.named(db, name) if d.path.endswith(ending))
        return d.kind, d.line, d.end_line, d.signature, d.doc, d.bases

    with mapped(store, tmp_path / "repo", PYTHON | SCRIPTS | GO | RUST) as db:
        total = "async def total(self, tax: int = 0) -> int"
        assert described("Cart.total", "py") == ("method", 8, 14, total, "Adds it up.", "")
        assert described("Cart", "py") == ("class", 5, 16, "class Cart(Base)", "A basket.", "Base")
        assert described("LIMIT", "py") == ("constant", 4, 4, "LIMIT", "", "")
        arrow = "format = (cents: number): string =>"
        assert described("money.format", "ts") == ("function", 3, 3, arrow, "Formats cents.", "")
        assert described("Page", "tsx")[5] == "Base Priced"
        assert described("Cart", "go")[3:] == ("Cart struct", "Cart holds items.", "Base")
        assert described("Total", "go")[3:5] == ("func (c *Cart) Total() int", "Total adds up.")
        assert described("Cart", "rs") == ("struct", 3, 3, "pub struct Cart", "A basket.", "")


def test_callers_follow_aliases_and_leave_out_what_may_be_another(store, tmp_path):
    def calls(name):
        found = queries.callers(db, name)
        return [site.name for site in found.sites], found.unsure

    with mapped(store, tmp_path / "repo", PYTHON | SCRIPTS) as db:
        assert calls("Plain") == (["render"], 0)
        assert calls("run") == (["main"], 0)
        assert calls("Order.save") == (["typed"], 1)
        assert calls("save") == (["render", "total", "typed", "made", "untyped"], 0)
        assert calls("web/src/util.ts:format") == (["render"], 1)
        assert calls("admin/src/util.ts:format") == ([], 1)


def test_circles_of_imports_and_bases_end(store, tmp_path):
    files = {
        "a.py": "from b import *\nfrom b import f, B\nclass A(B):\n    def m(self): f(), self.n()",
        "b.py": "from a import *\nfrom a import f, A\nclass B(A): pass",
    }
    with mapped(store, tmp_path / "repo", files) as db:
        assert [site.targets for site in queries.call_sites(db, Resolver(db))] == [[], []]


def targets(db):
    sites = queries.call_sites(db, Resolver(db))
    return {site.name: [f"{d.path} {d.name}" for d in site.targets] for site in sites}


def test_a_tsconfigs_paths_and_base_are_followed_and_the_nearest_wins(store, tmp_path):
    defined = "export function f() {}"
    files = {
        "tsconfig.base.json": """{"compilerOptions": {"paths": {  // for every package
            "@shop/*": ["missing/*", "libs/*/src"], "@shop/db": ["./store/index.ts"],
            "@/*": ["store/*"],
        }}}""",
        "web/tsconfig.json": '{"compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["in/*"]}}}',
        "other/tsconfig.json": '{"compilerOptions": {"paths": {"x": [1]}, "baseUrl": {}}}',
        **dict.fromkeys(("libs/ui/src/index.ts", "libs/db/src/index.ts"), defined),
        **dict.fromkeys(("store/index.ts", "store/a.ts", "web/src/in/a.ts"), defined),
        "web/src/config.ts": defined,
        "website/main.ts": 'import {f} from "config"; function outside() { f() }',
        "web/src/main.ts": """
            import {f as a} from "@shop/ui"; function starred() { a() }
            import {f as b} from "@shop/db"; function exact() { b() }
            import {f as c} from "@/a.js"; function nearest() { c() }
            import {f as d} from "config"; function based() { d() }
            import {f as e} from "react"; function foreign() { e() }
        """,
    }
    with mapped(store, tmp_path / "repo", files) as db:
        assert targets(db) == {
            "starred": ["libs/ui/src/index.ts f"],
            "exact": ["store/index.ts f"],
            "nearest": ["web/src/in/a.ts f"],
            "based": ["web/src/config.ts f"],
            "foreign": [],
            "outside": [],
        }


def test_any_local_name_hides_a_function(store, tmp_path):
    source = """
        def go(): pass
        def optional(go=None): go()
        def looped(all):
            for _, go in all: go()
        def entered(lock):
            with lock as go: go()
        def plain(other=go): go()
    """
    with mapped(store, tmp_path / "repo", {"a.py": source}) as db:
        assert targets(db) == {"plain": ["a.py go"]}


def test_a_default_export_needs_no_name(store, tmp_path):
    files = {
        "a.ts": "function help() {}\nexport default async function () { help() }",
        "b.js": 'import load from "./a"; function main() { load() }',
    }
    with mapped(store, tmp_path / "repo", files) as db:
        assert targets(db) == {"default": ["a.ts help"], "main": ["a.ts default"]}
