"""Tightens an agent's reply by dropping words that carry nothing.

Only listed phrases go, and only from prose: whatever might be code, a quotation or an error
is kept exactly.
"""

import re
from collections.abc import Iterator

from ..text.markdown import marked_lines

# Stands in for protected text while the prose around it is edited.
_HELD = "\ue000"

_VERBATIM_LINE = re.compile(
    r"^(?: {4}| {0,3}\t|\s*+(?:[#<]|\$ |File \"|at \S++ \())|\|"
    r"|(?:Error|Exception|Warning)\b|\b(?:ERROR|FATAL|FAILED|WARN|ERR!)"
    r"|(?i:\b(?:error|fatal|warning|panic|failed)(?:\[\w++\]| [A-Z]++\d++)?\**+:)"
)
_VERBATIM_PARAGRAPH = re.compile(r"\s*+(?:(?:[-*+]\s++)?>|Traceback \()")
# An unclosed quotation or code span is protected to the end of its paragraph.
_PROTECTED = re.compile(
    r"(`++).*?(?:(?<!`)\1(?!`)|\Z)|\"[^\"]*+\"?|“[^”]*+”?|«[^»]*+»?"
    r"|(?<![\w\ue000])['‘](?:[^'’]|(?<=\w)['’](?=\w))*+['’]?"
    r"|\[[^\[\]]*+\](?:\([^()]*+\))?"
    r"|(?<![^\s(])(?=[^\s(]*?(?:[/\\_@]|\.\w))[^\s(`\"“]*[^\s(`\"“.,;:!?]",
    re.DOTALL,
)

_SENTENCE_START = r"(?:^|(?<=[.!?] )(?<!e\.g\. )(?<!i\.e\. ))"
_PRAISE = r"(?:perfect|great|excellent|awesome|wonderful|fantastic|good|nice)"
# "Yes", "Sure" and "You're right" are absent because they can be the answer.
_OPENER = re.compile(
    rf"^(?:(?:{_PRAISE}|alright|all right|(?:that['’]s an? |what an? )?{_PRAISE} "
    r"(?:question|catch|news)|thanks for (?:asking|the question)|i apologi[sz]e for the confusion"
    r"|sorry (?:for|about) the confusion"
    r"|i(?:['’]d| would|['’]m) (?:be )?(?:happy|glad) to help(?: you)?(?: with (?:that|this))?)"
    r"[!.]++(?: ++|$)|(?:certainly|of course|sure(?: thing)?|absolutely)[!,.] "
    r"(?=i['’]ll |i will |let me |here)"
    r"|(?:perfect|great|excellent|good|alright), (?=i\b|now |let|the |that |it ))++",
    re.IGNORECASE,
)
# Only empty offers: "Let me know which database you want" is a real question.
_CLOSER = re.compile(
    _SENTENCE_START + r"(?:(?:(?:please |just )?let me know|(?:feel free|don['’]t hesitate) to "
    r"(?:ask|reach out|let me know)) if (?:you (?:have|need|want|would like)|you['’]d like"
    r"|there['’]s|there is)(?: (?:any|anything|else|other|more|further|additional|questions|help"
    r"|changes|adjustments|assistance|clarification|details|or|need|you|i can help with))++"
    r"|(?:i )?hope (?:this|that) helps|happy coding"
    r"|is there anything else (?:i can help(?: you)? with|you need|you['’]d like(?: me to do)?)"
    r")[.!?]++ *+$",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    _SENTENCE_START + r"(?:(?:Basically|Essentially|Honestly|Obviously|As you can see"
    r"|Needless to say),|(?:Please note|It(?:['’]s| is) (?:worth (?:noting|mentioning)"
    r"|important to note)|It should be noted|I can see) that(?! (?:is|was|one)\b)"
    r"(?![^.!?]{0,200} and that )) ([a-z]++(?=[ ,'’])|(?=[A-Z\ue000]))"
)
_SHORTER = {
    "in order to": "to",
    "due to the fact that": "because",
    "owing to the fact that": "because",
    "in spite of the fact that": "although",
    "despite the fact that": "although",
    "at this point in time": "now",
    "at the present time": "now",
    "on a regular basis": "regularly",
    "a large number of": "many",
    "has the ability to": "can",
    "each and every": "every",
    "first and foremost": "first",
    "i'll go ahead and": "I'll",
    "let me go ahead and": "let me",
    "now let me": "let me",
    "now i'll": "I'll",
}
_WORDY = re.compile(
    # "Put them in order to compare" and "such a large number of" need their words.
    r"(?<![\w-])(?<!them )(?<!such )(?<!are )(?<!not )(?<!for )(?<!right )"
    rf"(?:{'|'.join(_SHORTER)})(?= \S|,)",
    re.IGNORECASE | re.ASCII,
)
# Only in affirmative statements: "not actually" and "hasn't successfully" mean something.
_FILLER = re.compile(
    r"\b(I|I['’]ve|I have|has been|have been) successfully (?=[a-z]+ed\b)"
    r"|\b(is|are) actually (?=(?:quite|very|pretty|just|a|an|the) )"
)


