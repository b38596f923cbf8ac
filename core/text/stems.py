"""Reduces wording to the words that carry meaning, so that paraphrases meet."""

import re

from .patterns import pattern, wordset

_FILLER = wordset("""
    a an the we i you our my your us me it its they their them this that these those there here
    is are be been being am was were has have had do does did will shall should must need needs
    to of in on at by for with from into as via through under and so also just please now then
    always all every each any ever still already currently really actually directly straight
    use uses used using usage go goes going went get gets keep keeps kept put make sure stay stays
    store stores stored live lives located belong belongs sit sits write writes written done
    run runs running built based handle handles handled managed powered set sets want like likes
    prefer prefers preferred decided chose chosen picked settled agreed switched moved migrated
    changed switching moving migrating adopted standardised standardized instead stick follow
    follows project projects repo repository codebase team everything everywhere things
    not no never don't doesn't dont isn't aren't won't shouldn't mustn't can't cannot avoid
    longer anymore stop stopped dropped forbidden banned allowed fine ok okay can may
    required require requires we're we've we'll i'm i'd it's let's inside within
    folder directory dir tool library version thats that's im ive weve doesnt isnt cant wont per
    btw fyi oh out up back over like else anything whole happen happens come comes place new
    support supports target targets available served listen listens called
""")
_SYNONYMS = {
    alias: group.split("=")[0]
    for group in wordset("""
        database=db=dbs production=prod development=dev configuration=config=configs=settings
        dependency=deps=dependencies documentation=docs environment=env authentication=auth
        maximum=max=limit=limited=limits=cap=capped=most=exceed minimum=min=least
        lifetime=expire=expires=expiry=expiration=ttl=valid=last=lasts indentation=indent=indented
        deploy=deployment=deployments=ship=ships=shipped format=formatter lint=linter
        delete=remove=removed retain=retention local=locally application=app=apps
        approve=approval=approvals=approvers name=filenames character=chars=cols timestamp=datetimes
        pr=prs manager=management email=mail=emails log=logger
    """)
    for alias in group.split("=")
}
_PHRASES = (
    (pattern(r"\b(?:pull|merge) requests?\b"), "pr"),
    (pattern(r"\btimes? out\b(?: after)?"), "timeout"),
    (pattern(r"\bend.to.end\b"), "e2e"),
    (pattern(r"\b(front|back)[ -]end\b"), r"\1end"),
    (pattern(r"\b(expires?) after\b"), r"\1"),
    (pattern(r"\b(?:line (?:length|width)|\w+ per line)\b"), "line length"),
)
_WORD = re.compile(r"[a-z0-9À-ɏ]+(?:'[a-z]+)?|[^\W\x00-ɏ]+|[<>=+#%]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")

PATH = re.compile(
    r"""(?<![\w/.:*~-])(?:
        (?:~|\.{1,2})?/[\w.*/{}-]+ | [\w.*-]+/(?:[\w.*-]+/)*(?:[\w*-]*\.\w+|\*+)?(?![\w/])
        | [\w.-]+(?:/[\w*-]+){2,} | (?:src|tests?|lib|apps?|docs|packages|config|pkg)/[\w-]+
        | (?:(?<=\bin\ )|(?<=\bunder\ ))[a-z][\w-]*/[a-z][\w-]*(?![\w/]|\.\w)
        | [\w*.-]+\.(?:py|[jt]sx?|md|json|ya?ml|toml|txt|sh|rs|go|cfg|ini|lock|sql|css)\b
        | \.[a-z][\w.-]{2,}
    )""",
    re.VERBOSE | re.ASCII,
)


def content_words(text: str) -> list[str]:
    """Returns a text's words in lower case, without filler."""
    text = text.lower().replace("’", "'")
    for phrase, replacement in _PHRASES:
        text = phrase.sub(replacement, text)
    return [word.removesuffix("'s") for word in _WORD.findall(text) if word not in _FILLER]


def canonical(word: str) -> str:
    """Returns the word that stands for all its synonyms, as "database" does for "db"."""
    return _SYNONYMS.get(word, word)


def stem(word: str) -> str:
    return re.sub(r"([a-z])\1$", r"\1", _ENDING.sub("", canonical(word)))


def stems(text: str) -> frozenset[str]:
    """Returns the stems of a text's content words."""
    return frozenset(map(stem, content_words(text)))
