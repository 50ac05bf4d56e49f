from hypothesis import given, settings
from hypothesis import strategies as st

from memtui.store.team.sending.section_changes import Outline, carried

BODIES = st.sampled_from([None, "One.", "- a\n- b", "```\n## no heading\n```", "### Sub\n\nTwo."])
FILES = st.fixed_dictionaries(dict.fromkeys("ABCD", BODIES))


def outline(sections):
    parts = (f"\n## {name}\n\n{body}\n" for name, body in sections.items() if body)
    return Outline(("# Title\n\nIntro.\n" + "".join(parts)).encode())


@settings(derandomize=True, max_examples=150, deadline=None)
@given(FILES, FILES, FILES, st.sampled_from("ABCD"))
def test_one_section_changes_and_no_other(old, new, other, name):
    other[name] = old[name]
    keys = {key for own in (old, new) for key in outline(own).texts if key[0][0] == name}
    result = Outline(carried(None, keys, outline(old), outline(new), outline(other)))
    assert result.texts == outline(other | {name: new[name]}).texts
    assert [pair for pair in result.texts.items() if pair[0] not in keys] == [
        pair for pair in outline(other).texts.items() if pair[0] not in keys
    ]
    assert result.of(keys) == outline(new).of(keys)
