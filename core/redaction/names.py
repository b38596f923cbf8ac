"""Secrets that only a name gives away: in an assignment, a header, a flag or a sentence."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from . import patterns
from .values import (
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


class _Name(Enum):
    """How firmly a name says that its value is a secret."""

    PASSWORD = auto()  # a person chose the value, so it may be a plain word
    CREDENTIAL = auto()
    TOKEN = auto()  # a bare "token" is as likely to be a lexer's
    VAGUE = auto()


def named_values(text: str, lower: str) -> Iterator[Span]:
    """Values of variables, fields, headers, parameters and flags whose name says secret."""
    done = 0
    for link in regex(patterns.NAME).finditer(lower):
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
        window = link.end(), link.end() + WINDOW
        if kind is _Name.VAGUE and not regex(patterns.MAY_BE_RANDOM).search(text, *window):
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
    is_owned = regex(patterns.PASSWORD_OWNERS).search(before.lower())
    may_be_one = is_password_like(value.text) and value.text[0].isalpha() and "-- " not in before
    return not (is_owned or may_be_one)


def _is_followed_by_a_token(link: re.Match[str]) -> bool:
    return bool(regex(r"(?=[a-z]{0,30}+\d)[a-z0-9]{32,}+(?!\S)").match(link.string, link.end()))


def _gives_value(link: re.Match[str], name: str, before: str) -> bool:
    """Whether this name is being given a value, and not merely followed by something."""
    if link["space"]:
        is_variable = name.isupper() and "_" in name and _is_followed_by_a_token(link)
        return (
            is_variable
            or name.startswith("-")
            or before.endswith(("ENV ", " set ", "setx ", "setenv "))
        )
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
    words = _words(name)
    if not words or words[-1] in patterns.ABOUT_WORDS:
        return None
    for index in reversed(range(len(words))):
        word, previous = words[index], words[index - 1] if index else ""
        if previous in patterns.NOT_SECRET_WORDS:
            continue
        if word in ("pass", "pw") and previous in patterns.NOT_PASSWORD_WORDS:
            continue
        is_seed = word == "mnemonic" and name.isupper()  # and not an assembler's
        if word in patterns.PASSWORD_WORDS or word.endswith(patterns.PASSWORD_ENDINGS) or is_seed:
            kind = _Name.PASSWORD
        elif word == "base" and words[index - 2 : index] == ["secret", "key"]:
            kind = _Name.CREDENTIAL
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


def _words(name: str) -> list[str]:
    return [word.lower() for word in regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]


def _is_someones(name: str) -> bool:
    """Whether a hash-like value under a vague name is a secret, and not an id or a digest."""
    words = _words(name)
    is_key = len(words) > 1 and words[-1] == "key" and words[-2] not in patterns.OF_DATA
    return name.isupper() or is_key or not patterns.FIRM_WORDS.isdisjoint(words)


def _is_assigned_secret(value: Value, link: re.Match[str], name: str, kind: _Name) -> bool:
    text = value.text
    if is_placeholder(text) or (text.isdigit() and len(text) < 4):
        return False
    if kind is _Name.VAGUE:
        is_firmer = _is_someones(name)
        is_made = is_firmer and regex(patterns.LETTERS_AMID_DIGITS).fullmatch(text)
        return bool(is_made) or is_random(text, hexadecimal=is_firmer)
    if value.quoted or link["tag"]:
        return is_literal(text) and (kind is not _Name.TOKEN or is_token_like(text))
    if regex(patterns.PATH).match(text):
        return False

    sign = link["sign"] or ""
    is_setting = name.isupper() and not sign.startswith(" ")
    if (
        ":" in sign
        and sign != ":-"
        and (is_technique(text) or (name[0] == "-" and is_ordinary(text)))
    ):
        return False
    if (is_setting and sign == "=") or name.startswith("-") or link["pair"]:
        # Shell words are literals, though help texts put prose and metavariables here.
        if link["space"] and (is_ordinary(text) or (text.isupper() and is_identifier(text))):
            return False
        return not regex(patterns.CALL).match(text)
    if sign == ":-":  # a shell variable's default
        return True
    if "==" in sign or is_code(text):
        return False
    if kind is _Name.TOKEN:
        return is_token_like(text) and not is_identifier(text)
    if not is_identifier(text):
        return kind is _Name.PASSWORD or len(text) >= 6
    if is_setting and not value.after.strip():
        return not text.isupper() and text.lower() not in patterns.TYPE_WORDS
    return _is_assigned_word(value, name, sign, kind)


def _is_assigned_word(value: Value, name: str, sign: str, kind: _Name) -> bool:
    """Tell `password: swordfish` from a variable, a type or a description."""
    text, after = value.text, value.after.partition(" #")[0].rstrip()
    if name.startswith(("self.", "this.")) or regex(patterns.REFERENCE).search(text):
        return False
    if not after or after[0] in "\"'`\\&" or (sign == "=" and after[0] in "; "):
        return not is_ordinary(text)
    return kind is _Name.PASSWORD and ":" in sign and value.take_phrase()


def spoken_values(text: str, lower: str) -> Iterator[Span]:
    """Secrets given in a sentence: "the db password is hunter2"."""
    done = 0
    for link in regex(patterns.PROSE).finditer(lower):
        before = lower[max(0, link.start() - 60) : link.start()]
        if link.start() < done or (before[-1:].isalpha() and not before.endswith("\\n")):
            continue
        value = Value(text, link.end())
        if _is_spoken_secret(value, link, before):
            start, done = value.span()
            yield start, done


def paired_values(text: str, lower: str) -> Iterator[Span]:
    """A password after its user: "the creds are admin:hunter2"."""
    for pair in regex(patterns.PAIR).finditer(lower):
        value = text[slice(*pair.span("secret"))].rstrip(".,;)*")
        is_line = regex(r"(?:.*\.\w++:)?\d{1,5}(?:[:-]\d++)?|:.*").fullmatch(value)  # or port
        if is_placeholder(value) or is_line or is_code(value) or is_technique(value):
            continue
        is_usual = regex(patterns.USUAL_USERS).fullmatch(pair["user"])
        is_firm = pair["mark"] == ":" and regex(r"(?:are|is):? ").search(pair[0])
        is_word = value.isalpha() and (is_usual or is_firm) and not is_ordinary(value)
        is_name = pair["mark"] != ":" and regex(r"[A-Z][a-z]{1,4}\d|[A-Z\d]++_\w++").fullmatch(
            value
        )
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
        if kind in patterns.NOT_SECRET_WORDS:
            return False
        if not link["verb"]:
            return is_random(text, hexadecimal=kind in patterns.KEY_KINDS)
        if link["noun"] == "secret" or kind in patterns.KEY_KINDS:
            return is_token_like(text) and not is_identifier(text) and " " not in text
        return is_random(text, hexadecimal=link["noun"] == "token")

    if link["noun"] in ("pass", "pw"):  # they mean too much else to go by a plain word
        is_told = link["verb"] or link["noun"] == "pw"
        return bool(is_told) and _is_mixed(text) and not value.quoted

    lead_in = patterns.PASSWORD_CHANGE if link["to"] else patterns.PASSWORD_USE
    is_stated = bool(link["verb"] or regex(lead_in).search(before))
    if value.quoted:
        return is_stated or (not link["to"] and not is_identifier(text) and " " not in text)
    if not regex(r"[A-Za-z]++(?:[-'/][A-Za-z]++)*+").fullmatch(text):
        if regex(patterns.MEASURE).match(text + value.after):
            return False
        is_pin = link["noun"] == "passcode" and text.isdigit()
        looks_chosen = regex(r"[A-Za-z]{3,}+\W?\d").match(text) or _is_mixed(text) or is_pin
        return is_stated or bool(not link["to"] and looks_chosen)
    if value.after.startswith("'s"):
        return False
    if regex(patterns.CLAUSE_END).match(value.after) or text != value.text:
        return is_stated and not is_ordinary(text)
    return bool(link["verb"]) and value.take_phrase()
