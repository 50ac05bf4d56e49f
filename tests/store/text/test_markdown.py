import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memtui.store.text import markdown
from memtui.store.text.stemming import stems
from support.strategies import examples

LINES = ("```", "````", "```py", "~~~", "~~~~ `x`", "```a``` b", "  ```", "text", "", "# title")


@examples(200)
@given(st.lists(st.sampled_from(LINES), max_size=10))
def test_fences_are_those_of_commonmark(lines):
    lines = [*lines, "last"]
    blocks = (token.map for token in MarkdownIt().parse("\n".join(lines)) if token.type == "fence")
    assert markdown.fenced_lines(lines) == {n for start, end in blocks for n in range(start, end)}


def test_a_table_in_code_keeps_its_padding():
    table = "| a     | b |\n|-------|---|\n| c     | d |\n"
    code = f"````\n```\n{table}````\n"
    assert markdown.without_padding(code + table) == code + "| a | b |\n|---|---|\n| c | d |\n"


@pytest.mark.parametrize("words", ["debug debugging debugged", "review reviews reviewing"])
def test_forms_of_a_word_share_a_stem(words):
    assert len(set(stems(words.split()))) == 1
    assert stems(["données", "v2", *words.split()])[:2] == ["données", "v2"]
