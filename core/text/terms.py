"""Turns text into index terms and queries into match expressions, the same way for both indexes.

Changing `index_text` needs a migration that rebuilds the indexes.
"""

import re
import unicodedata

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
WORD = re.compile(r"[^\W_]+")
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
ACCENT = re.compile("[\u0300-\u036f]")
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be been before being but by can could
    did do does for from had has have he her here him his how i if in into is it its just me more
    my of on or our out over s she should so some t than that the their them then there these they
    this those to up us was we were what when where which who whom why will with would you
    your""".split()  # noqa: SIM905
)
MOST_TERMS = 32
FACT_INDEX, LISTED_INDEX = "fact_index", "listed_index"
# After an index's name: each of its rows with its fact `f`. A merged duplicate stands for the fact
# that was kept.
WITH_FACTS = """CROSS JOIN facts worded ON worded.id = docid CROSS JOIN facts f
    ON f.id = CASE WHEN worded.status = 'superseded' AND worded.valid_to IS NULL
        THEN coalesce(worded.superseded_by, docid) ELSE docid END"""
INDEXED_FACTS = f"{FACT_INDEX} {WITH_FACTS}"


def _fold(text: str) -> str:
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    # These scripts have no spaces, so each pair of characters stands for a word.
    return re.sub(f"[{CJK}]+", lambda run: f" {' '.join(_pairs(run[0]))} ", text)


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run))]


def words(text: str) -> list[str]:
    """Returns a text's words as the indexes hold them: in lower case and without accents."""
    return WORD.findall(_fold(text).casefold())


def index_text(text: str) -> str:
    """Returns the words in order, then the parts of camelCase names, where they break no phrase."""
    found = WORD.findall(_fold(text))
    mixed = (word for word in found if not word[1:].islower() and not word.isupper())
    humps = [part for word in mixed if len(split := HUMP.split(word)) > 1 for part in split]
    return " ".join(found + humps).casefold()


def query_phrases(query: str) -> list[str]:
    """Returns the phrases to look for, without stop words unless nothing else is left."""
    phrases: list[str] = []
    for quoted, bare in re.findall(r'"([^"]+)"|(\S+)', query):
        found = query_words(quoted or bare)
        phrases += found if bare and is_unspaced(found) else [" ".join(found)]
    phrases = [phrase for phrase in dict.fromkeys(phrases) if phrase]
    return ([phrase for phrase in phrases if phrase not in STOP_WORDS] or phrases)[:MOST_TERMS]


def is_unspaced(found: list[str]) -> bool:
    """Whether any of the words is Chinese, Japanese or Korean."""
    return any(not word.isascii() and re.match(f"[{CJK}]", word) for word in found)


def query_words(text: str) -> list[str]:
    """Returns a query's words, less the lone last character of a run that may go on in a text."""
    found = words(text)
    if len(found) > 1 and is_unspaced(found[-1:]) and found[-2][1:] == found[-1]:
        return found[:-1]
    return found


def any_of(phrases: list[str], fts5: bool = False) -> str:
    """Returns a match expression for any of these phrases.

    They hold only letters, digits and spaces, so none is syntax. One that ends in `*` is the start
    of a word, and so is a lone Chinese character.
    """
    prefix = '"{}"*' if fts5 else '"{}*"'
    return " OR ".join(
        prefix.format(phrase.rstrip("*"))
        if phrase[-1:] == "*" or (len(phrase) == 1 and is_unspaced([phrase]))
        else f'"{phrase}"'
        for phrase in phrases
    )
