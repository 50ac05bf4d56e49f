"""Moves the rules that were drafted from an entry's words when that entry moves."""

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import called
from memtui.store.entries.origin import MINE, STORE
from memtui.store.repo.place import Place
from memtui.store.storage.change import Change
from memtui.store.text.plain import fold


def followers(change: Change, entry: Entry, to: Place) -> list[tuple[Entry, Place]]:
    """Return the rules that stand where they do only because the entry did, with their new places.

    A rule whose own words or globs name its place stays, with a note.
    """
    if to.scope == entry.scope:
        return []
    folder = (MINE if entry.is_mine and not entry.is_everywhere else STORE).live_folder(entry.scope)
    found = []
    for rule in change.entries_in(folder):
        if not is_drafted_from(rule, entry):
            continue
        is_named = rule.scope and rule.scope.rpartition("/")[2] in rule.drafted_words
        has_paths = any("/" in glob.rstrip("/") and glob[0] != "!" for glob in rule.match)
        if "edit" in (rule.forbid or ()) or is_named or has_paths or to.match:
            change.notes.append(f"The rule {called([rule])} ({rule.id}) stays at {rule.place}.")
        else:
            change.notes.append(f"The rule {called([rule])} moved with its words.")
            found.append((rule, Place(to.scope, rule.match)))
    return found


def is_drafted_from(rule: Entry, entry: Entry) -> bool:
    """Whether it is a live rule for words that the entry has."""
    is_one = rule.drafted_words and rule.status == Status.LIVE and not entry.drafted_words
    return bool(is_one) and fold(rule.drafted_words) in fold(entry.body)
