"""Takes a clause apart: its lead-in, scope, polarity, reason and rejected options."""

import re
from dataclasses import dataclass

from ..text.patterns import pattern
from .prose import masked

_LEAD_IN = pattern(r"""
    ^(?:(?:ok(?:ay)?|so(?! far)|btw|by the way|also|and|but|oh|hey|well|actually|fyi
    |just so you know|please|pls|again|yes|yeah|yep|nope|no(?=[,.!])|anyways?|ugh|hmm|wait|thanks
    |great|just|heads.up|since|however|though|then(?= let'?s| we)|honestly|basically|nah
    |instead(?! of)|(?:consider|recall|it'?s (?:also )?important) (?:that|to)
    |for the record|for (?:future )?reference|for context|as i said|like i said|i told you(?: to)?
    |(?:remember|note|keep in mind|bear in mind|don't forget|do not forget)(?: that| to)?
    |(?:as a )?reminder|in general|generally|as a (?:general )?rule(?: of \w+)?|by convention
    |personally|(?:it )?turns out(?: that)?|make sure (?:to|you)|be sure to|i (?:want|need) you to)
    \b(?:[\s,:!]|[.-](?![\w-]*\w))+)+""")
GLOBAL = pattern(r"""
    \b(?:(?:in|for|across|on) (?:(?:all|any|every|each(?= of my))(?: of)?(?: my| our)?(?! the\b)
    |my(?= (?:\w+ )?(?:projects|repos\b|repositories|codebases))) (?:\w+ )?
    (?:projects?|repos?|repositor(?:y|ies)|codebases?)(?: (?:of mine|(?:i
    |we) \w+(?: [io]n)?(?=$|,)))?
    |across (?:projects|repos)|(?:no matter|regardless of|whatever) (?:the|which|what)
    [ ](?:project|repo)
    |(?:everywhere,? )?not just (?:in )?this (?:one|project|repo)|^globally(?=[,:]))\b""")
LOCAL = pattern(r"""
    \b(?:(?:in|for|on|(?:all )?throughout) (?:this|our) (?:project|repo|repository|codebase|team
    |app)\b(?!')|(?:around )?here(?=$|,| we\b| because\b))""")
FROM_NOW_ON = pattern(r"""
    \b(?:from (?:now|here|today) on(?:wards?| out)?|(?:going|moving) forwards?|in (?:the )?future
    |(?:as of|starting) (?:today(?:'s \w+)?|now|yesterday|(?:this|last) \w+)|henceforth)\b""")
_TAIL = pattern(r"[, ]+(?:please|btw|by the way|fyi|thanks|though|ok|remember|(?<=, )ever)$")
_MOVED = """(?:(?:switch|mov|migrat|chang|upgrad|downgrad|bump|renam|rais|lower|increas|decreas
    |reduc|port|relocat|rebrand|shorten|lengthen|extend|tighten|relax|transition|convert|doubl|halv
    |shift|revert|flipp|updat|push|roll|dropp|swapp|loosen|widen|trimm|slash|tripl|consolidat|upp)ed
    |rewrote|rewritten|cut|went|gone|shr[au]nk|slipped|handed over)"""
_ALTERED = rf"""(?:{_MOVED}|(?:revis|adjust|amend|re(?:work|rout|schedul|assign|defin|licens
    |design|partition|structur|organi[sz]|configur|siz|target))ed)"""
_MOVING = r"(?:we're|we are|were|i'm|im) (?:switch|mov|migrat|chang|dropp|replac|retir)ing"
_GAVE_UP = """(?:dropped|ditched|abandoned|removed|retired|ripped|scrapped|killed|axed|dumped|sunset
    |decommissioned|deprecated|discontinued|(?:got|gotten) rid of|gave up(?: on)?|given up on
    |phased out|threw out|tore out|did away with|binned|cancell?ed|abolished)"""
_WE_HAVE = r"(?:^|\b(?:we|i|team|weve|ive)(?:'ve| have| has)? )(?:\w+ly |just |since |all )?"
_IS_OVER = r"""(?:is|are|'s|was|were|been|got) (?:\w+ly |now |all )?(?:gone|retired|deprecated|dead
    |history|obsolete|lifted|scrapped|dropped|decommissioned|sunset|shut down|no more|discontinued
    |phased out|(?<=is )(?:out|over)(?=$|[,.;]| and| now))\b"""
