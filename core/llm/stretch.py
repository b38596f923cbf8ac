"""A stretch of one session: its turns as they are stored, and as they are sent."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, takewhile

from ..capture.clean import safe_text
from ..curate.guesses import guessed_quotes
from ..distill.choices import approves, read_choice
from ..model import APPROVED_PLAN, Event, EventKind, Session
from ..store.database import Store
from ..store.events import events_by_id, events_stored_after, last_reply, withdrawn_among
from ..store.sessions import get_session, get_summary, is_scripted
from .shorten import shortened_prompt, shortened_replies

# In characters. The replies of one turn share theirs.
PROMPT_ROOM, PLAN_ROOM, REPLY_ROOM, PROPOSAL_ROOM = 5000, 2200, 1000, 2400
LONGEST = {
    EventKind.PASTE: 400,
    EventKind.ANSWER: 800,
    EventKind.ERROR: 300,
    EventKind.COMMAND: 200,
    EventKind.EDIT: 120,
}
KEPT_IN_A_TURN = {EventKind.ANSWER: 6, EventKind.ERROR: 2, EventKind.EDIT: 3, EventKind.PASTE: 2}
LINE_OVERHEAD = 16
FEWEST_WORDS = 3

Line = tuple[EventKind, str]


@dataclass(frozen=True)
class Stretch:
    session: Session
    events: Sequence[Event]  # with the reply that its first prompt answers
    lines: Sequence[Line]
    read_from: int  # the id of the last event before it
    read_to: int
    so_far: Mapping[str, str]  # the model's summary of the earlier stretches
    is_scripted: bool  # its prompts may not be the person's

    @cached_property
    def turns(self) -> list[list[Event]]:
        """Each prompt with what follows it."""
        return [*_turns(self.events)]

    @cached_property
    def places(self) -> dict[int, int]:
        """Where each event is, by its id."""
        return {event.id: place for place, event in enumerate(self.events)}

    @cached_property
    def spoken(self) -> str:
        kinds = (EventKind.PROMPT, EventKind.REPLY)
        return "\n".join(event.text for event in self.events if event.kind in kinds)

    @property
    def size(self) -> int:
        return _size(self.lines)

    @property
    def is_worth_a_call(self) -> bool:
        return _is_worth_a_call(self.events, self.read_from)

    def still_stands(self, store: Store) -> bool:
        """False once any of it was forgotten, archived, rewound or handed to another session."""
        ids, summary = [event.id for event in self.events], get_summary(store, self.session.id)
        return (
            events_by_id(store, ids) == [*self.events]
            and not withdrawn_among(store, ids)
            and (not self.so_far or (summary is not None and summary.goal == self.so_far["goal"]))
        )


def next_stretch(
    store: Store, session_id: int, read_from: int, room: int | None, through: int | None = None
) -> Stretch:
    """Returns the whole turns after an event: as many as fit, and at least one worth reading."""
    session, quotes = get_session(store, session_id), guessed_quotes(store, session_id)
    events: list[Event] = []
    lines: list[Line] = []
    read_to, size = read_from, 0
    # An open cursor would hold back checkpoints for as long as the call takes.
    with closing(events_stored_after(store, session_id, read_from)) as unread:
        wanted = takewhile(lambda event: through is None or event.id <= through, unread)
        # A "yes" means nothing without what it answers.
        lead_in = [reply] if (reply := last_reply(store, session_id, read_from)) else []
        for turn, following in pairwise(chain([lead_in], _turns(wanted), [[]])):
            withdrawn = withdrawn_among(store, [event.id for event in turn])
            standing = [event for event in turn if event.id not in withdrawn]
            sent = _lines(standing, following[:1], quotes, (room or 3 * PROMPT_ROOM) // 3)
            size += _size(sent)
            if room and size > room and _is_worth_a_call(events, read_from):
                break
            events += standing
            lines += sent
            read_to = max([read_to, *(event.id for event in turn)])
    summary = get_summary(store, session_id)
    by_model = summary if summary and summary.by_model and read_from else None
    so_far = {"goal": by_model.goal, "outcome": by_model.outcome} if by_model else {}
    return Stretch(
        session, events, lines, read_from, read_to, so_far, is_scripted(store, session_id)
    )


def is_approved_plan(event: Event) -> bool:
    return event.kind is EventKind.PROMPT and event.text.startswith(APPROVED_PLAN)


def _turns(events: Iterable[Event]) -> Iterator[list[Event]]:
    turn: list[Event] = []
    for event in events:
        if event.kind is EventKind.PROMPT and turn:
            yield turn
            turn = []
        turn.append(event)
    if turn:
        yield turn


def _lines(
    turn: Sequence[Event], following: Sequence[Event], quotes: Mapping[int, list[str]], most: int
) -> list[Line]:
    """Returns what is sent of a turn, redacted again, as the patterns may be newer than it.

    What the distiller quoted always goes, since the model's silence about it drops that guess.
    """
    keep = [words for event in turn for words in quotes.get(event.id, ())]
    texts: dict[Event, str] = {}
    if replies := [event for event in turn if event.kind is EventKind.REPLY]:
        is_answered = any(_answers(prompt.text, replies[-1].text) for prompt in following)
        room = min(PROPOSAL_ROOM if is_answered else REPLY_ROOM, most)
        whole = [safe_text(reply.text) for reply in replies]
        texts.update(zip(replies, shortened_replies(whole, room, is_answered, keep), strict=True))
    for event in turn:
        if is_approved_plan(event):
            plan = safe_text(event.text.removeprefix(APPROVED_PLAN))
            (short,) = shortened_replies([plan], min(PLAN_ROOM, most), False, keep)
            texts[event] = f"{APPROVED_PLAN}\n{short}"
        elif event.kind is EventKind.PROMPT:
            texts[event] = shortened_prompt(safe_text(event.text), min(PROMPT_ROOM, most), keep)
    for event in _tool_events(turn):
        text, half = safe_text(event.text), min(LONGEST[event.kind], most) // 2
        texts[event] = text if len(text) <= 2 * half else f"{text[:half]} … {text[-half:]}"
    return [(event.kind, texts[event]) for event in turn if texts.get(event)]


def _answers(prompt: str, reply: str) -> bool:
    asks = "?" in reply[-REPLY_ROOM:] or "recommend" in reply
    return bool(read_choice(reply, prompt)) or (asks and approves(prompt))


def _tool_events(turn: Sequence[Event]) -> set[Event]:
    """Returns the last few of each kind, and the commands around each error."""
    kept: set[Event] = set()
    for kind, most in KEPT_IN_A_TURN.items():
        kept.update([*{e.text: e for e in turn if e.kind is kind}.values()][-most:])
    commands = [event for event in turn if event.kind is EventKind.COMMAND]
    for error in [event for event in kept if event.kind is EventKind.ERROR]:
        kept.update([c for c in commands if c.id < error.id][-1:])
        kept.update([c for c in commands if c.id > error.id][:1])
    return kept


def _size(lines: Iterable[Line]) -> int:
    return sum(len(text) + LINE_OVERHEAD for _, text in lines)


def _is_worth_a_call(events: Sequence[Event], read_from: int) -> bool:
    """False for a greeting, and for a few last words after all else was read."""
    return any(
        event.kind in (EventKind.ERROR, EventKind.ANSWER)
        or (event.kind is EventKind.PROMPT and (place > 0 or _has_substance(event.text)))
        or (event.kind is EventKind.REPLY and len(event.text) > REPLY_ROOM // 4)
        for place, event in enumerate(events)
        if event.id > read_from
    )


def _has_substance(prompt: str) -> bool:
    return len(prompt[:200].split()) >= FEWEST_WORDS or not prompt[:200].isascii()
