import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.hooks.quick_json import dumps, loads

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e18, 1e18) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(VALUES)
def test_it_agrees_with_the_json_module(value):
    assert dumps(value) == json.dumps(value)
    assert loads(f" {json.dumps(value, ensure_ascii=False)}\n") == value


@pytest.mark.parametrize("text", ["", "{", '{"a": 1} x', "[1,]"])
def test_what_is_not_json_is_refused(text):
    with pytest.raises(ValueError):
        loads(text)