_A_MOVE = """(?:migration|upgrade|rewrite|reorg|restructure|switch|move|rename|port|redesign
    |rebrand)"""
# Not "the key used to sign releases".
USED_TO = r"""(?:(?:(?<=\bwe )|(?<=\bi )|(?<=\bit ))used to
    |(?<!is )(?<!are )(?<!be )used to(?= (?:be|use|have|live|go|run on)\b))"""
# Done once and for all, whoever did it.
_CHANGE = pattern(rf"""
    \b(?<!what ){_ALTERED}\b[^.;]{{0,60}}?\b(?:to|from|off|onto|into)\b|\b{_MOVING}\b
    |{_WE_HAVE}{_GAVE_UP}\b|\b(?:(?:has|have|'ve|'s|was|were|got|we|we \w+ly|just)(?: been
    | all)? (?!went|gone|pushed|cut)
    {_ALTERED}|switched|migrated|rewrote|swapped|replaced|replaces|supersede[sd]|took over
    |taken over|takes over|cut over|cutover|(?<!what )(?<!that )(?<!which )stopped(?! working
    | respond| the)|upgraded|downgraded|rebranded|reinstated|re-?enabled|brought (?:\S+ )?back
    |reconsidered|(?:rule|ban|freeze|restriction|requirement|policy) (?:\w+ ){{1,2}}(?:revoked
    |relaxed|waived)|(?:finished|completed) (?:the |our )?(?:\S+ )?{_A_MOVE}
    |finished (?:upgrad|migrat|mov|switch|port)ing|ha(?:s|ve) left \S+ for
    |{_A_MOVE} (?:to \S+ )?
    (?:is (?:done|finished|complete|merged)|landed|went through)|(?:we're|we are) (?:\w+ly )?off
    |(?:that|this|things) changed|(?:switched|turned) off|(?:quit|stop) using|you can (?:stop
    |quit) \w+ing|support (?:for (?:\S+ ){{1,3}})?ended|(?:i|we) (?:finally|just) (?:enabled
    |disabled|adopted|turned)|(?:let'?s|made us) (?:switch|move|go back)|we left|(?:we're|we are
    |i'm) done with|{_IS_OVER})\b""")
# A contrast with how things were.
_THESE_DAYS = pattern(rf"""
    \b(?:no longer|any ?more|these days|nowadays|{USED_TO}
    |as of (?!now\b|writing)|effective (?:\w+ly|today|\w+day)|starting (?:next|\w+day|with the next)
    |since (?:last|yesterday|\w+day|this (?:week|morning))|(?:since
    |after) the (?:\S+ )?{_A_MOVE}(?=$|,| we| our| the| it)|from this point|(?:\w+ed
    |went with)\b[^.;,]{{1,40}} instead(?! of)|changed? (?:my mind|our minds|of (?:plans?|policy
    |heart|rules?))|scratch that|on second thoughts?|(?:up|down) from \d|i take (?:that|it) back
    |until (?:recently|now|today|yesterday|last)|(?:starting|beginning|from) (?:tomorrow|next \w+
    |the first of)|(?:we're|we are|going|went) back (?:to|on)|(?:i|we) lift|new (?:decision|approach
    |direction)(?=[:,])|ersetzt|abgelöst|abgeschafft|künftig|seit (?:gestern|heute|letzte\w+
    |diese\w+)|desde (?:ayer|hoy|ontem|hoje)|(?:reemplaza|sustitui|substituí)mos|depuis (?:hier
    |la semaine)|(?:a|avons) (?:remplacé|changé|abandonné)|previously|formerly|new (?:rule|policy
    |convention|process|plan|default|limit|standard)(?=[:,]| is| from)|(?:forget|ignore|disregard
    |scrap|scratch) (?:what i (?:said|told)|my (?:earlier|previous)|the old)|(?:update|correction
    |policy change)(?=:)|no more(?! than)|(?:the|our|its|'s) new (?:\w+ ){{1,2}}is|(?:was
    |were) \S+(?: \S+)?(?: before)?(?=, (?:it's|its|now))|is the new|from (?:this|next) \w+ on
    |from here(?=$|,)|nicht mehr|ab (?:sofort|jetzt|heute)|umgestiegen|umgestellt|gewechselt
    |inzwischen|jetzt|ya no|ahora|a partir d[e']|(?:migra|cambia|pasa|muda|troca)mos|(?:migrad
    |cambiad)o|désormais|agora|dorénavant|maintenant|(?:passés?|migré) (?:à|de|sur|vers)|n(?:e[ ]
    |')\w+ plus|não \w+ mais|теперь|больше не|перешли)\b|移行|変更し|今後|これから|切り替え|改用
    |改成|改为|不再|迁移到|换成""")
