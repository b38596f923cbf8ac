"""Finds passwords that are named in a language other than English."""

import re
from collections.abc import Iterator
from functools import cache

from .values import Span, is_code, is_literal, is_ordinary, is_password_like, is_placeholder

IN_ASCII = (
    *("passwort", "kennwort", "wachtwoord", "mot de passe", "mot_de_passe", "motdepasse", "senha"),
    *("palavra-passe", "contrasena", "haslo", "heslo", "salasana", "adgangskode", "passord"),
    *("losenord", "parola", "sifre", "kata sandi", "clave"),
)
IN_OTHER_LETTERS = (
    *("contraseña", "hasło", "lösenord", "jelszó", "şifre", "mật khẩu", "пароль", "паролем"),
    *("κωδικός", "סיסמה", "كلمة المرور", "पासवर्ड", "รหัสผ่าน", "密码", "密碼", "口令", "パスワード"),
    *("비밀번호", "암호", "密钥", "秘钥", "令牌", "токен", "ключ", "schlüssel"),
)
# These also mean other things, so a plain word after them is no secret.
VAGUE = ("clave", "parola", "密钥", "秘钥", "令牌", "токен", "ключ", "schlüssel", "암호")
OWNER = (
    r"(?: (?:für|von|vom|des|der|zum|de|del|du|do|da|di|para|pour|per|voor|van|dla|от|для|к)"
    r"(?: [\w@.'-]{1,30}+){1,4}?| \w{1,20}+)??"
)
VERBS = "ist|lautet|es|est|é|è|is|jest|to|je|är|er|on|là|adalah|это|будет|[-–—]"
# A sign or a verb is looked for first, since a bare space would always do.
LINK = (
    rf"(?:{OWNER}(?:(?:\\?[\"'`]|\*\*)?[ \t]{{0,8}}+(?P<sign>[:：=]>?)(?:\*\*)?| (?:{VERBS}):?(?= )"
    r"| ?(?:是|为|為|改为|改成|设为|设置为|は|는|은)[:：]?)[ \t]{0,8}+|(?P<space> ?))"
)
VALUE = (
    r"(?:\\?[\"'`“„«「](?P<quoted>[^\n\\\"'`”“»」]{1,128}+)(?=[\\\"'`”“»」])"
    r"|(?P<bare>[^\s\\\"'`\u2e80-\uffff]{1,128}+))"
)
ENDS_THERE = r"[ \t]*+(?:[\r\n]|\\n|\Z)|[，。、]|(?<=[.,;]) "
ORDINARY = (
    r"(?i)erforderlich|falsch|leer|richtig|vergessen|obligatori|requerid|incorrect|obligatoire"
    r"|requis|verplicht|opcional|op[tz]ion|inv[aá]lid|contrase|passwor|senha|wachtwoord|.*_"
)

_ASCII = bytes(range(128))
_MARKS = (*IN_OTHER_LETTERS, "：", "は", "是", "password è")
_LETTERS = {letter for word in _MARKS for letter in word if not letter.isascii()}


def has_password_word(text: str) -> bool:
    """Whether the text has a word for a password that an ASCII hint can't find."""
    if text.isascii():
        return False
    others = text.encode(errors="ignore").translate(None, _ASCII).decode().lower()
    if _LETTERS.isdisjoint(others):  # most such text only has a dash or an arrow
        return False
    lower = text.lower()
    return any(word in lower for word in _MARKS)


def translated_values(text: str) -> Iterator[Span]:
    for found in _pattern().finditer(text):
        part = "quoted" if found["quoted"] else "bare"
        value = found[part] if found["quoted"] else found[part].rstrip(".,;)}")
        if value and _is_secret(value, found, text):
            yield found.start(part), found.start(part) + len(value)


@cache
def _pattern() -> re.Pattern[str]:
    # The English word counts here only before another language's colon or verb.
    names = "|".join((*IN_ASCII, *IN_OTHER_LETTERS, "password(?= ?[：は是è])"))
    # Looking ahead, a name that has no value doesn't hide the next.
    return re.compile(rf"(?i)(?P<name>{names})(?![a-zа-я])(?={LINK}{VALUE})")


def _is_secret(value: str, found: re.Match[str], text: str) -> bool:
    if is_placeholder(value) or not is_literal(value) or is_code(value) or is_ordinary(value):
        return False
    is_vague = found["name"].lower() in VAGUE or found["space"] is not None
    if is_password_like(value):
        if found["space"] is not None and found["name"].lower() not in VAGUE:
            return len(value) >= 6 and any(map(str.isdigit, value))
        return not is_vague or (len(value) >= 6 and bool(re.search(r"\d.", value)))
    if is_vague or not value.isascii() or " " in value or re.match(ORDINARY, value):
        return False
    if found["quoted"]:
        return True
    is_last = re.compile(ENDS_THERE).match(text, found.end("bare"))
    # After a verb, a word in the sentence's own letters may describe the password.
    is_set_apart = found["sign"] or not found["name"][0].isascii()
    return bool(is_last and is_set_apart and len(value) > 3)
