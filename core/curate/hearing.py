"""Whether the person really said what an agent wants to store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..capture.clean import safe_text
from ..distill import describe, distill, says, wording
from ..distill.passing import is_passing
from ..distill.prose import Clause, clauses, masked
from ..distill.vocabulary import mentions
from ..distill.words import pattern, stems
from ..model import PERSON, Authority, Fact, Receipt, Scope
from ..resolve.compare import restates
from ..search.terms import any_of, words
from ..store.database import Store
from ..store.facts import get_fact
from ..store.view import View
from .steering import is_imperative

LONGEST_QUOTE = 4000
MOST_PROMPTS = 20
MOST_CLAUSES = 3  # that one fact may draw on

_REPORTED = pattern(r"^(?:the )?(?:user|person|developer) (?=prefers|wants|likes|decided|chose)")
_UNIVERSAL = pattern(r"\b(?:always|never|ever|every|whenever|each time|any ?time)\b")
_TO_KEEP = pattern(r"\b(?:remember|keep in mind|don't forget|rule|policy|convention|prefer)\b")


@dataclass(frozen=True)
class Heard:
    receipt: Receipt
    scope: Scope  # as widely as the person said it
    used_for: Fact | None  # the fact that these very words are already the receipt of
    prose: tuple[str, ...]  # all of the person's own clauses in that prompt

    def holds(self, text: str) -> bool:
        """Whether the text names nothing that the person didn't."""
        return _terms(text) <= _terms(", ".join(self.prose))

    def has_reason(self, reason: str) -> bool:
        """Whether one clause gives the reason, and the same way round."""
        return not reason or any(
            _terms(reason) <= _terms(part) and _negated(reason) == _negated(part)
            for clause in self.prose
            for part in wording.without_reason(clause)
        )


def hear(store: Store, text: str, quote: str, project_id: int | None) -> Heard | None:
    """The latest prompt of the person's that holds the quote, and there says what `text` says."""
    quote = safe_text(quote[:LONGEST_QUOTE])
    if not (phrase := " ".join(words(quote)[:12])):
        return None
    claim = describe(_REPORTED.sub("", text)).claim
    rows = store.db.execute(
        f"""SELECT e.id, e.session_id, e.at, e.text, s.host, s.scripted, s.folder, p.path
        FROM event_index CROSS JOIN events e ON e.id = event_index.rowid
        JOIN sessions s ON s.id = e.session_id JOIN projects p ON p.id = s.project_id
        WHERE event_index MATCH ? AND kind = 'prompt' AND {View(project_id).sessions("s")}
        ORDER BY e.at DESC LIMIT ?""",
        (any_of([phrase], fts5=True), MOST_PROMPTS),
    )
    for row in rows.fetchall():
        if (
            row["scripted"]
            and not store.config.for_folder(row["folder"], row["path"]).trust_scripted
        ):
            continue
        for run in _runs(says(row["text"], quote)):
            said = describe(_joined(run))
            wordings = (said.claim, describe(wording.tidy(said.quote)).claim)
            if not any(restates(claim, theirs) for theirs in wordings) or not _meant(run, text):
                continue
            receipt = Receipt(
                quote=said.quote,
                speaker=PERSON,
                authority=Authority.PERSON,
                agent=row["host"],
                at=row["at"],
                event_id=row["id"],
                session_id=row["session_id"],
                announces_change=said.announces_change,
            )
            scopes = (said.claim.scope, describe(run[0].before + said.quote).claim.scope)
            heard = Heard(
                receipt,
                Scope.GLOBAL if Scope.GLOBAL in scopes else Scope.PROJECT,
                _used_for(store, row["id"], run),
                tuple(clause.text for clause in clauses(row["text"])),
            )
            # Two claims can be the same though one adds a reason or an option turned down.
            if heard.has_reason(claim.rationale) and all(map(heard.holds, claim.alternatives)):
                return heard
    return None


def _runs(reached: Sequence[Clause]) -> Iterator[Sequence[Clause]]:
    """Each stretch of clauses, the shortest first."""
    for length in range(1, MOST_CLAUSES + 1):
        for start in range(len(reached) - length + 1):
            yield reached[start : start + length]


def _joined(run: Sequence[Clause]) -> str:
    return "; ".join(clause.text for clause in run)


def _meant(run: Sequence[Clause], text: str) -> bool:
    """Whether the clauses were meant to last: no question, guess, example or task for the day."""
    for clause in run:
        parts = wording.take_apart(wording.tidy(clause.text))
        core = masked(parts.core)
        if " " not in core:  # too short to be a statement, unless its script has no spaces
            core = " ".join(words(core))
        # A question later in the sentence takes nothing back.
        asks = clause.text.endswith(("?", "？"))
        if asks or is_passing(replace(clause, after=clause.after.replace("?", "")), core):
            return False
        sentence = clause.before + clause.text + clause.after
        signs = (_TO_KEEP, wording.FROM_NOW_ON, wording.GLOBAL)
        if _UNIVERSAL.search(clause.text) or any(sign.search(sentence) for sign in signs):
            continue
        if _UNIVERSAL.search(text) or (is_imperative(parts.core) and not distill(sentence)):
            return False
    return True


def _used_for(store: Store, event_id: int, run: Sequence[Clause]) -> Fact | None:
    query = """SELECT fact_id, quote FROM receipts
        WHERE session_id = (SELECT session_id FROM events WHERE id = :id) AND event_id = :id"""
    for fact_id, quote in store.db.execute(query, {"id": event_id}).fetchall():
        if any(clause.text in quote for clause in run):
            return get_fact(store, fact_id)
    return None


def _terms(text: str) -> frozenset[str]:
    """Its stems, with each known tool under its one name."""
    for mention in sorted(mentions(text), key=lambda found: -found.start):
        text = text[: mention.start] + mention.name + text[mention.end :]
    return stems(text)


def _negated(text: str) -> bool:
    return wording.take_apart(text).negated
