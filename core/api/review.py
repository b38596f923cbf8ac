"""`memory.review`: suggestions for tidying memory, and the digest of recent decisions."""

from ..errors import NotFoundError, RefusedError
from ..model import Fact, Kind
from ..review import answers, walk
from ..review.drift import Drift
from ..review.mending import lines_to_mend
from ..review.proposals import why_it_waits
from ..review.recurrences import Recurrence, Sighting
from ..review.reflect import USUAL_DAYS, Digest, Entry, reflect
from ..review.scan import Scan, scan
from ..review.suggestions import Move, Suggestion, suggestions
from ..review.surroundings import Saying, exchange_around, sayings_of
from ..review.walk import ORDER, SKIPPED, Walk
from ..store.turns import Turn
from ..store.view import EVERYTHING
from .arguments import FactOrId, When, fact_of, one_of, seconds
from .context import Area, as_judged

__all__ = [
    "ORDER",
    "SKIPPED",
    "USUAL_DAYS",
    "Digest",
    "Entry",
    "Move",
    "Recurrence",
    "Review",
    "Saying",
    "Scan",
    "Sighting",
    "Suggestion",
    "Walk",
]


class Review(Area):
    """Each answer is one step of undo."""

    def scan(self) -> Scan:
        """Does the slow half of a review: comparing facts, and reading recent sessions."""
        return scan(self._store, self._view)

    def walk(self) -> Walk:
        """Begins a round through all that needs a person. Its `refresh` takes a scan."""
        return Walk(self._store, self._view)

    def find(self, name: Suggestion | str) -> Suggestion:
        """Returns a suggestion by its id, from this view or else from any project."""
        if isinstance(name, Suggestion):
            return name
        if waiting := walk.named(self._store, name):
            return waiting
        for view in dict.fromkeys((self._view, EVERYTHING)):
            found = Scan() if name.startswith(Move.CONFIRM) else scan(self._store, view)
            for suggestion in suggestions(self._store, view, found):
                if suggestion.id == name:
                    return suggestion
        raise NotFoundError(f"There is no suggestion {name}. `memtui review --all` lists them.")

    def lines_to_mend(self) -> list[Drift]:
        """Returns the overruled lines that wait in Review. It opens no file."""
        return lines_to_mend(self._store, self._view)

    def why_it_waits(self, proposal: FactOrId) -> str:
        """Says why a proposal isn't in force."""
        return why_it_waits(self._store, fact_of(self._store, proposal))

    def exchange(self, fact: FactOrId) -> list[Turn]:
        """Returns the turn in which a fact was last said, with the turns before and after it."""
        return exchange_around(self._store, fact_of(self._store, fact))

    def sayings(self, fact: FactOrId) -> list[Saying]:
        """Returns each time that a fact was said. The latest come with their turns or lines."""
        return sayings_of(self._store, fact_of(self._store, fact))

    @as_judged
    def accept(
        self, suggestion: Suggestion | str, text: str | None = None, kind: str | None = None
    ) -> Fact:
        """Does what is suggested, in the person's own words if `text` is given."""
        with self._writing():
            chosen = self.find(suggestion)
            if text is not None:
                return answers.accept_as(self._store, chosen, text, one_of(Kind, kind))
            if chosen.lines:
                raise RefusedError("A file is mended through `drift`, which shows the diff first.")
            return answers.accept(self._store, chosen)

    def dismiss(self, suggestion: Suggestion | str) -> None:
        """Keeps a suggestion from coming back. A proposal is rejected; other facts stay."""
        with self._writing():
            answers.dismiss(self._store, self.find(suggestion))

    def reject(self, suggestion: Suggestion | str) -> None:
        """Rejects the facts that a suggestion is about."""
        with self._writing():
            answers.reject(self._store, self.find(suggestion))

    def digest(self, since: When = f"{USUAL_DAYS}d") -> Digest:
        """Returns recent decisions and lessons, by theme."""
        return reflect(self._store, self._view, seconds(since) or 0)

    # Last, since from here on its name hides the built-in one.
    def list(self) -> list[Suggestion]:
        """Returns one round of suggestions, the most harmful first."""
        return self.walk().refresh(self.scan())
