import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.core.capture.minimize import minimize

TIGHTENED = [
    ("Perfect! The tests pass.", "The tests pass."),
    ("Great question!\n\nIt uses WAL.", "It uses WAL."),
    ("Good, the build works.", "The build works."),
    ("Sure! I'll add it.", "I'll add it."),
    ("Done. Hope this helps! Let me know if you have any other questions.", "Done."),
    ("Done.\n\nIs there anything else I can help with?\n", "Done."),
    ("In order to build `a b`, run make.", "To build `a b`, run make."),
    ("It stops due to the fact that 2 aren't set.", "It stops because 2 aren't set."),
    ("It's worth noting that this may not work.", "This may not work."),
    ("Basically, `npm` is slow.", "`npm` is slow."),
    ("I've successfully added 3 tests.", "I've added 3 tests."),
    ("Now let me read src/a.py.", "Let me read src/a.py."),
    ("One.\n\n\n\nTwo.", "One.\n\nTwo."),
    ("Great!\n```\nGreat!\n\n\n```\nGreat! Done.", "```\nGreat!\n\n\n```\nDone."),
]

UNTOUCHED = [
    "",
    " \n",
    "Perfect!",
    "Perfect! 🎉",
    "Absolutely not. Good tests matter.",
    "Of course, this might not hold.",
    "It isn't actually a bug, and I haven't successfully reproduced it.",
    "For now I'll skip it.",
    "Let me know if you want Postgres or MySQL.",
    "Put them in order to compare.",
    "The result is\ngood.",
    "````md\n```\nin order to x\n```\n\n\nin order to x\n````",
    "- item\n  ~~~\n  in order to x\n  ~~~",
    "```\nunclosed in order to x\n\n\n",
    "Code:\n\n    in order to x\n\n\n    Perfect! x",
    "Run `in order to x` or ``a ` in order to x``.",
    "He said \"in order to x\", 'it's in order to x', “in order\nto or in order to x”.",
    "He said ‘in order to x’.",
    "See [in order to x](https://example.com/in-order-to) and docs/Basically, x.",
    "> Perfect! In order to x\nand in order to y",
    "a | in order to x\n--|--\nb | Great! c",
    "ValueError: call open in order to read",
    "error[E0382]: clone it in order to move it",
    "Traceback (most recent call last):\n  x\nBoom: in order to x",
]


@pytest.mark.parametrize(("reply", "expected"), TIGHTENED)
def test_padding_goes(reply, expected):
    assert minimize(reply) == expected


@pytest.mark.parametrize("reply", UNTOUCHED)
def test_meaning_code_quotes_and_errors_stay(reply):
    assert minimize(reply) == reply


replies = st.lists(
    st.sampled_from([reply for reply, _ in TIGHTENED] + UNTOUCHED)
    | st.sampled_from(" \n\r`\"'")
    | st.text(max_size=4),
    min_size=1,
).map("".join)


@given(replies)
def test_a_reply_never_grows_or_vanishes(reply):
    result = minimize(reply)
    assert len(result) <= len(reply)
    assert bool(result) == bool(reply)


@given(replies)
def test_fenced_code_is_kept_exactly(code):
    fence = "~" * (len(code) + 3)
    block = f"{fence}\n{code}\n{fence}"
    assert minimize(f"Perfect! Here:\n{block}") == f"Here:\n{block}"
