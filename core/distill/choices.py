"""Reads a prompt as an answer to the reply before it: a pick, a yes, "that did it", an error."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..text.markdown import FENCED
from ..text.patterns import pattern, wordset
from ..text.technologies import mentions
from ..text.terms import words
from .prose import masked

READ_OF_A_PROMPT = 1500  # characters; an answer comes first
LONGEST_QUESTION = 300
LONGEST_NAME = 5  # words, of a pick by name
READ_OF_A_REPLY = 12_000  # and what is offered comes last


@dataclass(frozen=True)
class Option:
    """One of the things that a reply offers. The span holds its details too."""

    start: int
    end: int
    label: str  # "2" or "b", or empty if the list has no labels
    name: str  # its heading or first sentence, without markup


@dataclass(frozen=True)
class Choice:
    picked: tuple[Option, ...]
    others: tuple[Option, ...]
    reason: str = ""  # in the person's words


# What a reply offers

_NOUN = r"(?:option|approach|alternative|solution|path|plan|choice|variant|strategy|fix|idea)"
_LABELLED = pattern(rf"""
    (?P<lead>[ ]*(?:\#{{1,6}} |[-*•] |\| ?)?)[*_]*(?P<noun>{_NOUN} \#?|q(?=\d))?\(?
    (?P<label>\d\d?|[a-h])(?:[.):]+(?=[ *]|$)|\**(?= [—–|-] )|(?(noun)\b|(?!)))[*_:]*[ —–|:-]*""")
_INLINE = pattern(rf"(?<![\w`])\**(?:\(|{_NOUN} )(?P<label>[1-9a-h])(?:\)|:)\**:? ")
_UNLABELLED = re.compile(r"(?P<lead> *(?:[-*•] |#{2,6} |(?=\*\*)))(?=\S)")
_CLOSING = pattern(r"""
    \W*(?:(?:my |the )?recommend|i(?:'d| would| recommend| suggest| lean| think)|which|what|want
    |would you|do you|should|shall|let me know|my (?:take|pick|vote|lean|suggestion))""")
_ALTERNATIVES = pattern(r"""
    (?:\b(?:use|prefer|want|with|be|to|on|in|as|for|keep|pick|choose|it)\b|[:,—]) (?!.*[:—] )
    (?P<names>(?:(?:[^\s,?]+ ){0,2}?[^\s,?]+, ){0,3}
    (?:[^\s,?]+ ){0,2}?[^\s,?]+,? or [^?,]{1,60})\?""")
_SENTENCE = re.compile(r"\S.*?(?:[.?!](?=\**(?:\s|$))|$)")
_OFFERS = pattern(r"\?|\b(?:options?|choices?|alternatives?|approaches|ways|recommend\w*|pick)\b")
_ASKS = pattern(r"^.*\b(?:(?:want|like|prefer)(?: me)? to|(?:should|shall) (?:i|we)|you rather) ")
_NAME_ENDS = re.compile(r" [—–|-]+ |[:.?!](?: |$)|\n")
_ASIDE = pattern(r"\s*[(\[][^()]*\b(?:recommended|preferred|simplest|best|my pick)\b[^()]*[)\]]")
_RECOMMENDED = pattern(r"""
    [(\[*—-] ?(?:\w+, )?(?:recommended|preferred|my (?:pick|recommendation))\b""")
_RECOMMENDS = pattern(r"""
    \b(?:i(?:'d| would)? (?:\w+ly )?(?:recommend|suggest|lean|go (?:with|for)|pick|choose|prefer)
    |my (?:recommendation|pick|vote|preference|lean)|recommendation\W*:|\#\ recommendation)
    (?P<what>\W*[^\n]{1,120})""")


def option_lists(reply: str) -> list[list[Option]]:
    """Returns each run of two or more things that the person could pick from, the last first."""
    skipped = max(len(reply) - READ_OF_A_REPLY, 0)
    text = re.sub(FENCED, lambda code: " " * len(code[0]), reply, flags=re.DOTALL)
    text = " " * skipped + text[skipped:]
    lines = [line for line in re.finditer(r"[^\n]+", text) if not line[0].isspace()]
    found = [_options(text, lines, marks) for marks in _runs(text, lines) if len(marks) > 1]
    found += [options for line in lines[-4:] for options in _within_a_line(text, line)]
    return sorted(found, key=lambda options: -options[-1].end)


def recommended(reply: str, options: Sequence[Option]) -> Option | None:
    """Returns the option that the reply itself favours."""
    marked = [o for o in options if _RECOMMENDED.search(reply[o.start : o.end].partition("\n")[0])]
    if len(marked) == 1:
        return marked[0]
    for advice in reversed(list(_RECOMMENDS.finditer(reply))):
        what = re.split(r"[.,;—] ", advice["what"].replace("*", ""))[0]
        label = re.search(r"(?i:option|approach) \(?(\w)\b|\b([1-9A-H])\b|\((\w)\)", what)
        wanted = label[label.lastindex or 0].lower() if label else None
        if named := [o for o in options if o.label == wanted] or _named(what, options):
            return named[0]
    return None


def _runs(text: str, lines: Sequence[re.Match[str]]) -> list[list[re.Match[str]]]:
    """Groups the marks that open list items. Items of one list are marked in the same way."""
    runs: list[list[re.Match[str]]] = []
    open_runs: dict[tuple[object, ...], list[re.Match[str]]] = {}
    style: tuple[object, ...]
    for line in lines:
        if mark := _LABELLED.match(text, *line.span()):
            style = (mark["lead"], bool(mark["noun"]), mark["label"].isdigit())
            run = open_runs.get(style)
            goes_on = run and _place(mark["label"]) == _place(run[-1]["label"]) + 1
        elif mark := _UNLABELLED.match(text, *line.span()):
            style = (mark["lead"],)
            goes_on = style in open_runs
        else:
            if not line[0].startswith(" "):  # a paragraph ends a list of bullets
                open_runs = {s: run for s, run in open_runs.items() if s not in _BULLETS}
            continue
        if not goes_on:
            runs.append([])
            open_runs[style] = runs[-1]
        open_runs[style].append(mark)
        if mark["lead"].strip() not in ("-", "*", "•") and not line[0].startswith(" "):
            open_runs = {s: run for s, run in open_runs.items() if s not in _BULLETS}
    return runs


_BULLETS = {(f"{' ' * depth}{bullet} ",) for depth in range(5) for bullet in "-*•"}


def _place(label: str) -> int:
    return int(label) if label.isdigit() else ord(label.lower()) - ord("a") + 1


def _options(
    text: str, lines: Sequence[re.Match[str]], marks: Sequence[re.Match[str]]
) -> list[Option]:
    last = marks[-1]
    # Below a heading, the details aren't indented.
    is_headed = "#" in last["lead"] or re.match(r"\*\*|[A-Za-z]{3}", last[0] or "**")
    end = last.endpos
    for line in (line for line in lines if line.start() > last.start()):
        is_detail = line[0].startswith(" " * (len(last[0]) - len(last[0].lstrip()) + 1))
        is_closing = _CLOSING.match(line[0]) or line[0].startswith(("#", "---")) or "?" in line[0]
        if not is_detail and (is_closing or not is_headed):
            break
        end = line.end()
    ends = [*(mark.start() for mark in marks[1:]), end]
    return [_option(text, mark, end) for mark, end in zip(marks, ends, strict=True)]


def _option(text: str, mark: re.Match[str], end: int) -> Option:
    body = _ASIDE.sub("", text[mark.end() : end]).lstrip(" *:—–-\n")
    head, bold, _ = body.partition("\n")[0].partition("**")
    was_bold = text.count("**", mark.start(), mark.end()) % 2 or text.startswith("**", mark.end())
    name = head if bold and was_bold and head.strip() else body.replace("**", "")
    if cut := _NAME_ENDS.search(masked(name)):
        name = name[: cut.start()]
    name = re.sub(r",? or$", "", name.strip(" ,;:.|"))
    start = mark.start()
    label = mark.groupdict().get("label", "")
    return Option(start, start + len(text[start:end].rstrip()), label.lower(), name)


def _within_a_line(text: str, line: re.Match[str]) -> Iterator[list[Option]]:
    """Yields the options of "(a) this, or (b) that" and of "Redis or NATS?"."""
    marks = list(_INLINE.finditer(text, *line.span()))
    if len(marks) > 1 and [_place(m["label"]) for m in marks] == [*range(1, len(marks) + 1)]:
        ends = [*(mark.start() for mark in marks[1:]), line.end()]
        yield [_option(text, mark, end) for mark, end in zip(marks, ends, strict=True)]
        return
    for question in _SENTENCE.finditer(text, *line.span()):
        if not question[0].endswith("?") or len(question[0]) > LONGEST_QUESTION:
            continue
        offset = question.start()
        parts = list(re.finditer(r"(?:^|,? or )((?:(?!,? or ).)+?)(?=,? or |\?$)", question[0]))
        if len(parts) < 2:
            continue
        spans = [part.span(1) for part in parts]
        if listed := _ALTERNATIVES.search(question[0]):
            names = re.finditer(r"(?:^|,? or |, )((?:(?!,? or |, ).)+)", listed["names"])
            at = listed.start("names")
            spans = [(at + name.start(1), at + name.end(1)) for name in names]
        yield [
            Option(offset + a, offset + b, "", _ASKS.sub("", question[0][a:b].replace("**", "")))
            for a, b in spans
        ]


# What the person picks

_FILLER = r"""
    (?:yes+|yeah?|ye[pa]+s?|yup|y|ok(?:ay)?|k|sure|alright|all right|right|hm+|mm+k?|well|so|then
    |and|oh|ah|great|good|cool|nice|perfect|fine|agreed|thanks|please|pls|actually|honestly
    |definitely|scratch that|on second thoughts?|never ?mind|no wait|sounds good|makes sense|i think
    |i guess)"""
_TAKES = r"""
    (?:let'?s|let us|we(?:'ll| will| can| should)?|i(?:'d| would|'ll| will)?|you can|can you|just|it
    |should|be|want|wanna|to|do|go(?:ing)?|ahead|with|for|try|use|take|pick|choose|like|love|prefer
    |vote|implement|apply|proce+d|continue|start|stick|keep|follow|fix|add?ress|only|the|both)"""
_LEAD = rf"\W*(?:(?:{_FILLER}|{_TAKES})\b[\s,.!:;…—-]*){{0,9}}"
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_LABEL = rf"(?:(?:{_NOUN}|number|no\.|item|point)s? ?)?[#(]?(?:\d\d?|[a-h])\b\)?"
_BY_LABEL = pattern(rf"""
    {_LEAD}(?P<labels>{_LABEL}(?:(?:, and |, ?| and | ?[&+–-] ?| to ){_LABEL}(?!'))*)
    (?=\s*$|[,.!:;=)](?!\d)|\s*[\n(—–]| - |(?<=\))| (?:it is|then|please|pls|for (?:now|sure|me)
    |because|since|as|but|and|with|sounds|seems|looks|works|makes sense|is (?:fine|good|great|best
    |better|ok|the|a definite|what))\b)""")
_BY_NOUN = pattern(rf"{_LEAD}(?P<labels>{_NOUN} [#(]?(?:\d|[a-h]))\b")
_BY_PLACE = pattern(rf"""
    {_LEAD}(?P<place>{"|".join(_ORDINALS)}|last|former|latter|1st|2nd|3rd)
    (?: (?:one|{_NOUN})\b|(?=\s*$|[,.!;]| please| then))""")
_ALL = pattern(rf"{_LEAD}(?:both|all(?: of them| \d| three| four)?)(?=\s*$|[,.!;]| please)")
_AS_ADVISED = pattern(rf"""
    {_LEAD}(?:your?|the|as|what(?:ever)? you) (?:\w+ )?
    (?:recomm[ae]nd\w*|suggest\w*|pick|lean|preference)\b""")
_BY_NAME = pattern(rf"""
    {_LEAD}(?P<name>[^\n]{{1,60}}?)(?=\s*$|[,.!;:]\s|[.!]$|\n| [—–-] | because| since)""")
_AFTER_A_NAME = wordset("""
    then it is please pls one option approach way for now sure me sounds good fine works instead
    seems better best route version""")
_SMALL_WORDS = wordset("a an the to of in on and or with for it is be use i you we this that as do")
_NUMBERED_ANSWER = pattern(r"(?:^|(?<=[\s,;]))q?(\d\d?)(?:[.):-]| [-—:])\s+(?=\S)")
_UNDECIDED = pattern(r"""
    \b(?:not sure|unsure|maybe|perhaps|i wonder|tell me more|explain|what (?:about|would|is)
    |(?:is|are|was|seems?|sounds?|looks?) (?:not|wrong|bad|too)|(?:won'?t|doesn'?t
    |didn'?t) work)\b""")
_REASON = pattern(r"(?:^[\W]*|\b)(?:because|since|cause|cuz|as it|the reason is)\b ?(.+)")
_PRAISE = pattern(r"""
    \b(?:sells it|simpl|clean|saf|fast|cheap|eas[iy]|better|best|natural|robust|flexib|matters
    |leaves us|keeps|gives us|lets us|avoids|already|we need|no need|less |fewer )""")


def read_choice(reply: str, prompt: str) -> Choice | None:
    """Returns what the prompt picks among the reply's options, or None if it picks nothing."""
    answer = _opening(prompt)
    if len(answers := _numbered_answers(answer)) > 1:
        return _yeses(option_lists(reply), answers)
    first = _first_sentence(answer)
    if first.endswith("?") or _UNDECIDED.search(first):
        return None
    ways = (_BY_LABEL, _BY_NOUN, _BY_PLACE, _ALL, _AS_ADVISED)
    may_pick = any(way.match(answer) for way in ways) or _may_name(reply, answer)
    if not may_pick or not (lists := option_lists(reply)):  # the dearer test comes last
        return None
    for options, picked, end in _picks(reply, lists, answer):
        if picked and not _REFUSES.match(answer[end:].lstrip(" .):,-")):
            others = tuple(option for option in options if option not in picked)
            return Choice(tuple(picked), others, _reason(answer[end:]))
    return None


def _picks(
    reply: str, lists: list[list[Option]], answer: str
) -> Iterator[tuple[list[Option], list[Option], int]]:
    """Yields each list with what the answer picks from it, and where the pick's words end."""
    labelled = [options for options in lists if options[0].label]
    if by_label := _BY_LABEL.match(answer) or _BY_NOUN.match(answer):
        wanted = _labels(by_label["labels"])
        if "option" in by_label["labels"].lower():
            labelled.sort(key=lambda o: "option" not in reply[o[0].start : o[0].start + 16].lower())
        for options in labelled:
            if wanted <= {option.label for option in options}:
                yield options, [o for o in options if o.label in wanted], by_label.end()
        return
    # A question at the end often repeats the list above it, which has the details.
    nearest = labelled[0] if labelled and len(reply) - labelled[0][-1].end < 700 else lists[0]
    if by_place := _BY_PLACE.match(answer):
        word = by_place["place"].lower()
        nearest = lists[0] if word in ("former", "latter") else nearest
        places = {"last": len(nearest), "latter": len(nearest), "former": 1}
        places |= {ordinal: n for n, ordinal in enumerate(_ORDINALS, 1)}
        place = places.get(word) or int(word[0])
        yield nearest, nearest[place - 1 : place], by_place.end()
    elif everything := _ALL.match(answer):
        yield nearest, nearest, everything.end()
    elif advised := _AS_ADVISED.match(answer):
        for options in [*labelled, *lists[:2]]:
            if favourite := recommended(reply, options):
                yield options, [favourite], advised.end()
    elif by_name := _BY_NAME.match(answer):
        said = _telling(by_name["name"])
        for options in [*labelled[:1], *lists[:3]]:
            around = reply[max(options[0].start - 200, 0) : options[0].start]
            named = _named(by_name["name"], options)
            if named and _OFFERS.search(around + reply[options[-1].end :]):
                name = _telling(named[0].name)
                if said <= name and (3 * len(said) >= len(name) or mentions(by_name["name"])):
                    yield options, named, by_name.end()


def _may_name(reply: str, answer: str) -> bool:
    said = _telling(by_name["name"]) if (by_name := _BY_NAME.match(answer)) else set()
    offered = reply[-READ_OF_A_REPLY:].lower()
    return 0 < len(said) <= LONGEST_NAME and all(word in offered for word in said)


def _telling(text: str) -> set[str]:
    return {*words(text)} - _SMALL_WORDS - _AFTER_A_NAME


def _labels(text: str) -> set[str]:
    """Returns the labels in "1, 3-5" or "options A and C"."""
    found = set(re.findall(r"\b(?:\d\d?|[a-h])\b", text.lower()))
    for first, last in re.findall(r"\b(\d\d?|[a-h]) ?(?:[–-]|to) ?(\d\d?|[a-h])\b", text.lower()):
        places = range(_place(first), _place(last))
        found |= {str(n) if first.isdigit() else chr(ord("a") + n - 1) for n in places}
    return found


def _named(text: str, options: Sequence[Option]) -> list[Option]:
    """Returns the option whose name alone has some word of the text, if there is just one."""
    said = _telling(text)
    shared = [said.intersection(words(option.name)) for option in options]
    common = set.intersection(*shared)
    named = [option for option, its in zip(options, shared, strict=True) if its - common]
    return named if len(named) == 1 else []


def _numbered_answers(answer: str) -> dict[str, str]:
    parts = _NUMBERED_ANSWER.split(answer)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _yeses(lists: list[list[Option]], answers: dict[str, str]) -> Choice | None:
    for options in lists:
        if {*answers} <= {option.label for option in options}:
            picked = tuple(o for o in options if approves(answers.get(o.label, "")))
            others = tuple(option for option in options if option not in picked)
            return Choice(picked, others) if picked else None
    return None


def _reason(rest: str) -> str:
    """Returns why the person picked, from the words after the pick."""
    rest = re.sub(r"^\W*(?:(?:it is|then|please|is fine|sounds good)\b\W*)?", "", rest)
    sentence = _first_sentence(rest)
    if given := _REASON.search(sentence):
        return given[1].rstrip(" .!")
    is_reason = _PRAISE.search(sentence) and not re.match(r"(?i)(?:but|and|also)\b|.*\?", sentence)
    return sentence.rstrip(" .!") if is_reason else ""


# Yes, no, it works, it fails

_ASSENT = pattern(rf"""
    \W*(?:(?:hm+|oh|ah|well|so|thanks|thank you)\b\W*)*
    (?:(?:yes+|yeah?|ye+[pa]+s?|yup|y|ya|sure|agreed?|i agree|absolutely|definitely|exactly|correct
    |lgtm|sgtm|approved?|confirmed|ja|oui|sí|si(?=[,.!]|$)|sim|да|давай|d'accord|dale|vale|claro
    |genau|passt|einverstanden|mach das|vas-y|adelante|hazlo|pode ser)(?![\w'/=-])
    |好的|可以|是的|同意|はい|お願いします|네|좋아요|👍|\+1\b
    |(?:(?:{_FILLER})\b\W*)*(?:(?:that|this|it|all|the plan|your \w+) )?(?:all )?
    (?:(?:sounds?|looks?|seems?|is|'s|that'?s) (?:\w+ly |very |all )?(?:good|great|right|fine
    |ok(?:ay)?|perfect|reasonable|sensible|like a plan)|makes? (?:\w+ )?sense|works for me|(?:good
    |great) (?:idea|plan|call)|i (?:\w+ly )?(?:like|love) (?:it|that|this|(?:the
    |your) (?:\w+ ){{0,2}}(?:idea|plan|approach|propos|recomm|sugg)\w*)|(?:(?:let'?s|you can|we can
    |just) )?(?:go ahead|go for it|proce+d|ship it|make it so|go(?=\W*$)|(?:do|implement|apply|build
    |try|go with|use|follow|add|fix|make|execute|continue with)
    [ ](?:it|that|this|them|so|these|those|all|both|as (?:you )?(?:propos|sugg|recomm)\w+
    |your (?:\w+ )?(?:plan|propos|recomm|sugg|approach|idea|fix)\w*|the (?:plan|changes?
    |fix(?:es)?))
    (?=\s*$|\s*[,.!;:\n—-]| (?:and|then|please|pls|now|but|for|all|too|in|of them|way)\b))
    |(?:implement|execute|apply|please do)(?=\W*$|,))\b
    |(?:(?:ok(?:ay)?|k|alright|great|perfect|good|cool|nice|fine|please|thanks)\b[ ,.!]*)+$)""")
_REFUSES = pattern(r"""
    (?:no+(?! (?:problem|objection|worries))|nope|nah?|not (?:yet|now|that|this|really)|wait
    |hold on|stop|skip|never ?mind|right$
    |don'?t(?! (?:commit|push|forget))|do not(?! (?:commit|push|forget)))\b""")
_TAKES_IT_BACK = pattern(r"""
    \b(?:but (?:\w+ ){0,3}(?:not|no|don'?t|isn'?t|doesn'?t|won'?t|why|what|how|wait|first|before)
    (?! (?:commit|push|forget))|instead|rather|not (?:yet|now|sure)|maybe|perhaps|i doubt|as if
    |hold (?:on|off)|let me (?:think|ask|check)|i'?ll (?:ask|check|think)|later|scratch that
    |never ?mind|on second thought|(?<!\w )actually,? (?:no|don'?t|let'?s not)|yeah,? right)\b""")
_WORKS = pattern(r"""
    \b(?:(?:that|this|it|which)(?: one| finally| has|'s)? (?:did (?:it|the trick)|(?:got it )?fixed
    |solved|resolved|helped|was it)|(?:(?:that|this|it|all|everything|both
    |now) |(?<![\w'] ))(?:\w+ly |all |now )?work(?:s|ed)|work(?:s|ed|ing) (?:now|again|fine|great
    |well|perfectly|like a charm|as expected)|(?:(?:is|are|it'?s|that'?s|all|now
    |seems? to be) (?:all |now |finally )?|(?<![\w'] ))
    (?:working(?! (?:on|with|in|as intended))|fixed|solved|resolved|green|passing)
    |(?:tests?|ci|build|checks?) (?:now )?pass(?:es|ed)?|(?:error|problem|issue|bug
    |warning)s? (?:is |are )?gone|no more errors?|all good|funktioniert|ça marche|funciona
    |работает)\b|可以了|動きました|直りました""")
_MOVES_ON = pattern(r"""
    \W*(?:(?:great|perfect|nice|awesome|excellent|cool|good|lgtm|thanks|thank you)\b\W*)+
    (?:(?:now|let'?s|please|you can|can you|go ahead and) )*(?:commit|push|merge|ship
    |(?:create|open|make) (?:a|the) pr)""")
_NOT_YET = pattern(r"""
    n't\b|\b(?:not|no(?! more)|never|nope|nicht|pas|still|if|whether|until|should|would|almost
    |partial\w*|only|^(?:can|could|does|is)|add|how|why|make sure|ensure|check|verify|before
    |previously|used to|locally|dont|doesnt|didnt)\b""")
_FAILS = pattern(r"""
    \b(?:still (?:\w+ ){0,2}(?:broken|fail\w*|not|no|the same|errors?|crash\w*|wrong|there|happen\w*
    |see\w*|get\w*|hang\w*|\w+n'?t)|(?:not|\w+n'?t|no longer|stopped) (?:\w+ ){0,3}(?:work|load
    |start|build|compil|pass|help)\w*|(?:get|got|getting|see|seeing|have|had|throws?|gives?|shows?
    |receive|there'?s|same|following|this)
    [ ](?:[\w"'`-]+ ){0,5}(?:errors?|exception|[45]0\d)\b(?! (?:handling|messages?|types?|codes?))
    |fail(?:s|ed|ing)|(?:ci|build|tests?|lint) (?:failures?|is red|fail)|crash(?:es|ed|ing)|hangs
    |times out|timed out|(?:is|are|it'?s|now|seems?|looks?) broken|broke|segfault\w*|no (?:change
    |luck)|nothing happens|same (?:problem|issue|result|thing))\b""")
_TRACE = re.compile(
    r"""Traceback\ \(most|\b\w*(?:Error|Exception)(?::|\ at\ )|^\s*at\ \S+.*:\d+|\bpanic:|\bfatal:
    |\berror(?:\[\w+\]|\ TS\d+)?:|\bERR(?:OR|!|_)|\bFAIL(?:ED)?\b|command\ not\ found
    |[Ee]xit(?:ed\ with)?\ (?:code|status):?\ [1-9]|\bE(?:NOENT|ACCES|CONNREFUSED|ADDRINUSE)\b""",
    re.VERBOSE | re.MULTILINE,
)
_SUPPOSES = pattern(r"""
    \b(?:if|whether|unless|should|would|a test that|in case|make sure|ensure)\b[^,]*$""")


def approves(prompt: str) -> bool:
    """Whether the prompt accepts what the agent has just proposed."""
    answer = _opening(prompt)
    if not (assent := _ASSENT.match(answer)):
        return False
    rest = answer[assent.end() :].lstrip(" ,.!;:—-\n")
    following = _first_sentence(rest)
    asks = following.endswith("?")
    asks = asks and not _ALSO_ASKS.match(following)
    doubts = _REFUSES.match(following) or _TAKES_IT_BACK.search(following)
    return not (asks or doubts or _WENT_WRONG.search(following))


_ALSO_ASKS = pattern(r"(?:please\W+|do it\W+)?(?:and|also|then|(?:can|could|would) (?:you|we))\b")
_WENT_WRONG = pattern(r"\b(?:still|(?:did|does)(?: not|n'?t) work|revert|undo)\b")


def confirms_fix(prompt: str) -> bool:
    """Whether the prompt says that what the agent just did has worked."""
    answer = _opening(prompt)
    first = _first_sentence(answer)
    if len(first) < 16:  # "Nice!" and then the news
        first = f"{first} {_first_sentence(answer[len(first) :].lstrip())}".strip()
    if _MOVES_ON.match(answer):
        return not reports_failure(answer)
    if not (works := _WORKS.search(first[:120])):
        return False
    after = first[works.end() :]
    clause = first[: works.end()] + re.split(r"[,.!;:]| but | and | so ", after)[0]
    is_partial = re.search(r"(?i)\bbut\b", after) and _NOT_YET.search(after)
    return not (_NOT_YET.search(clause) or clause.endswith("?") or is_partial)


def reports_failure(prompt: str) -> bool:
    """Whether the prompt shows an error, or says that something is broken."""
    if _TRACE.search(prompt[: 4 * READ_OF_A_PROMPT]):
        return True
    said = _opening(prompt)
    starts = (failure.start() for failure in _FAILS.finditer(said))
    return any(not _SUPPOSES.search(re.split(r"[.!?\n]", said[:at])[-1][:-1]) for at in starts)


def _opening(prompt: str) -> str:
    text = re.sub(r"\[Image[^\]]*\]", "", prompt[:READ_OF_A_PROMPT])
    return text.replace("’", "'").replace("**", "").strip()


def _first_sentence(text: str) -> str:
    end = re.search(r"[.!?]+(?=\s|$)|(?=\n)", text)
    return text[: end.end()] if end else text
