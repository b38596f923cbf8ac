from hypothesis import given
from hypothesis import strategies as st

from memtui.core.redaction.redact import Hints

LETTERS = "ab.|"


@given(st.lists(st.text(LETTERS, min_size=1, max_size=4), min_size=1), st.text(LETTERS))
def test_every_hint_is_found_however_they_overlap(hints, text):
    assert Hints(hints).found_in(text) == {hint for hint in hints if hint in text}
