"""A vault's pages and the links between them, in markup where stored text stays plain text."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from posixpath import join

import yaml

from ...clock import day_of
from ...model import Authority, Conflict, Fact, Session, Status
from ...text.display import printable
from ...text.markdown import KEY_PROPERTY, code_block
from .contents import Owner, conflict_key, conflict_title, fact_key, session_key
from .merge import seal
from .names import digest, file_name, page_key

JOINER = "\u2060"  # invisible. It parts a pair of signs where a backslash would show.
# Dataview runs a code span that starts with = or $=, so only plain ones stay code.
CODE_SPAN = re.compile(r"(?<!`)(`(?![\s=$])[^`\\\[\]<>%|\n]+`)(?!`)")
SIGNS = re.compile(
    r"""[\\`*\[\]<|$%^] | (?<![^\W_])_ | _(?![^\W_]) | (?<![^\W_])\# | &(?=\#?\w+;)
    | ~(?=.*~) | (?<==)= | =(?==) | (?<=:): | (?<!http)(?<!https):(?=//)""",
    re.VERBOSE,
)
BLOCK_START = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+>=~:]))")
NOT_IN_A_LABEL = re.compile(r"[\\*\[\]<|$%^`]|(?<!\w)[#_]|==|~~|::|&#?\w+;")
MARK_LENGTH = 16


@dataclass(frozen=True)
class Page:
    """A page's properties and text. They don't tell the time, so they change only with memory."""

    properties: Mapping[str, object]
    blocks: Sequence[str] = ()

    @property
    def body(self) -> str:
        return "\n\n".join(filter(None, self.blocks))

    @property
    def digest(self) -> str:
        return digest(self.properties, self.body)

    def text(self, key: str) -> str:
        if not self.blocks:  # a Bases view
            return f"# {KEY_PROPERTY}: {key}\n{as_yaml(self.properties)}"
        given = {name: value for name, value in self.properties.items() if value not in ("", [])}
        tags = [f"memtui/{self.properties['type']}"]
        head, rest = f"---\n{as_yaml({**given, 'tags': tags})}", f"---\n{self.body}\n"
        return f"{head}{KEY_PROPERTY}: {key}-{seal(head + rest)}\n{rest}"


@dataclass(frozen=True)
class Name:
    """The file name that a page asks for."""

    key: str
    folder: str
    title: str
    mark: str  # tells it from another file of that name
    ending: str = ".md"

    def path(self, attempt: int = 0) -> str:
        name = file_name(self.title)
        if attempt:
            mark = file_name(self.mark[:MARK_LENGTH])
            name += f" ({mark} {attempt})" if attempt > 1 else f" ({mark})"
        return join(self.folder, name + self.ending)


@dataclass(frozen=True)
class Links:
    """Writes wikilinks to pages, by their keys."""

    paths: Mapping[str, str]
    prefix: str  # our folder, within the person's whole vault

    def target(self, key: str) -> str:
        """A page's whole path, since one of the person's own notes may have the same name."""
        return join(self.prefix, self.paths[key].removesuffix(".md"))

    def to(self, key: str, text: str, stand_in: str = "open") -> str:
        return wikilink(self.target(key), text, stand_in)

    def bare(self, key: str) -> str:
        """A link for a property, which is a link only if it is nothing else."""
        name = self.paths[key].rpartition("/")[2].removesuffix(".md")
        return f"[[{self.target(key)}|{name}]]"

    def fact(self, fact: Fact) -> str:
        return self.to(fact_key(fact), fact.text, f"m{fact.id}")

    def marked(self, fact: Fact) -> str:
        """A link to a fact, with a mark if it doesn't simply hold."""
        ended = fact.valid_to and f"held until {day_of(fact.valid_to)}"
        mark = "disputed" if fact.status is Status.DISPUTED else ended or doubt(fact)
        return f"{self.fact(fact)} *({mark})*" if mark else self.fact(fact)

    def session(self, session: Session) -> str:
        return self.to(session_key(session), session.title, "session")

    def conflict(self, conflict: Conflict) -> str:
        return self.to(conflict_key(conflict), conflict_title(conflict))

    def owner(self, owner: Owner) -> str:
        return self.to(owner.key, owner.name if owner.project else "All projects")

    def topic(self, name: str) -> str:
        return self.to(page_key("topic", name), name)


Draft = tuple[Name, Callable[[Links], Page]]


def doubt(fact: Fact) -> str:
    """Why a fact awaits the person's word, if it does."""
    if fact.status is Status.PROPOSED:
        return "in the inbox"
    if fact.in_force and fact.authority < Authority.REPOSITORY:
        return "not said by you"
    return "old" if fact.old else ""


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def section(heading: str, *blocks: str, level: int = 2) -> str:
    """A heading with its blocks, or nothing if they are all empty."""
    return "\n\n".join([f"{'#' * level} {heading}", *filter(None, blocks)]) if any(blocks) else ""


def list_section(heading: str, items: Iterable[str], level: int = 2) -> str:
    return section(heading, bullets(items), level=level)


def callout(kind: str, title: str, *lines: str) -> str:
    return "\n".join([f"> [!{kind}] {title}", *(f"> {line}" for line in lines)])


def escaped(text: str) -> str:
    """Escapes a text as one line that reads as it was typed, wherever in a line it is put."""
    pieces = CODE_SPAN.split(" ".join(printable(text).split()))
    pieces[::2] = [SIGNS.sub(r"\\\g<0>", piece) for piece in pieces[::2]]
    return BLOCK_START.sub(r"\1\\", "".join(pieces))


def code(text: str) -> str:
    return escaped(f"`{text}`" if CODE_SPAN.fullmatch(f"`{text}`") else text)


def quoted(text: str) -> str:
    return "\n".join(f"> {escaped(line)}".rstrip() for line in text.strip().split("\n"))


def fenced(text: str) -> str:
    """A code block. Templater and Dataview act even there, so their openings are broken."""
    text = printable(text).strip("\n").replace("<%", f"<{JOINER}%")
    text = re.sub(r"\A(?=\s*\$?=)", JOINER, text)
    return code_block(text, "text")


def wikilink(target: str, text: str, stand_in: str = "open") -> str:
    """A link. Nothing can be escaped inside one, so text with signs in it goes in front."""
    label = CODE_SPAN.sub(lambda span: span[0][1:-1], " ".join(printable(text).split()))
    if label and not NOT_IN_A_LABEL.search(label):
        return f"[[{target}|{label}]]"
    return f"{escaped(text)} ([[{target}|{stand_in}]])".lstrip()


def property_text(text: str) -> str:
    """Text for a property. Obsidian would make a link of one that looks like a link."""
    return re.sub(r"(?<=\[)(?=\[)|(?<=\])(?=\()|(?<=<)(?=%)", JOINER, printable(text))


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)  # lists as Obsidian writes them

    def ignore_aliases(self, data: object) -> bool:
        return True


def _string(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    """Obsidian reads YAML 1.2, which finds numbers that PyYAML doesn't, such as 1e3."""
    is_word = re.fullmatch(r"[A-Za-z][A-Za-z0-9_./-]*", text)
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if is_word else '"')


_Dumper.add_representer(str, _string)


def as_yaml(values: Mapping[str, object]) -> str:
    return yaml.dump(dict(values), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**9)
