"""Splits a claim into what it is about and the values that it gives."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

from ..distill.prose import masked, split
from ..distill.vocabulary import HINTS, mentions
from ..distill.wording import Parts, take_apart, tidy, without_reason
from ..distill.words import PATH, content_words, pattern, stem, stems

LONGEST_READ = 1000

_UNITS = {
    unit: (dimension, size)
    for dimension, size, units in (
        ("duration", 0.001, "ms millisecond"),
        ("duration", 1, "s sec second"),
        ("duration", 60, "m min minute"),
        ("duration", 3600, "h hr hour"),
        ("duration", 86400, "d day"),
        ("duration", 7 * 86400, "week"),
        ("duration", 30 * 86400, "month"),
        ("duration", 365 * 86400, "year"),
        ("size", 1, "kb kib"),
        ("size", 1024, "mb mib megabyte"),
        ("size", 1024**2, "gb gib gigabyte"),
        ("percentage", 1, "% percent"),
        ("number", 1000, "k"),
    )
    for unit in units.split()
}
_SPELLED = {
    word: str(number)
    for number, word in enumerate(
        ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
    )
} | {"twelve": "12", "fifteen": "15", "twenty": "20", "thirty": "30", "sixty": "60"}
_NUMBER_WORD = pattern(rf"""
    \b(?:{"|".join(_SPELLED)}|an?(?= (?:minute|hour|day|week|month|year)))\b
    (?! (?:in|for|of|to|is|that|being)\b)""")
_QUANTITY = re.compile(
    rf"(?<![a-z\d.])v?(\d+(?:[.:]\d+)*)(?:[ -]?({'|'.join(_UNITS)})s?)?(?![a-z\d])", re.IGNORECASE
)
# Code, identifiers, hosts and capitalised words: names that are in no vocabulary.
_LITERAL = re.compile(
    r"""`[^`]+`|"[^"]+"|(?<![\w-])(?:--?[a-z][\w-]*|[a-z]+-[a-z]+-\d\w*|\#[\w-]+
    |[A-Za-z]\w*(?:[_.:@]\w+)+|[a-z]+[A-Z]\w*|(?<=\ )[A-Z][a-z]\w*(?:\ [A-Z][a-z]\w*)*)""",
    re.VERBOSE | re.ASCII,
)
_VERB = pattern(r"""
    \b(?:is|are|uses?|lives?|go|goes|runs?|must|should|has|have|needs?|listens?|requires?
    |expires?|gets?|starts?|times? out|belongs?)\b""")
_QUALIFIES = pattern(r"\b(?:for|when|before|after) (?:the |an? |all )?$")
_PURPOSE = pattern(r"\b(?:for|in|on|at|when|during) ((?:\S+ ?){1,3})")
_NUANCE = pattern(r"\b(?:may|can|allowed|fine|ok|okay|used to|over(?= \d)|from \w+)\b")
_PRONOUN = pattern(r"(?:it|its|they|that|thats|this|which)\b")
_WHEN_CHANGED = pattern(r"""
    \b(?:(?:last|this) (?:week|month|year|sprint|quarter)|yesterday|recently|these days
    |since \w+day)\b|^(?:update|correction|decision|change of plan|new rule)$""")


@dataclass(frozen=True)
class Reading:
    """One clause of a claim."""

    negated: bool
    topic: tuple[str, ...]  # stems, in order
    spelled: dict[str, str]  # stem -> the word as it was written
    values: dict[str, tuple[str, ...]]  # attribute -> what the claim gives for it
    rejected: frozenset[str]
    subject: frozenset[str]  # the part of the topic before the verb
    purpose: frozenset[str]  # the part after "for" and the like
    nuance: frozenset[str]  # small words that are no topic, yet change what is meant

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(self.topic).union(*self.values.values())

    @property
    def hints(self) -> frozenset[str]:
        """Words that its values already imply, as PostgreSQL implies "database"."""
        return stems(" ".join(HINTS.get(attribute, "") for attribute in self.values))


@lru_cache(maxsize=4096)
def read(text: str, negated: bool, alternatives: tuple[str, ...]) -> tuple[Reading, ...]:
    """A reading of each clause, or none for a text too long to be one fact."""
    if len(text) > LONGEST_READ:
        return ()
    whole = take_apart(tidy(text))
    statement = without_reason(text)[0]
    readings: list[Reading] = []
    for clause in split(statement, masked(statement), LONGEST_READ):
        parts = take_apart(_WHEN_CHANGED.sub("", tidy(clause.text)))
        # What the claim declares beyond its wording belongs to its first clause.
        if not readings:
            declared = tuple(option for option in alternatives if option not in whole.alternatives)
            parts = replace(
                parts,
                negated=parts.negated or (negated and not whole.negated),
                alternatives=parts.alternatives + declared,
            )
        reading = _read_clause(parts)
        if readings and _PRONOUN.match(parts.core):
            spelled = readings[-1].spelled | reading.spelled
            reading = replace(reading, topic=tuple(spelled), spelled=spelled)
        if reading.terms or reading.rejected:
            readings.append(reading)
    return tuple(readings)


def _read_clause(parts: Parts) -> Reading:
    values, words = _split(parts.core)
    rejected: set[str] = set()
    for option in parts.alternatives:
        option_values, option_words = _split(f" {option}")
        rejected.update(*option_values.values() or [map(stem, option_words)])
    spelled = {stem(word): word for word in words}
    verb = _VERB.search(parts.core)
    return Reading(
        negated=parts.negated,
        topic=tuple(spelled),
        spelled=spelled,
        values=values,
        rejected=frozenset(rejected),
        subject=stems(parts.core[: verb.start()] if verb else "").intersection(spelled),
        purpose=stems(" ".join(_PURPOSE.findall(parts.core))).intersection(spelled),
        nuance=frozenset(_NUANCE.findall(parts.core.lower())),
    )


def _split(text: str) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    """The values in a text by attribute, and the words that are left."""
    values: dict[str, tuple[str, ...]] = defaultdict(tuple)
    verb = _VERB.search(text)
    known = mentions(text)

    def take(attribute: str, value: str, start: int, end: int) -> None:
        nonlocal text
        values[attribute] += (value,)
        text = text[:start] + " " * (end - start) + text[end:]

    def is_value(match: re.Match[str]) -> bool:
        # In "build.sh needs Docker" and "use tabs for Makefiles" the name is part of the topic.
        start, end = match.span()
        return not (
            (verb and end <= verb.start())
            or _QUALIFIES.search(text[:start])
            or any(m.start <= start + 1 and m.end >= end - 1 for m in known)
        )

    for match in filter(is_value, list(re.finditer(r"`[^`]+`", text))):
        if " " in match[0]:  # a command, whatever paths it holds
            take("name", match[0].strip("`"), *match.span())
    for match in filter(is_value, list(PATH.finditer(text))):
        take("location", match[0].removeprefix("./").rstrip("/."), *match.span())
    text = re.sub(r"`( *)`", r" \1 ", text)
    for match in filter(is_value, list(_LITERAL.finditer(text))):
        if match[0][0] in '`"' or not mentions(match[0]):
            take("name", match[0].strip('`"'), *match.span())
    purposes = []
    for mention in known:
        if not text[mention.start : mention.end].strip():
            continue
        qualifies = _QUALIFIES.search(text[: mention.start]) or (
            mention.categories[0] in ("language", "format", "visibility")
            and re.match(r" (?:files?|code|projects?|\w+s)\b(?<!is)", text[mention.end :])
        )
        if qualifies:
            purposes.append(mention.name)
        for category in ("",) if qualifies else mention.categories:
            take(category, mention.name, mention.start, mention.end)
    values.pop("", None)
    text = _NUMBER_WORD.sub(lambda match: _SPELLED.get(match[0].lower(), "1"), text)
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    for match in list(_QUANTITY.finditer(text)):
        take(*_quantity(match[1], match[2] or ""), *match.span())
    return dict(values), content_words(text) + purposes


def _quantity(number: str, unit: str) -> tuple[str, str]:
    # Bare numbers stay text, because Python 3.10 is not Python 3.1.
    if not unit or not re.fullmatch(r"\d+(?:\.\d+)?", number):
        return "number", number + unit
    dimension, size = _UNITS[unit.lower()]
    return dimension, f"{float(number) * size:.12g}"