def minimize(text: str) -> str:
    """Returns a Markdown reply without its pleasantries and padding; it is never emptied."""
    if _HELD in text:
        return text
    lines: list[str] = []
    for block, is_prose in _blocks(text):
        if not is_prose:
            lines.append(block)
            continue
        for line in _tighten(block):
            if line.strip() or (lines and lines[-1].strip()):
                lines.append(line if line.strip() else "")
    if lines and is_prose and not lines[-1]:
        lines.pop()
    result = "\n".join(lines)
    return result if any(map(str.isalnum, result)) else text


def _blocks(text: str) -> Iterator[tuple[str, bool]]:
    """Yields paragraphs, blank lines and code lines, each with whether it may be edited."""
    indented = False  # blank lines after indented code may be part of it
    paragraph: list[str] = []
    for line, is_code in marked_lines(text):
        if line.strip() and not is_code:
            paragraph.append(line)
            indented = line.startswith(("    ", "\t"))
            continue
        if paragraph:
            yield "\n".join(paragraph), True
            paragraph = []
        indented = indented and not is_code
        yield line, not (is_code or indented or line == "\r")
    if paragraph:
        yield "\n".join(paragraph), True


def _tighten(paragraph: str) -> list[str]:
    """Returns the lines that remain of a paragraph."""
    held: list[str] = []

    def hold(match: re.Match[str]) -> str:
        # Line by line, so that the masked lines still pair up with the originals.
        pieces = match[0].split("\n")
        held.extend(pieces)
        return "\n".join(_HELD for _ in pieces)

    originals = paragraph.split("\n")
    masked = _PROTECTED.sub(hold, paragraph).split("\n")
    lines = []
    verbatim = False
    starts_sentence = True
    for original, line in zip(originals, masked, strict=True):
        verbatim = verbatim or bool(_VERBATIM_PARAGRAPH.match(original))
        if verbatim or not line.strip() or _VERBATIM_LINE.search(original):
            lines.append(line)
        elif edited := _edit(line, starts_sentence):
            lines.append(edited)
        starts_sentence = original.rstrip().endswith((".", "!", "?"))
    if not lines:
        return []
    # No edit removes or reorders a stand-in.
    pieces = iter(held)
    return re.sub(_HELD, lambda _: next(pieces), "\n".join(lines)).split("\n")


def _edit(line: str, starts_sentence: bool) -> str:
    if starts_sentence and (opener := _OPENER.match(line)):
        line = line[opener.end() :]
        if opener[0].endswith(", "):
            line = line[0].upper() + line[1:]
    for _ in range(3):
        if not (closer := _CLOSER.search(line)) or not (closer.start() or starts_sentence):
            break
        line = line[: closer.start()].rstrip()
    line = _LEAD_IN.sub(lambda match: match[1].capitalize(), line)
    line = _WORDY.sub(_shorten, line)
    return _FILLER.sub(lambda match: f"{match[1] or match[2]} ", line)


def _shorten(match: re.Match[str]) -> str:
    phrase = match[0]
    if phrase.startswith("now") or phrase.isupper():
        return phrase  # "for now I'll" and emphasis say something
    short = _SHORTER[phrase.lower()]
    return short[0].upper() + short[1:] if phrase[0].isupper() else short
