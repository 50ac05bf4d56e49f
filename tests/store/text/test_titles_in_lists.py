"""What a list calls an entry."""

import pytest

from memtui.store.text.titles import unmarked


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("Use `uv`, **not** [pip](https://pip.example)", "Use uv, not pip"),
        ("Things to *never* do", "Things to never do"),
        ('3. Old phones <a name="phones"></a>', "3. Old phones"),
        ("<!-- Made by a tool", "Made by a tool"),
        ("<house-rules>", "house-rules"),
        ("## **`make` targets**", "make targets"),
    ],
)
def test_markup_is_dropped(title, shown):
    assert unmarked(title) == shown


@pytest.mark.parametrize(
    "title",
    [
        "__init__.py",
        "Show <Price>",
        "src/**/a/**/*.py",
        "*.sql and *.py",
        "a * b * c",
        "#12",
        "[id]",
    ],
)
def test_what_only_looks_like_markup_stays(title):
    assert unmarked(title) == title


def test_the_command_line_lists_words_and_agents_get_the_title_as_written(repo):
    repo.add("It reads the lock file.", "--title", "Use `uv`")
    assert "Use uv" in repo.run("list").stdout
    assert "Use `uv`" in repo.run("slice", ".").stdout
