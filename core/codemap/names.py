"""Resolves the names in a file when asked, so that an edit leaves no stale link."""

import re
import sqlite3
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from .lookup import Definition, select
from .modules import Modules

TYPES = ("class", "interface", "struct", "enum", "trait", "type")
VALUES = ("constant", "variable")
SUBMODULES = ("python", "rust")  # where `a.b` may be a module of its own

# Methods of each language's own types. `x.get()` says nothing about the project's one `get`.
PYTHON_TYPES = (str, bytes, list, dict, set, int, deque, StringIO, Path, re.Match)
USUAL_METHODS = {
    "python": """acquire cancel commit compile debug error exception execute findall finditer info
        put release result search send sub submit wait warning""",
    "javascript": """add addEventListener all append apply assign at bind call catch charAt clear
        close concat delete emit end endsWith entries error every exec fill filter finally find
        findIndex flat flatMap focus forEach from get has includes indexOf join json keys log map
        match next off on once parse pop push reduce reject remove replace resolve reverse send set
        shift slice some sort splice split startsWith substring test text then toFixed toJSON
        toLowerCase toString toUpperCase trim unshift values warn write""",
    "go": """Add Bytes Close Do Done Err Error Errorf Fatal Fatalf Get Len Load Lock Log Name Next
        Printf Read Reset RLock Run RUnlock Scan Set Store String Unlock Wait Write WriteString""",
    "rust": """add all and_then any as_bytes as_mut as_ref as_slice as_str borrow chars clear clone
        cmp collect contains contains_key count default drain entry eq expect extend filter find
        first flush fmt from get get_mut hash insert into into_iter is_empty is_none is_some iter
        iter_mut join keys last len lock map max min new next ok parse peek pop push push_str read
        remove replace send sort split starts_with sum take to_owned to_string to_vec trim unwrap
        unwrap_or values write write_all write_str""",
}
COMMON_METHODS = {family: frozenset(words.split()) for family, words in USUAL_METHODS.items()}
COMMON_METHODS["python"] |= {name for kind in PYTHON_TYPES for name in dir(kind)}


class Module(NamedTuple):
    origin: int  # the file that names it
    name: str


Thing = Definition | Module


class _File(NamedTuple):
    definitions: list[Definition]
    by_name: dict[str, list[Definition]]
    imports: dict[str, list[tuple[str, str]]]


