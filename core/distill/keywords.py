"""The words under which a fact is indexed, beside its own."""

from ..text.stems import canonical, content_words
from ..text.technologies import mentions
from .clause_parts import Parts


def keywords(parts: Parts) -> tuple[str, ...]:
    text = ", ".join((parts.core, *parts.alternatives))
    known = [word for m in mentions(text) for word in (m.name, *m.categories)]
    plain = [canonical(word) for word in content_words(text) if word[0].isalpha()]
    return tuple(dict.fromkeys(known + plain))[:16]
