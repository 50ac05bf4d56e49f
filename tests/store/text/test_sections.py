from hypothesis import given
from hypothesis import strategies as st

from memtui.store.text import sections

LONG = "word " * 900


def cut(text, gaps=()):
    return [(section.title, section.body) for section in sections.cut(text, gaps)]


def test_a_file_is_cut_at_its_title_and_the_headings_directly_under_it():
    text = "Intro\n\n# Guide\n\nAbout\n\n## Never\n\n- a\n\n### Why\n\nb\n\nNext\n----\nc\n"
    assert cut(text) == [
        ("", "Intro"),
        ("Guide", "About"),
        ("Guide › Never", "- a\n\n### Why\n\nb"),
        ("Guide › Next", "c"),
    ]


def test_a_large_part_is_cut_again_and_its_own_text_leads_in():
    _, first, second = sections.cut(f"## Bad\n\nNever do these.\n\n### A\n\n{LONG}\n\n### B\n\nb\n")
    assert (first.title, second.title) == ("Bad › A", "Bad › B")
    assert first.lead_in == second.lead_in == "Never do these."


def test_nothing_is_cut_inside_a_block_or_an_element():
    for held in (
        "```sh\n# comment\n```",
        "- item\n\n  ## In a list",
        "> ## Quoted",
        "<!--\n## Hidden\n-->",
        '<important if="on call">\n\n### Shortcuts\n\nPush.\n</important>',
        "<example>\n```\n\n# comment\n</example>\n```\n\n### Inside\n</example>",
    ):
        assert cut(f"## One\n\n{held}\n\n## Two\n\nx") == [("One", held), ("Two", "x")]


def test_an_element_whose_headings_outrank_the_one_above_is_a_section_of_its_own():
    for inner, title in (("# Boost", "boost"), ("## Boost", "T › boost")):
        element = f"<boost>\n\n{inner}\n\n- x\n</boost>"
        text = f"# T\n\n## Git\n\n- a\n\n{element}\n\nb\n\n## Next\n\nc\n"
        assert cut(text) == [
            ("T › Git", "- a"),
            (title, element),
            ("T › Git", "b"),
            ("T › Next", "c"),
        ]
        anchors = [section.anchor for section in sections.cut(text)]
        assert (anchors[0], anchors[-1]) == ("Git\n0", "Next\n0")


def test_such_an_element_leads_in_to_nothing():
    found = sections.cut(f"## A\n\na\n\n<x>\n\n# X\n\n{LONG}\n</x>\n\n### B\n\nb\n")
    assert [(s.title, s.lead_in) for s in found] == [("A", ""), ("x", ""), ("A › B", "a")]


def test_a_tag_that_is_never_closed_holds_nothing_together():
    assert len(cut("## One\n\n<path>\n\n## Two\n\nUse `</path>`.")) == 2


def test_large_elements_are_cut_apart_when_there_is_no_heading():
    found = sections.cut(f"Obey when true.\n\n<if a>\n{LONG}\n</if>\n\n<if b>\nb\n</if>\n")
    assert [section.body[:6] for section in found] == ["Obey w", "<if a>", "<if b>"]
    assert [section.lead_in for section in found] == ["", "Obey when true.", "Obey when true."]


def test_a_heading_alone_is_a_section_unless_others_stand_under_it():
    assert cut("# Title\n## Never commit secrets\n") == [("Title › Never commit secrets", "")]


def test_no_section_spans_a_gap():
    assert cut("## A\n\none\n\n\n\ntwo\n", [range(5, 6)]) == [("A", "one"), ("A", "two")]


BLOCKS = ["# T", "## A", "## A", "### B", "#### C", "Under\n===", "text", LONG, "- a\n- b", "1. a"]
BLOCKS += ["```\n# x\n```", "```", "|a|\n|-|\n|b|", "<x>", "</x>", "<x>y</x>", "<!--", "-->", "#"]
BLOCKS += ["<y>\n# In\n</y>", "<y>\n## In\n- a\n</y>"]
DOCUMENTS = st.lists(st.tuples(st.sampled_from(BLOCKS), st.sampled_from(["\n", "\n\n"]))).map(
    lambda blocks: "".join(map("".join, blocks))
)


@given(DOCUMENTS)
def test_every_line_is_in_one_section_or_in_a_trail_and_in_its_order(text):
    found, lines = sections.cut(text), text.split("\n")
    spanned = [n for section in found for n in range(section.first, section.last + 1)]
    assert spanned == sorted(set(spanned))
    in_trails = {n for s in found for h in s.trail for n in range(h.first, h.last + 1)}
    assert {n for n, line in enumerate(lines, 1) if line.strip()} <= {*spanned, *in_trails}
    assert len({section.anchor for section in found}) == len(found)
    for section in found:
        top = section.heading.last if section.heading else section.first - 1
        assert "\n".join(lines[top : section.last]).strip() == section.body.strip()
