import re

from memtui.store.text import plain


def test_the_quick_test_clears_no_character_that_the_pattern_would_spell_out():
    every = "a".join(map(chr, range(0x110000)))
    hidden = re.findall(plain._INVISIBLE, every)
    assert len(hidden) > 4000
    assert [c for c in hidden if plain.visible(f"é a{c}") != f"é a‹U+{ord(c):04X}›"] == []
