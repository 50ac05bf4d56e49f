import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.store.text import cuts, joining
from memtui.store.text.joining import Joinable
from support.strategies import examples, joined

DIVIDED = {
    "Never do these.\n\n- a\n- b": ["Never do these.\n\n- a", "Never do these.\n\n- b"],
    "In CI.\n\nDo:\n- a\n\nDon't:\n- b\n- c": [
        "In CI.\n\nDo:\n- a",
        "In CI.\n\nDon't:\n- b",
        "In CI.\n\nDon't:\n\n- c",
    ],
    "For v1.\n\n### A\n\na\n\n#### Deep\n\nd\n\n### B\n\nb": [
        "For v1.\n\n### A\n\na\n\n#### Deep\n\nd",
        "For v1.\n\n### B\n\nb",
    ],
    '<important if="testing">\n- a\n- b\n</important>': [
        '<important if="testing">\n- a\n\n</important>',
        '<important if="testing">\n\n- b\n</important>',
    ],
    "- see [x]\n- b\n\n[x]: /guide": ["- see [x]\n\n[x]: /guide", "- b\n\n[x]: /guide"],
}
WHOLE = [
    "1. a\n   - x\n   - y\n2. b",
    "1. a\n\n- x\n- y\n\n2. b",
    "| a |\n|---|\n| - b |\n| - c |",
    "```\n- a\n- b\n# c\n```",
    "> - a\n> - b",
    "<pre>\n- a\n- b\n</pre>",
    "**Do:**\n- a\n**Don't:**\n- b\n- c",
]


@pytest.mark.parametrize("text", DIVIDED)
def test_each_part_keeps_what_stands_over_it(text):
    assert cuts.divide(text, cuts.usual(cuts.find(text))) == DIVIDED[text]


@pytest.mark.parametrize("text", WHOLE)
def test_what_only_makes_sense_whole_has_no_cut(text):
    assert cuts.find(text) == []


def test_a_nested_item_keeps_its_parent():
    text = "Rules:\n- Never\n  - a\n  - b\n- Always"
    found = cuts.find(text)
    assert [cut.words for cut in found] == ["- b", "- Always"]
    assert cuts.divide(text, found[:1])[1] == "Rules:\n- Never\n  - b\n- Always"


@pytest.mark.parametrize("text", list(DIVIDED)[::2][:2])
def test_joining_the_parts_gives_the_text_back(text):
    assert joining.join([Joinable(("T",), part) for part in DIVIDED[text]]) == (("T",), text)


def test_no_piece_comes_under_the_label_or_heading_of_another():
    assert joining.join([Joinable((), "Never:\n- a"), Joinable((), "- b")]).body == (
        "Never:\n- a\n\n---\n\n- b"
    )
    assert joining.join([Joinable(("A", "B"), "b"), Joinable(("A",), "a")]) == (
        (),
        "### A\n\n#### B\n\nb\n\n### A\n\na",
    )


LINES = ["", "", "- a", "- b", "  - c", "1. d", "Text:", "## H", "### I", "```", "<x>", "</x>", "-"]


@examples(300)
@given(joined(LINES, 1, 14, "\n"), st.randoms(use_true_random=False))
def test_parts_hold_every_line_and_only_the_texts_own_in_order(text, random):
    chosen = [cut for cut in cuts.find(text) if random.random() < 0.7]
    if chosen:
        parts = [[*filter(None, part.split("\n"))] for part in cuts.divide(text, chosen)]
        lines = [*filter(None, text.split("\n"))]
        assert all(parts) and is_within(lines, [line for part in parts for line in part])
        assert all(is_within(part, lines) for part in parts)


def is_within(some, whole):
    rest = iter(whole)
    return all(line in rest for line in some)
