import pytest

from memtui.core.text.markdown import (
    blocks,
    code_block,
    front_matter,
    marked_lines,
    without_front_matter,
)


def prose(text, typed=False):
    return [line for line, is_code in marked_lines(text, typed) if not is_code]


@pytest.mark.parametrize(
    "code",
    [
        "```py\nx\n```",
        "````\n```\n````",
        "~~~\n```\n~~~~",
        "```\n```py\n```",
        "> ```\n> x\n> ```",
        "1. ```sh\n   x\n   ```\r",
    ],
)
def test_a_block_ends_only_at_its_own_fence(code):
    assert prose(f"before\n{code}\nafter") == ["before", "after"]


def test_only_typed_text_has_fences_inside_a_line():
    text = 'See ```this\nx\nthat``` and\n"""\nquoted\n"""\n```span``` too'
    assert prose(text) == text.split("\n")
    assert prose(text, typed=True) == ["```span``` too"]


def test_a_block_knows_its_language_and_whether_it_was_cut_short():
    _, block = blocks("Run:\n  ```c++ title\nmain()")
    assert (block.language, block.code, block.is_open) == ("c++", ["main()"], True)


def test_code_cannot_close_the_block_that_it_is_put_in():
    (block,) = blocks(code_block("```\n````", "text"))
    assert (block.code, block.is_open) == (["```", "````"], False)


def test_front_matter_is_read_and_keeps_the_line_numbers():
    assert front_matter("\n---\nglobs: *.ts\nx: null\n---\nBody") == (
        {"globs": "*.ts"},
        "\n" * 5 + "Body",
    )
    assert front_matter(rules := "---\nNo fields\n---\nBody") == ({}, rules)
    assert without_front_matter("---\r\nname: x\r\n---\r\nBody") == "Body"
