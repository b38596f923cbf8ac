"""Whether the person really said what an agent wants to store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..capture.clean import safe_text
from ..capture.learn import event_receipt, exchange_before
from ..distill import clause_parts
from ..distill.claims import parse_fact
from ..distill.distiller import distill
from ..distill.passages import own_clauses, quote_of, quoted_clauses, source_clauses
from ..distill.prose import Clause, masked
from ..distill.qualifiers import with_afterthought
from ..distill.transient import transient_signs
from ..model import PERSON, Authority, Event, Fact, Receipt, Scope
from ..resolve.compare import restates
from ..store.database import Store
from ..store.events import next_prompt_start, prompts_with_phrase
from ..store.facts import facts_by_id, quotes_from
from ..store.sessions import event_from
from ..store.view import View
from ..text.patterns import pattern
from ..text.stems import stems
from ..text.technologies import mentions
from ..text.terms import words
from ..transcripts.spans import PASTE_MARK
from .agent_guard import is_imperative

LONGEST_QUOTE = 4000
MOST_PROMPTS = 20
MOST_CLAUSES = 3  # that one fact may draw on
NOT_STATED = frozenset(
    {"question", "in a question", "checking", "supposed", "tentative", "example"}
)

_REPORTED = pattern(r"^(?:the )?(?:user|person|developer) (?=prefers|wants|likes|decided|chose)")
_UNIVERSAL = pattern(r"\b(?:always|never|ever|every|whenever|each time|any ?time)\b")
_TO_KEEP = pattern(r"\b(?:remember|keep in mind|don't forget|rule|policy|convention|prefer)\b")


@dataclass(frozen=True)
class Quoted:
    """The person's own words behind what an agent wants to store."""

    receipt: Receipt
    scope: Scope  # as widely as the person said it
    used_for: Fact | None  # the fact that these very words are already the receipt of
    prose: tuple[str, ...]  # all that the person plainly stated in that prompt

    def holds(self, text: str) -> bool:
        """Whether the text names nothing that the person didn't."""
        return _terms(text) <= _terms(", ".join(self.prose))

    def has_reason(self, reason: str) -> bool:
        """Whether one clause gives the reason, and the same way round."""
        return not reason or any(
            _terms(reason) <= _terms(part) and _negated(reason) == _negated(part)
            for clause in self.prose
            for part in clause_parts.without_reason(clause)
        )


def find_quote(store: Store, text: str, quote: str, project_id: int | None) -> Quoted | None:
    """Finds the person's latest prompt that holds the quote, and there says what `text` says."""
    quote = safe_text(quote[:LONGEST_QUOTE])
    if not (phrase := " ".join(words(quote)[:12])):
        return None
    claim = parse_fact(_REPORTED.sub("", text)).claim
    for row in prompts_with_phrase(store, View(project_id), phrase, MOST_PROMPTS):
        settings = store.config.for_folder(row["folder"], row["path"]) if row["scripted"] else None
        if settings and not settings.trust_scripted:
            continue
        prompt = event_from(row)
        following = next_prompt_start(store, prompt)
        prompt = replace(prompt, text=with_afterthought(prompt.text, following))
        is_asked = exchange_before(store, prompt).asks_to_remember()
        reached = quoted_clauses(prompt.text, quote)
        runs = [run for run in _runs(reached) if _meant(run, text, is_asked)]
        if is_asked and PASTE_MARK not in prompt.text:  # as good as `memtui remember`
            runs.append([Clause(prompt.text, "", "", prompt.text)])
        for run in runs:
            said = parse_fact("; ".join(clause.text for clause in run))
            wordings = (said.claim, parse_fact(clause_parts.tidy(said.quote)).claim)
            if not any(restates(claim, theirs) for theirs in wordings):
                continue
            receipt = event_receipt(prompt, row["host"], quote_of(run), PERSON, Authority.PERSON)
            scopes = (said.claim.scope, parse_fact(run[0].before + said.quote).claim.scope)
            quoted = Quoted(
                replace(receipt, announces_change=said.announces_change),
                Scope.GLOBAL if Scope.GLOBAL in scopes else Scope.PROJECT,
                next(iter(facts_drawn_from(store, prompt, [clause.text for clause in run])), None),
                tuple(c.text for c in (*run, *filter(_is_stated, own_clauses(prompt.text)))),
            )
            # Two claims can be the same though one adds a reason or an option turned down.
            if quoted.has_reason(claim.rationale) and all(map(quoted.holds, claim.alternatives)):
                return quoted
    return None


def facts_drawn_from(store: Store, event: Event, parts: Sequence[str]) -> list[Fact]:
    """Returns the facts that rest on these parts of an event. One sentence may hold several."""
    ids = [
        fact_id
        for fact_id, text, quote in quotes_from(store, event)
        if any(own in part or part in own for own in source_clauses(text, quote) for part in parts)
    ]
    return facts_by_id(store, ids)


def _runs(reached: Sequence[Clause]) -> Iterator[Sequence[Clause]]:
    """Yields each stretch of clauses, the shortest first."""
    for length in range(1, MOST_CLAUSES + 1):
        for start in range(len(reached) - length + 1):
            yield reached[start : start + length]


def _is_stated(clause: Clause) -> bool:
    """False for a question, a guess or an example."""
    core = masked(clause_parts.tidy(clause.text))
    return NOT_STATED.isdisjoint(transient_signs(clause, core))


def _meant(run: Sequence[Clause], text: str, is_asked: bool) -> bool:
    """Whether the clauses were meant to last: no question, guess, example or task for the day."""
    for clause in run:
        if clause.doubt:
            return False
        parts = clause_parts.take_apart(clause_parts.tidy(clause.text))
        core = masked(parts.core)
        if " " not in core:  # too short to be a statement, unless its script has no spaces
            core = " ".join(words(core))
        # A question later in the sentence takes nothing back.
        asks = clause.text.endswith(("?", "？"))
        if asks or transient_signs(replace(clause, after=clause.after.replace("?", "")), core):
            return False
        sentence = clause.before + clause.text + clause.after
        signs = (_TO_KEEP, clause_parts.FROM_NOW_ON, clause_parts.GLOBAL)
        is_to_keep = is_asked or any(sign.search(sentence) for sign in signs)
        if is_to_keep or _UNIVERSAL.search(clause.text):
            continue
        if _UNIVERSAL.search(text) or (is_imperative(parts.core) and not distill(sentence)):
            return False
    return True


def _terms(text: str) -> frozenset[str]:
    """Returns a text's stems, with each known tool under its one name."""
    for mention in sorted(mentions(text), key=lambda found: -found.start):
        text = text[: mention.start] + mention.name + text[mention.end :]
    return stems(text)


def _negated(text: str) -> bool:
    return clause_parts.take_apart(text).negated
