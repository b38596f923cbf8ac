"""Links facts to the checkout: finds the names in each, and where they are or that they went."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from .. import clock
from ..capture.clean import safe_text
from ..codemap.lookup import Definition, definitions_named, split_name
from ..files import write_atomically
from ..repo.tree import Renames, Tree, leads_to
from ..stack.declared import Declaration, Declared, declared, normal
from ..store.database import Store
from ..store.links import (
    NEVER_SEEN,
    PATHS,
    Link,
    Target,
    lines_of_files,
    linkable_facts,
    replace_links,
    stored_links,
)
from ..store.tombstones import Tombstones

LONGEST_READ = 1000
TOKEN = re.compile(r"[\w@.*][\w@./\\*+-]*(?:::?\w[\w-]*)*", re.ASCII)
# In other scripts, or with a route such as [id].tsx in it.
WIDE_PATH = re.compile(r"(?<![\w.-])[\w.-]*(?:/[\w.\[\]$*-]*)+")
QUOTED = re.compile(r"`([^`]+)`")
FILE_NAME = re.compile(r".*\.[A-Za-z]\w*|\w+file|[A-Z]{5,}")
IDENTIFIER = re.compile(r"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*")
LIKE_CODE = re.compile(r"_|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|\w\w(?:\.|::)\w\w")
RUNNER = re.compile(
    r"\b(?:(npm|pnpm|yarn|bun|composer)(?: run(?:-script)?)?|(uv|poetry|pdm|hatch|pipenv) run"
    # Everyday words, so only where a command can stand.
    r"|(?:^|(?<=`)|(?<=[rR]un )|(?<=running )|(?<=[uU]se )|(?<=with )|(?<=via )|(?<=is ))"
    r"(make|just|task)) $"
)
SYSTEMS = {"composer": "php", **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "node")}
# The word beside a plain one that says what it is.
NOUNS = {
    **dict.fromkeys(("folder", "directory", "dir"), Target.FOLDER),
    **dict.fromkeys(("script", "target", "recipe"), Target.SCRIPT),
    **dict.fromkeys(("package", "library", "crate", "gem", "dependency"), Target.PACKAGE),
    **dict.fromkeys(("class", "function", "method", "struct", "trait", "enum"), Target.SYMBOL),
}
BEFORE_A_PACKAGE = re.compile(
    r"\b(?:us(?:e|es|ing)|with|via|through|prefers?|chose|install|import|pin|depends? on"
    r"|(?:switched|moved|migrated) to|instead of) $",
    re.IGNORECASE,
)
DEMANDS = re.compile(r"\b(?:without|unless|until|except|outside|other than|before)\b", re.I)
ONE_MORE = re.compile(r"(?:or |nor |and )?\S+(?: (?:or|nor|and) \S+)?")


@dataclass(frozen=True)
class Name:
    said: str  # as the fact has it
    kinds: tuple[Target, ...]  # what it could be, the likeliest first
    system: str = ""  # for a script: whose it is
    plain: bool = False  # an ordinary word, unless it is a tool that we know

    @property
    def as_path(self) -> str:
        return self.said.replace("\\", "/").removeprefix("./").lstrip("/")


class Place(NamedTuple):
    kind: Target
    path: str
    line: int | None = None
    renamed: bool = False


def relink(store: Store, project_id: int, root: Path, routine: bool = False) -> bool:
    """Updates a project's links, and returns whether any changed. It locks only to write.

    A `routine` look searches the code for what is absent only once for each day and commit.
    """
    facts, stored = linkable_facts(store, project_id), stored_links(store, project_id)
    known = {(link.fact_id, link.name): link for link in stored if not link.was_never_seen}
    locator, tombstones = Locator(store, project_id, root), Tombstones(store)
    fresh = {
        link
        for fact_id, text, globs in facts
        for name in names_in(text, json.loads(globs))
        if (link := _look(locator, fact_id, text, name, known.get((fact_id, name.said))))
    }
    fresh |= _absent(store, project_id, locator, stored, fresh, routine)
    added = [link for link in fresh - {*stored} if _may_be_stored(link.path, tombstones)]
    removed = {*stored} - fresh
    if not (added or removed):
        return False
    with store.writing():
        # A fact may have been reworded or forgotten during the look.
        unchanged = {row[0] for row in {*facts} & {*linkable_facts(store, project_id)}}
        replace_links(store, removed, [link for link in added if link.fact_id in unchanged])
    return True


def _absent(
    store: Store,
    project_id: int,
    locator: "Locator",
    stored: list[Link],
    linked: set[Link],
    routine: bool,
) -> set[Link]:
    """Returns a flagged link for each thing that a file's line needs, and that was never there."""
    if not (lines := lines_of_files(store, project_id)):
        return set()
    from .absent import Absence, needs_of  # slow to import

    tree, have = locator.tree, {(link.fact_id, link.name) for link in linked}
    wanted = {
        (fact_id, need): text
        for fact_id, text, context, globs in lines
        for need in needs_of(text[:LONGEST_READ], context, json.loads(globs))
        if (fact_id, need.said) not in have
    }
    absence = Absence(tree, locator.declared)
    unmet = absence.unmet({need for _, need in wanted})
    doubtful = [
        key for key, text in wanted.items() if key[1] in unmet and depends_on(text, key[1].said)
    ]
    last = {(link.fact_id, link.name): link for link in stored if link.was_never_seen}
    note = store.home.data / "analyzed" / f"{project_id}.absent"
    state = (tree.git.head, clock.today(), sorted((id_, need.said) for id_, need in doubtful))
    mark = hashlib.sha256(repr(state).encode()).hexdigest().encode()
    if not doubtful or (routine and note.is_file() and note.read_bytes() == mark):
        return {link for id_, need in doubtful if (link := last.get((id_, need.said)))}
    absent = absence.untraced({need for _, need in doubtful})
    write_atomically(note, mark)
    return {
        last.get((id_, need.said))
        or Link(id_, need.kind, need.said, need.said, None, False, NEVER_SEEN, clock.now())
        for id_, need in doubtful
        if need in absent
    }


