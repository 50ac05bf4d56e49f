"""A catalog that follows changes says what a fresh one would."""

import gc
import weakref
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from memtui.store.entries.entry import Entry
from memtui.store.entries.in_file import InFile
from memtui.store.entries.kinds import Status
from memtui.store.entries.origin import MINE, STORE, source
from memtui.store.entries.supersession import with_statuses
from memtui.store.repo import layout
from memtui.store.storage import parse_cache
from memtui.store.storage.catalog import Catalog, kept_with_catalog
from support.strategies import examples

IDS = st.sampled_from(["a", "b", "c", "d", "e", "f", "org-a"])
PLACES = {
    folder: (origin, scope)
    for origin in (source("org"), STORE, MINE)
    for scope in ("", "src")
    for folder in origin.folders_of(scope)
}
DERIVED = ("entries", "live", "by_id", "by_file", "live_in", "retired", "borrowed", "inbox")


@st.composite
def entry_in(draw, folder, number):
    id, supersedes = draw(IDS), draw(st.one_of(st.just(()), st.just(()), st.tuples(IDS)))
    entry = Entry(id, f"{folder}/{number}.md", "", "", why="Ours", retired=draw(st.booleans()))
    if folder == layout.DOCUMENTS:
        return entry._replace(in_file=InFile((("AGENTS.md", 1, 1),), other_ids=supersedes))
    origin, scope = PLACES[folder]
    status = Status.ARCHIVED if layout.is_archive(folder) else Status.LIVE
    entry = entry._replace(origin=origin.name, scope=scope, status=status, supersedes=supersedes)
    if origin == MINE and draw(st.booleans()):
        over = {draw(IDS): f" {entry.digest} /{scope}"}
        tie = {"id": draw(IDS), "other_id": draw(IDS), "over": over, "at_fork": {}, "version": ""}
        tie |= {key: draw(st.booleans()) for key in ("is_edited", "has_ended", "retires", "is_own")}
        return entry._replace(borrowed=tie)
    return entry._replace(status=Status.WITHHELD, problem="bad") if number == 2 else entry


@st.composite
def rewritten_folder(draw):
    folder = draw(st.sampled_from([*PLACES, layout.DOCUMENTS]))
    return folder, [draw(entry_in(folder, number)) for number in range(draw(st.integers(0, 3)))]


def assert_plainly_derived(catalog):
    sections = catalog.entries_in(layout.DOCUMENTS)
    stored = [e for folder, own in catalog.folders.items() if folder in PLACES for e in own]
    entries = with_statuses(stored, sections)
    live = [entry for entry in entries if entry.status == Status.LIVE]
    archived = [entry for entry in entries if entry.status == Status.ARCHIVED]
    assert (catalog.entries, catalog.live) == (entries, live)
    assert catalog.by_id == {entry.id: entry for entry in (*archived, *sections, *live)}
    assert catalog.live_in == Counter(entry.scope for entry in (*live, *sections))
    assert catalog.retired == {entry.id for entry in (*stored, *sections) if entry.retired}
    assert catalog.borrowed == [entry for entry in entries if entry.borrowed]


@examples(150)
@given(st.lists(rewritten_folder(), min_size=3, max_size=10), st.randoms(use_true_random=False))
def test_what_is_derived_follows_the_folders_that_changed(changes, rng):
    catalogs = [Catalog({})]
    for folder, entries in changes:
        folders = {f: own for f, own in (catalogs[-1].folders | {folder: entries}).items() if own}
        catalogs.append(Catalog(folders, like=catalogs[-1]))
    rng.shuffle(catalogs)  # Background work may ask an older one after a newer.
    for catalog in catalogs:
        assert_plainly_derived(catalog)


def test_a_refreshed_catalog_equals_a_fresh_one_after_each_kind_of_change(repo):
    memory = repo.memory()
    kept, old = (memory.add(text, scope="src").entries[0] for text in ("Kept.", "Old."))
    repo.commit()
    catalog = memory.catalog()

    def follow(folders):
        nonlocal catalog
        catalog = memory.reread(catalog, folders) if folders else memory.catalog()
        fresh = Catalog(dict(repo.catalog().folders))
        for name in DERIVED:
            ours, theirs = getattr(catalog, name), getattr(fresh, name)
            if isinstance(ours, list):
                ours, theirs = ({entry.file: entry for entry in own} for own in (ours, theirs))
            assert ours == theirs, name

    repo.git("switch", "-qc", "other")
    follow((proposed := memory.propose("New.", supersedes=old.id)).folders)
    follow(memory.approve(*proposed.entries).folders)
    assert catalog.by_id[old.id].status == Status.ARCHIVED
    follow(memory.undo().folders)
    follow(memory.archive(old.id).folders)
    repo.write(kept.file, repo.read(kept.file).replace("Kept.", "Edited."))
    follow([kept.folder])
    assert catalog.by_id[kept.id].body == "Edited."
    repo.commit()
    repo.git("switch", "-q", "main")
    follow(())
    assert sorted(entry.body for entry in catalog.live) == ["Kept.", "Old."]


def test_a_second_read_shares_the_entries_and_keeps_no_old_catalog_alive(repo):
    repo.add("Held once.")
    first = repo.catalog()
    assert kept_with_catalog(lambda catalog: len(catalog.live))(first.without_mine()) == 1
    second, was = repo.catalog(), weakref.ref(first)
    assert second.live[0] is first.live[0]
    gc.disable()  # The app's are out of the collector's reach.
    try:
        del first
        assert was() is None
    finally:
        gc.enable()


def test_folders_past_those_that_the_parse_cache_holds_still_follow_the_disk(repo, monkeypatch):
    monkeypatch.setattr(parse_cache, "_MOST_ROWS", 2)
    files = [f"{layout.SCOPES}/folder{number}/entry.md" for number in range(6)]
    memory = repo.memory()
    for text in ("First.", "First.", "Second."):
        for file in files:
            repo.write(file, text)
        assert [entry.body for entry in memory.catalog().live] == [text] * 6
