"""Tells whether a prompt reads as the person speaking to the agent throughout.

Most agents don't mark a paste, and none marks a quotation or an opinion that is passed on. So one
sign of another voice, anywhere in the prompt, casts doubt on all of it. A needless doubt costs one
key in the inbox. A missed one puts a stranger's rule into force.
"""

import re
from collections.abc import Sequence

from ..model import Doubt
from ..text.patterns import pattern
from .leads import is_neutral_lead
from .prose import BULLET, VERBS, is_prose, masked, split_sentences

# Past these, a prompt is a document or holds one.
MOST_LINES = 12
MOST_PARAGRAPHS = 3
MOST_CHARACTERS = 700
SHORT_PROMPT = 400  # characters, within which all is beside a sentence
LONGEST_LINE = 3000
LONGEST_REMARK = 200  # that frames a paste

# The shapes of a letter, a chat and a page. Each is matched against one line.
_NAME = r"[A-ZÀ-Þ][\w'.-]{1,20}"
_TO_THE_AGENT = r"(?i:claude|codex|gemini|copilot|cursor|there|again|buddy|so|also|btw|ok|i|we)\b"
_SHAPES = re.compile(
    rf"""(?i:hi|hello|hey|dear|good\ \w+|morning|hallo|liebe\w*|hola|bonjour|salut|olá|ciao),?
        \ (?!{_TO_THE_AGENT})(?:@?{_NAME}(?:\ {_NAME})?(?:\ ?[,!:.—–-]|$)
        |(?i:all|team|everyone|folks|guys|both)\b|\w+,$)
    | (?:(?i:team|all|everyone|folks|guys)|(?!(?:Also|Okay|Ok|So|And|Oh|Btw|Please)\b){_NAME}),$
    | (?i:(?:best|kind|warm|many)?\ ?(?:regards|wishes)|best|cheers|sincerely|yours\ \w+|br|thx
        |thanks|thank\ you|viele\ grüße|saludos|cordialement)(?:,$|,?\ (?!{_TO_THE_AGENT}){_NAME}$)
    | (?i:best|regards|cheers|sincerely)$ | (?:[—–~]|--)\ ?@?\w+(?:\ \w+){{0,3}}$
    | (?i:from|to|cc|subject|date|sent|re|fwd?|author|source|posted):\ | (?i:sent\ from\ my)\b
    | .{{0,40}}\b\d{{1,2}}:\d\d(?::\d\d)?\ ?(?:[AaPp][Mm]\b|\]|$) | [(\[]?\d{{1,2}}:\d\d\b
    | <@?[\w.-]{{2,30}}>(?:\ |$)
    | @(?:here|channel|everyone)\b | @[\w-]{{2,30}}[,:]?\ (?!is\b|has\b)
    | .{{0,60}}(?i:\b(?:\d+|an?)\ (?:minute|min|hour|day|week|month|year)s?\ (?:ago|read)\W{{0,3}}$
        |\bcommented\ (?:on|\d|yesterday|last)
        |requested\ changes|approved\ these|left\ a\ comment|all\ rights\ reserved
        |\d\ (?:up)?votes\b|\d\ (?:comments|replies|likes|points)$|©)
    | (?i:(?:posted|written|published|updated|answered|asked|edited)\ (?:by|on|\w{{3,9}}\ \d)
        |read\ more|share\ this|subscribe\ to\ our|skip\ to\ |table\ of\ contents|lgtm\b)
    | [Bb]y\ {_NAME}(?:\ {_NAME})?(?:$|\ ?[,|·•])""",
    re.VERBOSE,
)
_SIGNED = re.compile(
    rf"""(?:[.!?]|\S\ )\ ?(?:[—–~]|--?)\ ?@?{_NAME}(?:\ {_NAME})?(?:,\ [\w ]{{1,30}})?\W?$
    |[.!?]\ (?:Best|Cheers|Regards|Thanks),\ (?!{_TO_THE_AGENT}){_NAME}\W?$|[.!?]\ \({_NAME}\b""",
    re.VERBOSE,
)
# What is left of a quotation that runs over paragraphs, or uses other marks.
_QUOTATION = re.compile(r"""(?<!\d)"|[“”„«»「」『』‹›‚]|^['‘]|^(\*|_)(?![\s*_]).+\1\W?$""")

