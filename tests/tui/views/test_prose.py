import pytest
from rich.console import Console, Group
from rich.theme import Theme

from memtui.tui.views import prose

TABLE = "| Name | Use |\n|---|---|\n| a | averyveryveryverylongword | extra |"


def drawn(blocks, width=40):
    console = Console(width=width, theme=Theme({"faint": "dim", "primary": "blue"}))
    return [segment for line in console.render_lines(Group(*blocks)) for segment in line]


@pytest.mark.parametrize("render", [prose.markdown, prose.as_written])
@pytest.mark.parametrize(
    "text",
    [
        "a <!-- extra --> b",
        "[a](/extra)",
        '[a](/b "extra")',
        "![a](/extra)",
        "a\n\n[b]: /extra",
        "```sh extra\nls\n```",
        "| a |\n|---|\n| <b extra> |",
        TABLE,
    ],
)
def test_rendering_hides_nothing(render, text):
    assert "extra" in "".join(segment.text for segment in drawn(render(text)))


@pytest.mark.parametrize("render", [prose.markdown, prose.as_written])
def test_a_table_is_drawn_unless_it_has_no_room(render):
    wide, narrow = ("".join(s.text for s in drawn(render(TABLE), n)) for n in (30, 14))
    assert "│" in wide and "|" not in wide and "…" not in wide
    assert "|---|" in narrow


@pytest.mark.parametrize("render", [prose.markdown, prose.as_written])
def test_a_redaction_stays_marked_in_a_table(render, repo):
    body = repo.entry(repo.propose("| a |\n|---|\n| <private>x</private> |"))["body"]
    assert any(segment.style and segment.style.reverse for segment in drawn(render(body)))
