"""Removes characters that a model reads and a person can't see.

It is on the hook's path, so it imports nothing.
"""

JOINERS = "\u200c\u200d"
STYLES = "\ufe0e\ufe0f"  # show a symbol as text, or as an emoji
BLACK_FLAG = "\U0001f3f4"
# The only flags that fonts draw from tag characters: England, Scotland and Wales.
FLAG_TAGS = tuple(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
Ranges = tuple[tuple[int, int], ...]

# Unicode's default ignorable code points, the annotation marks, and the blank of Braille.
INVISIBLE: Ranges = (
    *((0xAD, 0xAD), (0x34F, 0x34F), (0x61C, 0x61C), (0x115F, 0x1160), (0x17B4, 0x17B5)),
    *((0x180B, 0x180F), (0x200B, 0x200F), (0x202A, 0x202E), (0x2060, 0x206F), (0x2800, 0x2800)),
    *((0x3164, 0x3164), (0xFE00, 0xFE0F), (0xFEFF, 0xFEFF), (0xFFA0, 0xFFA0), (0xFFF0, 0xFFFB)),
    *((0x1BCA0, 0x1BCA3), (0x1D173, 0x1D17A), (0xE0000, 0xE0FFF)),
)
FILLERS = "\u115f\u1160\u3164\uffa0"  # the only letters among them
EMOJI: Ranges = (
    *((0xA9, 0xA9), (0xAE, 0xAE), (0x203C, 0x203C), (0x2049, 0x2049), (0x2122, 0x2139)),
    *((0x2194, 0x21AA), (0x231A, 0x23FA), (0x24C2, 0x24C2), (0x25AA, 0x27BF), (0x2934, 0x2935)),
    *((0x2B05, 0x2B55), (0x3030, 0x3030), (0x303D, 0x303D), (0x3297, 0x3299), (0x1F000, 0x1FAFF)),
)
# Hebrew to Sinhala, Tibetan and Myanmar, Khmer and Mongolian, and Arabic's presentation forms.
JOINING: Ranges = (
    *((0x590, 0xDFF), (0xF00, 0x109F), (0x1780, 0x18AF), (0xFB50, 0xFDFF), (0xFE70, 0xFEFC)),
)
HAN: Ranges = ((0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF))
# What has a visible effect, and after which characters.
SELECTORS: tuple[tuple[Ranges, Ranges], ...] = (
    (((0xFE0E, 0xFE0F),), EMOJI),
    (((0xFE00, 0xFE02), (0xE0100, 0xE010F)), HAN),
    (((0x180B, 0x180F),), ((0x1820, 0x18AA),)),  # Mongolian
    (((0x2800, 0x2800),), ((0x2801, 0x28FF),)),  # Braille
)


def visible(text: str) -> str:
    """The text as a person sees it. Emoji, and scripts that need joiners, keep what they need."""
    if text.isascii():
        return text
    suspects = (c for c in set(text) if not (c.isascii() or c.isalpha()) or c in FILLERS)
    if not (hidden := {c for c in suspects if _within(c, INVISIBLE)}):
        return text
    kept: list[str] = []
    flag_ends = 0
    for at, character in enumerate(text):
        if character == BLACK_FLAG and text.startswith(FLAG_TAGS, at + 1):
            flag_ends = at + 1 + len(FLAG_TAGS[0])
        if (
            character not in hidden
            or at < flag_ends
            or (kept and _has_effect(kept[-1], character, text[at + 1 : at + 2] or " "))
        ):
            kept.append(character)
    return "".join(kept)


def _has_effect(before: str, character: str, after: str) -> bool:
    """Only one in a row has, so a run of them can't spell anything."""
    if character == "\u200d" and _within(after, EMOJI):
        return before == "\ufe0f" or _within(before, EMOJI)
    if _within(before, INVISIBLE):
        return False
    if character in JOINERS:
        return _within(before, JOINING) or (_within(after, JOINING) and after.isalpha())
    if character in STYLES and after == "\u20e3":  # a keycap
        return before in "0123456789#*"
    return any(_within(character, own) and _within(before, bases) for own, bases in SELECTORS)


def _within(character: str, ranges: Ranges) -> bool:
    return any(low <= ord(character) <= high for low, high in ranges)