_PEOPLE = r"""boss|co-?founder|colleagues?|co-?workers?|team-?mates?|friends?|reviewers?|mentor
    |professor|teacher|instructor|consultant|contractor|intern|architect|cto|ceo|tech lead|team lead
    |senior|maintainers?|predecessor|wife|husband|partner|brother|sister|dad|mom|mum|roommate"""
_SOURCES = r"""blog|article|tutorial|book|post|thread|video|talk|podcast|tweet|forum|guide|paper
    |e-?mail|mail|memo|newsletter|handbook|course|essay|website|quote|excerpt|advice|opinion"""
_SAYS = r"""says?|said|saying|wrote|told|tells|telling|claim(?:s|ed|ing)|insist\w*|thinks|believes?
    |argu(?:e[sd]?|ing)|recommend(?:s|ed|ing)?|suggest(?:s|ed|ing)|advis(?:es|ed)|swears?|swore
    |reckons|feels|mention(?:s|ed)|commented(?! out)|replied|responded|propos(?:es|ed)|preach\w*
    |urg(?:es|ed)|warn(?:s|ed)|demand(?:s|ed)|advocat\w+
    |tweeted|posted|texted|e-?mailed|messaged|pinged
    |noted|wants|prefers|likes|loves|hates|asked|asks|answered|taught|teaches|lectur\w+
    |maintains that|states|stated|complain\w+|push(?:es|ed|ing) (?:for|us|me)|nag\w*|yell\w+
    |going on about|(?:is|are|was|were|seems?) (?:\w+ )?(?:convinced|adamant|certain|sure
    |of the (?:opinion|view))|sagte?n?|meinte?|schrieb|dicen?|dijo|opina|disent|dit|pense|diz|disse
    |говорит|сказала?"""
_SPEECH = pattern(rf"\b(?:{_SAYS})\b|说|認為|认为|と言|によると")
_BY_US = pattern(r"""
    (?:\b(?:i|we|you|u|ive|weve|let's)(?:'\w+)?(?: (?:have|had|am|are|do|did|keep|kept|just|already
    |also|always|never|don't|didn't|would|should|really|\w+ly))*|\b(?:to|not|never|don't|stop|that
    |as|is|be|when|if|unless|before|being|without|just|please|and|or|should|must|its))[ ]$|^\W*$""")
_ANOTHER_VIEW = pattern(rf"""
    \b(?:he|she|his|her|him|(?:my|our|an?|the|some) (?:\w+ )?(?:{_PEOPLE})(?! (?:app|service|table))
    |my (?:\w+ )?(?<!package )(?:manager|client|lead|customer)|some(?:one|body|[ ]people|[ ]folks)
    |(?:this|that|some|a) (?:guy|dude|person)|(?:most|many|other) (?:people|teams|devs|developers)
    |they(?:'d)? (?:always|never|think|want|prefer|do it|have a)|(?:people|folks|experts
    |others) think|(?:this|that|an?|some|their) (?:\w+ )?(?:{_SOURCES})(?! (?:address|field|column
    |table|pool|id|type|model|endpoint|template|service|page))|their (?:\w+ )?(?:rules?|way|team
    |docs)|reddit|hacker news|stack ?overflow|chatgpt|coderabbit|on (?:twitter|hn|linkedin|youtube)
    |according to|(?<![\w,] )per (?!our|my)|as per (?!our|my)|quoting|to quote|in the words of
    |if you ask (?!me)|if it were up to|apparently|supposedly|allegedly|reportedly|rumou?r\w*|(?:i
    |we)(?:'ve| have| was| were| am| keep| once| just| been| being)* (?:hear|heard|hearing
    |read(?! through| what you| your| code| from)|reading|saw|seen|taught|advised
    |came across|stumbled)
    |(?:was|were|been|being|am|'m|'re) told
    |(?<!it)(?<!that)(?<!here)(?<!what)(?<!let)'s? (?:\w+ )?(?:view|opinion|take|advice|idea|words?
    |rules?|position|stance|mantra|motto|philosophy|book|suggestion|preference|comment|way|policy)
    |mantra|motto|dogma|conventional wisdom|(?:common|popular|usual|standard) (?:advice|wisdom
    |belief)|(?:old|last|previous|former|other|another|first) (?:job|company|team|project|place
    |employer|gig|workplace|shop|client)|(?<!push )(?<!go )back (?:then|in the day|when|at)|(?:had
    |has|to have|there was) (?:an?|this|one) rule|(?:sent|shared|gave|showed)(?: me| us)? (?:this
    |these)|,? not (?:me|mine)\b|your (?:projects|team|company|codebases?)|(?:the|our
    |my) old (?:rule|way|policy|convention)|laut|según|selon|d'après|segundo)\b""")
