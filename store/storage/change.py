"""Puts one operation's edits together: what it reads and what it writes are checked."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property, lru_cache
from typing import TypeVar

from memtui.store.entries import borrowed, entry_file, overrides, patterns
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.origin import MINE, STORE, Origin, folders_of, source_at
from memtui.store.errors import NeedsStore, Refusal
from memtui.store.repo import git, layout, pathname
from memtui.store.storage import ended_copies, log_files, pins, scaffold, transaction, undo_stack
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.parse_cache import MAX_FILE_BYTES
from memtui.store.storage.store import Store
from memtui.store.text import dates, json_lines
from memtui.store.text.plain import decode, digest
from memtui.store.text.secrets import Redactor

T = TypeVar("T")


class Change:
    """The edits and log lines of one operation, held in memory until `finish` writes them."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.followers = store.followers
        self.repository = store.repository
        self.now = dates.now()
        self.branch = self.repository.branch()
        self.redactor = Redactor()
        self.entries: list[Entry] = []
        self.notes: list[str] = []
        self.edits: dict[str, tuple[bytes | None, bytes | None]] = {}
        self.events: list[dict[str, str]] = []
        self.my_events: list[dict[str, str]] = []
        """The lines about personal entries, which have a log of their own."""
        self._on_disk: dict[str, bytes | None] = {}
        self._copies: dict[str, list[Entry]] = {}
        self._as_written: dict[str, dict[str, Entry]] = {}
        self._written: dict[str, Entry] = {}
        """What the files that this change writes say, so that the next reader need not parse."""

    def stamp(self, by: str = "") -> dict[str, str]:
        """Return a stamp of this change's time, signed `by` someone or else by the person."""
        return {"by": by or self.store.person, "at": dates.stamp(self.now)}

    def each(self, items: Sequence[T]) -> Iterator[T]:
        """Yield the items, reporting progress after each."""
        for done, item in enumerate(items, 1):
            yield item
            self.store.progress(done, len(items))

    def content(self, name: str) -> bytes | None:
        """Return a file's bytes as this change leaves it so far, or None if there is no file."""
        if name in self.edits:
            return self.edits[name][1]
        if name not in self._on_disk:
            self._on_disk[name] = transaction.current(self.repository, name)
        return self._on_disk[name]

    def shared_version(self, entry: Entry) -> Entry | None:
        """Return the copy that holds this person's shared change to one of the team's entries."""
        if entry.is_mine or entry.status != Status.LIVE or MINE not in self.store.my_origins:
            return None
        if entry.scope not in self._copies:
            own = self.store.entries_in(MINE.live_folder(entry.scope))
            self._copies[entry.scope] = [e for e in own if e.borrowed and e.is_in_force]
        for copy in self._copies[entry.scope]:
            tie = copy.borrowed or {}
            holds = tie["is_own"] and (tie["is_edited"] or not tie["has_ended"])
            if holds and borrowed.stands_in_for(copy, entry):
                return copy
        return None

    def require_unshared(self, entry: Entry) -> None:
        """Refuse to start from the words that this person has changed and shared already."""
        if not ((copy := self.shared_version(entry)) and (tie := copy.borrowed)):
            return
        how = f"use that id, as in `memtui edit {copy.id}`, and share it again"
        if tie["reviewed"] or (tie["retires"] and tie["settled_by"]):
            how = f"it has been merged, so merge {tie['onto']} into this branch first"
        elif tie["retires"]:
            how = f"`memtui dismiss {copy.id}` goes back to this version"
        raise Refusal(f"you have shared a change to {entry.id}, which is {copy.id} here; {how}")

    def data(self, entry: Entry) -> bytes:
        """The entry's bytes, refused unless they are the ones that the caller saw."""
        if entry.in_file:
            raise NeedsStore(f"“{entry.headline}” is in {entry.path}; move it into the store first")
        if self.store.origin_at(entry.folder).is_read_only:
            raise Refusal(overrides.read_only(entry))
        if entry.borrowed and entry.borrowed["reviewed"]:
            raise Refusal(
                f"“{entry.headline}” is the team's now; to change it, merge "
                f"{entry.borrowed['onto']} into this branch first"
            )
        self.require_unshared(entry)
        data = self.content(entry.file)
        if data is None or digest(data) != entry.digest:
            what = "has changed, moved or gone" if data is None else "has changed"
            raise Refusal(f"“{entry.headline}” {what} since it was read; look at it again")
        return data

    def text(self, entry: Entry) -> str:
        if entry.status == Status.WITHHELD:
            raise Refusal(f"{entry.file} cannot be read: {entry.problem}")
        return decode(self.data(entry))

    def put(self, name: str, data: bytes | None) -> None:
        """Set a file's bytes, or remove it with None. New entry text uses `write`."""
        before = self.edits[name][0] if name in self.edits else self.content(name)
        self.edits[name] = (before, data)

    def write(self, folder: str, text: str, *, name: str = "", replace: bool = False) -> Entry:
        """Check and store an entry's text. Without a name, it is named for its headline."""
        if len(text.encode(errors="replace")) > MAX_FILE_BYTES:
            raise Refusal(f"an entry can hold at most {MAX_FILE_BYTES // 1024:,} KB")
        try:
            data = text.encode()
        except UnicodeEncodeError:
            raise Refusal("the text is not valid UTF-8") from None
        entry = entry_file.parse(
            f"{folder}/{name}", decode(data), digest(data), self.store.origin_at(folder)
        )
        if not layout.is_private(folder) and (links := self._without_my_ids(entry)):
            return self.write(folder, entry_file.rewrite(text, links), name=name, replace=replace)
        for pattern in (entry.forbid or {}).values():
            if isinstance(pattern, str):
                patterns.refuse_if_slow(pattern)
        name = name or entry_file.file_name(entry)
        file = f"{folder}/{name}" if replace else self._free(folder, name)
        self.put(file, data)
        if entry.id != entry_file.derived_id(entry.file):
            self._written[file] = entry._replace(file=file)
        return entry._replace(file=file)

    def _without_my_ids(self, entry: Entry) -> dict[str, list[str]]:
        """For a file that git will see, return the links that change once personal ids are out."""
        if entry.is_mine:
            raise Refusal(f"“{entry.headline}” is personal, so it stays out of {layout.MEMORY}/")
        links = {"supersedes": entry.supersedes, "related": entry.related}
        if not any(links.values()) or self.my_ids.isdisjoint(entry.supersedes + entry.related):
            return {}
        return {key: [id for id in ids if id not in self.my_ids] for key, ids in links.items()}

    @cached_property
    def my_ids(self) -> set[str]:
        """The ids that only personal entries and proposals have. Offering one takes it out."""
        store = self.store
        found = [
            e for origin in store.my_origins for _, own in store.walk(origin.root) for e in own
        ]
        found = [e for e in found if not (e.borrowed and e.borrowed["id"] == e.id)]
        for folder in (layout.INBOX, layout.SET_ASIDE, layout.REJECTED):
            found += [proposal for proposal in store.entries_in(folder) if proposal.is_mine]
        folders = folders_of([STORE], {entry.scope for entry in found})
        return {e.id for e in found} - {e.id for own in folders for e in store.entries_in(own)}

    def move(self, entry: Entry, folder: str) -> Entry:
        """Move an entry's file to another folder, and return the entry as it is there.

        The bytes stay the same, so that git merges the move cleanly. The exception is an id that
        was derived from the path, which is written into the file.
        """
        text, data = self.text(entry), self.data(entry)
        self.put(entry.file, None)
        name = pathname.name_of(entry.file)
        known = self._bound_for_archive(entry, folder)
        if not (known or entry_file.states_id(text)):
            return self.write(folder, entry_file.rewrite(text, {"id": entry.id}), name=name)
        file = self._free(folder, name)
        self.put(file, data)
        if known:
            self._written[file] = known._replace(file=file, status=Status.ARCHIVED)
        else:
            self._written[file] = entry_file.read(file, data, self.store.origin_at(folder))
        return self._written[file]

    def _bound_for_archive(self, entry: Entry, folder: str) -> Entry | None:
        """Return the file as it was parsed, if it states its id and this is its scope's archive.

        That move changes only its status, and loading the parsers would be half of the command.
        """
        store, at = self.store, entry.folder
        if (at, folder) != tuple(store.origin_at(at).folders_of(entry.scope)):
            return None
        if at not in self._as_written:
            self._as_written[at] = {e.file: e for e in store.as_written(at, store.listing(at)[0])}
        known = self._as_written[at].get(entry.file)
        if not known or known.digest != entry.digest:
            return None
        return None if known.id == entry_file.derived_id(known.file) else known

    def log(self, type: str, summary: str, mine: bool = False, /, **about: str) -> None:
        """Add a line to the log. `about` holds any other keys of an `Event`."""
        event = {
            "date": self.now.date().isoformat(),
            "type": type,
            "summary": summary,
            **about,
            "by": about.get("by") or self.store.person,
            # Readers drop identical lines, so doing a thing twice must not write the same one.
            "at": self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        }
        self.log_as_it_was(event, mine=mine)

    def log_as_it_was(self, event: dict[str, str], *, mine: bool = False) -> None:
        """Add a line to the log with the date and author that it already has."""
        events = self.my_events if mine else self.events
        events.append({key: value for key, value in event.items() if value})

    def entries_in(self, folder: str) -> list[Entry]:
        """A folder's entries as this change leaves them so far."""
        if folder.startswith(layout.SOURCES) and pins.file_of(source_at(folder)) in self.edits:
            found = self.store.as_written(folder, self.store.listing(folder)[0])
        else:
            found = self.store.entries_in(folder)
        return [entry for entry in found if entry.file not in self.edits] + [
            self._entry_of(name, after)
            for name, (_, after) in self.edits.items()
            if after is not None and pathname.parent(name) == folder and layout.is_entry_name(name)
        ]

    def _entry_of(self, name: str, data: bytes) -> Entry:
        if (known := self._written.get(name)) and known.digest == digest(data):
            return known
        return _parsed(name, data, self.store.origin_at(pathname.parent(name)))

    def catalog(self, only: Iterable[str] | None = None) -> Catalog:
        """The store as this change leaves it so far: whole, or `only` some folders and its own."""
        store = self.store
        on_disk = Catalog.read(store) if only is None else Catalog({}).refreshed(store, only)
        return Catalog(
            on_disk.folders
            | {folder: self.entries_in(folder) for folder in self.folders() - {layout.DOCUMENTS}},
            [*dict.fromkeys([*self.store.origins, *self._repinned()])],
            on_disk,
        )

    def folders(self) -> set[str]:
        """Return the folders in which this change touches an entry or a proposal."""
        is_beside = any(
            not (name.startswith(layout.MEMORY) or layout.is_private(name)) for name in self.edits
        )
        sections = {layout.DOCUMENTS} if is_beside or layout.SECTIONS in self.edits else set()
        repinned = {f for source in self._repinned() for f, _ in self.store.walk(source.root)}
        return (
            sections
            | repinned
            | {
                pathname.parent(name)
                for name in self.edits
                if name.startswith((*self.store.roots, *layout.PROPOSAL_FOLDERS))
                and layout.is_entry_name(name)
            }
        )

    def _repinned(self) -> list[Origin]:
        """Return the sources whose pin this change writes or removes."""
        named = (name for name in self.edits if name.endswith(f"/{layout.PIN}"))
        return [source_at(name) for name in named if name.startswith(layout.SOURCES)]

    def finish(self, summary: str, *, undoable: bool = True, keeps_folders: bool = True) -> Outcome:
        """Write everything to disk. If `undoable`, run the followers and record an undo step."""
        self.edits = {name: pair for name, pair in self.edits.items() if pair[0] != pair[1]}
        undoable = undoable and bool(self.edits or self.events or self.my_events)
        if undoable:
            for follow in self.followers:
                follow(self)
            self.edits = {name: pair for name, pair in self.edits.items() if pair[0] != pair[1]}
        appends = self.logged()
        written = (*self.edits, *appends)
        is_first = any(name.startswith(layout.MEMORY) for name in written) and (
            transaction.current(self.repository, layout.CONFIG) is None
        )
        used = [] if all(map(layout.is_private, written)) else ended_copies.in_use(self.store)
        if undoable:
            self.keep(self.emptied() if keeps_folders else [])
            step = undo_stack.Step(summary, self.branch, dict(self.edits), appends, is_first)
            for name, data in undo_stack.recording(self.repository, step).items():
                self.put(name, data)
        if is_first and self.content(scaffold.SHARED) is None:
            self._scaffold()
        if self.edits or appends:
            transaction.apply(self.repository, transaction.Plan(self.edits, appends))
            self.store.remember(e for file, e in self._written.items() if file in self.edits)
        self.notes += ended_copies.notes(self.store, [c for c in used if c.file not in self.edits])
        notes = [note for note in (self.redactor.report(), *self.notes) if note]
        return Outcome(summary, self.entries, notes, self.folders(), undoable)

    def logged(self) -> dict[str, str]:
        """Return this change's log lines, under the name of the file that takes them."""
        logged = {self._log_file: json_lines.write(self.events)} if self.events else {}
        return logged | (
            {layout.MY_LOG: json_lines.write(self.my_events)} if self.my_events else {}
        )

    @cached_property
    def _log_file(self) -> str:
        if (name := log_files.open_file(self.repository, self.now)) not in self.edits:
            return name
        log_files.close(self.repository)  # Rewriting a file would lose what is appended to it.
        return log_files.open_file(self.repository, self.now)

    def emptied(self) -> list[str]:
        """The tracked folders that this change leaves without a file."""
        gone = {name for name, (_, after) in self.edits.items() if after is None}
        filled = {up for name in self.edits.keys() - gone for up in pathname.ancestors(name)}
        root = self.repository.root
        return [
            folder
            for folder in sorted({pathname.parent(name) for name in gone} - filled)
            if folder.startswith(layout.MEMORY)
            and folder != layout.LOG
            and all(
                os.path.relpath(os.path.join(at, name), root).replace(os.sep, "/") in gone
                for at, _, names in os.walk(self.repository.locate(folder))
                for name in names
            )
        ]

    def keep(self, folders: list[str]) -> None:
        """Put a `.keep` file in each folder, so that it stays in git.

        Git takes a vanished folder for a renamed one, and moves other branches' new files.
        """
        for folder in folders:
            if not folder.startswith(layout.SOURCES):
                self.put(f"{folder}/{layout.KEEP}", b"")

    def _free(self, folder: str, name: str) -> str:
        """Return an unused path for this name in the folder, adding a number if it is taken."""
        file, number = f"{folder}/{name}", 1
        while self.content(file) is not None:
            number += 1
            file = f"{folder}/{name[:-3]}-{number}.md"
        return file

    def _scaffold(self) -> None:
        for name, text in scaffold.FILES.items():
            if self.content(name) is None:
                self.put(name, text.encode())
        if git.is_ignored(self.repository, f"{layout.MEMORY}/"):
            self.notes.append(
                "Git ignores .memory/ here, so nobody else will get it; "
                "add the line !/.memory/ to .gitignore."
            )


@lru_cache(maxsize=4096)
def _parsed(name: str, data: bytes, origin: Origin) -> Entry:
    return entry_file.read(name, data, origin)


@contextmanager
def changing(store: Store, *, writes: bool = True) -> Iterator[Change]:
    """Yield a new `Change`, holding the lock if it `writes`. Nothing is written until `finish`."""
    store.check()
    with transaction.locked(store.repository) if writes else nullcontext():
        yield Change(store)