def _look(
    locator: "Locator", fact_id: int, text: str, name: Name, last: Link | None
) -> Link | None:
    if place := locator.find(name, last):
        if name.plain and not last and not is_a_known_tool(name.said, text):
            return None
        seen_in = locator.tree.git.head or (last.seen_in if last else "")
        return Link(fact_id, place.kind, name.said, place.path, place.line, place.renamed, seen_in)
    if last is None or not locator.is_gone(last):
        return last
    if not depends_on(text, name.said):
        return None
    # The commits so far held no rename of it, so the next look need not read them again.
    seen_in = locator.tree.git.head or last.seen_in
    return replace(last, seen_in=seen_in, gone_at=last.gone_at or clock.now())


class Locator:
    """Finds names in one checkout. Each source is read once, and only if a name needs it."""

    def __init__(self, store: Store, project_id: int, root: Path) -> None:
        self.tree = Tree(root)
        self._renames = Renames(self.tree)
        self._definitions = cache(lambda name: definitions_named(store, project_id, name))
        self._elsewhere = cache(self.tree.git.is_on_another_branch)
        self._unmerged = cache(self.tree.git.unmerged_from)

    def find(self, name: Name, last: Link | None) -> Place | None:
        """Returns where a name is. What was linked before stays that kind of thing."""
        for kind in [last.kind] if last else name.kinds:
            place = self._path(name, kind, last) if kind in PATHS else self._named(name, kind, last)
            if place:
                return place
        return None

    def is_gone(self, last: Link) -> bool:
        """Whether a link that `find` didn't find is gone. False if its absence proves nothing."""
        if last.kind is Target.SYMBOL:
            # A syntax error hides a definition from the map, but not its name from the file.
            lingers = _is_named_in(last, self.tree.read(last.path))
            if lingers or self._definitions(last.name) is None:
                return False
        elif last.kind not in PATHS:
            was_read = last.path in self.declared.manifests or not self.tree.has(last.path)
            if not (was_read and self.declared.is_whole):
                return False
        is_elsewhere = self._elsewhere(last.seen_in) or self._went_to_a_branch(last)
        return not is_elsewhere and not self.tree.git.timed_out

    def _went_to_a_branch(self, last: Link) -> bool:
        """Whether it was uncommitted when last seen, and is now committed on another branch."""
        git = self.tree.git

        def has_it(commit: str) -> bool:
            if last.kind in PATHS:
                return git.holds(commit, last.path)
            return _is_named_in(last, git.content(commit, last.path) or b"")

        tips = [] if last.gone_at else self._unmerged(last.seen_in)
        return bool(tips) and not has_it(last.seen_in) and any(map(has_it, tips))

    def _path(self, name: Name, kind: Target, last: Link | None) -> Place | None:
        tree, wanted = self.tree, name.as_path
        listed = [p for p in tree.listed_as(wanted) if p.endswith("/") == (kind is Target.FOLDER)]
        present = [path for path in listed if tree.has(path)]
        exact = [path for path in present if path.rstrip("/") == wanted.rstrip("/")]
        if exact or not last:
            found = next(iter(exact or present), None)
        elif tree.has(last.path):
            found = last.path
        else:
            # After one uncommitted move, git knows the file only by its first path.
            origins = [last.path, *(listed if last.renamed else ())]
            followed = (self._renames.follow(path, last.seen_in) for path in origins)
            # A namesake elsewhere stands in only for a name that never said where it was.
            was_exact = "/" in wanted.rstrip("/") and last.path.startswith(wanted)
            found = next(filter(None, followed), None if was_exact else next(iter(present), None))
        return Place(kind, found, renamed=not leads_to(wanted, found)) if found else None

    def _named(self, name: Name, kind: Target, last: Link | None) -> Place | None:
        """Returns where a symbol, a package or a script is: if possible, in the file it was in."""
        found: Sequence[Definition | Declaration]
        if kind is Target.SYMBOL:
            found = self._definitions(name.said) or []
        elif kind is Target.PACKAGE:
            found = self._packages.get(normal(name.said), [])
        else:
            scripts = (script for script in self.declared.scripts if script.name == name.said)
            found = [script for script in scripts if name.system in ("", script.system)]
        best = min(found, key=lambda one: not last or one.path != last.path, default=None)
        return Place(kind, best.path, best.line) if best else None

    @cached_property
    def declared(self) -> Declared:
        return declared(self.tree.root)

    @cached_property
    def _packages(self) -> dict[str, list[Declaration]]:
        index: dict[str, list[Declaration]] = {}
        for package in self.declared.packages:
            names = {package.name}
            if package.system == "go":  # people say chi for github.com/go-chi/chi/v5
                names.add(re.sub(r"/v\d+$", "", package.name).rpartition("/")[2])
            for name in names:
                index.setdefault(normal(name), []).append(package)
        return index