_ELSEWHERE = re.compile(r"(?:^|[.!?] )(?:[Oo]ver at|[Aa]t) [A-Z]\w")
_DISOWNS = pattern(r"""
    \b(?:disagree\w*|(?:not|\w+n't|dont|never) (?:\w+ ){0,2}(?:buy|bought|agree|convinced|sold
    |believe|endorse)|not (?:so )?sure (?:i|if|that|about|it)|doubt|scepti\w+|skepti\w+|nonsense
    |rubbish|myth|bullshit|hated|(?:bad|terrible|awful|dumb|stupid|silly|outdated|worst) (?:advice
    |rule|take)|not (?:my|our) (?:view|opinion|rule|words|idea)|yeah,? right|as if|devil's advocate
    |sarcas\w+|^(?:right|sure|yeah|oh yes),? (?:because|cause)|(?:just |only )?(?:kidding|joking)|jk
    |hypothetical\w*|pretend|make up|(?:fake|fictional|made.up|dummy|sample) (?:\w+ )?(?:rules?
    |policy|adr|doc\w*)|the (?:passage|author|excerpt|writer)|thought experiment|imagine|suppose
    |what if|(?<!\w )(?:picture|say (?:we|i|that))|role-?play|true or false|(?:that's|thats|that is
    |which is|this is) (?:just )?(?:false|not true|untrue|dumb|silly))\b|\s/s$|[🙃🙄🤡]""")

# A request to do something with a text, or to make one, rather than to obey it.
_A_TEXT = r"""text|sentence|statement|claim|message|comment|feedback|review|paragraph|note|tip|rule
    |line|passage|snippet|reply|answer|slack|chat|transcript|wording"""
_ABOUT_A_TEXT = pattern(rf"""
    \b(?:(?:summari[sz]e|proofread|rephrase|reword|paraphrase|critique|rebut|refute|fact.check
    |grade (?:this|it|my)
    |tl;?dr|eli5|(?:spelling|grammar|wording|tone|typos)(?=\W*$)|^explain(?: why)?(?=\W*$)|(?:put
    |add|include|paste) (?:this|these|that) (?:in|into|to|on) (?:the|an?|my|our) (?:{_SOURCES}|reply
    |message|slides?)|translate(?! (?:\w+ )?(?:to|into) (?:rust|go|python|java|c|typescript)))
    |(?<!you )(?<!be )(?<!stop )(?:copied|pasted|pasting|copy.past\w+|forward(?:ed|ing)|fwd
    |verbatim)|(?:got|found|saw|received) (?:this|these)|(?:reply|respond|answer|react) to (?:this
    |that|it)|(?:what|how) (?:should|do|would|shall|can) (?:i|we) (?:answer|reply|respond|say|tell)
    |what (?:do |would )?(?:you|u) (?:think|make|say|reckon)|wdyt|your (?:take|thoughts|opinion)
    |(?:do|would) (?:you|u) agree|(?:is|are) (?:any of |all of |all )?(?:this|that|these|those
    |it)[ ](?:\w+ ){{0,2}}(?:right|true|correct|sensible|good|bad|valid|legit|reasonable|accurate
    |fair|sound|wise|advice)|(?:this|that|it) makes? (?:any )?sense|what (?:does|is) (?:this|that
    |it) mean|(?:this|that|following|above) (?:\w+ )?(?:{_A_TEXT})s?(?= ?[:?]|$| (?:from|by|on)\b)
    |(?:write|draft|compose|generate|create|make|give me|come up with) (?:\w+ ){{0,4}}(?:(?:claude
    |agents|gemini|contributing)\.md|system prompt|prompt for|guidelines|policy|poem|story|reply
    |letter|template|quiz|slides?|list of
    |(?:{_SOURCES})s?\b(?! \w+(?<!about)(?<!that)(?<!saying)(?<!to)\b)))\b|\b(?:thoughts|opinions?
    |agree|true|really|legit|correct)\?""")
