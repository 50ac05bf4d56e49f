"""Which kinds of task a prompt names, for entries that have `when`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from zlib import crc32

from memtui.store.entries import milestones

# The lengths of the starts of words that are kept, to stand for their other forms.
_SHORTEST, _LONGEST = 4, 7
_COMPOUND = 12


class NamedTasks:
    """The tasks that prompts have named. It keeps only digests of words, so it can be stored."""

    def __init__(self, digests: Iterable[int] = (), reached: Iterable[str] = ()) -> None:
        """`reached` are the milestones that a command has come to, named or not."""
        self._reached = set(reached)
        self.digests = dict.fromkeys(digests)
        """The newest prompt's first, so that cutting them short forgets the oldest."""

    def hear(self, prompt: str) -> "NamedTasks":
        """Add a prompt's words to those seen so far, and return this object."""
        if prompt.strip():
            self.digests = dict.fromkeys(map(_digest, _heard(prompt[:4000]))) | self.digests
        return self

    def __contains__(self, task: object) -> bool:
        meant = milestones.among([str(task)])
        names = [name for name, milestone in milestones.NAMES.items() if milestone in meant]
        return not self._reached.isdisjoint(meant) or (
            bool(self.digests)
            and any(
                all(any(form in self.digests for form in word) for word in spelling)
                for name in names or [str(task)]
                for spelling in _spellings(name)
            )
        )


def _heard(prompt: str) -> Iterator[str]:
    """Yield each word's stem, so that `reviewing` names `review`, and what does for a stem."""
    from memtui.store.text import scripts, words
    from memtui.store.text.stemming import stems

    parts = words.split(prompt)
    said = dict.fromkeys([*parts.words, *map(str.lower, parts.derived)])
    yield from stems(said)
    for shorter_by in (0, 1):
        yield from (piece for run in parts.runs for piece in scripts.pieces(run, shorter_by))
    is_english = words.is_english(said)
    for word in said:
        if not (is_english and word.isascii()):
            yield from (f"{word[:size]}*" for size in range(_SHORTEST, _LONGEST + 1))
            if len(word) >= _COMPOUND:
                starts = range(_SHORTEST, len(word) - _SHORTEST)
                yield from (f"{word[at : at + _LONGEST]}*" for at in starts)


@lru_cache(maxsize=1000)
def _spellings(task: str) -> list[list[list[int]]]:
    """Return the ways to write a task: each a list of words, with the digests that name each."""
    from memtui.store.text import scripts, word_forms, words
    from memtui.store.text.stemming import stems
    from memtui.store.text.vocabulary import STOP_WORDS

    parts = words.split(task)
    fillers = STOP_WORDS.intersection(task.lower().split())
    apart = [word for word in parts.words if word not in fillers] or parts.words
    pieces = [[_digest(piece)] for run in parts.runs for piece in scripts.pieces(run)]

    def forms(word: str, stem: str) -> list[int]:
        return [_digest(stem), _digest(f"{word_forms.trunk(word)[:_LONGEST]}*")]

    found = [[*map(forms, apart, stems(apart)), *pieces]]
    if len(parts.words) > 1:
        found.append([[*map(_digest, stems(["".join(parts.words)]))], *pieces])
    return [spelling for spelling in found if spelling]


def _digest(text: str) -> int:
    return crc32(text.encode())
