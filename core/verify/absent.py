"""Finds the files and the tools that a line of a rules file needs, and the checkout never had.

The person may well speak of what is yet to be made, but a rules file describes the repository. A
flag tells agents to doubt a rule, so whatever could be an example or made later is left alone.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..repo.tree import GENERATED, Tree
from ..stack.catalogue import SIGNS, SPELLINGS
from ..stack.declared import Declared, normal
from ..store.links import Target
from ..text.leads import plainly
from ..text.patterns import pattern, wordset
from ..text.technologies import Mention, aliases, mentions

MOST_READ = 3000  # files, where there is no git to search them
SOURCE = r"py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|php|cs|c|cpp|h|exs?|sh|vue|svelte|mdx?|rst"
DATA = r"json|ya?ml|toml|sql|prisma|proto|graphqls?|ini|cfg|s?css|html|tf"
IS_SOURCE, IS_DATA = pattern(rf"\w\.(?:{SOURCE})$"), pattern(rf"\w\.(?:{DATA})$")
IS_PROSE = pattern(r"\.(?:mdx?|mdc|markdown|rst)$|(?:^|/)\.\w+rules$")
PATH = re.compile(
    r"(?<![^\s`(\"'])(?:\./)?((?:\.?\w[\w.-]*/)*(?:\w[\w.-]*\w)?)(?=\.?(?:[\s`),;:\"']|$))"
)
PLACEHOLDER = pattern(r"""
    (?<![a-z])(?:foo|bar|baz|my|your|some|x+|yyyy|nnn+|path/to|(?:file)?name|file|local|tmp|temp
    |generated|gen|output|logs?|vendor|(?:kebab|snake|camel|pascal).?case)(?![a-z])|(?:^|/)_""")
# Before a name in its sentence, or in the headings above it.
IS_NOT_YET = pattern(r"""
    \b(?:e\.g|examples?|for instance|such as|like|similar|inspired|if|optional\w*|planned|will|would
    |could|may|might|consider|eventually|creat\w+|generat\w+|add(?:ed|ing)?|new|produces?|emits?
    |scaffold\w*|nam(?:e|ed|ing)|called|each|every|per|templates?|suggested|recommended|target
    |baseline|outputs?|(?:writ|sav|cop|mov|renam|export|log)\w* .*\b(?:to|as|into))\b""")
IS_MADE = pattern(
    r"\b(?:if|when (?:present|available)|optional|(?:git)?ignored|generated|created)\b"
)
# Such lines describe another tree than this checkout.
IS_ELSEWHERE = pattern(r"""
    (?:`|\w[-/]\w+|\b(?:another|other|separate|sibling|upstream|their))
    [ ]repo(?:sitor(?:y|ies)|s)?\b""")
IS_A_MOULD = pattern(
    r"(?<![a-z])(?:templates?|scaffold\w*|skeletons?|cookiecutter|fixtures?)/|\{\{"
)
FILLS = pattern(r"\b(?:put|place|store|keep|write|save|go(?:es)?|belongs?|should|must)\b")
SENTENCE_END = re.compile(r"(?<!\be\.g)[.;] ")

# Tools of these kinds can't be in use without leaving their name somewhere.
LIBRARIES = {"job runner", "scheduler", "orm", "web framework", "ui framework", "app framework"}
LIBRARIES |= {"state library", "data fetching", "test runner", "test framework", "browser tests"}
LIBRARIES |= {"validation", "date library", "logging library", "http client", "styling", "forms"}
LIBRARIES |= {"charts", "component library", "migration tool", "bundler", "dataframes", "cache"}
LIBRARIES |= {"ml framework", "search engine", "argument parser", "desktop framework", "mocking"}
BUILT_IN = wordset("sqlite unittest argparse slog fetch urlsession xctest tkinter valkey dragonfly")
IS_USED = pattern(r"(?:\b(?:us(?:e|es|ing)|with|via|through|by|on|in|is|are|and)|^|[:+,])\W*$")
IS_ONE_WAY = pattern(r"`?(?:[-/]|(?:, \S+)*,? or\b| (?:mcp|docs?|style|cli)\b)")


class Need(NamedTuple):
    kind: Target
    said: str  # as the fact has it
    traces: tuple[str, ...]  # one of these in the code shows that the code makes it or uses it


class Absence:
    """Judges needs against one checkout."""

    def __init__(self, tree: Tree, declared: Declared) -> None:
        self.tree, self.declared = tree, declared

    def unmet(self, needs: set[Need]) -> set[Need]:
        """Returns those that no file and no dependency meets. It is quick."""
        return {
            need
            for need in needs
            if (self._lacks_tool(need) if need.kind is Target.PACKAGE else self._lacks_path(need))
        }

    def untraced(self, needs: set[Need]) -> set[Need]:
        """Returns those that git doesn't ignore, and the code doesn't name. It reads every file."""
        paths = "".join(f"{need.said}\0" for need in needs if need.kind is not Target.PACKAGE)
        ignored = self.tree.git.run("check-ignore", "-z", "--stdin", given=os.fsencode(paths))
        # A namesake elsewhere explains a bare name in the code.
        traces = {
            trace for need in needs for trace in need.traces if trace.lower() not in self._endings
        }
        named = self._named_in_code(traces)
        return {
            need
            for need in needs
            if os.fsencode(need.said) not in (ignored or b"").split(b"\0")
            and named.isdisjoint(need.traces)
            and not self.tree.git.timed_out
        }

    def _lacks_path(self, need: Need) -> bool:
        path, tree = need.said.rstrip("/"), self.tree
        top, _, below = path.partition("/")
        if os.path.lexists(tree.root / path) or path.lower() in self._endings:
            return False
        if any(path[:end] in tree.tags for end, mark in enumerate(path) if mark == "/"):
            return False  # it is in a link or a submodule, whose files aren't listed
        has_its_start = os.path.isdir(tree.root / top)
        if below and not has_its_start and os.path.lexists(tree.root / below):
            return False  # it starts with the project's own name, as a drawn tree does
        is_plainly_a_path = need.kind is Target.FILE or need.said.endswith("/")
        return (need.kind is Target.FILE or bool(self._code)) and (
            is_plainly_a_path or has_its_start
        )

    def _lacks_tool(self, need: Need) -> bool:
        declared, member = self.declared, SPELLINGS.get(need.said.lower())
        signs = (key for key, found in SIGNS.items() if any(s.member == member for s in found))
        clients = {normal(key.partition(":")[2]) for key in signs}
        names = [*(normal(package.name) for package in declared.packages), *self._code]
        is_known = declared.is_whole and declared.manifests and not declared.unreadable
        is_named = re.compile(_any_of(need.traces), re.IGNORECASE).search
        return bool(is_known) and not any(name in clients or is_named(name) for name in names)

    @cached_property
    def _code(self) -> list[str]:
        return [path for path in self.tree.tags if not IS_PROSE.search(path)]

    @cached_property
    def _endings(self) -> set[str]:
        """Each run of names in a path, since a rule may start from any folder."""
        split = (path.lower().split("/") for path in self.tree.tags)
        folders = {tuple(parts[:end]) for parts in split for end in range(1, len(parts) + 1)}
        return {"/".join(parts[start:]) for parts in folders for start in range(len(parts))}

    def _named_in_code(self, traces: set[str]) -> set[str]:
        if not traces:
            return set()
        wanted = _any_of(tuple(traces))
        if self.tree.git.head:
            prose = (f":!*.{ending}" for ending in ("md", "mdx", "mdc", "rst", "*rules"))
            search = ("grep", "--untracked", "-I", "-i", "-h", "-o", "-E", "-e", wanted)
            found = self.tree.git.run(*search, "--", ".", *prose) or b""
        elif len(self._code) <= MOST_READ:
            found = b"\n".join(map(self.tree.read, self._code))
        else:
            return traces
        text = found.decode(errors="replace")
        return {trace for trace in traces if re.search(_any_of((trace,)), text, re.I | re.M)}


def _any_of(traces: tuple[str, ...]) -> str:
    """A pattern that git and Python read alike. A short name counts only as a whole word."""
    spelled = (re.sub(r"[^\w/]", ".?", trace) for trace in traces)
    return "|".join(one if len(one) > 4 else f"(^|[^a-z]){one}([^a-z]|$)" for one in spelled)


def needs_of(text: str, context: str, globs: Sequence[str] = ()) -> Iterator[Need]:
    """Yields what a line speaks of as being there. The caller leaves out what it forbids."""
    if plainly(text) is None or IS_NOT_YET.search(context) or IS_ELSEWHERE.search(text):
        return
    if any(IS_A_MOULD.search(glob) for glob in globs if glob.endswith("**")):
        return
    for sentence in SENTENCE_END.split(text):
        tools = mentions(sentence)
        found = [(match.span(1), _path(match)) for match in PATH.finditer(sentence)]
        found += [((tool.start, tool.end), _tool(tool, sentence)) for tool in tools]
        for (start, end), need in found:
            prose = re.sub(r"`[^`]*`|\S*/\S*", "", sentence[:start])
            if need and not (IS_NOT_YET.search(prose) or IS_MADE.search(sentence, end)):
                yield need


def _path(found: re.Match[str]) -> Need | None:
    said, before, after = found[1], found.string[: found.start()], found.string[found.end() :]
    is_quoted, is_in_code = before.endswith("`") and after.startswith("`"), before.count("`") % 2
    if not GENERATED.isdisjoint(said.split("/")) or PLACEHOLDER.search(said):
        return None
    if re.match(r"[\w-]+(?:\.[\w-]+)+/", said) or any(
        m.end - m.start == len(said) for m in mentions(said)
    ):
        return None  # a host, or Next.js
    # A command's arguments are mostly made up, but not the script that it runs.
    if is_in_code and not re.search(r"`(?:(?:ba)?sh |python3? |node |source )?$", before):
        return None
    name = said.rstrip("/").rpartition("/")[2]
    if IS_SOURCE.search(said):
        is_clear = "/" in said or is_quoted or found[0].startswith("./") or not said.endswith("js")
        return Need(Target.FILE, said, (said, name)) if is_clear else None
    if IS_DATA.search(said):
        return Need(Target.FILE, said, (said, name)) if "/" in said or is_quoted else None
    if "/" in said and "." not in name and not name.isdigit() and (is_quoted or said.endswith("/")):
        return None if FILLS.search(before) else Need(Target.FOLDER, said, (said.rstrip("/"),))
    return None


def _tool(tool: Mention, sentence: str) -> Need | None:
    said, before = sentence[tool.start : tool.end], sentence[: tool.start]
    is_a_library = not LIBRARIES.isdisjoint(tool.categories) or tool.name == "kafka"
    is_a_database = "database" in tool.categories and tool.name in SPELLINGS
    is_a_manner = tool.name in BUILT_IN or re.search(r"\b(?:css|sql)\b", tool.name)
    if not (is_a_library or is_a_database) or is_a_manner:
        return None
    if not IS_USED.search(before) or before.endswith("/") or IS_ONE_WAY.match(sentence, tool.end):
        return None
    return Need(Target.PACKAGE, said, tuple(sorted({tool.name, *aliases(tool.name)})))