_ASKS = pattern(r"""
    (?:\w+,? )?(?:what|whats|why|how|which|who|should|shall|is|are|does|did|would|could|can|any)
    (?:'s)? (?:i|we|you|u|this|that|these|it|they|do|does|is|are|should|would|about|to|idea)""")
_ASKS_FOR_WORK = pattern(rf"""
    (?:\w+,? ){{0,2}}(?:(?:can|could|would|will) (?:you|u) (?:please |also |now |just )*
    (?:{VERBS}|not|always|never|be)|why (?:did|are|do|would)(?:n't)? you|how many times
    |did(?:n't)? you)\b""")
_POINTS = pattern(r"""
    \b(?:(?:this|these)(?! (?:project|repo|repository|codebase|app|team|machine|days|week))|those
    |above|below|following|they)\b|^(?:\S+ ){1,4}(?:it|that|them)\W*$|\bthat\W*$""")
_CHECKS = pattern(r"(?:understood|understand|got (?:it|that)|(?:is that )?clear|deal)\?")
_GIVES_WORK = pattern(r"(?:now |then )?(?:fix|add|implement|run|build|update|refactor) \S+ \S")
_HAS_ITS_OWN_SUBJECT = pattern(r"\b(?:always|never|remember|applies|goes for|holds|in mind)\b")
_CHATS = re.compile(r"^(?i:ok|okay|hm+|oh|so|no|yes|yeah|nice|great)[,.!]|\b(?:i|tbh|pls|btw)\b")
_ONLY_NAMES = pattern(rf"""
    \b(?:it(?= (?:wants|asks|likes))|some(?:one|body)(?! (?:{_SAYS}))
    |(?:(?:my|our|an?|the|some) (?:\w+ )?(?:{_PEOPLE})|coderabbit)
    (?![\w\s']{{0,20}}(?:{_SAYS}|:|'s)))\b""")
_TITLE = re.compile(r"(?:\d+ |[A-Z])(?:[^\s.:]* ){0,9}[^\s.:!,;]*[^\s.:!?,;]$")
_TALKS = pattern(rf"""(?:\w+, )?(?:{VERBS}|always|never|don'?t|no|we|i|our|my|please|also|now|ok
    |okay|thanks|great|good|nice|yes|looks|the|it|that|all|from now)\b""")


def voice_doubt(text: str, shows_a_block: bool) -> Doubt | None:
    """Returns why the text may not be all the person's own words, or None if it is.

    `text` is free of marked blocks. If it had one, "this" and a question may be about that block.
    """
    paragraphs = [part for part in re.split(r"\n\s*\n", text) if part.strip()]
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    ends = lines if len(lines) <= 2 * MOST_LINES else lines[:MOST_LINES] + lines[-MOST_LINES:]
    masks = [masked(line[:MOST_CHARACTERS]) for line in ends]
    if any(_has_another_shape(mask.strip()) for mask in masks):
        return Doubt.PASTED
    if (
        len(lines) > MOST_LINES
        or len(paragraphs) > MOST_PARAGRAPHS
        or sum(map(len, lines)) > MOST_CHARACTERS
        or not all(map(is_prose, lines))
    ):
        return Doubt.UNSURE
    bare = [BULLET.sub("", mask, count=1) for mask in masks]
    said = [sentence.strip() for line in bare for sentence in split_sentences(line)]
    if any(map(reports_another_view, said)):
        return Doubt.UNSURE
    if not shows_a_block and any(_is_about_a_text(s, len(lines) > 1) for s in said):
        is_plain = len(lines) > 1 and any(map(_ABOUT_A_TEXT.search, said))
        return Doubt.PASTED if is_plain else Doubt.UNSURE
    talk = [line for line, mask in zip(bare, masks, strict=True) if line == mask.lstrip()]
    return Doubt.UNSURE if len(lines) > 1 and _has_two_writers(talk) else None


