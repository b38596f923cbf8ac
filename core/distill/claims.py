"""Gives a fact's words their kind, scope, polarity, keywords and paths."""

from ..model import Claim, Kind, Scope, Statement
from ..text.leads import plainly
from ..text.patterns import pattern
from ..text.stems import PATH, canonical, content_words
from ..text.technologies import mentions
from .clause_parts import GLOBAL, LOCAL, Parts, announces_change, take_apart, tidy
from .prose import masked
from .scorer import log_odds, text_features
from .wordings import Fit, plain_wording

LONGEST_READ = 1000
MOST_KEYWORDS = 16

_PLACES = r"(?:projects?|repos?|repository|codebases?|language|chats?|sessions?|machines?)"
_EVERYWHERE = pattern(rf"""
    \b(?:(?:whatever|whichever|no matter (?:what|which)|regardless of) (?:the )?{_PLACES}
    |(?:whatever|wherever|anything|everything|everywhere) (?:we|i)(?:'re|'m| are| am)?
    [ ](?:work|working|do|build|write|ask|touch|use)\b|(?:any|every) (?:other )?(?:project|codebase)
    |(?:all|any)(?: of)? (?:my|your) (?:\w+ )?(?:{_PLACES}|work|stuff|code|answers|replies)
    |all (?:our (?:chats|sessions)|projects)|in (?:any|every) (?:language|chat|session)
    |(?:anything|everything) you (?:write|give|send) (?:for )?me|any \w+ of mine
    |or any(?:where| other)|not just here|global (?:preference|rule)
    |(?:todos|todas) (?:los|os|mis|meus|os meus) pro[yj]ec?tos|(?:cualquier|qualquer) pro[yj]ec?to
    |allen (?:meinen )?projekten|tous (?:mes|les) projets|во всех (?:моих )?проектах)\b
    |どのプロジェクト|全てのプロジェクト|すべてのプロジェクト|所有项目|哪个项目""")
_PERSONAL = pattern(r"i(?: \w+ly)? (?:prefer|always|never|usually)\b")
_MANNER = pattern(r"""
    \b(?:(?:talk|speak|reply|respond|explain \w+) to me|(?:blunt|honest|direct) with me|treat me
    |call me|address me|when i ask|apologi[sz]\w+|flatter\w+
    |(?:answer|reply|respond)(?: to me| me)? in (?!json|yaml|xml|the\b|a\b)\w+
    |pleasantries|your (?:answers|replies|responses)|my (?:shell|editor|terminal) is)\b""")
_SHARED = pattern(r"\b(?:we|our|this (?:project|repo|repository|codebase))\b")

_TRIPLE = pattern(r"""
    (.{1,40}?) (?:(?:don't|do not|doesn't|does not|always|never|now|no longer) )?(uses?|prefer|chose
    |went with|(?:switched|moved|migrated) to|(?:is|are) \w+(?:ed|en|lt) (?:in|on|with|to)
    |(?:lives?|go|goes) in|runs? on|is|are) (?:not )?(.{1,60})""")


def parse_fact(text: str) -> Statement:
    """Returns the statement for a fact that the person typed on purpose, in their words."""
    collapsed = " ".join(text.split())
    said = plainly(collapsed[:LONGEST_READ]) or collapsed[:LONGEST_READ]
    claim = make_claim(collapsed, tidy(said), said)
    return Statement(claim, text.strip(), announces_change(said))


def make_claim(text: str, tidied: str, said: str) -> Claim:
    """Builds the claim that is worded as `text`.

    `tidied` is the same clause with its reason, and `said` is the whole sentence.
    """
    parts = take_apart(tidied)
    triple = _TRIPLE.fullmatch(parts.core)
    subject, predicate, object_ = triple.groups() if triple else ("", "", "")
    paths = (path.rstrip(".") for path in PATH.findall(parts.core))
    return Claim(
        text=text,
        kind=_kind(tidied, parts),
        scope=_scope(masked(said), parts.core),
        negated=parts.negated,
        subject=subject,
        predicate=predicate,
        object=object_,
        keywords=_keywords(parts),
        paths=tuple(dict.fromkeys(path for path in paths if not mentions(path))),
        rationale=parts.rationale,
        alternatives=parts.alternatives,
    )


def _kind(text: str, parts: Parts) -> Kind:
    worded = plain_wording(parts)
    plain = worded if worded and worded.fit is Fit.PLAIN else None
    if plain and plain.kind not in (Kind.STACK, Kind.CONVENTION):
        return plain.kind
    seen = text_features(text)
    kind = max(Kind, key=lambda kind: log_odds(f"kind-{kind}", seen))
    if kind is Kind.RULE and plain:
        kind = plain.kind  # it says how things are, and orders nothing
    named = mentions(parts.core)
    is_a_style = named and not any(mention.is_tool for mention in named)  # "we use tabs"
    return Kind.CONVENTION if kind is Kind.STACK and is_a_style else kind


def _scope(said: str, core: str) -> Scope:
    """Decides between this project and all. `said` is the masked sentence, `core` the fact."""
    if names_everywhere(said):
        return Scope.GLOBAL
    # A person's taste travels with them, unless they tie it to this project.
    is_personal = _PERSONAL.match(core) or _MANNER.search(core)
    is_tied = LOCAL.search(said) or _SHARED.search(said)
    return Scope.GLOBAL if is_personal and not is_tied else Scope.PROJECT


def names_everywhere(text: str) -> bool:
    """Whether the text says that something holds in all the person's projects."""
    return bool(GLOBAL.search(text) or _EVERYWHERE.search(text))


def _keywords(parts: Parts) -> tuple[str, ...]:
    """Returns the words under which a fact is indexed, beside its own."""
    text = ", ".join((parts.core, *parts.alternatives))
    known = [word for m in mentions(text) for word in (m.name, *m.categories)]
    plain = [canonical(word) for word in content_words(text) if word[0].isalpha()]
    return tuple(dict.fromkeys(known + plain))[:MOST_KEYWORDS]
