"""The forms of a word that the stemmer can't see to be one: "broke" and "break"."""

IRREGULAR = """
    become became, begin began begun, bind bound, break broke broken, bring brought, build built,
    buy bought, catch caught, child children, choose chose chosen, come came, deal dealt,
    draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feel felt, find found,
    fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
    go went gone going, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
    index indices, keep kept, know knew known, lead led, learn learnt, lose lost, make made,
    matrix matrices, mean meant, meet met, override overrode overridden, pay paid,
    overwrite overwrote overwritten, person people, rebuild rebuilt, rerun reran,
    rewrite rewrote rewritten, run ran, say said, see saw seen, sell sold, send sent, show shown,
    sleep slept, speak spoke spoken, spend spent, stick stuck, take took taken, teach taught,
    tell told, think thought, throw threw thrown, understand understood, undo undid undone,
    vertex vertices, wake woke woken, win won, write wrote written"""
FAMILIES = {word: tuple(row.split()) for row in IRREGULAR.split(",") for word in row.split()}


def other_forms(word: str) -> tuple[str, ...]:
    """Returns the irregular forms of a word, without the word itself."""
    bases = (word, word.removesuffix("s"), word.removesuffix("ing"), word.removesuffix("ing") + "e")
    family = next((FAMILIES[base] for base in bases if base in FAMILIES), ())
    return tuple(form for form in family if form != word)
