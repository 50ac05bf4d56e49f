"""Divides an entry or a proposal into parts, each of which keeps its lead-in."""

from collections.abc import Sequence
from typing import Any

from memtui.store.curation import reshaping, steps
from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType
from memtui.store.entries.naming import called
from memtui.store.errors import Refusal
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text import cuts, sections, titles
from memtui.store.text.cuts import Cut

_MOST_PARTS = 500


def possible(entry: Entry) -> list[Cut]:
    """Return the places at which the entry can be cut, or refuse if there is none."""
    reshaping.require_reshapable([entry])
    if not (found := cuts.find(entry.body)):
        raise Refusal(
            f"{called([entry])} has no two subheadings or list items to cut between; "
            "ordered lists, tables and code stay whole"
        )
    return found


def parts(entry: Entry, at: Sequence[int] = ()) -> list[str]:
    """Return the parts' texts. `at` numbers the possible cuts from 1; none means the usual ones."""
    found = possible(entry)
    if unknown := [number for number in at if not 1 <= number <= len(found)]:
        raise Refusal(f"there is no cut {unknown[0]}; the last is {len(found)}")
    chosen = [found[number - 1] for number in sorted(set(at))] or cuts.usual(found)
    if len(chosen) >= _MOST_PARTS:
        raise Refusal(f"that would make over {_MOST_PARTS} parts; choose fewer cuts")
    return cuts.divide(entry.body, chosen)


def cut(store: Store, entry: Entry, at: Sequence[int] = ()) -> Outcome:
    """Replace an entry or a proposal with its parts. An entry goes to the archive."""
    bodies = parts(entry, at)
    with changing(store) as change:
        replace(change, entry, [(body, {}) for body in bodies])
        return change.finish(f"Cut {called([entry])} into {len(bodies)} parts")


def replace(
    change: Change, entry: Entry, parts: Sequence[tuple[str, dict[str, Any]]]
) -> list[Entry]:
    """Write parts in an entry's place, each from its text and its own keys, and return them."""
    text, written = change.text(entry), []
    for number, (body, keys) in enumerate(parts, 1):
        fields: dict[str, Any] = {"id": entry_file.new_id(), **_title(entry, body), **keys}
        fields["part"] = f"{entry.part or titles.slug(entry.headline) or entry.id}.{number:03}"
        if not entry.is_proposal:
            fields |= {"supersedes": [entry.id], "verified": change.stamp()}
        elif number > 1:  # What the proposal does to other entries can be done only once.
            fields |= dict.fromkeys(("supersedes", "based_on", "events"))
        part = entry_file.rewrite(text, fields, body)
        written.append(reshaping.write_successor(change, entry.folder, part, [entry]))
    if entry.is_proposal:
        change.put(entry.file, None)
    else:
        steps.supersede(change, entry, written[0])
    return written


def _title(entry: Entry, body: str) -> dict[str, str]:
    """Return a new title for a part if the entry's own only quotes words that the part lacks.

    A part of a guide is also named for the one subheading that it has.
    """
    if entry.type == EntryType.GUIDE and (found := sections.headings(body)):
        is_alone = all(other.level > found[0].level for other in found[1:])
        title = titles.CRUMB.join(filter(None, (entry.title, found[0].text)))
        return {"title": title} if is_alone and not entry.title.endswith(found[0].text) else {}
    is_quote = entry.title and entry.body_leads and entry.type != EntryType.GUIDE
    if not is_quote or titles.parts(entry.title, body)[2]:
        return {}
    return {"title": entry.context and entry.context + titles.CRUMB + titles.headline(body)}
