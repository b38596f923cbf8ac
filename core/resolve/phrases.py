"""Patterns for the phrases that give a claim its shape: breaks, verbs, negatives and asides."""

from ..distill.clause_parts import USED_TO
from ..text.patterns import pattern

BREAK = pattern(r"""
    (?<!\be\.g)(?<!\bi\.e)(?<=[.!?])\s+|[;。！]|: (?=\S+ \S+ \S)| [-–—]{1,2} (?!not\b)|—(?! ?not\b)
    |,? (?:but|so(?! that)|even though|although|which)[ ]
    |, (?!(?:and |but )?(?:not|never|no longer|instead of|rather than) (?:\S+ ?){1,3}(?:$|[,.]))
    | and (?=(?:we|i|it|its|it's|thats|that's|please|always|never|don't|dont|do not|nobody|no)\b)
    | (?=(?:can|could) you )| \((?!not\b)|\)[ ]
    |(?<=\w\w)(?<!we)(?<!amed)(?<!looks)(?<!look)(?<!dont)(?<!n't) (?:like|such as) """)
INTRODUCTION = pattern(r"""
    (?:(?:and|also|but|oh|ok|so|btw),? )*(?:(?:when|whenever|before|after|if|unless|for|in|on|about
    |every time|each time)\b.*)""")
VERB = pattern(r"""
    \b(?!^\w+ (?:\w+ )?(?:is|are|runs|lives?|go|goes)\b)(?:is|are|was|were|be|isn'?t|aren'?t|uses?
    |lives?|go|goes|runs?|must|should|shall|can|may|will|has|have|had|needs?|listens?|requires?
    |expires?|lasts?|gets?|got|starts?|ends?|belongs?|sits?|comes?|takes?|stays?|happens?|times? out
    |follows?|targets?|supports?|returns?|does|do|doesn'?t|don'?t|never|always|only|now|handles|owns
    |talks?|lands?|(?<!we )(?:moved|switched|changed|went|bumped)
    |(?<=\w\w\w )(?<!the )(?<!our )\w+[^s ]s(?= (?:the|an?|all|our|every|each|its)\b)|ist|sind|wird
    |werden|nutzt|läuft|es|son|usa|van?|est|sont|utilise)\b| = """)
# "We moved the docs to ...": what was moved is the subject.
MOVED_THING = pattern(
    r"^(?:\S+ ){0,2}(?:\w+ed|rewrote|cut) (?!to\b|over\b|off\b)(.+?) (?:to|into)\b"
)
# "pnpm is our package manager" gives a value first, where "DEBUG is required" gives a topic.
GIVES_A_VALUE = pattern(
    r"is (?:our|the|what|where|how|used)\b|\w+(?<!is)(?<!has)(?<!eds)s (?!on|in|to)"
)
PURPOSE = pattern(r"""
    \b(?:(?<!cached )(?<!retained )(?<!stored )(?<!valid )(?<!kept )(?<!good )for|when|whenever
    |before|after|during|if|except|unless)[ ]
    ((?:(?!(?:is|are|we|use|to|with|in|on|at)\b)[^\s,]+ ?){1,4})""")
NEGATOR = pattern(r"""
    \b(?:not|no|never|avoid|^skip|stop(?:ped)?|quit|nobody|hate|dislike|\w+n't|(?:do|does|ca|wo
    |is)nt|(?<=^we )\w+ed|(?<=^we )got rid)\b""")
# Negative in meaning, though not in grammar.
ENDED = pattern(r"""
    \b(?:(?:is|are|'s|was|were|been|got|gets?|stays?) (?:\w+ly |now |all )?(?:gone|retired
    |deprecated|dead|history|obsolete|scrapped|(?<!is )(?<!are )(?:dropped|removed|deleted|renamed$)
    |decommissioned|sunset|shut down|(?:git)?ignored|disabled|optional|unnecessary|unsupported
    |discouraged|discontinued|phased out|(?:switched|turned) off|(?<=is )out$)|(?:we're|we are
    |i'm) done with|we left|^(?:disable|turn off|omit|leave out|drop the|forget about)|gitignore
    |(?<=\bsupport )ended)\b""")
# "No more than 300 lines" sets a limit, and denies nothing.
BOUND = pattern(
    r"\b(?:(?:more|longer|larger|bigger|less|fewer) than|exceed|over|above|below|under) \d"
)
LACKS = pattern(r",? \b(?:without|with no) ((?:[^\s,]+ ?){1,3})")
# Other ways of saying a thing, and the plain way.
_FREE = pattern(r"\b(is|are|stays?|be|keep (?:\w+ ){0,2}\w+) (\w+)[ -]free\b")
_TIMES_OUT = pattern(r"\btim(?:es?|ed) ((?:\w+ ){1,3})out\b")
_NOT_OVER = pattern(r"\b(?:can'?t|cannot|must not|never|may not) (?:go |be )?(?:over|above)(?= \d)")
_NOT_WITHOUT = pattern(r"""
    ^(?:never|don'?t|do not|no)(?: ever)? (.+) (?:without|until) (\w+ing\b.*?)(?: first)?$""")
