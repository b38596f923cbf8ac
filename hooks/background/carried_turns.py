"""Gives the turns that a hook's payload carried to capture, as a reader gives a file's."""

from collections.abc import Iterator
from pathlib import Path

from ...core.capture.clean import clean
from ...core.transcripts.base import Origin, Position, Reader, Record
from ...core.transcripts.fields import Json, digest, joined_text
from ...core.transcripts.plain import TICK, parts_of, role_of
from ..payload import Call

REPEAT_SECONDS = 10


class CarriedTurns(Reader):
    def __init__(self, call: Call, at: float) -> None:
        self.host = call.host
        self.origin, self.at = Origin(call.session, folder=call.folder, opened_at=at), at
        self.turns = redacted_turns(call)

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        """Its turns, unless they were just read: then it is the same hook, installed twice."""
        said = digest(repr(self.turns))
        state = position.reader
        if said == state.get("last") and self.at - state.get("at", self.at) < REPEAT_SECONDS:
            return
        state.update(last=said, at=self.at)
        for number, turn in enumerate(self.turns):
            key = f"{self.origin.session}:{self.at}:{number}"
            yield Record(self.origin, key, None, self.at + number * TICK, parts_of(turn, key))


def redacted_turns(call: Call) -> list[Json]:
    """The call's turns, fit to wait on disk. No transcript has them, so they can't be dropped."""
    return [
        {
            "role": clean(role_of(turn), 40),
            **{name: clean(joined_text(turn.get(name))) for name in ("content", "output")},
            "failed": turn.get("failed") is True,
        }
        for turn in call.turns
    ]
