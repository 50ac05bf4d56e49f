"""Guesses which entry a person's correction repeats. The guess is shown on that entry."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from memtui.agents.distilling.instructions import instruction
from memtui.agents.distilling.own_sentences import own_sentences
from memtui.agents.distilling.statements import Quote, Repetition
from memtui.store.entries.entry import Entry
from memtui.store.search.searcher import Searcher
from memtui.store.storage.store import Store
from memtui.store.text import sentences
from memtui.store.text.cues import sounds_like_correction
from memtui.store.text.similarity import Claim, claim

_WAYS_TO_INSIST = frozenset(
    "always never not no don t do we you must should please the a an".split()  # noqa: SIM905
)


class EntrySentence(NamedTuple):
    """A sentence of an entry."""

    entry: Entry
    text: str


class WhereSaid:
    """Finds where the live entries and sections say something."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._sentences_near = cache(self._search)

    @cached_property
    def _searcher(self) -> Searcher:
        searcher = Searcher(self._store)
        searcher.refresh()
        return searcher

    def repeated_in(self, message: str, session: str, moment: int) -> Iterator[Repetition]:
        for sentence in own_sentences(message):
            is_an_order = sounds_like_correction(sentence) or instruction(sentence)
            if is_an_order and (line := self.nearest(sentence)):
                yield Repetition(line.entry.id, Quote(session, moment, sentence))

    def nearest(self, sentence: str) -> EntrySentence | None:
        """Return the sentence of an entry that seems to say the same, if there is one."""
        said = claim(sentence)
        if not said.words:
            return None
        lines = self._sentences_near(" ".join(said.spelled.values()))
        agreeing = [line for line in lines if _agree(said, claim(line.text))]
        return max(agreeing, key=lambda line: said.likeness(claim(line.text)), default=None)

    def _search(self, words: str) -> list[EntrySentence]:
        return [
            EntrySentence(hit.entry, text)
            for hit in self._searcher.search(words, limit=5).hits
            for text in sentences.of_entry(hit.entry.body)
        ]


def _agree(said: Claim, written: Claim) -> bool:
    if said.opposes(written) or said.contradicts(written):
        return False
    shared = said.words & written.words
    if len(shared) > 2:
        return said.likeness(written) >= 0.7
    # Two words are enough if they are all that was said, and choose one thing over another.
    is_choice = said.said & written.said and said.denied & written.denied
    return len(shared) == len(said.words) == 2 and bool(is_choice or shared == written.words)


def only_insists(said: str, written: str) -> bool:
    """Whether two sentences have the same words in the same order, but for how they insist."""

    def words(text: str) -> list[str]:
        found = re.findall(r"[^\s`*\"“”'’,;:!]+", text.lower().rstrip("."))
        return [word for word in found if word not in _WAYS_TO_INSIST]

    return words(said) == words(written) and claim(said).denied == claim(written).denied
