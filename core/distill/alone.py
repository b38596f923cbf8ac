"""Tells whether a fact's words can be understood by someone who never saw the conversation."""

from ..text.patterns import pattern
from ..text.technologies import mentions
from .prose import masked

# A pointer in what follows the assertion can point into the assertion itself.
_AFTER_THE_ASSERTION = pattern(r"""
    (?<=.{8})(?:[,;:(—]|\s-+\s|\s(?:because|since|so|unless|until|(?<!\bit )(?:if|when)|and|but
    |before|after|without|as)\s).*""")
_CONDITION = pattern(r"(?:if|when|whenever|before|after|for|in|on|once)\b")
_POINTS_OUT = pattern(r"""
    \b(?:(?:this|these|those)(?! (?:project|repo|repository|codebase|app|team|service|machine|days
    |package|library|monorepo|laptop|box|site|tool|cluster|server|game|blog|firmware|who|that
    |solution|product|stack|suite|crate|workspace|platform|org|shop|extension|plugin|website
    |which|with|application|framework|board|company|is an?(?: \S+){0,4} (?:project|app|repo
    |framework|monorepo|codebase|service|library|application|tool|package|cli|extension|site
    |game))\b)|such(?! as)
    |ones(?! that| who| with)|both$
    |the (?:above|below|former|latter|following|rest|others?(?! hand)|two$|ones?
    |same(?=$| for| way| thing))
    |(?:as|see) (?:above|below|before)|(?:option|approach|step|phase|plan|item|point) \#?(?:\d
    |[a-d]\b)|(?:that|which|each|first|second|third|last|new|old|other) ones?
    |(?:best|first|second|third|last) (?:option|approach)|your (?:\w+ )?(?:version|idea|approach
    |suggestion|plan|proposal|recommendation)s?)\b
    |^(?:\S+ ){0,3}(?:it(?! when| if you|(?: \w+){2} when|'?s (?:all|always|not an?|an?)\b
    | a (?:habit|rule))|them|they)\b|^(?:\S+ ){0,4}(?:it|them)$|^(?:that'?s?|its|if so)\b
    |^(?!\w+thing )\S+ that(?:'?s\b| (?:is|one)\b)
    |\b(?:that|there)(?: again| way)?$|\b(?:do|like|for|with|on|of|in
    |to|use|about|keep) that\b|\b(?:prefer|with|choose|chose|pick|want|like|do) \#?(?:\d|[a-d])$""")
_THIS_IS = pattern(r"this is (?:an? |all )?")
# A subordinate clause, or what is left of a list.
_OPENS_MIDWAY = pattern(r"""
    (?:because|cause|or|nor|not|even|whose|which|who|where|while|whereas|unless|until
    |although|otherwise|instead|rather|like|especially|e\.?g|i\.?e|etc|than|as well|is|are|was
    |were|has|should|would|will|can|needs?|that|in order|same|as|with
    |never (?:\w+[^e]ed|there))\b(?![-.]\w)|[^\w`"'“~./@*<-]""")
_ONLY_A_CONDITION = pattern(r"(?:if|when|once|given|every time)(?: [^\s,]+){1,5}$")
_BREAKS_OFF = pattern(r"""
    \b(?:and|or|but|which|because|if|should|prefer|like|e\.g|i\.e)$|^(?:\S+ ){1,4}(?:is|are)$
    |\.\.$""")
# Such words belong to one moment of one session.
_OF_THE_MOMENT = pattern(r"""
    \b(?:(?:pr|issue|ticket|line|commit|task) \#?\d+|(?<!when )(?<!if )you (?:just|were|did|said
    |made|added|have been)|i (?:just|meant|see|saw|got|added
    |noticed|tried|ran|asked|wanted|was|can'?t see|don'?t (?:see|know
    |understand|get))|of this session|(?:doesn'?t|does) that mean|is there (?:an?|any|like))\b
    |\w\.\w+:\d+|\#\d\d""")


def reads_alone(text: str) -> bool:
    """Whether the words are a whole statement, with nothing that points outside them."""
    mask = masked(text)
    return not (
        _is_too_short(text)
        or _OPENS_MIDWAY.match(mask)
        or _ONLY_A_CONDITION.match(mask)
        or _BREAKS_OFF.search(mask)
        or mask.count("(") != mask.count(")")
        or _OF_THE_MOMENT.search(mask)
        or (_POINTS_OUT.search(_assertion(mask)) and not _names_the_stack(text))
    )


def _names_the_stack(text: str) -> bool:
    """Whether it is like "This is Svelte 5", where "this" is the project."""
    opening = _THIS_IS.match(text)
    return bool(opening and any(m.is_tool and m.start == opening.end() for m in mentions(text)))


def _is_too_short(text: str) -> bool:
    """Two words will do for "Use uv" and "Never force-push", and for a script with no spaces."""
    if len(text.split()) > 2 or not text.isascii():
        return False
    if text.lower().startswith("only "):
        return True
    return not (mentions(text) or text.lower().startswith(("always ", "never ")))


def _assertion(mask: str) -> str:
    """Returns a statement up to its reason or afterthought, with any condition that opens it."""
    start = mask.find(",") + 1 if _CONDITION.match(mask) else 0
    return mask[:start] + _AFTER_THE_ASSERTION.sub("", mask[start:])
