"""The memory model, as plain values. Times are seconds since the epoch."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum, auto


class Kind(StrEnum):
    STACK = "stack"
    CONVENTION = "convention"
    DECISION = "decision"
    PREFERENCE = "preference"
    RULE = "rule"
    LESSON = "lesson"


class Scope(StrEnum):
    PROJECT = "project"
    GLOBAL = "global"


class Status(StrEnum):
    PROPOSED = "proposed"
    CURRENT = "current"
    DISPUTED = "disputed"
    SUPERSEDED = "superseded"
    REJECTED = "rejected"


IN_FORCE = (Status.CURRENT, Status.DISPUTED)
LIVE = (Status.PROPOSED, *IN_FORCE)
LISTED = "listed"  # what the person is shown in place of "proposed", for a line of a followed file


class Authority(IntEnum):
    """Who stands behind a fact. A lower one never silently replaces a higher one."""

    INFERRED = 1
    AGENT = 2
    REPOSITORY = 3
    PERSON = 4
    CURATED = 5


class Party(StrEnum):
    """Who says that two facts clash, or that they don't."""

    RULES = "rules"
    JUDGE = "judge"
    REPOSITORY = "repository"
    MODEL = "model"  # the person's own
    IMPORT = "import"
    PERSON = "person"

    @property
    def goes_by_wording(self) -> bool:
        """Whether it has no evidence but the two texts."""
        return self in (Party.RULES, Party.JUDGE)


class EventKind(StrEnum):
    PROMPT = "prompt"  # only ever the person's own words
    REPLY = "reply"
    PASTE = "paste"  # text that the person pasted into the prompt before it
    TASK = "task"  # what an agent asked of a sub-agent
    ANSWER = "answer"  # the person's choice or objection, as relayed by a tool
    COMMAND = "command"
    EDIT = "edit"
    ERROR = "error"
    TEST = "test"
    OUTPUT = "output"
    FINDING = "finding"
    PLAN = "plan"
    SUMMARY = "summary"
    NOTICE = "notice"
    TITLE = "title"  # an event so that search finds it; not part of the conversation


PERSON = "person"  # the speaker or actor that is not an agent
PASTED = "pasted"  # the speaker of words that the person only passed on
ANSWERED = " → "  # joins a question to its answer, in an event or a receipt
# These open the lines below an answer in the agent's form, which hold the agent's words.
MEANS = "  Offered as: "
NOT_CHOSEN = "  Not chosen: "
# Claude Code sends this by itself, once the person has approved the plan that follows.
APPROVED_PLAN = "Implement the following plan:"
UNDER = " > "  # joins the parts of a fact's context, from the outermost
SURE = 0.7  # claims below this confidence wait in the inbox


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One statement that stands alone, before it is weighed against what is known."""

    text: str
    kind: Kind
    scope: Scope = Scope.PROJECT
    negated: bool = False
    subject: str = ""
    predicate: str = ""
    object: str = ""
    keywords: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    context: str = ""  # the headings and lead lines above it in a file, joined by UNDER
    rationale: str = ""
    alternatives: tuple[str, ...] = ()
    confidence: float = 1.0

    @property
    def limited_to(self) -> tuple[str, ...]:
        """The paths that a rules file gave it, and that its words don't name."""
        return tuple(path for path in self.paths if path not in self.text)


class Doubt(IntEnum):
    """Why words in a prompt may not be the person's word as they stand. The gravest is last."""

    LIMITED = auto()  # they are the person's, but what follows may limit them or take them back
    UNSURE = auto()  # they may be another's view, or mean something else where they stand
    PASTED = auto()


@dataclass(frozen=True)
class Statement:
    """A claim as it was said on one occasion."""

    claim: Claim
    quote: str
    announces_change: bool = False
    doubt: Doubt | None = None  # with one, it waits in the inbox however often it is said


@dataclass(frozen=True)
class Place:
    """Where a followed file says a fact."""

    path: str
    line: int | None
    agent: str = ""  # whose note it is


