"""Finds what is worth keeping in a code block: its commands, or the entries of a folder's tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from ...text.patterns import pattern, wordset

LONGEST_RUN = 400  # characters of commands or paths that make one entry
LONGEST_SNIPPET = 120
SHELLS = wordset(
    "sh bash shell zsh fish console terminal shell-session powershell pwsh ps1 cmd bat"
)
PLAIN = ("", "text", "txt", "plain", "plaintext", "tree")
PROGRAM = re.compile(
    r"""(?:[A-Z_]+=\S*[ ])*(?:\./\S+|npm|npx|pnpm|yarn|bunx?|deno|node|uvx?|pip3?|poetry|python3?
    |pytest|ruff|mypy|tox|make|just|task|mise|cargo|go|git|gh|docker|kubectl|helm|terraform|mvn
    |gradle|dotnet|bundle|rails|rake|composer|php|mix|swift|flutter|cmake|nix|cd|source|brew|curl)
    (?:[ ]|$)""",
    re.VERBOSE,
)
SCRIPT = re.compile(r"^#!|^\s*(?:fi|done|esac|\})\s*$|<<-? ?['\"]?[A-Z]+", re.MULTILINE)
QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
BRANCH = re.compile(r"[\s│|├└─`+-]*")
TREE_ENTRY = re.compile(
    r"([\w.@<\[{*~$][^\s]*(?:, \S+)*)(?:\s+(?:#+|//|←|<-+|->|→|[-–—]+)\s*|\s{2,}|\s(?=\()|$)(.*)"
)
IS_OUTPUT = pattern(r"""
    \b(?:outputs?|prints|returns|responses?|results?|produces|you(?:'ll| will| should) see|errors?
    |logs?|trace(?:back)?|looks? like)(?: \w+){0,2}$""")
IS_A_FORM = pattern(r"\b(?:(?:this|following) (?:format|structure|template)|(?:format|template)$)")


@dataclass(frozen=True)
class Entry:
    """Lines count from the block's first, which is 0."""

    text: str
    first: int
    last: int
    is_explained: bool = False  # by a comment, which is in its text
    under: tuple[str, ...] = ()  # the `cd` before it, and a comment that heads its group


def entries(code: str, language: str, lead: str) -> list[Entry]:
    """Returns nothing for a diagram, a script, a program's output or a longer example of source."""
    lines = code.rstrip().split("\n")
    if language not in SHELLS and IS_OUTPUT.search(lead):
        return []
    if (language in PLAIN or language in SHELLS) and (found := _tree(lines)):
        return _joined(found, ", ")
    is_shell = language in SHELLS or (language in PLAIN and _are_commands(lines))
    if is_shell and not SCRIPT.search(code):
        return _joined([*_commands(lines)], "; ")
    if lead and len(lines) == 1 and 0 < len(lines[0]) <= LONGEST_SNIPPET:
        return [Entry(_span(lines[0].strip()), 0, 0)]
    if IS_A_FORM.search(lead) and 0 < len(code.strip()) <= LONGEST_RUN and "`" not in code:
        return [Entry(_span(" ⏎ ".join(filter(None, map(str.strip, lines)))), 0, len(lines) - 1)]
    return []


def _span(code: str) -> str:
    return f"`` {code} ``" if "`" in code else f"`{code}`"


def _joined(found: list[Entry], joint: str) -> list[Entry]:
    """Neighbours that nothing explains make one entry, which also keeps their order."""
    joined: list[Entry] = []
    for entry in found:
        if joined and not (entry.is_explained or (last := joined[-1]).is_explained):
            text = f"{last.text}{joint}{entry.text}"
            if (last.last + 1, last.under) == (entry.first, entry.under) and len(
                text
            ) < LONGEST_RUN:
                joined[-1] = Entry(text, last.first, entry.last, under=last.under)
                continue
        joined.append(entry)
    return joined


def _are_commands(lines: list[str]) -> bool:
    said = [line.strip() for line in lines if line.strip() and not line.lstrip().startswith("#")]
    is_a_command = re.compile(r"\$ |[a-z][\w./-]* .*\s# \S").match
    return 2 * sum(bool(PROGRAM.match(line) or is_a_command(line)) for line in said) > len(
        said
    ) or (any(line.startswith("$ ") for line in said))


def _commands(lines: list[str]) -> Iterator[Entry]:
    has_prompts = any(line.lstrip().startswith("$ ") for line in lines)  # the rest is output
    has_comments, folder = any("#" in line for line in lines), tuple[str, ...]()
    for is_blank, group in groupby(_whole_lines(lines), key=lambda line: not line[0]):
        comment, commented, is_a_heading = "", (0, 0), False
        for line, first, last in () if is_blank else group:
            if line.startswith("#"):
                goes_on = comment and commented[1] == first - 1
                said = re.sub(r"^#+|[-=─#]{3,}", "", line).strip()
                comment = _sentences(comment, said) if goes_on else said
                commented, is_a_heading = (commented[0] if goes_on else first, last), True
                continue
            if has_prompts and not line.startswith("$ "):
                continue
            command, about = _parted(line.removeprefix("$ "))
            if has_comments and not about and not comment and re.fullmatch(r"cd \S+", command):
                folder = (_span(command),)
            elif said := about or comment:
                is_a_heading = is_a_heading and bool(about)
                under = (*folder, _as_label(comment)) if is_a_heading else folder
                yield Entry(f"{_as_label(said)}: {_span(command)}", first, last, True, under)
            else:
                yield Entry(_span(command), first, last, under=folder)
        if comment and commented[1] == last and len(comment.split()) > 5:  # it explains no command
            yield Entry(comment, *commented, is_explained=True)


def _whole_lines(lines: list[str]) -> Iterator[tuple[str, int, int]]:
    """Yields each line with those that continue it, and the numbers of the first and the last."""
    said, first = "", 0
    for number, line in enumerate(map(str.strip, lines)):
        said = f"{said} {line}".strip()
        is_open = said.endswith(("\\", "&&", " |")) or QUOTED.sub("", _parted(said)[0]).count('"')
        if is_open and not said.startswith("#") and number < len(lines) - 1:
            said = said.removesuffix("\\").rstrip()
        else:
            yield said, first, number
            said, first = "", number + 1


def _parted(line: str) -> tuple[str, str]:
    """Returns a command, and the comment after it."""
    found = re.search(r"\s#+\s*", QUOTED.sub(lambda quoted: "x" * len(quoted[0]), line))
    return (line[: found.start()].rstrip(), line[found.end() :]) if found else (line, "")


def _sentences(first: str, second: str) -> str:
    is_a_title = second[:1].isupper() and first[-1:].isalnum()
    return f"{first}{'.' if is_a_title else ''} {second}".strip()


def _as_label(comment: str) -> str:
    text = re.sub(r"(?<![./])[.:]$", "", comment)
    word = "" if PROGRAM.match(text) else text.partition(" ")[0]
    return (
        text[:1].upper() + text[1:] if word.replace("-", "").isalpha() and word.islower() else text
    )


def _tree(lines: list[str]) -> list[Entry]:
    """Returns each entry that has a remark, with its whole path; or all, if none has one."""
    rows = []
    for number, line in enumerate(lines):
        depth = len(branch[0]) if (branch := BRANCH.match(line)) else 0
        if said := line[depth:].strip():
            rows.append((number, depth, said, TREE_ENTRY.fullmatch(said)))
    names = [found[1] for *_, found in rows if found and re.search(r"/|\.\w", found[1])]
    if 3 * len(names) < 2 * len(rows) or any(PROGRAM.match(row[2]) for row in rows):
        return []
    folders: list[tuple[int, str]] = []
    listed = []
    for number, depth, _, found in rows:
        if not found or not found[1].strip(".…"):
            continue
        folders = [folder for folder in folders if folder[0] < depth]
        path = f"{folders[-1][1].rstrip('/')}/{found[1]}" if folders else found[1]
        folders.append((depth, path))
        text = f"{_span(path)}: {found[2]}" if found[2] else _span(path)
        listed.append(Entry(text, number, number, is_explained=bool(found[2])))
    return [entry for entry in listed if entry.is_explained] or listed
