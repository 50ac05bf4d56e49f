"""Writes what a repository already tells its agents, so that a model does not propose it again."""

import re
from collections.abc import Sequence

from memtui.store.entries.entry import Entry
from memtui.store.storage.catalog import Catalog
from memtui.store.text import markdown
from memtui.store.text.plain import shorten
from memtui.store.text.secrets import Redactor

_MOST_PROPOSALS = 60


class AlreadySaid:
    """A repository's entries, sections and proposals, to be fitted into a prompt."""

    def __init__(self, catalog: Catalog) -> None:
        self._entries = [*catalog.sections, *catalog.live]
        proposals = [*catalog.inbox, *catalog.rejected]
        self._proposals = sorted(proposals, key=lambda p: p.order)[-_MOST_PROPOSALS:]

    def text(self, about: str, room: int) -> str:
        """Return as much as fits in `room` bytes, choosing what shares most words with `about`.

        A quarter of the room is kept for proposals, and for the names of entries that do not fit.
        """
        ranked = list(range(len(self._entries)))
        if wanted := _words(about):
            own = (_words(f"{entry.title} {entry.body[:4000]}") for entry in self._entries)
            shared = [len(words & wanted) / (len(words) + 20) for words in own]
            ranked.sort(key=lambda n: -shared[n])
        in_turn = sorted(ranked, key=lambda n: self._entries[n].is_on_request)
        whole = _fitting([(n, _whole(self._entries[n])) for n in in_turn[:1000]], room * 3 // 4)
        room -= sum(len(text.encode()) for text in whole.values())
        briefly = [f"- Proposed before: {shorten(p.body, 240)}\n" for p in self._proposals[::-1]]
        briefly += [_named(self._entries[n]) for n in ranked[:1000] if n not in whole]
        parts = [whole[n] for n in sorted(whole)]
        parts += _fitting(list(enumerate(briefly)), room).values()
        return Redactor(personal=True).text("".join(parts)) or "Nothing yet.\n"


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


def _whole(entry: Entry) -> str:
    body = markdown.without_padding(entry.body).replace("\n\n", "\n").replace("\n", "\n  ")
    return f"- [{entry.id}] {entry.title} (for {entry.place})\n  {body}\n"


def _named(entry: Entry) -> str:
    return f"- [{entry.id}] {shorten(entry.label, 160)} (text not shown)\n"


def _fitting(texts: Sequence[tuple[int, str]], room: int) -> dict[int, str]:
    kept = {}
    for key, text in texts:
        if (size := len(text.encode())) <= room:
            kept[key], room = text, room - size
    return kept
