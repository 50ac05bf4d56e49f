"""Edits to whole files, and their conversion to a diff and to and from JSON."""

from collections.abc import Iterator, Mapping

Edits = dict[str, tuple[bytes | None, bytes | None]]
"""Each file's bytes before and after. None is no file."""


def unified(edits: Edits) -> Iterator[str]:
    """The lines of a unified diff."""
    from difflib import unified_diff

    for name, pair in sorted(edits.items()):
        before, after = ((data or b"").decode(errors="replace").splitlines() for data in pair)
        old, new = ("/dev/null" if data is None else name for data in pair)
        yield from unified_diff(before, after, old, new, lineterm="")


def to_json(edits: Edits) -> dict[str, list[str | None]]:
    return {
        name: [None if data is None else data.decode(errors="surrogateescape") for data in pair]
        for name, pair in edits.items()
    }


def from_json(edits: Mapping[str, list[str | None]]) -> Edits:
    def data(text: str | None) -> bytes | None:
        return None if text is None else text.encode(errors="surrogateescape")

    return {name: (data(before), data(after)) for name, (before, after) in edits.items()}