REPHRASINGS = (
    (_FREE, r"\1 not \2"),
    (_TIMES_OUT, r"\1timeout"),
    (_NOT_OVER, "at most"),
    (_NOT_WITHOUT, r"\2 before \1"),
)
FORMERLY = pattern(rf"""
    \b(?:{USED_TO}|previously|formerly|originally|^(?:it )?was(?= \d))\b""")
# Beside an announced change, these too point at how things were.
BEFORE_THE_CHANGE = pattern(
    r"\b(?:(?:was|were)(?! \w+ed\b| \w+ \w+ \w)|(?:we're|we are) (?:\w+ly )?off)\b"
)
WHEN_CHANGED = pattern(r"""
    \b(?:(?:as of|starting|since|effective|from) (?:the |this |last |next )?
    (?:today'?s \w+|\w+day|now(?: on)?|week|month|sprint|quarter|immediately|morning)
    |(?:last|this|next) (?:week(?:end)?|month|year|sprint|quarter|night|morning|\w+day)|yesterday
    |today|recently|over the \w+(?:end|days|mer)|(?:an?|\w+) \w+ ago|(?<!s )on \w+day\b(?!s)
    |in (?:january|february|march|april|june|july|august|\w+ember|october|the (?:spring|reorg))
    |changed? (?:my mind|our minds|of \w+)|scratch that|the (?:move|switch)(?= to)
    |after the \w+(?: \w+)?(?=$|[,:])|(?:forget|scrap|scratch|ignore|disregard) what i (?:said
    |told you)(?: earlier| before)?)\b|^(?:update|correction|decision|new (?:rule|policy|convention
    |plan)|policy changed?)$""")
# Someone else's ways, ways that were only thought of, or a last word of emphasis.
NOT_OURS = pattern(r"""
    \b(?:might|maybe|perhaps|what if|thinking (?:of|about)|considering|talked about|someday|wish
    |^not even|(?:my|our|the|a) (?:last|old|previous|other) (?:job|company|team|project
    |place))\b""")
REQUEST = pattern(r"""
    (?:(?:can|could|would|will) you |go |now |then |let'?s )?(?:add|fix|write|make|put|update|create
    |look|check|open|run|rerun|convert|change|remove|delete|move|rename|set|wire|hook|take|give|help
    |show|find|try|use|do|guard|build|implement|refactor|bump|redo|swap|send|port|drop|clean|adjust
    |regenerate|draft|scaffold|tell|go|point|keep|leave|type|stick|follow|match|grab|pull|spin|see
    |rewrite|install|deploy|push|start|finish|review|split|wrap|call|name|ping|plan|revert|undo|sync
    |read|pick|draw|watch|strip|curl|register|size|schedule|verify|enqueue|ask|import
    |have a look)\b""")
ONE_OFF = pattern(r"""
    ^(?:can|could|would|will) you\b|^(?!(?:use|keep|follow|stick to|name|leave) (?:the|an?)\b)
    (?:\S+ ){1,3}(?:an?|it|one|this|that|these|those|them|me|mine
    |yours|there|accordingly|the(?! tests| linter))\b(?!.*\b(?:every|each|always|whenever
    |before)\b)""")
# After the fact: what follows from it, an example of it, or what to do about it.
REMARK = pattern(r"""
    ,? (?:so (?!we\b|it'?s\b|.*\bnow\b)|like |such as )
    |[,.;]? ?(?:and )?(?!we |is |use |keep )\w+ (?:it|them|that|yours?|the \w+$)\b(?! (?:is
    |are)\b)""")
# Says only that the fact stands.
AS_EVER = pattern(r"""
    \b(?:as|like) (?:i (?:said|told you|mentioned)(?: before| earlier)?|before|everywhere else
    |(?:with )?(?:all |every )?(?:the |our )?others?\b)|\bfor reference\b
    |\b(?:(?:that|this|it) (?:did|has)(?:n'?t| not)|nothing(?: has)?) changed?\b(?: with [^,.]*)?
    |\bthat'?s how (?:i|we) \w+ it\b""")
# What is wrong today is why the person speaks, and no part of the fact.
TROUBLE = pattern(r"""
    ^why\b|^(?:the|this|that|your|it) .*\b(?:(?:is|are|looks?|seems?|keeps?) (?:missing|wrong|broken
    |failing|flaky|crashing|misaligned)|(?:looks?|seems?) off|hangs|crashes|chokes|broke)\b""")
POINTS_BACK = pattern(r"(?:that'?s|that is|those are|this is) (?:our|the|where|what|how)\b")
ADDS = pattern(
    r"\w (?:also|additionally)\b|\b(?:as well|too$|in addition|another|on top of|except)\b"
)
EXCLUDES = pattern(
    r"\b(?:only|nowhere else|nothing else|no other|exclusively|everywhere|all|every)\b"
)
NEEDS = pattern(r"\b(?:needs?|requires?|must (?:have|include|pass)|includes?|before)\b")
ALLOWS = pattern(r"""
    \b(?:may|can(?! you)|allowed|fine|(?<=. )ok(?:ay)?|welcome|feel free|acceptable
    |go ahead)\b""")
