"""Turns what a source holds into claims and receipts that may be stored."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..capture.clean import safe_text
from ..distill.claims import parse_fact
from ..model import UNDER, Authority, Claim, Fact, Receipt, Scope
from ..resolve.compare import may_clash
from ..store.database import Store
from ..store.events import removal_of
from ..store.file_lines import RULES_FILE
from ..store.projects import project_uid
from ..store.tombstones import Tombstones, is_buried_line, is_buried_wording
from ..text.display import one_line, printable
from .records import ImportedMemory, Quote, Source
from .sources.paragraphs import plain

MOST_LEADS = 8
LONGEST_FACT = 1000  # the receipt keeps the rest


@dataclass(frozen=True, eq=False)
class Entry:
    """A memory that is ready to be stored."""

    memory: ImportedMemory
    claim: Claim
    project_id: int | None  # None: it is global
    quotes: dict[str, Quote]  # by the uid of their receipts

    @property
    def quote(self) -> Quote:
        return next(iter(self.quotes.values()))


class Entries:
    """Makes one source's entries, without secrets or what was forgotten."""

    def __init__(self, store: Store, source: Source) -> None:
        self._store, self._source, self.tombstones = store, source, Tombstones(store)
        self._has_removals = store.exists("SELECT 1 FROM removed_events WHERE event_id IS NULL")

    def make(self, memory: ImportedMemory, project_id: int | None) -> Entry:
        quotes = {
            self._uid(memory.key, memory.text, quote, project_id): quote
            for quote in memory.quotes or [Quote(memory.text)]
        }
        return Entry(memory, self._claim(memory, project_id), project_id, quotes)

    def was_forgotten(self, entry: Entry) -> bool:
        memory, claim, store = entry.memory, entry.claim, self._store
        said = "\n".join((claim.text, claim.rationale, *claim.keywords, *claim.paths))
        said_at = 0 if self._source.whole_file else memory.at or 0
        if self.tombstones.blanked(said, said_at) != said or all(map(self._is_gone, entry.quotes)):
            return True
        if not self._source.whole_file:
            return False
        # Version 0.1 knew a forgotten line by its receipt's uid, which was made of its own wording.
        earlier = _earlier_readings(memory, entry.quote.text) if self._has_removals else set()
        home = entry.project_id
        uids = (self._uid(f"{memory.file}:{t}", t, Quote(quote), home) for t, quote in earlier)
        # A command's quote kept its spaces then, so it goes by its wording.
        texts = [t for t, _ in earlier if "#" in entry.quote.text and ": `" in t]
        return (
            is_buried_line(store, entry.project_id, self.quoted(entry.quote))
            or any(map(self._is_gone, uids))
            or bool(home and any(is_buried_wording(store, home, t) for t in (claim.text, *texts)))
        )

    def quoted(self, quote: Quote, at: float = 0) -> str:
        return self.tombstones.blanked(safe_text(quote.text), 0 if self._source.whole_file else at)

    def receipt(
        self, memory: ImportedMemory, quote: Quote, at: float | None, now: float
    ) -> Receipt:
        return Receipt(
            quote=self.quoted(quote, at or 0),
            speaker=memory.speaker or self._speaker,
            agent=memory.agent or None,
            authority=memory.authority,
            at=min(at or now, now),
            source=printable(str(memory.file)),
            line=memory.line,
        )

    @property
    def _speaker(self) -> str:
        """The person's own lines may stand in one file with an agent's notes."""
        return RULES_FILE if self._source.whole_file else self._source.system

    def _is_gone(self, uid: str) -> bool:
        return removal_of(self._store, bytes.fromhex(uid)) is not None

    def _uid(self, key: str, text: str, quote: Quote, project_id: int | None) -> str:
        project = project_uid(self._store, project_id)
        name = (self._source.system, project, key, safe_text(text), safe_text(quote.text))
        return hashlib.sha256(repr(name).encode()).hexdigest()[:32]

    def _claim(self, memory: ImportedMemory, project_id: int | None) -> Claim:
        claim = parse_fact(one_line(safe_text(memory.text), LONGEST_FACT)).claim
        context = one_line(safe_text(memory.context), LONGEST_FACT)
        return replace(
            claim,
            kind=memory.kind or claim.kind,
            scope=Scope.PROJECT if project_id else Scope.GLOBAL,  # never what its wording says
            negated=memory.negated or claim.negated,
            confidence=memory.confidence,
            context=self.tombstones.blanked(context, 0),
            rationale=one_line(safe_text(memory.rationale), LONGEST_FACT) or claim.rationale,
            alternatives=tuple(map(safe_text, memory.alternatives)) or claim.alternatives,
            keywords=tuple(dict.fromkeys((*claim.keywords, *map(safe_text, memory.keywords)))),
            paths=tuple(dict.fromkeys((*claim.paths, *map(safe_text, memory.paths)))),
        )


def _earlier_readings(memory: ImportedMemory, quote: str) -> set[tuple[str, str]]:
    """Returns each text and quote that version 0.1 may have made of a line, or of its sentences."""
    item = plain(quote)
    parts = [*memory.context.split(UNDER), *memory.text.removesuffix(item).split(": ")]
    parts = [re.sub(r" \(step \d+\)$", "", part) for part in parts if part][-MOST_LEADS:]
    leads = {*parts, *(": ".join(parts[start:]) for start in range(len(parts))), "Never", "Avoid"}
    sentences = re.split(r"(?<=[.!?]) ", quote)
    found = {(text, quote) for text in (memory.text, quote, *leads)}
    for piece in {quote, *sentences}:
        said = plain(piece)
        endings = (f": {said}", f" {said}", f" {said[:1].lower()}{said[1:]}")
        found |= {(said, piece), *((lead + end, piece) for lead in leads for end in endings)}
    return found


def overrides_the_person(claim: Claim, authority: Authority, nearby: Iterable[Fact]) -> bool:
    """A project's fact wins over a global one there, with no conflict to show for it."""
    return claim.scope is Scope.PROJECT and any(
        fact.scope is Scope.GLOBAL
        and fact.in_force
        and fact.authority >= Authority.PERSON > authority
        and may_clash(claim, fact)
        for fact in nearby
    )
