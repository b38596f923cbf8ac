"""A page before it has a file, and the links between pages."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from posixpath import join

from ... import clock
from ...model import Authority, Fact, Session, Status
from ...text.markdown import KEY_PROPERTY
from .contents import Owner, fact_key, session_key
from .markup import as_yaml, wikilink
from .merge import seal
from .names import digest, file_name, page_key

MARK_LENGTH = 16


@dataclass(frozen=True)
class Page:
    """Nothing in it tells the time of writing, so it changes only when memory does."""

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
    """Where a page would like to be."""

    key: str
    folder: str
    title: str
    mark: str  # tells it from another file of that name
    ending: str = ".md"

    def path(self, attempt: int = 0) -> str:
        name = file_name(self.title)
        if attempt:
            name += f" ({file_name(self.mark[:MARK_LENGTH])}{f' {attempt}' * (attempt > 1)})"
        return join(self.folder, name + self.ending)


class Links:
    def __init__(self, paths: Mapping[str, str], prefix: str) -> None:
        self.paths = paths
        self.prefix = prefix  # our folder, within the person's whole vault

    def target(self, key: str) -> str:
        """A whole path, since one of the person's own notes may have the same name."""
        return join(self.prefix, self.paths[key].removesuffix(".md"))

    def to(self, key: str, text: str, stand_in: str = "open") -> str:
        return wikilink(self.target(key), text, stand_in)

    def bare(self, key: str) -> str:
        """For a property, which is a link only if it is nothing else."""
        name = self.paths[key].rpartition("/")[2].removesuffix(".md")
        return f"[[{self.target(key)}|{name}]]"

    def fact(self, fact: Fact) -> str:
        return self.to(fact_key(fact), fact.text, f"m{fact.id}")

    def marked(self, fact: Fact) -> str:
        """In a list, a fact that doesn't simply hold must not pass for one that does."""
        ended = fact.valid_to and f"held until {day(fact.valid_to)}"
        mark = "disputed" if fact.status is Status.DISPUTED else ended or doubt(fact)
        return self.fact(fact) + f" *({mark})*" * bool(mark)

    def session(self, session: Session) -> str:
        return self.to(session_key(session), session.title, "session")

    def owner(self, owner: Owner) -> str:
        return self.to(owner.key, owner.name if owner.project else "All projects")

    def topic(self, name: str) -> str:
        return self.to(page_key("topic", name), name)


Draft = tuple[Name, Callable[[Links], Page]]


def day(at: float) -> date:
    return clock.local(at).date()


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
    """Left out when it would be empty."""
    return "\n\n".join([f"{'#' * level} {heading}", *filter(None, blocks)]) * any(blocks)


def callout(kind: str, title: str, *lines: str) -> str:
    return "\n".join([f"> [!{kind}] {title}", *(f"> {line}" for line in lines)])