# Something done at a stated time, unless it was only said or went wrong.
_DATED = pattern(r"""
    \b(?:yesterday|last (?:week|month|sprint|quarter|night|\w+day)|this morning|over the weekend
    |recently|(?:days?|weeks?|months?) ago|starting this|from now|today'?s (?:release|upgrade
    |deploy)|since (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*|since the (?:\w+ )?change
    |(?:we|we've|weve|we have) (?:just |finally )?(?:started|finished) \w+ing
    |\w+ (?:has )?changed(?=[,:])|ha(?:s|ve) a new|(?:scrap|forget|drop|ignore) (?:the
    |that) (?:\S+ ){0,2}rule|outgrew|(?:was|were|got|been) (?:deleted|removed|reversed))\b""")
# Any other action counts as a change when it has a date or an occasion.
_ACTION = pattern(r"""
    \b(?:(?:we|i|they|was|were|got|been|ha(?:s|ve)|\w+'ve|weve|ive) (?:\w+ly |just[ ]
    |all )?(?!need)\w{3,}ed|(?:we|i|they) (?:took|made|set|put|got|brought|turned|cut|split))\b""")
_OCCASION = pattern(r"""
    \b(?:(?:on|this) (?:mon|tues|wednes|thurs|fri|satur|sun)day|today|(?:this|last) (?:week|month
    |sprint|quarter|year|release)|in (?:january|february|march|april|may|june|july|august|\w+ember
    |october|q\d)|(?:after|following) (?:the|that|last|our)|(?:at|in) (?:the )?(?:retro|standup
    |planning|meeting)|instead$|in the end)\b""")
_MERELY_TOLD = pattern(r"""
    \b(?:said|told|asked|mentioned|discussed|talked|explained|noticed|saw|broke|failed|crashed|bit
    |tried|considered|looked|checked|confirmed|wrote|forgot|again|like)\b""")
_NOW = pattern(r"""
    (?<=\w )(?<!for )(?<!right )(?<!until )(?<!by )(?<!just )(?<!ok )(?<!okay )(?<!and )(?<!so )
    \bnow\b(?! that)|\bnow (?=(?:we|it's|its|it is|they|everything|all)\b)""")
# A "now" that only says when to act, or how things stand.
_AT_ONCE = pattern(r"""
    (?:(?:^|[,.;?] )(?:can|could|please|let'?s|add|fix|write|make|do|try|go|check|look|finish)\b
    [^,.;]*|\b(?:broken|failing|fails|works|working|green|passing|passes|down|done|years
    |while|as (?:it is|they are)))[ ]$""")
# What makes a change one that was only talked of, or that didn't last.
_UNREAL = pattern(r"""
    \b(?:never|not|\w+n't|havent|didnt|hasnt|if|almost|nearly|might|could|would|should|wish|maybe
    |whether|thought|thinking|considered|talked|tried|wanted|before|unless|once|when|whenever)\b
    [^,;.]{0,30}$""")
_UNCHANGED = pattern(r"""
    \b(?:(?:nothing|not|\w+n't|hasnt|never) (?:has |ever )?changed|unchanged|as always|as ever
    |(?:is|are|'re|we|it's|its) still|same as (?:before|ever|always)|always (?:has|have) been)\b""")
