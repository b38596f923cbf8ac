"""Replace secrets with a marker, and leave the text around them as it was."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache

from . import secret_patterns as patterns
from .hints import Hints

REDACTED = "[redacted]"

# A value is judged by its start, so that rejecting one costs the same however long it is.
_WINDOW = 200
_MAX_PASSES = 6
_NAME_HINTS = set(patterns.NAME_HINTS.split("|"))
_PROSE_HINTS = set(patterns.PROSE_HINTS.split("|"))

_Span = tuple[int, int]


class _Name(Enum):
    """How firmly a name says that its value is a secret."""

    PASSWORD = auto()  # a person chose the value, so it may be a plain word
    CREDENTIAL = auto()
    TOKEN = auto()  # a bare "token" is as likely to be a lexer's
    VAGUE = auto()


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `[redacted]`."""
    return redact_around(text, 0)[1]


def redact_around(text: str, cut: int) -> tuple[str, str]:
    """Redact `text` as a whole, and return what lay before `cut` and what lay after it."""
    # Removing a secret changes its neighbours' context, so go on until nothing more is found.
    for _ in range(_MAX_PASSES):
        spans = sorted(_secrets(text))
        if not spans or (cleaned := _replace(text, spans)) == text:
            break
        cut = cut and len(_replace(text[:cut], [span for span in spans if span[0] < cut]))
        text = cleaned
    return text[:cut], text[cut:]


def without_private_blocks(text: str) -> str:
    return _replace(text, [*_private_blocks(ascii_lower(text))])


def ascii_lower(text: str) -> str:
    """Unlike `str.lower()`, this keeps every offset."""
    return text.encode("ascii", "replace").lower().decode()