def nearby_voice_doubt(text: str, sentence: str) -> Doubt | None:
    """Like `voice_doubt`, for one sentence that a model has already read as the person's own.

    So length is no sign, and a sign counts only beside the sentence, or where it frames the whole.
    """
    lines = [line.strip() for line in text.split("\n") if line.strip() and is_prose(line)]
    masks = [BULLET.sub("", masked(line[:LONGEST_LINE]), count=1) for line in lines]
    at = next((n for n, line in enumerate(lines) if sentence[:60].strip() in line), None)
    if at is None:
        return Doubt.UNSURE
    if any(_SHAPES.match(m) or _SIGNED.search(m) for m in masks) or _is_in_quotes(masks[at]):
        return Doubt.PASTED
    said = [(n, part.strip()) for n, mask in enumerate(masks) for part in split_sentences(mask)]
    own = BULLET.sub("", masked(sentence), count=1).strip()[:30]
    place = next((p for p, (n, part) in enumerate(said) if n == at and own in part), 0)
    leads = [part for _, part in said[:place] if part.rstrip("* ").endswith(":")]
    is_short = sum(map(len, lines)) <= SHORT_PROMPT
    reach = len(said) if is_short else 1
    stands_apart = not is_short and masks[at] != masked(lines[at][:LONGEST_LINE])  # a list's item
    around = said[max(place - reach, 0) : place + reach + 1]
    beside = [part for n, part in around if n == at or not stands_apart]
    if any(map(_attributes, leads + beside)):
        return Doubt.UNSURE
    apart = [part for n, part in around if n != at or part.endswith(":")]
    if any(map(_ABOUT_A_TEXT.search, leads + apart + [said[0][1]] * is_short)):
        return Doubt.UNSURE
    # What people paste was written with care, and they say what to do with it above or below.
    if not (masks[at][:1].isupper() and masks[at][-1] in ".!") or _CHATS.search(masks[at]):
        return None
    ends = [masks[n] for n in {0, len(masks) - 1} - {at} if len(masks[n]) < LONGEST_REMARK]
    if is_short and (doubt := voice_doubt("\n".join(lines), shows_a_block=False)) and ends:
        return doubt
    return Doubt.UNSURE if any(map(_speaks_of_the_rest, ends)) else None


def _is_in_quotes(line: str) -> bool:
    """A lone mark in mid-line is more often a slip."""
    return any(
        mark.start() == 0 or mark.end() >= len(line) - 1 for mark in _QUOTATION.finditer(line)
    )


def _attributes(sentence: str) -> bool:
    """Whether it gives someone's view. Naming a reviewer, or what a program wants, doesn't."""
    return reports_another_view(_ONLY_NAMES.sub("that", sentence))


def _speaks_of_the_rest(line: str) -> bool:
    is_hasty = line[:1].islower() and (len(line.split()) <= 4 or _POINTS.search(line))
    return bool(is_hasty or _ABOUT_A_TEXT.search(line) or reports_another_view(line))


def reports_another_view(sentence: str) -> bool:
    """Whether a masked sentence gives someone else's view, or disowns what it says."""
    if _ANOTHER_VIEW.search(sentence) or _ELSEWHERE.search(sentence) or _DISOWNS.search(sentence):
        return True
    return any(not _BY_US.search(sentence[: verb.start()]) for verb in _SPEECH.finditer(sentence))


def _has_another_shape(line: str) -> bool:
    return bool(_SHAPES.match(line) or _QUOTATION.search(line) or _SIGNED.search(line))


def _is_about_a_text(sentence: str, among_lines: bool) -> bool:
    """Whether it asks about a text. Among other lines, nearly any question or "this" may."""
    if _ABOUT_A_TEXT.search(sentence) or sentence.startswith(("—", "–", "- ", "--", "<-", "^")):
        return True
    if is_neutral_lead(sentence) or _CHECKS.fullmatch(sentence):
        return False
    points = bool(_POINTS.search(sentence))
    if _ASKS_FOR_WORK.match(sentence):
        return points and among_lines
    if sentence.endswith(("?", "？")) or _ASKS.match(sentence):
        return among_lines or points or len(sentence.split()) <= 3
    return among_lines and points and not _HAS_ITS_OWN_SUBJECT.search(sentence)


def _has_two_writers(lines: Sequence[str]) -> bool:
    """Whether a hasty line stands beside polished ones, or a title or a name stands alone."""
    titles = filter(_TITLE.match, lines)
    if any(not (_TALKS.match(line) or is_neutral_lead(line)) for line in titles):
        return True
    bare = (line for line in lines if line and not _GIVES_WORK.match(line))
    hasty = any(line[0].islower() and line[-1].isalnum() for line in bare)
    return hasty and any(line[0].isupper() and line[-1] in ".!" for line in lines if line)
