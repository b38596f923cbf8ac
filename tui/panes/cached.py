"""Spares a change of pane the queries whose answers can't have changed."""

from collections.abc import Callable
from typing import Concatenate, Generic, ParamSpec, TypeVar

from ...core.api import Memory

Question = ParamSpec("Question")
Answer = TypeVar("Answer")


class Cached(Generic[Question, Answer]):
    """A query that keeps its last answer until the store, the view or the question changes."""

    def __init__(self, query: Callable[Concatenate[Memory, Question], Answer]) -> None:
        self._query = query
        self._last: tuple[object, Answer] | None = None

    def __call__(self, memory: Memory, /, *args: Question.args, **named: Question.kwargs) -> Answer:
        asked = (memory, memory.view, memory.revision(), args, named)
        if self._last is None or self._last[0] != asked:
            self._last = asked, self._query(memory, *args, **named)
        return self._last[1]
