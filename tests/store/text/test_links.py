import pytest

from memtui.store.text import links


@pytest.mark.parametrize(
    ("text", "moved"),
    [
        ('[a](b.md#c "T") ![i](img/)', '[a](../a/b.md#c "T") ![i](../a/img/)'),
        ("[a](<b c.md>) [d](../z/e(1).md)", "[a](<../a/b c.md>) [d](e(1).md)"),
        ("[a]: ./b.md\n@c.md", "[a]: ../a/b.md\n@../a/c.md"),
        ('<img alt="x" src="b.png">', '<img alt="x" src="../a/b.png">'),
        ("[a](https://x.y/b) [c](#d) [e](/f) [g](mdc:h) `[i](j)`\n```\n[k](l)\n```", None),
        ("[Note]: this is prose", None),
    ],
)
def test_relative_links_are_rebased(text, moved):
    assert links.rebased(text, "a", "z") == (moved or text)
