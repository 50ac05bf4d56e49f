import pytest

from memtui.store.text import meaning


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Title\n=====", "# Title"),
        ("#Title: #", "# Title"),
        ("a\n\n***\n\nb", "a\n\n" + "_" * 70 + "\n\nb"),
        ("    code", "```\ncode\n```"),
        ("> a\nb", "> a\n> b"),
        ("a | b\n-|:-\n1 | 2", "| a | b |\n| - | :- |\n| 1 | 2 |"),
        ("__a__ & b", "**a** &amp; b"),
    ],
)
def test_style_is_no_difference(one, other):
    assert meaning.of(one) == meaning.of(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x > 1", "x < 1"),
        ("Use -f", "Use -F"),
        ("1.5 s", "15 s"),
        ("[a](b)", "[a](c)"),
        ("a", "~~a~~"),
    ],
)
def test_words_and_signs_are(one, other):
    assert meaning.of(one) != meaning.of(other)
