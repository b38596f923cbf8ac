"""Spares a change of pane the queries whose answers can't have changed."""

from collections.abc import Callable
from typing import Concatenate, Generic, ParamSpec, TypeVar

from ...core.store.database import Store

Question = ParamSpec("Question")
Answer = TypeVar("Answer")


class Cached(Generic[Question, Answer]):
    """A query that keeps its last answer until the store or the question changes."""

    def __init__(self, query: Callable[Concatenate[Store, Question], Answer]) -> None:
        self._query = query
        self._last: tuple[object, Answer] | None = None

    def __call__(self, store: Store, /, *args: Question.args, **named: Question.kwargs) -> Answer:
        asked = (store, store.revision(), args, named)
        if self._last is None or self._last[0] != asked:
            self._last = asked, self._query(store, *args, **named)
        return self._last[1]
