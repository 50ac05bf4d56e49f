from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.tui.paste import PasteFilter

TYPED = "n\x1b[A\x1b[200~red \x1b[31mx\x1b[0m\x1b done\x1b[201~\x1b[B"


@given(st.sets(st.integers(0, len(TYPED))))
def test_escapes_go_from_a_paste_however_the_input_is_cut(cuts):
    paste, edges = PasteFilter(), [0, *sorted(cuts), len(TYPED)]
    passed = "".join(paste.feed(TYPED[a:b]) for a, b in pairwise(edges))
    assert passed == "n\x1b[A\x1b[200~red x done\x1b[201~\x1b[B"


@pytest.mark.parametrize(
    "sequence",
    [
        *("\x1b(B\x1b[m", "\x1b$)C", "\x1b#8", "\x1b F", "\x1b7", "\x1b=", "\x1bM", "\x1bc"),
        *("\x1bP1$r\x1b\\", "\x1b_Ga=q\x1b\\", "\x1b]0;title\x07", "\x9b1m", "\x9d0;title\x9c"),
    ],
)
def test_every_kind_of_escape_sequence_goes_whole(sequence):
    assert PasteFilter().feed(f"\x1b[200~a{sequence}b\x1b[201~") == "\x1b[200~ab\x1b[201~"