def _is_named_in(link: Link, content: bytes) -> bool:
    name = split_name(link.name)[1] if link.kind is Target.SYMBOL else link.name
    flags = re.IGNORECASE if link.kind is Target.PACKAGE else re.NOFLAG
    return bool(re.search(rb"(?<!\w)%b(?!\w)" % re.escape(name).encode(), content, flags))


def _may_be_stored(path: str, tombstones: Tombstones) -> bool:
    return safe_text(path) == path == tombstones.blanked(path, 0)


def names_in(text: str, globs: Sequence[str] = ()) -> list[Name]:
    """Returns the possible names in a fact. `globs` are the paths given beside its words."""
    text = text[:LONGEST_READ]
    quoted = {found.strip().removesuffix("()") for found in QUOTED.findall(text)}
    names: dict[str, Name] = {}
    paths = [*WIDE_PATH.findall(text), *sorted(quoted), *(g for g in globs if g not in text)]
    for name in (*_tokens(text, quoted), *_paths(paths)):
        if name.said not in names or names[name.said].plain:
            names[name.said] = name
    return [name for name in names.values() if name.as_path.strip("./")]


def _paths(candidates: list[str]) -> Iterator[Name]:
    for said in candidates:
        if "*" in said:  # a pattern stands for the folder that it starts in
            if folder := said[: said.partition("*")[0].rfind("/") + 1]:
                yield Name(folder, (Target.FOLDER,))
        elif ("/" in said and not said.startswith("/")) or FILE_NAME.fullmatch(said):
            yield Name(said.rstrip("."), (Target.FILE, Target.FOLDER))