_PASSIVE = pattern(r"""
    \b(?:is|are|be|gets?|being|not|never|n't|only|then|(?:is|are|be|gets?) \w+,? (?:\w+ )?and)[ ]
    (?:\w+ly |always |all )?$""")
_REASON = pattern(r"""
    (?:,? |\()(?:because|(?<!the )(?<!root )(?<!can )'?cause|cuz|bc|so that|otherwise|due to
    |since(?! (?:\d|last|v\d|yesterday|\w+day))|weil|porque|parce que)\b,? (.+)""")
_OPTION = r"""((?:(?! (?:to|into|for|in|on|with|when|as|now|last|and|over|anymore|yesterday)\b|\. )
    [^,;()]){1,60})"""
_PLACE = r"(?:(?:in|on|to|with|for|as|at|from|by) )?"
_SUBJECT_GIVES_WAY = pattern(r"""
    ^(?!(?:this|our|it) (?:\S+ )?(?:has been|was|got) re(?:nam|brand)ed)
    ((?:the )?(\S+(?: \S+)?) (?:(?:has|have) been|was|were|got)
    [ ](?:renamed to|rebranded (?:to|as)|(?:replaced|superseded) (?:by|with)) )""")
_REJECTED = [
    pattern(rf",? \(?(?:instead of|rather than|as opposed to|in place of) {_PLACE}{_OPTION}\)?"),
    pattern(rf"""(?:, | [-–—] |—| \(| and | but )(?:not|never|no longer)(?! only| just| even)[ ]
        {_PLACE}{_OPTION}\)?"""),
    pattern(rf"\b(?:uses?|is|are|it's|its|on|in) (?:\S+ ){{0,2}}[^\s,]+( not {_OPTION})"),
    pattern(rf"""\b(?:prefers?|chose|chosen|choose|picked|with|favou?r|use)\b.{{1,60}}?
        ( over (?!to\b|the weekend){_OPTION})"""),
    pattern(rf"""\b(?:{_MOVED}|(?:switch|mov|migrat|chang|upgrad|renam|port)ing|taken over
        |took over)
        \b.{{0,60}}?( (?:away from|from(?! now| here)|off(?: of)?|out of) {_OPTION})"""),
    pattern(rf"\b(replaced {_OPTION} with)\b"),
    pattern(rf"\b((?:renamed|rebranded) (?!to\b){_OPTION} (?:to|as))\b"),
    _SUBJECT_GIVES_WAY,
    pattern(r"\b(?:(?:migra|cambia|pasa|muda)mos|migré|passés?|sind)( (?:de|do|von) (\S+))(?= \w)"),
    pattern(rf"\w( (?:has |have )?(?:replace[ds]|supersede[ds]) (?!by\b|with\b){_OPTION})"),
    pattern(
        rf"\b((?:dropped|ditched|swapped|traded|dumped|left) {_OPTION} (?:for|in favou?r of))\b"
    ),
]
_NEGATION = pattern(rf"""
    \b(?:not(?! only| just)|never|no(?! (?:more|less|fewer|longer|later) than| matter)|nobody
    |nothing|none|neither|nowhere|cannot|(?:do|does|did|ca|wo|is|are|should|must)nt|avoid
    |(?:stop|stopped|quit) \w+ing|hates?|dislikes?|(?:decided|voted) against|ruled out|forbid|ban
    |(?:forbidden|banned|prohibited|disallowed)(?! (?!as|is|this)[a-z]+s\b)
    |off.limits|hands off|leave (?:\S+ ){{1,4}}alone
    |(?:stay|keep) (?:away|out of)|^skip
    |steer clear|refrain|(?:is|are) off(?=$| in| for| here)
    |nicht|kein\w{{0,2}}|niemals|nie|nunca|jamais|pas|não|niet|geen|не|никогда)\b
    |n't\b|{_WE_HAVE}{_GAVE_UP}\b|不要|不用|不再|不使用|禁止|ない|ません""")
# In "on Fridays, never deploy" and "tests in CI do not retry", the negative is the rule itself.
_UNFINISHED = pattern(r"""
    ^(?:if|when|whenever|unless|before|after|for|in|on|during)(?: [^\s,]+){1,4}$
    |\b(?:do|does|did|is|are|was|must|should|will|can|may|have|has|be)$""")
