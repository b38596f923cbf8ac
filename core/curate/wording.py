"""Words a part of a message as a fact that stands alone, for the person to edit."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ..distill.choices import option_lists, recommended
from ..distill.clause_parts import capitalised
from ..distill.leads import is_neutral_lead
from ..model import ANSWERED, Kind
from ..text.markdown import marked_lines
from ..text.patterns import pattern
from ..text.sentences import MARKER, likeliest, overlap, sentence_spans, trimmed
from ..text.snippet import Span

LONGEST_WIDENED = 400
LONGEST_LABEL = 70
CLOSING_SENTENCES = 12

_CODE = re.compile(r"(`[^`\n]+`)")
_LINK = re.compile(r"(?<![\w\]])!?\[([^\]\n]+)\]\(([^()\s]+)\)")
_EMPHASIS = re.compile(
    r"(?<![\w/*])\*{2,3}(?=[^\s/])|(?<=[^\s/*])\*{2,3}(?![\w/*])"
    r"|(?<![^\s(])([*_])(?=[^\W_])([^*_\n]+)(?<=\S)\1(?![^\s.,;:!?)])"
)
_BOLD_LABEL = re.compile(r"\*\*[^*\n]{1,60}\*\*( ?[-–—]) ")
_DECORATION = re.compile(
    r"\[(?:Image(?: #\d+)?|Pasted text)\]|^[\s⏺●⎿\u2600-\u27bf\u2b50\ufe0f\U0001f300-\U0001faff]+"
)
_INNER_MARKER = re.compile(r"^(?:\d{1,2}[.)]|[-•]) (?=\D)")  # as in "**1. Locks**"
_CROSS = re.compile(r"^\W{0,3}?[❌✗✘🚫⛔]\ufe0f? *")
_LEAD_IN = pattern(r"""
    ^(?:(?:ok(?:ay)?|yes|yeah|yep|no|nope|ah|oh|hm+|well|wait|right|great|good|perfect|sure|done
    |thanks|exactly|correct|agreed|understood|interesting|got it|i see|found it|again|now|first
    |absolutely
    |good (?:catch|point|question|call|news)|you'?re (?:\w+ )?right|second|finally|anyway|however
    |(?:one )?(?:important |quick |side )?(?:note|caveat)|important|remember|reminder|summary
    |(?:my |the )?(?:recommendation|proposal)|(?:the )?key (?:insight|point|takeaway)|tl;?dr
    |in short|bottom line|short answer|decision
    |(?:now )?i (?:see|found|understand) the (?:\w+ )?(?:issue|problem|bug|cause))
    (?:[,:.!]+ | ?[—–] ?| - )
    |(?:so(?! that| far| long| many| much)|also|and|but|btw|by the way|actually|basically|please
    |ok(?:ay)?(?! to| if| for| with| button| response| status)|yeah|pls|fyi
    |from now on|going forward|in (?:the )?future
    |(?:in|for|across) all (?:of )?my (?:projects|repos))[,:]?[ ]
    |(?:note|remember|keep in mind|(?:it )?turns out
    |the (?:\w+ )?(?:issue|problem|thing|challenge|catch) is) that[ ]
    |(?:remember|make sure|be sure|i (?:want|need) you) to |let'?s |i think (?:that )?(?=we\b))""")
_REQUEST = pattern(r"""
    ^(?:(?:can|could|would) (?:you|we)(?: please)?(?! like| prefer| rather| want)
    |(?:should|shall) (?:i|we)|(?:(?:do|would) you )?(?:want|like)(?: me)? to
    |if you (?:want|like),? i can|my recommendation is to
    |i(?:'d| would)? (?:recommend|suggest|propose)(?: that)? (?:we|you))
    [ ](?:also |just |go ahead and )?""")
_PROPOSES = pattern(r"""
    \W*(?:(?:my|the) )?(?:recommendation|proposal|proposed \w+|fix|plan|solution)\b.{0,40}?
    (?::| is\b)\W*\w+ \w+""")
_ORDERS = pattern(r"\b(?:always|never|must|don'?t|do not|should|avoid|only)\b")
_EXPLAINS = pattern(r"""
    \b(?:because|cause[ds]?|fail\w*|breaks?|broke\w*|bug|error|crash\w*|otherwise|due to|fix)\b""")
_CHOOSES = pattern(r"\b(?:decided|chose|went with|going with|switched to|instead of|rather than)\b")
_USES = pattern(r"(?:we|th(?:e|is) (?:project|repo\w*|app)) (?:uses?|runs? on|is built)\b")
_ADVICE = pattern(
    r"^i(?:'d| would)? (?:\w+ly )?(?:recommend|suggest|propose|go with|lean towards?) "
)
_PLAIN_VERBS = {"using": "use", "going": "go", "moving": "move", "removing": "remove"}
_PLAIN_VERBS |= {f"{verb}ing": verb for verb in ("keep", "add", "switch", "start", "stick", "pin")}
_PLAIN_VERBS |= {"making": "make", "storing": "store", "pinning": "pin", "running": "run"}
_POINTS_BACK = pattern(r"""
    \W*(?:(?:so|but|and),? )?(?:it|they|otherwise|instead(?! of)|(?:this|that|these|those)
    (?='s| (?:is|was|are|way|will|would|should|can|also|\w+s)\b))\b""")
_VAGUE = pattern(r"""
    (?:proceed|continue|go ahead|start|(?:do|implement|apply|make|fix|try|add|create|update|go with)
    [ ](?:it|that|this|these|those|them|one|so|the (?:\w+ )?(?:change|fix|plan)))""")
_EMPTY_LABEL = pattern(r"""
    \b(?:summary|overview|changes?|changed|what|here|findings?|results?|steps?|details|done|key
    |recommend\w*|options?|notes?|following|context|status|why|how|analysis|includes?|verif\w+
    |implementation)\b""")
_OWN_LABEL = re.compile(r"(\*\*[^*\n]{1,60}\*\*|`[^`\n]{1,60}`)(?:(?<=:\*\*)|:| [-–—]) ")
_TURNS_AROUND = pattern(
    r"\b(?:never|not|don'?t|avoid|no|only|before|bad|wrong|cons|if|when|unless)\b"
)
# A line that only introduces a list: "From now on:", "Here's what I changed:".
_INTRODUCES = pattern(r"""
    (?:here(?:'s| is| are)\b[^.:]*|from now on|going forward|(?:in )?summary|notes?|in short):$""")
_NARRATES = pattern(r"(?:i|i'\w+|we'?ve|here'?s|\w{3,}ed)[ ]")
_TABLE_RULE = re.compile(r"[\s|:-]+")


def widened(text: str, span: Span) -> Span:
    """Adds to one sentence what it can't do without: what its "this" means, or its colon opens."""
    spans = sentence_spans(text)
    if span not in spans or [*marked_lines(text[: span[1]])][-1][1]:
        return span
    (start, end), place = span, spans.index(span)
    if (
        place
        and _POINTS_BACK.match(text[start:end])
        and "\n" not in text[spans[place - 1][1] : start]
    ):
        start = spans[place - 1][0]
    if text[start:end].rstrip("*").endswith(":") and spans[place + 1 :]:
        opened = re.compile(r"(?s).*?(?=\n\s*\n|\n\s*```|\Z)").match(text, spans[place + 1][0])
        end = opened.end() if opened else end
    return trimmed(text, (start, end)) if end - start <= LONGEST_WIDENED else span


def worded(text: str, span: Span) -> str:
    """Returns that part of a message on one line, without Markdown, bullets or a lead-in."""
    joined, was_item, at = "", False, 0
    lines = [*marked_lines(text)]
    for number, (line, is_code) in enumerate(lines):
        own, at = (at, at + len(line)), at + len(line) + 1
        if not overlap(own, span) or _TABLE_RULE.fullmatch(line):
            continue
        marker = _marker(line)
        cut = slice(max(span[0] - own[0], 0 if is_code else len(marker)), span[1] - own[0])
        part = line[cut]
        if is_code:
            part = "" if part.lstrip().startswith(("```", "~~~")) else as_code(part)
        elif part.startswith("|") and part.rstrip().endswith("|"):
            part = _row([line for line, _ in lines[: number + 1]], is_alone=not joined)
        else:
            part = plain(line, cut)
            if line.startswith("|"):
                part = ", ".join(filter(None, map(str.strip, part.split("|"))))
            elif "#" in marker and not part.endswith(":"):
                part += ":"
        if not joined and not is_code:
            part = _without_lead_in(part)
            if span[1] > own[1] and _only_introduces(part):
                continue
            if part and span[0] <= own[0] + len(marker):
                part = _with_label(part, [line for line, _ in lines[: number + 1]])
            elif part and marker.strip() and (label := _OWN_LABEL.match(line, len(marker))):
                is_past_it = span[0] >= own[0] + label.end()
                part = f"{plain(label[1]).rstrip(':')}: {part}" if is_past_it else part
        is_item = is_code or bool(marker.strip()) or line.startswith("|")
        joined = _join(joined, part, is_item, was_item) if part.strip(":") else joined
        was_item = is_item
    # A selection may have cut a span of code in two.
    return capitalised(
        (joined.replace("`", "") if joined.count("`") % 2 else joined).rstrip(" .!,;:")
    )


def plain(line: str, cut: slice | None = None) -> str:
    """Returns a line, or a cut of it, without emphasis, links and emoji. Code keeps its backticks.

    The marks are found in the whole line, since a cut may hold only one of a pair.
    """
    shown, hidden = [*line], _CODE.sub(lambda code: "x" * len(code[0]), line)

    def put(start: int, end: int, instead: str = "") -> None:
        shown[start:end] = [instead, *[""] * (end - start - 1)]

    for mark in _EMPHASIS.finditer(hidden):
        if mark[2]:
            shown[mark.start()] = shown[mark.end() - 1] = ""
        else:
            put(*mark.span())
    for link in _LINK.finditer(hidden):
        put(link.start(), link.start(1))
        put(link.end(1), link.end(), _address(link[1], link[2]))
    if label := _BOLD_LABEL.match(hidden, len(_marker(line))):
        put(*label.span(1), ":")
    said = _CROSS.sub("Not: ", "".join(shown[cut] if cut else shown).strip().removeprefix(": "))
    return _INNER_MARKER.sub("", " ".join(_DECORATION.sub("", said).split()))


def as_code(line: str) -> str:
    code = " ".join(line.split()).removeprefix("$ ")
    return code if "`" in code or not code else f"`{code}`"


def form_answer(line: str) -> str:
    """Words an answer in the agent's form, such as "Which queue? → NATS"."""
    question, _, answer = line.rpartition(ANSWERED)
    answer = re.sub(r"(?i) \(recommended\)", "", answer)
    return f"{plain(question).rstrip('?:')}: {plain(answer)}"


def offered(reply: str) -> Span | None:
    """Returns the part of a reply that a plain "yes" most likely answers."""
    closing = sentence_spans(reply)[-CLOSING_SENTENCES:]
    for start, end in reversed(closing[-4:]):
        offer = _strip(plain(reply[start:end]))
        if (asks := _REQUEST.match(offer)) and not _VAGUE.match(offer, asks.end()):
            return start, end
    for options in option_lists(reply)[:3]:
        if favourite := recommended(reply, options):
            return option_head(reply, (favourite.start, favourite.end))
    lines = sentence_spans(reply)
    said = {span: plain(reply[span[0] : span[1]]).replace("’", "'") for span in lines}
    advised = [span for span in lines if _PROPOSES.match(said[span])]
    advised = advised or [span for span in closing if _ADVICE.match(said[span])]
    # A reply that opens with a title is about one thing, and names it there.
    titled = lines[:1] if reply.startswith("#") and lines and said[lines[0]].count(" ") > 2 else []
    best = advised[-1:] or titled or closing
    return widened(reply, likeliest(reply, best)) if best else None


def kind_of_agents(said: str) -> Kind:
    """Returns the kind of an agent's words. The distiller's is made for how people write."""
    said = _strip(plain(said)).replace("’", "'")
    if _REQUEST.match(said) or _ADVICE.match(said) or _CHOOSES.search(said):
        return Kind.DECISION
    if _EXPLAINS.search(said):
        return Kind.LESSON
    if _ORDERS.search(said):
        return Kind.RULE
    return Kind.STACK if _USES.match(said) else Kind.CONVENTION


def option_head(reply: str, option: Span) -> Span:
    """Returns an option's first line, with the sentence below if that line is only its name."""
    line = reply[option[0] : option[1]].partition("\n")[0]
    end = option[0] + len(line)
    below = [span for span in sentence_spans(reply) if end < span[0] < option[1]]
    if below and len(line.split()) <= 8 and "```" not in reply[end : below[0][0]]:
        end = below[0][1]
    return trimmed(reply, (option[0], end))


def without_option_label(text: str) -> str:
    label = r"(?i)^(?:(?:option|approach) \(?\w\)?|\(?[a-h1-9][.)])(?: \([^()]*\))?[\s:.—–-]+"
    return capitalised(re.sub(r"(?i) \((?:\w+, )?recommended[^()]*\)", "", re.sub(label, "", text)))


def _marker(line: str) -> str:
    return marker[0] if (marker := MARKER.match(line)) else ""


def _address(name: str, target: str) -> str:
    return f" ({target})" if "://" in target and name != target else ""


def _strip(said: str) -> str:
    while (lead := _LEAD_IN.match(said.replace("’", "'"))) and said[lead.end() :].strip():
        said = said[lead.end() :].lstrip()
    return said


def _without_lead_in(said: str) -> str:
    said = _strip(said)
    straight = said.replace("’", "'")
    if request := _REQUEST.match(straight):
        rest = re.sub(r"\?(?= |$)", ".", said[request.end() :], count=1)
        return re.sub(r"^not ", "don't ", rest)
    if advice := _ADVICE.match(straight):
        verb, _, rest = (advised := said[advice.end() :]).partition(" ")
        if verb.endswith("ing"):
            return f"{_PLAIN_VERBS[verb]} {rest}" if verb in _PLAIN_VERBS else said
        return advised.removeprefix("that ") if verb == "that" else f"go with {advised}"
    return said


def _only_introduces(line: str) -> bool:
    line = line.replace("’", "'")
    return bool(_INTRODUCES.match(line)) and not _TURNS_AROUND.search(line)


def _with_label(item: str, lines: Sequence[str]) -> str:
    """Puts a list's heading before its item, since "Never:" above it changes everything."""
    marker = _marker(lines[-1])
    if not marker.strip(" \t>") or "#" in marker:
        return item
    depth = len(marker) - len(marker.lstrip())
    for line in reversed(lines[:-1]):
        own, indent = _marker(line), len(line) - len(line.lstrip())
        is_sibling = indent >= depth and own.strip() and "#" not in own
        if not line.strip() or indent > depth or is_sibling:
            continue
        said = line[len(own) :].strip()
        is_heading = own.strip() or said.rstrip("*").endswith(":") or said.endswith("**")
        last = sentence_spans(said)[-1:]
        label = _strip(plain(said[last[0][0] :] if last else "")).rstrip(":. ")
        if not (label and is_heading):
            return item
        if _TURNS_AROUND.search(label) and len(label) <= 2 * LONGEST_LABEL:
            return f"{label}: {item}"
        is_empty = is_neutral_lead(label) or _EMPTY_LABEL.search(label) or ": " in label
        is_offer = _REQUEST.fullmatch(f"{label} ")  # "Would you like me to:"
        is_telling = not (is_empty or is_offer or _NARRATES.match(label.replace("’", "'")))
        return f"{label}: {item}" if is_telling and len(label) <= LONGEST_LABEL else item
    return item


def _row(lines: Sequence[str], is_alone: bool) -> str:
    """Words the last of these lines, a table's row, with the names of its columns."""
    table = [*takewhile(lambda line: line.lstrip().startswith("|"), reversed(lines))]
    if not table:
        return plain(lines[-1])
    row, head = (
        [plain(cell) or cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip()[1:-1])]
        for line in (table[0], table[-1])
    )
    if len(table) == 1:
        return ", ".join(filter(None, row)) if is_alone else ""
    if row[0].isdigit() and len(row) > 2:
        row, head = row[1:], head[1:]
    cells = [
        (name, cell) for name, cell in zip(head[1:], row[1:], strict=False) if cell.strip("-—")
    ]
    if len(row) == 2:
        return ": ".join(filter(None, row))
    return f"{row[0]} ({'; '.join(f'{name}: {cell}'.lstrip(': ') for name, cell in cells)})"


def _join(joined: str, part: str, is_item: bool, was_item: bool) -> str:
    if not joined:
        return part
    if joined.endswith((":", ",", ";", ".", "!", "?", "。")):
        return f"{joined} {part}"
    if is_item and was_item:
        return f"{joined}; {part}"
    is_wrapped = not is_item and not part[0].isupper()
    return f"{joined} {part}" if is_wrapped else f"{joined}{':' if is_item else '.'} {part}"