def _tokens(text: str, quoted: set[str]) -> Iterator[Name]:
    for token in TOKEN.finditer(text):
        said = re.sub(r":\d+$", "", token[0]).rstrip(".-+")
        before, after = text[: token.start()], text[token.end() :]
        if "*" in said:
            yield from _paths([said])
        elif before.endswith(("/", "[", "$")) and "/" in before.rpartition(" ")[2]:
            continue  # the tail of an address, or of a path from elsewhere
        elif "/" in said and re.match(r"[\[$a-zà-ÿ]", after):
            continue  # the head of a wide path
        elif runner := RUNNER.search(before[-40:]):
            system = runner[3] or SYSTEMS.get(runner[1], "python")
            yield Name(said, (Target.SCRIPT, Target.FILE, Target.PACKAGE), system)
        elif kinds := _kinds(said, before, after, said in quoted):
            yield Name(said, kinds)
        elif len(said) > 1:
            yield Name(said, (Target.PACKAGE,), plain=True)


def _kinds(said: str, before: str, after: str, quoted: bool) -> tuple[Target, ...]:
    noun = NOUNS.get(next(iter(after.lstrip("`").split()), "").rstrip(".,;:"))
    is_path = "/" in said or "\\" in said or bool(FILE_NAME.fullmatch(said))
    is_code = bool(LIKE_CODE.search(said)) or after.startswith("(") or before.endswith("class ")
    is_odd = len(said) > 2 and not said.isalpha() and not said[0].isdigit()
    could_be = {
        Target.FILE: is_path or quoted,
        Target.FOLDER: is_path or quoted,
        Target.PACKAGE: quoted or is_odd or is_code or bool(BEFORE_A_PACKAGE.search(before[-20:])),
        Target.SYMBOL: (quoted or is_code) and bool(IDENTIFIER.fullmatch(said)),
        Target.SCRIPT: quoted,
    }
    likely = [noun] if noun else []
    return tuple(dict.fromkeys(likely + [kind for kind, could in could_be.items() if could]))


def is_a_known_tool(said: str, text: str) -> bool:
    from ..text.technologies import mentions  # the worker loads the distiller only when it must

    return any(text[m.start : m.end] == said and m.is_tool for m in mentions(text[:LONGEST_READ]))


def depends_on(text: str, said: str) -> bool:
    """Whether a fact needs the name to exist: not if it forbids it or tells of its end."""
    from ..distill.clause_parts import take_apart, tidy
    from ..distill.prose import masked
    from ..resolve.parse import BREAK, ENDED, FORMERLY
    from ..text.leads import plainly

    if (text := plainly(text[:LONGEST_READ]) or "") == "":
        return False
    whole = take_apart(tidy(text))
    ends = "" if said.endswith("/") else r"(?![\w-])"
    word = re.compile(rf"(?<![\w/-])(?:\./)?{re.escape(said)}{ends}", re.IGNORECASE)
    if not word.search(text):
        return not whole.negated
    if any(word.search(option) for option in whole.alternatives):
        return False
    start, denies = 0, False
    for end, following in [*(found.span() for found in BREAK.finditer(masked(text))), (None, 0)]:
        clause, start = text[start:end], following
        parts = take_apart(tidy(clause))
        shadow = masked(parts.core)
        goes_on = denies and ONE_MORE.fullmatch(clause)  # "never use moment, dayjs or luxon"
        denies = bool(goes_on or parts.negated or ENDED.search(shadow) or FORMERLY.search(shadow))
        for found in word.finditer(parts.core):
            is_demanded = bool(DEMANDS.search(shadow[: found.start()]))
            is_lacked = not denies and parts.core[: found.start()].rstrip("`").endswith("without ")
            if (is_demanded or not denies) and not is_lacked:
                return True
    return False
