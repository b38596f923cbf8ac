"""The words under which a fact is indexed, beside its own."""

from .vocabulary import mentions
from .wording import Parts
from .words import canonical, content_words


def keywords(parts: Parts) -> tuple[str, ...]:
    text = ", ".join((parts.core, *parts.alternatives))
    known = [word for m in mentions(text) for word in (m.name, *m.categories)]
    plain = [canonical(word) for word in content_words(text) if word[0].isalpha()]
    return tuple(dict.fromkeys(known + plain))[:16]