# A negative in a condition, a relative clause or an afterthought is not the main assertion's.
_SUBORDINATE = pattern(r"""
    ^(?:if|when|whenever|unless|before|after|for|in|on|under|with|while|once)\b(?! no )[^,]*,\s
    |^(?:if|when|whenever|unless) .*?(?= (?:don't|dont|do not|never) (?!have|know))(?<! you)(?<! i)
    |^(?:if|when|whenever|unless) .*
    | (?:if|when|whenever|unless|until|which|so|but|even|where|while|with no|(?<!use )that) .*
    | (?:and|or) (?!(?:\S+ ){1,3}(?:is|are|must|should|can)\b).*|[,;.:] .*| [-–—] .*""")


@dataclass(frozen=True)
class Parts:
    core: str  # what is asserted, without the reason and the rejected options
    rationale: str
    alternatives: tuple[str, ...]
    negated: bool


def tidy(clause: str) -> str:
    """Returns the clause without its lead-in, scope phrase and final punctuation."""
    text = " ".join(clause.replace("**", "").split()) if "/**" not in clause else clause
    text = text.rstrip(" .!,;:")
    if re.fullmatch(r"\([^()]+\)", text):
        text = text[1:-1].rstrip(".!")
    for phrase in (GLOBAL, FROM_NOW_ON, _TAIL, LOCAL, _LEAD_IN):
        text = text.lstrip(" ,:")
        for match in reversed(list(phrase.finditer(masked(text)))):
            text = f"{text[: match.start()].rstrip(' ,')} {text[match.end() :].lstrip()}".strip()
    if text.count(")") > text.count("("):
        text = text.removesuffix(")")
    return text.replace(" , ", ", ").strip(" ,:")


def without_reason(text: str) -> tuple[str, str]:
    """Splits a clause into what it says and the reason that it gives, if any."""
    if reason := _REASON.search(masked(text)):
        return text[: reason.start()], text[reason.start(1) :].rstrip(" .)")
    return text, ""


def take_apart(text: str) -> Parts:
    """Splits a tidied clause into its assertion, reason, rejected options and polarity."""
    core, rationale = without_reason(text)
    alternatives: list[str] = []
    for rejected in _REJECTED:
        match = rejected.search(masked(core))
        # In "the package was renamed from A to B", only A is given up.
        if not match or (alternatives and rejected is _SUBJECT_GIVES_WAY):
            continue
        # The last group is the option, and the one around it is the phrase to take out.
        option = rejected.groups
        before = core[: match.start(option - 1)]
        if not _PASSIVE.search(core[: match.start()]) and not _UNFINISHED.search(before):
            alternatives.append(core[match.start(option) : match.end(option)].strip(" ."))
            core = before + core[match.end(option - 1) :]
    negated = bool(_NEGATION.search(_SUBORDINATE.sub("", masked(core))))
    return Parts(core, rationale, tuple(alternatives), negated)


def announces_change(clause: str) -> bool:
    """Whether the words say that something is now otherwise than it was."""
    mask = masked(without_reason(clause)[0])
    if _UNCHANGED.search(mask):
        return False
    # "Files are moved to the archive" describes a routine, and "we never switched" no change.
    done = (mask[: match.start()] for match in _CHANGE.finditer(mask))
    action = _ACTION.search(mask)
    is_real = action and not _UNREAL.search(mask[: action.start()])
    is_dated = _DATED.search(mask) or (is_real and _OCCASION.search(mask))
    return (
        any(not _PASSIVE.search(before) and not _UNREAL.search(before) for before in done)
        or any(not _AT_ONCE.search(mask[: now.start()]) for now in _NOW.finditer(mask))
        or bool(is_dated and not _MERELY_TOLD.search(mask))
        or any(sign.search(mask) for sign in (_THESE_DAYS, FROM_NOW_ON))
    )


def capitalised(text: str) -> str:
    """Capitalises the first word, unless it is a path or an identifier."""
    return text[0].upper() + text[1:] if re.match(r"[a-z'’]+(?:-[a-z]+)?,?(?: |$)", text) else text
