from hypothesis import given
from hypothesis import strategies as st

from memtui.store.formats.markdown_split import points
from support.strategies import examples

SHAPES = ["{}", "- {}", "  - {}", "1. {}", "{}:", "> {}", "```\n{}\n```", "    {}", "| {} |"]
SHAPES += ["", "", "## H", "---\n", "<guide>"]


@examples(200)
@given(st.lists(st.sampled_from(SHAPES), min_size=4, max_size=16))
def test_no_word_of_any_document_is_lost(shapes):
    words = [f"w{n:02}" for n in range(len(shapes))]
    lines = [shape.format(f"{word}.") for shape, word in zip(shapes, words, strict=True)]
    text = "\n".join(lines).replace("\n---", "\n\n---")
    kept = " ".join(f"{' '.join(point.headings)}. {point.text}" for point in points(text))
    assert [word for word in words if word in text and word not in kept] == [], text
