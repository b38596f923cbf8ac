"""Finds secrets that only a name gives away: in an assignment, header, flag or sentence."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from ..text.patterns import wordset
from .values import (
    PATH,
    TYPE_WORDS,
    WINDOW,
    Span,
    Value,
    is_code,
    is_identifier,
    is_literal,
    is_ordinary,
    is_password_like,
    is_placeholder,
    is_random,
    is_technique,
    is_token_like,
    regex,
)

# NAME finds the end of a likely name and what joins it to a value, in lower-case text.
NAME_HINTS = (
    "pass|pw|secret|token|key|credential|auth|salt|sess|cookie|_pat|psk|pepper|creds|mnemonic"
)
NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
SETTERS = ("env(", "get(", "set(", "define(", "put(", "setdefault(", "header(", "property(")
NAME = (
    rf"(?P<name>(?:{NAME_HINTS})[\w-]{{0,40}}+)(?:"
    r"(?P<pair>\\?[\"']?,?\s{1,40}+\\?[\"']?value\\?[\"']?[:=] ?|\\?\",\\?\"value\\?\":)"
    r"|(?P<call>\\?[\"'], ?(?=\\?[\"'])|\((?=\\?[\"']))"
    r"|(?P<tag>>(?=[^<\n]{1,200}+</))"
    r"|(?:\\?[\"'`]\]?|\*\*)?(?P<sign>(?:: ?&?[a-z\[\]| ]{3,24}?|\ string) = (?=[\"'])"
    r"|[ \t]{0,24}+(?:={1,3}>?|:[=-]?(?!:))(?:\*\*(?= ))?[ \t]{0,24}+)"
    r"|(?P<space>[ \t]{1,8}+))"
)
LETTERS_AMID_DIGITS = r"(?=.*[A-Za-z]\d++[A-Za-z])[A-Za-z0-9]{15,}+"
# Whatever looks random holds one of these.
MAY_BE_RANDOM = r"[A-Za-z0-9]{12}|[0-9a-fA-F-]{16}|sha\d"
TOKEN = r"(?=[a-z]{0,30}+\d)[a-z0-9]{32,}+(?!\S)"
CALL = r"[A-Za-z_][A-Za-z_.]*+[(\[](?:$|[\w$]*+$)|process\.env|os\.environ"
REFERENCE = r"(?i:pass|pwd|secret|token|key|cred|hash)|_|^[A-Z][a-z]++[A-Z]|^.{1,3}$"

# The same in a sentence.
PROSE_HINTS = wordset("pass pw secret token key")
PROSE = (
    r"(?P<noun>pass(?:word|wd|phrase|code|(?= is| was))|pwd?|secret|token|key)"
    r"(?: [-?]>?(?= )|(?P<verb>(?: (?:for|of|on|to)(?: [\w@.'-]{1,40}+){1,4}?)?"
    r" (?:is|was|will be|should be)(?: (?:now|still|just|actually|(?:set|changed|reset) to))?:?"
    r"|(?: (?:for|of|on)(?: [\w@.'-]{1,40}+){1,4}?):|'s)"
    r"|(?P<to>(?: (?:for|of|on)(?: [\w@.'-]{1,40}+){1,4}?)? to))?[ ]{1,4}+(?:\*\*)?"
)
# A user and a password, as in "the creds are admin:hunter2" or "log in with ann / hunter2".
PAIR_HINTS = {"cred", "login", "log in", "sign in", "/pass", ":pass", "/ pass"}
PAIR = (
    r"(?:\b(?:cred(?:ential)?s?|login(?: details)?|user(?:name)? ?[/:] ?pass(?:word)?)"
    r"(?: (?:for|of|on|to)(?: [\w@.'-]{1,40}+){1,4}?)?"
    r"(?: (?:are|is)(?: now| still)?:?|\*{0,2} ?[:=])?"
    r"|\b(?:log ?in|sign in)(?: to \S{1,60}+)? (?:with|as|using):?)[ *]{1,4}+[`\"']?"
    r"(?P<user>[a-z][\w.@+-]{1,60}+)(?P<mark>:| and |[`\"']? / [`\"']?|/)"
    r"(?P<secret>[^\s\"'`/\\]{3,64}+)(?!/)"
)
USUAL_USERS = r"admin\w*|root|postgres|guest|sa|test\w*|demo|\S+@\S+"
PASSWORD_CHANGE = r"\b(?:set|reset|changed?|updated?)\b[^.\n]*+$"
PASSWORD_USE = (
    r"\b(?:with|using|use|try)(?: the)? $"
    r"|\b(?:user(?:name)?|login|as) [^\s,]++(?:,| and| /)(?: the)? $"
)
CLAUSE_END = r"\s*+$|[.,;)\"'`\\]| (?:and|but|so|for|on|to|if|then|now|in|at|please|btw)\b| [-–—(]"
MEASURE = r"\d++\+?[ -](?:char|digit|byte|bit|day|month|year|hour|min|word|or )|\d{1,3}\b|SHA-?\d"

PASSWORD_WORDS = wordset("password passwd passphrase passcode pwd pass pw psk")
PASSWORD_ENDINGS = ("password", "passwd", "sshpass", "storepass", "keypass", "dbpass")
CREDENTIAL_ENDINGS = ("secret", "token", "apikey", "accesskey", "privatekey", "credential")
NOT_PASSWORD_WORDS = wordset("second single multi render compiler test tests should must will to")
# Before "key", these make it a credential and not a dictionary's key.
KEY_KINDS = wordset(
    """api access secret private signing encryption master account license licence auth app
    client service subscription admin session deploy webhook shared role hmac jwt aes crypto"""
)
# These may name a secret, so their value counts when it looks random.
VAGUE_WORDS = wordset(
    "key keys auth salt pepper session sessionid sessid cookie pat tokens credentials creds secrets"
)
# Before "pass", these make it a password and not a test's verdict or a round of work.
PASSWORD_OWNERS = (
    r"(?:user\w*|login|admin|root|db|database|wi-?fi|ssh|s?ftp|smtp|vpn|my)\W[^\n]{0,40}$"
)
FIRM_WORDS = wordset("secret secrets password pepper psk")
# Before "key", these make it the name of something stored.
OF_DATA = wordset(
    "object row item node hash lookup dedup dedupe index map storage file blob unique"
)
# After a secret's name, these say that the value is about the secret: PASSWORD_FILE.
ABOUT_WORDS = wordset(
    """file path dir url uri endpoint host port name names id ids type kind length len size count
    limit min max ttl timeout expiry expires expiration lifetime at header field label env var
    prefix pattern regex policy enabled required mode method provider algorithm arn ref stdin
    prompt error message hint placeholder usage budget version format state source user username
    store storage backend strategy scheme encoding rounds"""
)
# Before it, these say that it isn't one: eos_token, public_key.
NOT_SECRET_WORDS = wordset(
    """eos bos pad unk sep cls mask stop start end max min num next prev last first page
    continuation cancel cancellation public publishable cache primary foreign sort partition
    idempotency has is show per forgot progress"""
)


class _Name(Enum):
    """How firmly a name says that its value is a secret."""

    PASSWORD = auto()  # a person chose the value, so it may be a plain word
    CREDENTIAL = auto()
    TOKEN = auto()  # a bare "token" is as likely to be a lexer's
    VAGUE = auto()


def named_values(text: str, lower: str) -> Iterator[Span]:
    """Yields the values of variables, fields, headers and flags whose name says secret."""
    done = 0
    for link in regex(NAME).finditer(lower):
        if link.start() < done:
            continue
        lead = text[max(0, link.start() - 60) : link.start()]
        before = lead.rstrip(NAME_CHARACTERS)
        name = text[link.start() - len(lead) + len(before) : link.end("name")]
        if before.endswith("\\"):
            name = name[1:]  # the "n" of an escaped line break
        is_header = link["pair"] and name.lower().endswith(("authorization", "cookie"))
        kind = _Name.CREDENTIAL if is_header else _classify(name)
        if not kind or not _gives_value(link, name, before):
            continue
        window = link.end(), link.end() + WINDOW
        if kind is _Name.VAGUE and not regex(MAY_BE_RANDOM).search(text, *window):
            continue  # the commonest names, turned down without parsing a value
        value = Value(text, link.end())
        if name.lower() == "pass" and _is_verdict(value, link, before):
            continue
        if _is_assigned_secret(value, link, name, kind):
            start, done = value.span()
            yield start, done


def _is_verdict(value: Value, link: re.Match[str], before: str) -> bool:
    """Whether "pass:" is that of "all tests pass:" or "--- PASS:"."""
    if ":" not in (link["sign"] or "") or not regex(r"(?:[A-Za-z0-9]|---) \**$").search(before):
        return False
    is_owned = regex(PASSWORD_OWNERS).search(before.lower())
    may_be_one = is_password_like(value.text) and value.text[0].isalpha() and "-- " not in before
    return not (is_owned or may_be_one)


def _gives_value(link: re.Match[str], name: str, before: str) -> bool:
    """Whether this name is being given a value, and not merely followed by something."""
    if link["space"]:
        is_variable = name.isupper() and "_" in name and regex(TOKEN).match(link.string, link.end())
        is_set = before.endswith(("ENV ", " set ", "setx ", "setenv "))
        return bool(is_variable) or name.startswith("-") or is_set
    if link["call"] == "(":
        return name.rpartition(".")[2].startswith(("set", "with"))
    if link["call"]:
        return before.rstrip("\\\"'").lower().endswith(SETTERS)
    if link["tag"]:
        return before.endswith("<")
    # Not a file in grep's output, nor the user name of a URL.
    return not (link["sign"] == ":" and before.endswith("/"))


@lru_cache(maxsize=1024)
def _classify(name: str) -> _Name | None:
    if name in ("PWD", "OLDPWD", "PASS", "Pass"):
        return _Name.VAGUE if name == "PASS" else None  # the shell's folder, a test's verdict
    words = _words(name)
    if not words or words[-1] in ABOUT_WORDS:
        return None
    for index in reversed(range(len(words))):
        word, previous = words[index], words[index - 1] if index else ""
        if previous in NOT_SECRET_WORDS:
            continue
        if word in ("pass", "pw") and previous in NOT_PASSWORD_WORDS:
            continue
        is_seed = word == "mnemonic" and name.isupper()  # and not an assembler's
        if word in PASSWORD_WORDS or word.endswith(PASSWORD_ENDINGS) or is_seed:
            kind = _Name.PASSWORD
        elif word == "base" and words[index - 2 : index] == ["secret", "key"]:
            kind = _Name.CREDENTIAL
        elif word == "token" and not previous and not name.isupper():
            kind = _Name.TOKEN
        elif word.endswith(CREDENTIAL_ENDINGS) or (word == "key" and previous in KEY_KINDS):
            kind = _Name.CREDENTIAL
        elif word in VAGUE_WORDS:
            kind = _Name.VAGUE
        else:
            continue
        # DB_PASSWORD_PROD holds a password; passwordResetView and TOKEN_COMMENT don't.
        is_firm = index == len(words) - 1 or (name.isupper() and words[0] != "token")
        return kind if is_firm else _Name.VAGUE
    return None


def _words(name: str) -> list[str]:
    return [word.lower() for word in regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]


def _may_hold_a_secret(name: str) -> bool:
    """Whether a hash-like value under a vague name is a secret, and not an id or a digest."""
    words = _words(name)
    is_key = len(words) > 1 and words[-1] == "key" and words[-2] not in OF_DATA
    return name.isupper() or is_key or not FIRM_WORDS.isdisjoint(words)


def _is_assigned_secret(value: Value, link: re.Match[str], name: str, kind: _Name) -> bool:
    text = value.text
    if is_placeholder(text) or (text.isdigit() and len(text) < 4):
        return False
    if kind is _Name.VAGUE:
        is_firmer = _may_hold_a_secret(name)
        is_made = is_firmer and regex(LETTERS_AMID_DIGITS).fullmatch(text)
        return bool(is_made) or is_random(text, hexadecimal=is_firmer)
    if value.quoted or link["tag"]:
        return is_literal(text) and (kind is not _Name.TOKEN or is_token_like(text))
    if regex(PATH).match(text):
        return False

    sign = link["sign"] or ""
    is_setting = name.isupper() and not sign.startswith(" ")
    is_described = is_technique(text) or (name[0] == "-" and is_ordinary(text))
    if is_described and ":" in sign and sign != ":-":
        return False
    if (is_setting and sign == "=") or name.startswith("-") or link["pair"]:
        # Shell words are literals, though help texts put prose and metavariables here.
        if link["space"] and (is_ordinary(text) or (text.isupper() and is_identifier(text))):
            return False
        return not regex(CALL).match(text)
    if sign == ":-":  # a shell variable's default
        return True
    if "==" in sign or is_code(text):
        return False
    if kind is _Name.TOKEN:
        return is_token_like(text) and not is_identifier(text)
    if not is_identifier(text):
        return kind is _Name.PASSWORD or len(text) >= 6
    if is_setting and not value.after.strip():
        return not text.isupper() and text.lower() not in TYPE_WORDS
    return _is_assigned_word(value, name, sign, kind)


def _is_assigned_word(value: Value, name: str, sign: str, kind: _Name) -> bool:
    """Tells `password: swordfish` from a variable, a type or a description."""
    text, after = value.text, value.after.partition(" #")[0].rstrip()
    if name.startswith(("self.", "this.")) or regex(REFERENCE).search(text):
        return False
    if not after or after[0] in "\"'`\\&" or (sign == "=" and after[0] in "; "):
        return not is_ordinary(text)
    return kind is _Name.PASSWORD and ":" in sign and value.take_phrase()


def spoken_values(text: str, lower: str) -> Iterator[Span]:
    """Yields the secrets given in a sentence, as in "the db password is hunter2"."""
    done = 0
    for link in regex(PROSE).finditer(lower):
        before = lower[max(0, link.start() - 60) : link.start()]
        if link.start() < done or (before[-1:].isalpha() and not before.endswith("\\n")):
            continue
        value = Value(text, link.end())
        if _is_spoken_secret(value, link, before):
            start, done = value.span()
            yield start, done


def paired_values(text: str, lower: str) -> Iterator[Span]:
    """Yields each password that follows its user, as in "the creds are admin:hunter2"."""
    for pair in regex(PAIR).finditer(lower):
        value = text[slice(*pair.span("secret"))].rstrip(".,;)*")
        is_line = regex(r"(?:.*\.\w++:)?\d{1,5}(?:[:-]\d++)?|:.*").fullmatch(value)  # or port
        if is_placeholder(value) or is_line or is_code(value) or is_technique(value):
            continue
        is_usual = regex(USUAL_USERS).fullmatch(pair["user"])
        is_firm = pair["mark"] == ":" and regex(r"(?:are|is):? ").search(pair[0])
        is_word = value.isalpha() and (is_usual or is_firm) and not is_ordinary(value)
        looks_like_a_name = regex(r"[A-Z][a-z]{1,4}\d|[A-Z\d]++_\w++").fullmatch(value)
        is_name = pair["mark"] != ":" and looks_like_a_name
        if pair["mark"] == " and ":
            is_word, is_name = False, not (is_usual and _is_mixed(value))
        if is_word or (is_password_like(value) and not is_name):
            yield pair.start("secret"), pair.start("secret") + len(value)


def _is_mixed(text: str) -> bool:
    """Whether it has letters and digits, as no name, date or version has them."""
    return bool(regex(r"(?=.*\d)[A-Za-z][A-Za-z0-9!@#$%^&*+]{6,}+").fullmatch(text))


def _is_spoken_secret(value: Value, link: re.Match[str], before: str) -> bool:
    text = value.text if value.quoted else value.text.rstrip("!?:*")
    if is_placeholder(text) or not is_literal(text) or is_code(text) or is_technique(text):
        return False
    if not link["noun"].startswith("p"):
        kind = "".join(regex(r"[\s_.-]+").split(before.rstrip(" _.-"))[-1:])
        if kind in NOT_SECRET_WORDS:
            return False
        if not link["verb"]:
            return is_random(text, hexadecimal=kind in KEY_KINDS)
        if link["noun"] == "secret" or kind in KEY_KINDS:
            return is_token_like(text) and not is_identifier(text) and " " not in text
        return is_random(text, hexadecimal=link["noun"] == "token")

    if link["noun"] in ("pass", "pw"):  # they mean too much else to go by a plain word
        is_told = link["verb"] or link["noun"] == "pw"
        return bool(is_told) and _is_mixed(text) and not value.quoted

    lead_in = PASSWORD_CHANGE if link["to"] else PASSWORD_USE
    is_stated = bool(link["verb"] or regex(lead_in).search(before))
    if value.quoted:
        return is_stated or (not link["to"] and not is_identifier(text) and " " not in text)
    if not regex(r"[A-Za-z]++(?:[-'/][A-Za-z]++)*+").fullmatch(text):
        if regex(MEASURE).match(text + value.after):
            return False
        is_pin = link["noun"] == "passcode" and text.isdigit()
        looks_chosen = regex(r"[A-Za-z]{3,}+\W?\d").match(text) or _is_mixed(text) or is_pin
        return is_stated or bool(not link["to"] and looks_chosen)
    if value.after.startswith("'s"):
        return False
    if regex(CLAUSE_END).match(value.after) or text != value.text:
        return is_stated and not is_ordinary(text)
    return bool(link["verb"]) and value.take_phrase()
