"""Tells whoever has just proposed, by the tool or the command, what the team has already."""

from sqlite3 import Error as DatabaseError

from memtui.store.api import Memory
from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal
from memtui.store.slices.select import Audience
from memtui.store.text import sentences
from memtui.store.text.plain import shorten
from memtui.store.text.similarity import likeness

_MOST = 3
_AGENT = Audience(is_agent=True)


def lines(memory: Memory, proposal: Entry, *, option: str, reader: str) -> list[str]:
    """List the nearest entries that an agent may read, and say how to replace one.

    `option` names what a proposal supersedes, and `reader` shows a whole entry.
    """
    if proposal.status != Status.PROPOSED or proposal.affects:
        return []
    found: list[Entry] = []
    # The proposal is filed, so nothing here may make it seem to have failed.
    with tolerating(Refusal, OSError, DatabaseError):
        words = f"{proposal.title} {proposal.body}"[:1000]
        hits = memory.hits(words, limit=3 * _MOST, thorough=False)
        found = [hit.entry for hit in hits if hit.is_confident]
    near = [entry for entry in found if entry.status == Status.LIVE and not _AGENT.bar(entry)]
    if not near:
        return []
    return [
        "The nearest entries:",
        *(_line(entry, proposal) for entry in near[:_MOST]),
        f"If yours corrects one, propose it again with {option}. It replaces that entry's whole "
        f"text, so read that first with {reader}. Otherwise let it be: a person decides.",
    ]


def _line(entry: Entry, proposal: Entry) -> str:
    place = f"a section of {entry.path}" if entry.in_file else entry.place
    line = f"- {entry.id} ({place}): {shorten(entry.label, 160)}"
    said = sentences.of_entry(entry.body) if not entry.body_leads else []
    nearest = max(said, key=lambda sentence: likeness(sentence, proposal.body), default="")
    return f"{line}: {shorten(nearest, 200)}" if nearest else line
