from hypothesis import given, settings
from hypothesis import strategies as st

from memtui.store.text import portions

BLOCKS = (
    *("## Head{}", "### Head{}", "Text{}.", "Label{}:", "- Item{}", "- Item{}\n  - inner"),
    *("1. Step{}\n2. next", "```\ncode{}\n\n# more\n```", "| a{} | b |\n|---|---|\n| 1 | 2 |"),
    *("<x>\n\n- Inside{}\n\n</x>", "> Quote{}", "<!-- note{} -->", "- Lead{}:"),
)


def test_what_belongs_together_is_one_portion():
    together = ["Run:\n\n```\nmake\n```", "- a\n  - b", "- Such as:\n- c", "<x>\n\nOne.\n\n</x>"]
    text = "{}\n\n### More\n\nThese:\n{}\n{}\n\n---\n\n{}".format(*together)
    found = portions.find(text)
    assert [portion.text for portion in found] == together
    assert [caption.words for caption in found[1].over] == ["More", "These:"]


def test_a_link_takes_its_definition_along_and_leaves_it_too():
    text = "See [it].\n\nAnd [it].\n\n[it]: https://example.org"
    chosen = portions.find(text)[:1]
    assert portions.excerpt(text, chosen) == "See [it].\n\n[it]: https://example.org"
    assert portions.going(text, chosen) == {0, 1}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(BLOCKS), st.sampled_from(["\n", "\n\n"]))), st.randoms())
def test_no_line_is_lost_and_what_is_not_chosen_stays(blocks, random):
    text = "".join(block.format(n) + gap for n, (block, gap) in enumerate(blocks)).strip()
    found = portions.find(text)
    if chosen := [portion for portion in found if random.random() < 0.5]:
        lines, going = text.split("\n"), portions.going(text, chosen)
        moved = portions.excerpt(text, chosen).split("\n")
        assert all(lines[n] in moved for n in going if lines[n])
        assert all(going.isdisjoint(one.lines) != (one in chosen) for one in found)
