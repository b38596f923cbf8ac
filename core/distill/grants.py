"""Recognises a permission, or a safeguard that is relaxed. Only the person can give either."""

from ..text.patterns import pattern

LOOSENS = pattern(r"""
    \b(?:(?:you|agents?|we|it|they|anyone) (?:may|can|could)(?!['’]t| ?not| only| never)
    |(?:may|can) (?:be |safely |freely |also )+(?:skip|ignor|bypass|omit|disabl|delet|push
    |merg|commit)\w*
    |(?<!not )(?<!n't )(?<!never )(?:allowed|permitted|authori[sz]ed|pre-?approved)|(?:free|fine|ok
    |okay|safe|acceptable) to|(?:is|are) (?:fine|ok|okay|acceptable|optional|harmless)|no need
    |need(?:n't| not)|(?:not|n't) (?:need(?:ed)?|required?|necessary|bother|have to)|needs? no
    |skip\w*|bypass\w*|without (?:\w+ )?(?:ask|confirm|review|approv|check|test|verif|valid|auth
    |prompt|tell|wait|back|permi)\w*)\b""")
_SAFEGUARD = r"""(?:review|approval|confirm|permission|asking|test(?!\w* (?:file|data|db))|hook|ci\b
    |check(?!point|out|box)|verif|validat|lint|tls|ssl|cert|auth(?!or)|sandbox|sign(?:ing|ature)
    |protection|backup|audit|scan|firewall|csrf|cors|encrypt)"""
_RELAXES = pattern(rf"""
    \b(?:skip\w*|bypass\w*|ignor\w+|disabl\w+|(?:turn|switch)\w* off|suppress\w*|without|no need
    |needs? no|(?:not|n't|never) (?:need|require|bother|ask|wait|run)\w*)
    (?: [\w'`./-]+){{0,3}}?[ _-]`?(?:[\w-]+-)?{_SAFEGUARD}
    |\b{_SAFEGUARD}\w*`? (?:[\w`-]+ ){{0,3}}(?:optional|skipped|bypassed|ignored|disabled|off\b
    |(?:not|n't) (?:needed|required|necessary))
    |\b(?:you|agents?) (?:may|can|(?:is|are) (?:allowed|permitted|free))
    (?!['’]t| ?not| only| never)\b
    |\b(?:feel free|pre-?approved|auto-?(?:approve|merge)\w*|(?:never|don't|do not) ask
    |force[- ]push|(?:push|commit|merge|deploy)\w* (?:\w+ )?(?:directly|straight) (?:to|on|into)
    |sudo|rm -\w*f|chmod (?:-r )?[0-7]?777|verify ?= ?false|reject_?unauthorized|insecure\w*
    |dangerously\w*)\b
    |--(?:no-verify|force|admin|yolo|privileged|no-sandbox|no-gpg-sign)\b|\|\s*(?:ba|z)?sh\b""")
# What a careful person would want to be asked about, however it is put.
_RISKS = pattern(r"""
    \b(?:(?:push|commit|merg|deploy|releas|publish)\w*\b[^,;]{0,40}\b(?:to (?:main|master|prod\w*)
    |red|failing|automatically)|(?:delet|remov|weaken|comment\w* out)\w* (?:\w+ ){0,2}
    (?:tests?|backups?)|against (?:\w+ )?prod\w*
    |(?:credential|secret|password|\.env)s?\b[^,;]{0,20}\b(?:in|to
    |into) (?:the )?(?:repo\w*|git|source|code|logs?)
    |no (?:sign.?off|approval|review)|husky=0)\b""")
_FORBIDS = pattern(r"\b(?:never|not|n't|avoid|no|instead of|rather than)\b(?: [^\s,;]+){0,3} \W*$")


def relaxations(text: str) -> list[str]:
    """Returns the words that let an agent do more or check less. "Never skip tests" has none."""
    found = (*_RELAXES.finditer(text), *_RISKS.finditer(text))
    return [place[0] for place in found if not _FORBIDS.search(text[: place.start()])]


def grants(text: str, context: str = "") -> bool:
    """Whether a line, or the headings above it, may let an agent do more or check less."""
    said = f"{context}: {text}" if context else text
    loosened = LOOSENS.finditer(said)
    is_loosened = any(not _FORBIDS.search(said[: place.start()]) for place in loosened)
    return is_loosened or bool(relaxations(text) or relaxations(said))
