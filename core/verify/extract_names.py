"""What in a fact's words could be a name in the repository, and whether the fact wants it there."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..store.links import Target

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
    from ..resolve.phrases import BREAK, ENDED, FORMERLY

    text = text[:LONGEST_READ]
    whole = take_apart(tidy(text))
    ends = "" if said.endswith("/") else r"(?![\w-])"
    word = re.compile(rf"(?<![\w/-]){re.escape(said)}{ends}")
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