class Resolver:
    """Finds the definitions that calls, base classes and imports mean."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self.modules = db, Modules(db)
        self.file = cache(self._file)
        self._files_of = cache(self.modules.files)
        self._methods = cache(self._methods_named)
        self._exports: dict[tuple[int, str], list[Thing]] = {}
        self._members: dict[tuple[int, int, str], list[Definition]] = {}

    def targets(
        self, file_id: int, caller: int, receiver: str, name: str
    ) -> tuple[list[Definition], bool]:
        """What a call may mean, and whether only its name says so."""
        try:
            found = self._targets(file_id, caller, receiver, name)
        except RecursionError:  # a chain of hundreds of re-exports or base classes
            return [], False
        by_name, family = found is None, self.modules.families[file_id]
        if found is None:
            found = [] if name in COMMON_METHODS[family] else self._methods(family, name)
        # Overloads, and versions for each platform in one file, are one definition to a reader.
        return [*{(d.file_id, d.owner, d.name): d for d in found}.values()], by_name

    def supertypes(self, whole: Definition) -> list[Definition]:
        """What it extends, embeds or implements. Rust says the last in blocks of their own."""
        beside = self.file(whole.file_id).definitions if whole.kind in TYPES else []
        impls = (d for d in beside if d.kind == "impl" and d.name == whole.name)
        with suppress(RecursionError):
            return [base for part in (whole, *impls) for base in self._bases(part)]
        return []

    def imported_files(self, file_id: int) -> set[int]:
        found: set[int] = set()
        has_submodules = self.modules.families[file_id] in SUBMODULES
        for module, name in chain(*self.file(file_id).imports.values()):
            inner = _below(Module(file_id, module), name)
            submodule = self._files_of(*inner) if name and has_submodules else []
            found.update(submodule or self._files_of(file_id, module))
        return found - {file_id}

    def _bases(self, definition: Definition) -> list[Definition]:
        file_id, inside, bases = definition.file_id, definition.inside, definition.bases.split()
        things = (
            thing for base in bases for thing in self._chain(file_id, inside, base.split("."))
        )
        return [base for base in _definitions(things) if base != definition]

    def _targets(
        self, file_id: int, caller: int, receiver: str, name: str
    ) -> list[Definition] | None:
        """None if the receiver's type is unknown."""
        if not receiver:
            return _definitions(self._visible(file_id, caller, name))
        if receiver in ("self", "super") and (owner := self._owner_around(file_id, caller)):
            types = _definitions(self._visible(file_id, caller, owner))
            if receiver == "super":
                types = [base for kind in types for base in self._bases(kind)]
            own = self.file(file_id).by_name.get(name, []) if receiver == "self" else []
            return [d for d in own if d.owner == owner] or _definitions(self._within(types, name))
        if receiver.startswith("."):
            return _definitions(self._chain(file_id, caller, [*receiver[1:].split("."), name]))
        if receiver.startswith(":"):
            things = self._chain(file_id, caller, receiver[1:].split("."))
            if types := [kind for d in _definitions(things) for kind in self._made_by(d)]:
                found = _definitions(self._within(types, name))
                if found or all(kind.kind != "type" for kind in types):  # an alias has no members
                    return found
            if things and not _definitions(things):
                return []  # a type from outside the project
        elif things := self._visible(file_id, caller, receiver.partition(".")[0]):
            for part in receiver.split(".")[1:]:
                if not any(d.kind in VALUES for d in _definitions(things)):
                    things = self._within(things, part)
            found = _definitions(self._within(things, name))
            if found or not any(d.kind in VALUES for d in _definitions(things)):
                return found
        return None

    def _made_by(self, maker: Definition) -> list[Definition]:
        """A type itself, or the one that a function returns."""
        made = [maker]
        if returned := maker.owner if maker.returns == "Self" else maker.returns:
            made = _definitions(self._chain(maker.file_id, maker.inside, returned.split(".")))
        return [d for d in made if d.kind in TYPES]

    def _owner_around(self, file_id: int, number: int) -> str:
        definitions = self.file(file_id).definitions
        while number >= 0 and not definitions[number].owner:
            if definitions[number].kind == "class":
                return definitions[number].name
            number = definitions[number].inside
        return definitions[number].owner if number >= 0 else ""

    def _chain(self, file_id: int, inside: int, path: list[str]) -> list[Thing]:
        things = self._visible(file_id, inside, path[0])
        if not things and len(path) > 1 and self.modules.families[file_id] == "rust":
            things = [Module(file_id, path[0])]
        for part in path[1:]:
            things = self._within(things, part)
        return things

    def _visible(self, file_id: int, inside: int, name: str) -> list[Thing]:
        """From the innermost definition outwards, then the imports."""
        file = self.file(file_id)
        own = [d for d in file.by_name.get(name, ()) if not d.owner]
        while own and inside >= 0:
            if near := [d for d in own if d.inside == inside]:
                return [*near]
            inside = file.definitions[inside].inside
        if found := self._exported(file_id, name):
            return found
        if self.modules.families[file_id] == "go":
            return [d for other in self.modules.package_of(file_id) for d in self._top(other, name)]
        return []

    def _top(self, file_id: int, name: str) -> list[Definition]:
        return [d for d in self.file(file_id).by_name.get(name, ()) if d.inside < 0 and not d.owner]

    def _exported(self, file_id: int, name: str) -> list[Thing]:
        if (file_id, name) not in self._exports:
            self._exports[file_id, name] = []  # imports can go in a circle
            own, imports = self._top(file_id, name), self.file(file_id).imports
            found: list[Thing] = [d for d in own if d.kind not in VALUES]
            for module, original in () if found else imports.get(name, ()):
                found += self._imported(Module(file_id, module), original)
            found = found or [*own]
            for module, _ in () if found else imports.get("*", ()):
                found += self._in_files(Module(file_id, module), name)
            self._exports[file_id, name] = found
        return self._exports[file_id, name]

    def _imported(self, module: Module, name: str) -> list[Thing]:
        """What comes from outside the tree is still something: it hides the project's names."""
        if name:
            return self._within([module], name) or [module]
        is_script = self.modules.families[module.origin] == "javascript"
        return [module, *(self._in_files(module, "default") if is_script else ())]  # require()

    def _in_files(self, module: Module, name: str) -> list[Thing]:
        files = self._files_of(*module)
        if self.modules.families[module.origin] == "go":
            return [d for file_id in files for d in self._top(file_id, name)]
        return [thing for file_id in files for thing in self._exported(file_id, name)]

    def _within(self, things: Iterable[Thing], name: str) -> list[Thing]:
        found: list[Thing] = []
        for thing in things:
            if isinstance(thing, Definition):
                found += self._member(thing, name)
            elif inner := self._in_files(thing, name):
                found += inner
            elif self.modules.families[thing.origin] in SUBMODULES:
                found.append(_below(thing, name))
        return found

    def _member(self, whole: Definition, name: str) -> list[Definition]:
        if (key := (whole.file_id, whole.number, name)) not in self._members:
            self._members[key] = []
            named = self.file(whole.file_id).by_name.get(name, ())
            found = [d for d in named if d.inside == whole.number or d.owner == whole.name]
            family = self.modules.families[whole.file_id]
            if not found and family in ("go", "rust"):  # their methods may be in any file
                methods = (d for d in self._methods(family, name) if d.owner == whole.name)
                found = [d for d in methods if whole in self._visible(d.file_id, -1, d.owner)]
            for base in () if found else self.supertypes(whole):
                found = found or self._member(base, name)
            self._members[key] = found
        return self._members[key]

    def _methods_named(self, family: str, name: str) -> list[Definition]:
        methods = select(self._db, "name = ? AND kind = 'method'", name)
        return [method for method in methods if self.modules.families[method.file_id] == family]

    def _file(self, file_id: int) -> _File:
        definitions = select(self._db, "file_id = ? ORDER BY number", file_id)
        file = _File(definitions, defaultdict(list), defaultdict(list))
        for definition in file.definitions:
            if definition.kind != "impl":
                file.by_name[definition.name].append(definition)
        query = "SELECT alias, module, name FROM imports WHERE file_id = ?"
        for alias, module, name in self._db.execute(query, (file_id,)):
            file.imports[alias].append((module, name))
        return file


def _below(module: Module, name: str) -> Module:
    return Module(module.origin, f"{module.name.removesuffix('.')}.{name}")


def _definitions(things: Iterable[Thing]) -> list[Definition]:
    return [thing for thing in things if isinstance(thing, Definition)]
