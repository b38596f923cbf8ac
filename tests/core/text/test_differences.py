"""Which words of two rival facts are highlighted. Here they stand in «guillemets»."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.core.text.differences import differences


def highlighted(text, spans):
    for start, end in reversed(spans):
        text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
    return text


@pytest.mark.parametrize(
    "pair",
    [
        ("Orders are stored in «MySQL»", "our order db is «postgres» btw"),
        ("«Always» squash commits before merging", "«Never» squash commits before merging"),
        ("«Never» deploy on Fridays", "Friday deploys are «ok» now"),
        ("Force-pushing is «forbidden»", "You «may» force-push"),
        ("Tokens expire after «15 minutes»", "Tokens expire after «24 hours»"),
        ("Use «pnpm», «not npm»", "Use «npm», «not pnpm»"),
        ("«Lint» before «tests»", "«Tests» before «lint»"),
        ("The spec is at `«api/openapi.yaml»`", "You will find the spec in «docs/spec.json»."),
        ("Fields are «little-endian»", "Fields are «big-endian»"),
        ("Tracing is «off» by default, unless it is on", "Tracing stays «on» by default"),
        ("Indent with «tabs» because gofmt does", "Indent with «spaces» because YAML needs them"),
        (
            "The nightly job keeps finished exports around for «30» days before it tidies up",
            "Anything exported gets purged by cron once «7» days have passed",
        ),
        ("提交信息必须用«中文»", "提交信息必须用«英文»"),
        ("インデントは«タブ»を使う", "インデントは«スペース»を使う"),
    ],
)
def test_only_the_point_of_the_clash_is_lit(pair):
    a, b = (re.sub("[«»]", "", side) for side in pair)
    assert tuple(map(highlighted, (a, b), differences(a, b))) == pair
    assert differences(b, a) == differences(a, b)[::-1]


def test_two_wordy_paraphrases_are_not_lit_all_over():
    a = "Tenants share tables, and policies on each row keep their records apart"
    b = "Every customer receives a separate schema with private credentials and quotas"
    assert differences(a, b) == ([], [])


PIECES = st.sampled_from(
    ["never ", "`", "a/b ", "3.1 ", "-", "不", "Redis ", "because ", "x", "\n"]
)


@given(*[st.lists(PIECES | st.text(max_size=4), max_size=12).map("".join)] * 2)
def test_spans_are_in_order_and_within_any_text(a, b):
    for text, spans in zip((a, b), differences(a, b), strict=True):
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges)
