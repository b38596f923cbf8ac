"""Finds the value at a position, and tells what it looks like: code, a word or a secret."""

import re
from functools import cache

from ..text.patterns import wordset

# A value is judged by its start, so that rejecting one costs the same however long it is.
WINDOW = 200

Span = tuple[int, int]

# A YAML block, a quoted string or a bare word.
VALUE = (
    r"[|>][+-]?\r?\n(?P<indent>[ ]++)(?P<block>[^\r\n]++(?:\r?\n(?P=indent)[^\r\n]++)*+)"
    r"|(?:[bfru@$](?=[\"']))?(?P<quote>\"\"\"|'''|\\?[\"']|`)"
    r"(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n]))*+)(?P<closed>(?P=quote))?"
    r"|(?P<bare>(?:[^\s\"'`\\]++|\\[^\snrt\"'])++)"
)
# Where an unquoted value gives way to the next parameter, field or tag.
VALUE_END = r"[&;,](?=[\w.-]{1,40}=|amp;|User Id=|Initial Catalog=)|</|(?:\):|[,;.)\]}]){1,8}$"

# Values that are not secrets, whatever their name.
PATH = r"(?:~|\.\.?)/|/(?:run|etc|home|var|tmp|usr|opt|mnt|root|app|dev|path|Users)/|[A-Z]:\\|[a-z]{2,8}://"
CODE = (
    r"[(\[{]|[&*!]?[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*+)++(?:$|[(\[<!?,;)])"
    r"|[A-Za-z_]\w*+!?[(\[<]|[&*!:@][A-Za-z_]++$|[A-Za-z]++[?|]"
)
VERSION_OR_FILE = r"v?\d++(?:[./-]\d++)++|.*\.[a-z]{1,4}"
NOT_A_VALUE = (
    r"\s|[,;)\]}]++(?![\w!@#])|\+ |#[0-9A-Fa-f]{6}$|%s\W|"
    r"[A-Z]++(?:_[A-Z]++)++$|\[[A-Z]++\]$|[\^~>=]*+\d++\.\d++\.[\dx]++$|Password$"
    r"|(?:Enter|Please|Invalid|Confirm|The|Your) "
)
ORDINARY_FORM = (
    r"[a-z]{3}(?:ed|ing|ly|able|ible|less|tion|ive|ous)$|^(?:used|non-|re-|per-)|'"
    r"|-(?:sensitive|only|side|text|time|specific|safe|in|up|out|use|compliant|free)$"
    r"|(?:upper|lower)case$"
)
PLACEHOLDER = (
    r"\[redacted\]?.*|\[[A-Z_ ]++\]?|[a-z-]{1,12}-"
    r"|\$[{(].*|\$(?:[A-Z_][A-Z0-9_]*+|[a-z_][A-Za-z_]*+|\d)(?:[/:.].*)?"
    r"|#?\{\{.*|#?\{[\w.\[\]()]*+\}?|<[^>]*+>|<[A-Za-z_-]++|%\w++%|%(?:\(\w++\))?[sdv]|\W*+"
    r"|(?i:(?:[a-z]{1,8}[_-]){0,3}(?:x{3,}+|\*{3,}+|\.\.\.|…)"
    r"|(?:[a-z]{1,8}[_-]){0,2}your[a-z_ -]*+|[a-z_ -]{0,60}[_ -]here"
    r"|none|null|nil|undefined|true|false|redacted|placeholder|todo)"
)

# What follows "password" in sentences and declarations that don't give one.
ORDINARY_WORDS = wordset(
    """a an the this that these those my your our their his her its it i we you they not no
    none never always also only just now still already too very so then there here and or but
    if when where what which who how why as at by for from in into of on off to via with within
    without under over is was are be been being has have can must should will may do does
    yes ok okay fine good bad right wrong correct incorrect valid invalid weak strong short long
    empty blank null unknown unset set reset same different new old secure insecure safe unsafe
    secret private public sensitive optional mandatory necessary unnecessary present absent
    visible invisible hidden shown sent kept known given taken written read lost forgotten broken
    gone stale random unique simple complex easy hard common plain plaintext cleartext clear
    default temporary permanent static dynamic important ready identical similar case accurate
    something anything nothing whatever somewhere elsewhere everywhere below above inside
    again instead first later once twice more less enough either both one all any each every
    because before after since until while please like due out up part legit active
    auth authentication login field fields input prompt manager policy hash hashes hashing
    protection recovery change changes rotation strength length validation verification
    confirmation check checks support file form entry storage management security expiry
    encryption rules requirements flow page screen link email mismatch error errors value values
    data result response user username name arg args val pw pwd pass password token key
    alphanumeric numeric binary opaque transient ephemeral redundant irrelevant obsolete
    insufficient sufficient weaker stronger shorter longer ours yours mine theirs constant
    global local internal external personal confidential critical essential crucial useful
    standard generic arbitrary legacy fake dummy write readonly immutable nonempty truthy falsy
    gibberish garbage junk nonsense metadata overkill pii
    overwritten stolen chosen forbidden built left held put caught bound found made done off
    flag flags option options argument parameter await yield range return lambda function"""
)
TYPE_WORDS = wordset(
    "str string int integer bool boolean bytes text varchar char number object any"
)

