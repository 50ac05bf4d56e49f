from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from memtui.tui.paste import PasteFilter

TYPED = "n\x1b[A\x1b[200~red \x1b[31mx\x1b[0m\x1b done\x1b[201~\x1b[B"


@given(st.sets(st.integers(0, len(TYPED))))
def test_escapes_go_from_a_paste_however_the_input_is_cut(cuts):
    paste, edges = PasteFilter(), [0, *sorted(cuts), len(TYPED)]
    passed = "".join(paste.feed(TYPED[a:b]) for a, b in pairwise(edges))
    assert passed == "n\x1b[A\x1b[200~red x done\x1b[201~\x1b[B"
