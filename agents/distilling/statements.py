"""A would-be proposal, as either distiller hands it over."""

from collections.abc import Sequence
from typing import NamedTuple


class Statement(NamedTuple):
    text: str
    type: str
    quote: str
    moment: int
    why: str = ""
    ruled_out: Sequence[str] = ()
    paths: Sequence[str] = ()
    """Where a distiller says that it applies, if it says."""
    problem: str = ""
    """Why it cannot be trusted, if it cannot."""