@dataclass(frozen=True, kw_only=True)
class Fact(Claim):
    id: int
    uid: str
    status: Status
    project_id: int | None  # a global fact keeps the project that it came from
    project_path: str | None
    authority: Authority
    trust: float = field(compare=False)  # it fades between two reads
    old: bool  # it is in force, and its project has long moved on since it was confirmed
    pinned: bool
    outcome: str
    times_said: int  # its receipts
    occasions: int  # likewise, but a proposal and its approval are one
    times_cited: int
    valid_from: float
    valid_to: float | None
    learned_at: float
    confirmed_at: float
    change_announced_at: float | None
    superseded_by: int | None
    listed: bool = False  # a line of a followed file that never came into force: told to no agent
    aliases: tuple[str, ...] = ()  # the wordings of duplicates that were merged into it
    missing: tuple[str, ...] = ()  # what it names that the repository no longer has
    moves: tuple[str, ...] = ()  # such as "db.py is now store/db.py"
    places: tuple[Place, ...] = field(default=(), compare=False)  # none for an agent

    @property
    def state(self) -> str:
        """Its status, as the person is shown it."""
        return LISTED if self.is_listed else self.status

    @property
    def in_ledger(self) -> str:
        """How another fact's history names it. Agents can read that, so a line isn't quoted."""
        return f"listed fact {self.id}" if self.listed else self.text

    @property
    def in_force(self) -> bool:
        return self.status in IN_FORCE

    @property
    def is_listed(self) -> bool:
        """Whether it is listed still, and so is compared though it is not in force."""
        return self.listed and self.status is Status.PROPOSED

    @property
    def in_inbox(self) -> bool:
        return self.status is Status.PROPOSED and not self.listed

    @property
    def overruled(self) -> bool:
        """Whether it was rejected, or another fact took its place."""
        return self.status is Status.REJECTED or bool(self.superseded_by and self.valid_to)

    @property
    def expired(self) -> bool:
        """Whether it is a proposal that nobody took up. It never held, so it has no end."""
        return self.status is Status.SUPERSEDED and not (self.valid_to or self.superseded_by)

    @property
    def merged(self) -> bool:
        """Whether it is a duplicate, which lives on as an alias of its successor."""
        return self.status is Status.SUPERSEDED and bool(self.superseded_by) and not self.valid_to


@dataclass(frozen=True, kw_only=True)
class Receipt:
    """Who said a fact, in which words, where and when."""

    quote: str
    speaker: str
    authority: Authority
    at: float
    agent: str | None = None
    event_id: int | None = None
    session_id: int | None = None
    session: str | None = None  # the agent's own id for it
    announces_change: bool = False
    source: str = ""  # the file that it was imported from
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}" if self.line else self.source

    @property
    def pieces(self) -> list[str]:
        """The quote's lines, with a question apart from its answer."""
        return self.quote.replace(ANSWERED, "\n").split("\n")

    @property
    def answers(self) -> list[str]:
        """The lines of the agent's turn that the quote answers, if it holds them."""
        return self.quote.rpartition(ANSWERED)[0].splitlines()


@dataclass(frozen=True)
class Support:
    """A place in the repository that confirms a fact."""

    fact_id: int
    path: str
    line: int | None
    saying: str

    def __str__(self) -> str:
        return f"{self.path} {self.saying}"


@dataclass(frozen=True)
class Conflict:
    id: int
    older: Fact
    newer: Fact
    reason: str
    marked: bool = False  # by the person
    supports: tuple[Support, ...] = ()
    raised_by: Party = Party.RULES
    behind: int = 0  # a listed side's other conflicts on this point, which wait for this one

    @property
    def waiting(self) -> Fact | None:
        """The side that is still in the inbox, if any."""
        return next((side for side in (self.newer, self.older) if side.in_inbox), None)

    @property
    def local(self) -> Fact | None:
        """The project's side, if the other is global. Keeping it makes an exception there."""
        if self.older.scope is self.newer.scope:
            return None
        return self.older if self.older.scope is Scope.PROJECT else self.newer

    def rival_of(self, side: Fact) -> Fact:
        return self.older if self.newer.id == side.id else self.newer

    def support_for(self, side: Fact) -> Support | None:
        return next((support for support in self.supports if support.fact_id == side.id), None)


@dataclass(frozen=True)
class Project:
    id: int
    path: str
    name: str


@dataclass(frozen=True, kw_only=True)
class Session:
    id: int
    native_id: str  # the agent's own id; a sub-agent shares its parent's
    subagent: str  # empty for a main session
    parent_id: int | None
    host: str
    project_id: int
    project_path: str
    title: str
    branch: str
    started_at: float
    ended_at: float
    scripted: bool
    archived: bool
    event_count: int
    fact_count: int


@dataclass(frozen=True, slots=True)
class Event:
    id: int
    session_id: int
    kind: EventKind
    text: str
    at: float
    source_id: str | None


@dataclass(frozen=True, kw_only=True)
class LedgerEntry:
    id: int
    at: float
    actor: str
    agent: str | None  # the agent that acted, or that the person was talking to
    action: str
    text: str
    rationale: str
    alternatives: tuple[str, ...]
    fact_id: int | None
    project_id: int | None
    replaced_by: str | None  # for a decision: the text of the fact that took its place
    is_decision: bool
    undone: bool