def _replace(text: str, spans: list[_Span]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in spans:
        if start > done or not parts:
            parts += text[done:start], REDACTED
        done = max(done, end)
    return "".join(parts) + text[done:]


def _secrets(text: str) -> Iterator[_Span]:
    lower = ascii_lower(text)
    if not (found := _hints().found_in(lower)):
        return
    if "<private" in found:
        yield from _private_blocks(lower)
    for rule in {rule for hint in found for rule in _rules_by_hint().get(hint, ())}:
        if isinstance(rule, patterns.Command):
            command = rf"{rule.program}(?=(?:\.exe)?\s)(?P<inside>{patterns.REST_OF_COMMAND})"
            yield from _matches_inside(command, rule.option, text)
        else:
            yield from _matches(rule.pattern, lower if rule in patterns.CONTEXTS else text)
    if "cookies" in found:
        cookies = f"(?P<inside>{patterns.COOKIE_LIST})"
        yield from _matches_inside(cookies, patterns.COOKIE_VALUE, lower)
    if found & _NAME_HINTS:
        yield from _named_values(text, lower)
    if found & _PROSE_HINTS:
        yield from _spoken_values(text, lower)


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


@cache
def _rules_by_hint() -> dict[str, list[patterns.Rule | patterns.Command]]:
    rules: dict[str, list[patterns.Rule | patterns.Command]] = {}
    for group in (patterns.SHAPES, patterns.CONTEXTS, patterns.COMMANDS):
        for rule in group:
            for hint in rule.hints.split("|"):
                rules.setdefault(hint, []).append(rule)
    return rules


@cache
def _hints() -> Hints:
    return Hints([*_rules_by_hint(), *_NAME_HINTS, *_PROSE_HINTS, "<private", "cookies"])


def _matches(pattern: str, text: str) -> Iterator[_Span]:
    for match in _regex(pattern).finditer(text):
        # A missing end is checked here, as a pattern that failed on it would rescan the body.
        if match.groupdict().get("end", "") is not None and not _is_placeholder(match["secret"]):
            yield match.span("secret")


def _matches_inside(outer: str, inner: str, text: str) -> Iterator[_Span]:
    for match in _regex(outer).finditer(text):
        offset = match.start("inside")
        for start, end in _matches(inner, match["inside"]):
            yield offset + start, offset + end


def _private_blocks(lower: str) -> Iterator[_Span]:
    depth = start = 0
    for tag in _regex(r"<(/?)private\s{0,8}>").finditer(lower):
        if not tag[1]:
            if not depth:
                start = tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end()
    if depth:
        yield start, len(lower)


def _named_values(text: str, lower: str) -> Iterator[_Span]:
    """Values of variables, fields, headers, parameters and flags whose name says secret."""
    done = 0
    for link in _regex(patterns.NAME).finditer(lower):
        if link.start() < done:
            continue
        lead = text[max(0, link.start() - 60) : link.start()]
        before = lead.rstrip(patterns.NAME_CHARACTERS)
        name = text[link.start() - len(lead) + len(before) : link.end("name")]
        if before.endswith("\\"):
            name = name[1:]  # the "n" of an escaped line break
        is_header = link["pair"] and name.lower().endswith(("authorization", "cookie"))
        kind = _Name.CREDENTIAL if is_header else _classify(name)
        if not kind or not _gives_value(link, name, before):
            continue
        window = link.end(), link.end() + _WINDOW
        if kind is _Name.VAGUE and not _regex(patterns.MAY_BE_RANDOM).search(text, *window):
            continue  # the commonest names, turned down without parsing a value
        value = _Value(text, link.end())
        if _is_assigned_secret(value, link, name, kind):
            start, done = value.span()
            yield start, done


def _gives_value(link: re.Match[str], name: str, before: str) -> bool:
    """Whether this name is being given a value, and not merely followed by something."""
    if link["space"]:
        return name.startswith("-") or before.endswith(("ENV ", " set ", "setx ", "setenv "))
    if link["call"] == "(":
        return name.rpartition(".")[2].startswith(("set", "with"))
    if link["call"]:
        return before.rstrip("\\\"'").lower().endswith(patterns.SETTERS)
    if link["tag"]:
        return before.endswith("<")
    # Not a file in grep's output, nor the user name of a URL.
    return not (link["sign"] == ":" and before.endswith("/"))


@lru_cache(maxsize=1024)
def _classify(name: str) -> _Name | None:
    if name in ("PWD", "OLDPWD", "PASS", "Pass"):
        return _Name.VAGUE if name == "PASS" else None  # the shell's folder, a test's verdict
    words = [word.lower() for word in _regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]
    if not words or words[-1] in patterns.ABOUT_WORDS:
        return None
    for index in reversed(range(len(words))):
        word, previous = words[index], words[index - 1] if index else ""
        if previous in patterns.NOT_SECRET_WORDS:
            continue
        if word in ("pass", "pw") and previous in patterns.NOT_PASSWORD_WORDS:
            continue
        if word in patterns.PASSWORD_WORDS or word.endswith(patterns.PASSWORD_ENDINGS):
            kind = _Name.PASSWORD
        elif word == "token" and not previous and not name.isupper():
            kind = _Name.TOKEN
        elif word.endswith(patterns.CREDENTIAL_ENDINGS) or (
            word == "key" and previous in patterns.KEY_KINDS
        ):
            kind = _Name.CREDENTIAL
        elif word in patterns.VAGUE_WORDS:
            kind = _Name.VAGUE
        else:
            continue
        # DB_PASSWORD_PROD holds a password; passwordResetView and TOKEN_COMMENT don't.
        is_firm = index == len(words) - 1 or (name.isupper() and words[0] != "token")
        return kind if is_firm else _Name.VAGUE
    return None


class _Value:
    """The quoted string or single word at a position, and what follows it on its line."""

    def __init__(self, source: str, position: int) -> None:
        self._source, self._position = source, position
        self._extra = 0
        start, end, self.quoted = self._find(position + _WINDOW)
        self.text = source[start:end]
        self.after = _regex(r"\\n|[\r\n]").split(source[end : end + 80], maxsplit=1)[0]

    def span(self) -> _Span:
        start, end, _ = self._find(len(self._source))
        return start, end + self._extra

    def take_phrase(self) -> bool:
        """Extend over the following words if they make a passphrase and not a sentence."""
        phrase = _regex(r"(?: [A-Za-z]++){1,7}(?=[.,]|\s*+$)").match(self.after)
        words = phrase[0].split() if phrase else []
        if not phrase or any(map(_is_ordinary, words)):
            return False
        if len(words) < 3 and _is_ordinary(self.text):
            return False
        self._extra = phrase.end()
        return True

    def _find(self, limit: int) -> tuple[int, int, bool]:
        match = _regex(patterns.VALUE).match(self._source, self._position, limit)
        if not match:
            return 0, 0, False
        if match["bare"]:
            stop = _regex(patterns.VALUE_END).search(self._source, *match.span())
            return match.start(), stop.start() if stop else match.end(), False
        return *match.span("block" if match["block"] else "quoted"), True


def _is_assigned_secret(value: _Value, link: re.Match[str], name: str, kind: _Name) -> bool:
    text = value.text
    if _is_placeholder(text) or (text.isdigit() and len(text) < 4):
        return False
    if kind is _Name.VAGUE:
        return _is_random(text, hexadecimal=name.isupper())
    if value.quoted or link["tag"]:
        return _is_literal(text) and (kind is not _Name.TOKEN or _is_token_like(text))
    if _regex(patterns.PATH).match(text):
        return False

    sign = link["sign"] or ""
    is_setting = name.isupper() and not sign.startswith(" ")
    if (is_setting and sign == "=") or name.startswith("-") or link["pair"]:
        # Shell words are literals, though help texts put prose and metavariables here.
        if link["space"] and (_is_ordinary(text) or (text.isupper() and _is_identifier(text))):
            return False
        return not _regex(patterns.CALL).match(text)
    if sign == ":-":  # a shell variable's default
        return True
    if "==" in sign or _is_code(text):
        return False
    if kind is _Name.TOKEN:
        return _is_token_like(text) and not _is_identifier(text)
    if not _is_identifier(text):
        return kind is _Name.PASSWORD or len(text) >= 6
    if is_setting and not value.after.strip():
        return not text.isupper() and text.lower() not in patterns.TYPE_WORDS
    return _is_assigned_word(value, name, sign, kind)


def _is_assigned_word(value: _Value, name: str, sign: str, kind: _Name) -> bool:
    """Tell `password: swordfish` from a variable, a type or a description."""
    text, after = value.text, value.after.partition(" #")[0].rstrip()
    if name.startswith(("self.", "this.")) or _regex(patterns.REFERENCE).search(text):
        return False
    if not after or after[0] in "\"'`\\&" or (sign == "=" and after[0] in "; "):
        return not _is_ordinary(text)
    return kind is _Name.PASSWORD and ":" in sign and value.take_phrase()


def _spoken_values(text: str, lower: str) -> Iterator[_Span]:
    """Secrets given in a sentence: "the db password is hunter2"."""
    done = 0
    for link in _regex(patterns.PROSE).finditer(lower):
        before = lower[max(0, link.start() - 60) : link.start()]
        if link.start() < done or (before[-1:].isalpha() and not before.endswith("\\n")):
            continue
        value = _Value(text, link.end())
        if _is_spoken_secret(value, link, before):
            start, done = value.span()
            yield start, done


def _is_spoken_secret(value: _Value, link: re.Match[str], before: str) -> bool:
    text = value.text if value.quoted else value.text.rstrip("!?:*")
    if _is_placeholder(text) or not _is_literal(text) or _is_code(text):
        return False
    if not link["noun"].startswith("p"):
        kind = "".join(before.replace("_", " ").split()[-1:])
        if kind in patterns.NOT_SECRET_WORDS:
            return False
        if not link["verb"]:
            return _is_random(text, hexadecimal=kind in patterns.KEY_KINDS)
        if link["noun"] == "secret" or kind in patterns.KEY_KINDS:
            return _is_token_like(text) and not _is_identifier(text) and " " not in text
        return _is_random(text, hexadecimal=link["noun"] == "token")

    lead_in = patterns.PASSWORD_CHANGE if link["to"] else patterns.PASSWORD_USE
    is_stated = bool(link["verb"] or _regex(lead_in).search(before))
    if value.quoted:
        return is_stated or (not link["to"] and not _is_identifier(text) and " " not in text)
    if not _regex(r"[A-Za-z]++(?:[-'/][A-Za-z]++)*+").fullmatch(text):
        if _regex(patterns.MEASURE).match(text + value.after):
            return False
        return is_stated or bool(not link["to"] and _regex(r"[A-Za-z]{3,}+\W?\d").match(text))
    if _regex(patterns.CLAUSE_END).match(value.after) or text != value.text:
        return is_stated and not _is_ordinary(text)
    return bool(link["verb"]) and value.take_phrase()


def _is_placeholder(text: str) -> bool:
    return bool(_regex(patterns.PLACEHOLDER).fullmatch(text[:_WINDOW]))


def _is_literal(text: str) -> bool:
    """Whether quoted text is a value, and not a pointer to one or the gap between two strings."""
    return not (_regex(patterns.NOT_A_VALUE).match(text) or _regex(patterns.PATH).match(text))


def _is_code(text: str) -> bool:
    return bool(_regex(patterns.CODE).match(text)) and not _is_random(text, hexadecimal=True)


def _is_identifier(text: str) -> bool:
    return text.replace("_", "").isalpha() and (len(text) < 20 or not _is_random(text))


def _is_ordinary(word: str) -> bool:
    word = word.lower()
    if word in patterns.ORDINARY_WORDS or word in patterns.TYPE_WORDS:
        return True
    return bool(_regex(patterns.ORDINARY_FORM).search(word))


def _is_token_like(text: str) -> bool:
    if " " in text or len(text) < 6:
        return False
    return len(text) >= 16 or (not text.isdigit() and any(map(str.isdigit, text)))


def _is_random(text: str, *, hexadecimal: bool = False) -> bool:
    """Whether a machine made `text`. Hashes and UUIDs count only with `hexadecimal`."""
    if not _regex(r"[\w+/=.~%:-]{16,}+").fullmatch(text) or _regex(patterns.PATH).match(text):
        return False
    if _regex(r"[0-9a-fA-F-]++|sha\d++[-:].*").fullmatch(text):
        return hexadecimal
    # Words and dates keep to one class of character for long runs; random text doesn't.
    return any(
        len(_regex(r"[A-Z][a-z]++|[a-z]++|[A-Z]|\d++").findall(run)) * 3 > len(run) * 1.1
        and not (run.isupper() and run.isalpha())
        and (hexadecimal or bool(run.strip("0123456789abcdef")))
        for run in _regex(r"[A-Za-z0-9]{12,}+").findall(text)
    )
