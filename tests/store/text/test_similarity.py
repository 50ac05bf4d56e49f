import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.store.text.similarity import same
from support.strategies import examples, joined


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use uv, not pip.", " use uv,\nnot pip\n"),
        ("Café first", "Cafe\u0301 first."),
        ("Run `a  b`\n  now.", "run `a  b` now"),
        ("金额用整数。", "金额用整数"),
        ("Так надо.", "так надо"),
        ("Run:\n\n```\na\n```", "Run:\n```\na\n```\n"),
    ],
)
def test_only_the_setting_of_prose_may_differ(one, other):
    assert same(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Turn the cache on", "Turn the cache off"),
        ("tabs over spaces", "spaces over tabs"),
        ("Wait 1.5 s", "Wait 15 s"),
        ("Keep n < 5", "Keep n <= 5"),
        ("Use C++", "Use C#"),
        ("Set DEBUG", "Set debug"),
        ("Foo.bar is gone", "foo.bar is gone"),
        ("`Make` it", "`make` it"),
        ("Run git add .", "Run git add"),
        ("Run cd ..", "Run cd ."),
        ("Ship it.", "Ship it?"),
        ("Split on `a  b`", "Split on `a b`"),
        ("Name it `é`", "Name it `e\u0301`"),
        ("Lint **/*.py", "Lint /*.py"),
        ("```\nif a:\n  b\n  c\n```", "```\nif a:\n  b\nc\n```"),
        ("Do:\n\n    if a:\n      b\n      c", "Do:\n\n    if a:\n      b\n    c"),
        ("- Never\n  - push\n  - tag", "- Never\n  - push\n- tag"),
    ],
)
def test_any_word_sign_or_code_makes_a_difference(one, other):
    assert not same(one, other)


@examples(200)
@given(text=joined([*"ab <.`\n-", "```\n", "    "], 0, 12), at=st.integers(0, 12))
def test_no_added_letter_goes_unnoticed(text, at):
    assert not same(text, f"{text[:at]}x{text[at:]}")


@pytest.mark.parametrize("quotes", ['""', "''", "“”", "«»", "[]"])
@pytest.mark.parametrize("gap", ["  ", "\t", "\u00a0", "\u3000"])
def test_only_a_line_wrap_equals_a_space(quotes, gap):
    assert not same(f"Indent with {gap.join(quotes)}", f"Indent with {' '.join(quotes)}")