# How a password is kept or checked, which a sentence may give in the place of the password.
TECHNIQUE = (
    r"(?:[bs]crypt|(?:yes)?crypt|argon-?2?(?:id|i|d)?|pbkdf2?|sha-?(?:1|2|3|224|256|384|512)?|md[45]"
    r"|hmac|aes(?:-?(?:128|256))?|rsa(?:-?\d{4})?|[hre]s(?:256|384|512)|ed25519|scram|ntlm"
    r"|base(?:32|64)(?:url)?|hex|utf-?(?:8|16)|ascii|unicode|json|jwt|uuid(?:v?\d)?|oauth2?|ldap"
    r"|totp|2fa|sso|vault|keychain|keyring|1password|bitwarden|(?:var)?char\(\d++\)?)"
    r"(?:[-/+](?:sha-?\d{1,3}|[a-z]++))*+(?:\(.*)?"
)


@cache
def regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def ascii_lower(text: str) -> str:
    """Lowers the case. Unlike `str.lower()`, it keeps every offset."""
    return text.encode("ascii", "replace").lower().decode()


class Value:
    """The quoted string or single word at a position, and what follows it on its line."""

    def __init__(self, source: str, position: int) -> None:
        self._source, self._position = source, position
        self._extra = 0
        start, end, self.quoted = self._find(position + WINDOW)
        self.text = source[start:end]
        self.after = regex(r"\\n|[\r\n]").split(source[end : end + 80], maxsplit=1)[0]

    def span(self) -> Span:
        start, end, _ = self._find(len(self._source))
        return start, end + self._extra

    def take_phrase(self) -> bool:
        """Extends the value over the next words, if they make a passphrase and not a sentence."""
        phrase = regex(r"(?: [A-Za-z]++){1,7}(?=[.,]|\s*+$)").match(self.after)
        words = phrase[0].split() if phrase else []
        if not phrase or any(map(is_ordinary, words)):
            return False
        if len(words) < 3 and is_ordinary(self.text):
            return False
        self._extra = phrase.end()
        return True

    def _find(self, limit: int) -> tuple[int, int, bool]:
        match = regex(VALUE).match(self._source, self._position, limit)
        if not match:
            return 0, 0, False
        if match["bare"]:
            stop = regex(VALUE_END).search(self._source, *match.span())
            return match.start(), stop.start() if stop else match.end(), False
        return *match.span("block" if match["block"] else "quoted"), True


def is_placeholder(text: str) -> bool:
    return bool(regex(PLACEHOLDER).fullmatch(text[:WINDOW]))


def is_literal(text: str) -> bool:
    """Whether quoted text is a value, and not a pointer to one or the gap between two strings."""
    return not (regex(NOT_A_VALUE).match(text) or regex(PATH).match(text))


def is_code(text: str) -> bool:
    return bool(regex(CODE).match(text)) and not is_random(text, hexadecimal=True)


def is_identifier(text: str) -> bool:
    return text.replace("_", "").isalpha() and (len(text) < 20 or not is_random(text))


def is_ordinary(word: str) -> bool:
    word = word.lower()
    if word in ORDINARY_WORDS or word in TYPE_WORDS:
        return True
    return is_technique(word) or bool(regex(ORDINARY_FORM).search(word))


def is_technique(word: str) -> bool:
    return bool(regex(TECHNIQUE).fullmatch(word[:WINDOW].lower()))


def is_password_like(text: str) -> bool:
    """Whether it has a digit or a symbol, as no word, version or file's name has."""
    if len(text) < 4 or " " in text or regex(VERSION_OR_FILE).fullmatch(text):
        return False
    return bool(regex(r"\d|[!@#$%^&*+=?~].|[@#$%^&*+=~]").search(text)) and not is_technique(text)


def is_token_like(text: str) -> bool:
    if " " in text or len(text) < 6:
        return False
    return len(text) >= 16 or (not text.isdigit() and any(map(str.isdigit, text)))


def is_random(text: str, *, hexadecimal: bool = False) -> bool:
    """Whether a machine made `text`. Hashes and UUIDs count only with `hexadecimal`."""
    if not regex(r"[\w+/=.~%:-]{16,}+").fullmatch(text) or regex(PATH).match(text):
        return False
    if regex(r"[0-9a-fA-F-]++|sha\d++[-:].*").fullmatch(text):
        return hexadecimal
    # Words and dates keep to one class of character for long runs; random text doesn't.
    return any(
        len(regex(r"[A-Z][a-z]++|[a-z]++|[A-Z]|\d++").findall(run)) * 3 > len(run) * 1.1
        and not (run.isupper() and run.isalpha())
        and (hexadecimal or bool(run.strip("0123456789abcdef")))
        for run in regex(r"[A-Za-z0-9]{12,}+").findall(text)
    )
