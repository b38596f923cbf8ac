"""Which files an import means, in each language's own way of naming them."""

import posixpath
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath

from ..repo.source_files import Alias, Package

FAMILIES = {"typescript": "javascript", "tsx": "javascript"}
SCRIPT_ENDING = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
SCRIPT_ALIAS = re.compile(r"^(?:[@~#]/?|\$(?=lib/))")
ENTRIES = ("", "src", "lib", "src/main")  # where a workspace package usually starts
CRATE_ROOTS = ("lib.rs", "main.rs")
PACKAGES = "SELECT * FROM packages ORDER BY length(name) DESC"
ALIASES = "SELECT * FROM aliases ORDER BY length(folder) DESC, rowid"


class Modules:
    def __init__(self, db: sqlite3.Connection) -> None:
        rows = db.execute("SELECT id, path, language FROM files").fetchall()
        self.paths: dict[int, str] = {file_id: path for file_id, path, _ in rows}
        self.families: dict[int, str] = {row[0]: FAMILIES.get(row[2], row[2]) for row in rows}
        self._taken = set(self.paths.values())
        self._packages = [*map(Package._make, db.execute(PACKAGES))]
        self._aliases = [*map(Alias._make, db.execute(ALIASES))]
        self._top = PurePath((db.execute("SELECT root FROM about").fetchone() or [""])[0]).name

    @cached_property
    def _files(self) -> dict[tuple[str, str], list[int]]:
        files = defaultdict(list)
        for file_id, path in self.paths.items():
            files[self.families[file_id], _key(self.families[file_id], path)].append(file_id)
        return dict(files)

    @cached_property
    def _by_last_part(self) -> dict[tuple[str, str], list[str]]:
        keys = defaultdict(list)
        for family, key in self._files:
            keys[family, posixpath.basename(key)].append(key)
        return dict(keys)

    def files(self, origin: int, module: str) -> list[int]:
        """The ids of the files that an import in `origin` means. None are outside the tree."""
        if not module:
            return [origin]
        family, path = self.families[origin], self.paths[origin]
        keys_of = {
            "python": self._python,
            "javascript": self._javascript,
            "go": self._go,
            "rust": self._rust,
        }
        keys = keys_of[family](path, module)
        found = [file_id for key in keys for file_id in self._files.get((family, key), ())]
        # Stubs only speak for a module that has no source.
        return [f for f in found if not self.paths[f].endswith((".pyi", ".d.ts"))] or found

    def package_of(self, origin: int) -> list[int]:
        return self._files["go", posixpath.dirname(self.paths[origin])]

    def _ending_in(self, family: str, tail: str) -> list[str]:
        keys = self._by_last_part.get((family, posixpath.basename(tail)), ())
        return [key for key in keys if f"/{key}".endswith(f"/{tail}")]

    def _in_packages(self, family: str, module: str) -> list[tuple[str, str]]:
        """The folders of the packages with the longest name that fits, and the rest of it."""
        own = (package for package in self._packages if package.family == family)
        fits = [package for package in own if f"{module}/".startswith(f"{package.name}/")]
        return [(p.folder, module[len(p.name) + 1 :]) for p in fits if p.name == fits[0].name]

    def _python(self, path: str, module: str) -> list[str]:
        tail = module.lstrip(".").replace(".", "/")
        if dots := len(module) - len(module.lstrip(".")):
            return [_join(path, *[".."] * dots, tail)]
        top, _, rest = tail.partition("/")
        if top == self._top and "__init__.py" in self._taken:
            return [rest]
        for folder, rest in self._in_packages("python", tail):
            if _join(folder, "__init__.py") in self._taken:  # it goes by its manifest's name
                return [_join(folder, rest)]
        # `import json` never means `app/json.py`, as long as `app` is a package.
        keys = self._ending_in("python", tail)
        inner = {key for key in keys if f"{key.removesuffix(tail)}__init__.py" in self._taken}
        return _nearest(path, [key for key in keys if key == tail or key not in inner])

    def _javascript(self, path: str, module: str) -> list[str]:
        if module.startswith("."):
            return [_join(path, "..", _bare(module))]
        for key in self._aliased(path, module):
            if ("javascript", key) in self._files:
                return [key]
        module = _bare(module)
        if packages := self._in_packages("javascript", module):
            keys = (_join(folder, entry, rest) for folder, rest in packages for entry in ENTRIES)
            return _nearest(path, [key for key in keys if ("javascript", key) in self._files])
        tail = SCRIPT_ALIAS.sub("", module)  # `@/cart` may be set up in a bundler's own code
        is_own = "/" in module or tail != module
        return _nearest(path, self._ending_in("javascript", tail)) if is_own else []

    def _aliased(self, path: str, module: str) -> Iterator[str]:
        """By the nearest tsconfig first."""
        for name, folder, target in self._aliases:
            head, star, tail = name.partition("*")
            fits = module.startswith(head) and module.endswith(tail) if star else module == name
            if fits and f"/{path}".startswith(f"/{folder}/" if folder else "/"):
                rest = module.removeprefix(head).removesuffix(tail)
                yield _join(_bare(target.replace("*", rest)))

    def _go(self, path: str, module: str) -> list[str]:
        if packages := self._in_packages("go", module):
            return _nearest(path, [_join(*package) for package in packages])
        if any(family == "go" for family, _, _ in self._packages):
            return []
        parts = module.split("/")
        tails = ("/".join(parts[start:]) for start in range(1, len(parts)))
        return next(([tail] for tail in tails if ("go", tail) in self._files), [])

    def _rust(self, path: str, module: str) -> list[str]:
        first, *rest = [".." if part == "super" else part for part in module.split(".")]
        here = _key("rust", path)
        crate = posixpath.dirname(path)
        while crate and not any(f"{crate}/{name}" in self._taken for name in CRATE_ROOTS):
            crate = posixpath.dirname(crate)
        if first in ("crate", "self", ".."):
            return [_join({"crate": crate, "self": here}.get(first, f"{here or '.'}/.."), *rest)]
        for start in (here, posixpath.dirname(path)):
            if ("rust", _join(start, first)) in self._files:
                return [_join(start, first, *rest)]
        return [_join(folder, "src", *rest) for folder, _ in self._in_packages("rust", first)]


def _join(*parts: str) -> str:
    joined = posixpath.normpath(posixpath.join(*parts))
    return "" if joined == "." else joined


def _bare(script: str) -> str:
    return SCRIPT_ENDING.sub("", script).removesuffix("/index")


def _key(family: str, path: str) -> str:
    """The path that an import spells: no ending, and a folder for the file that stands for it."""
    folder, name = posixpath.split(path)
    stem = SCRIPT_ENDING.sub("", name) if family == "javascript" else name.rpartition(".")[0]
    stands_for = {"python": ("__init__",), "javascript": ("index",), "rust": ("mod", "lib", "main")}
    return folder if family == "go" or stem in stands_for[family] else posixpath.join(folder, stem)


def _nearest(path: str, keys: list[str]) -> list[str]:
    """In a monorepo, each package has its own `utils`."""
    shared = {key: len(posixpath.commonprefix([path.split("/"), key.split("/")])) for key in keys}
    return [key for key, depth in shared.items() if depth == max(shared.values())]
