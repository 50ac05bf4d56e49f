"""Runs every health check, cheapest first, so that a screen can show findings as they come."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import GitError, explain
from memtui.store.health import (
    conflicts,
    decided,
    for_milestones,
    housekeeping,
    in_documents,
    in_team,
)
from memtui.store.health.code import moves
from memtui.store.health.code.drift import Drift
from memtui.store.health.code.file_history import FileHistory
from memtui.store.health.drafting import advice
from memtui.store.health.finding import DRIFT, Finding, FindingKind, Fix, FixAction
from memtui.store.repo import diffs, git, layout
from memtui.store.repo.diffs import Changed
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache, drift_notes
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.text.plain import digest


def findings(
    store: Store,
    catalog: Catalog,
    pause: Callable[[], object] = lambda: None,
    *,
    history: Callable[[], FileHistory] | None = None,
    with_drafts: bool = True,
) -> Iterator[Finding]:
    """Yield every finding about the store.

    `pause` is called between small pieces of work. `history` waits for one that has been begun.
    """
    if os.path.isdir(store.repository.locate(layout.SOURCES)):
        from memtui.store.health import in_sources

        yield from in_sources.findings(store, catalog)
    if not catalog.folders:
        return
    # A source's own repository looks after the rest.
    whole, catalog = catalog, catalog.without_sources()
    for check in (
        conflicts.in_lineage(whole),
        housekeeping.in_entries(store, catalog),
        housekeeping.in_files(store, catalog, pause),
        in_documents.in_sections(store, catalog),
        advice.outdated(whole),
        for_milestones.dead_pointers(catalog),
        in_team.unowned(store, catalog),
    ):
        pause()
        yield from check
    try:
        pause()
        yield from for_milestones.findings(store, catalog)
        pause()
        files = history() if history else FileHistory(store.repository)
        yield from _from_git(store, catalog, files, pause)
        yield from in_team.unmerged(store, catalog)
        yield from in_team.overtaken(store, catalog)
        yield from in_team.set_aside(store, catalog)
        if with_drafts:
            yield from advice.to_accept(store.repository, whole, pause)
    except GitError as error:
        yield Finding(FindingKind.CANNOT_TELL, f"moves and drift cannot be seen: {explain(error)}")


def drift_in(store: Store, catalog: Catalog) -> Iterator[Finding]:
    """Yield just the findings of the kind `drift`."""
    history = FileHistory(store.repository)
    found = _from_git(store, catalog.without_sources(), history, lambda: None, only_code=True)
    return (finding for finding in found if finding.kind == FindingKind.DRIFT)


def _from_git(
    store: Store,
    catalog: Catalog,
    history: FileHistory,
    pause: Callable[[], object],
    *,
    only_code: bool = False,
) -> Iterator[Finding]:
    # What is for every repository says nothing about this one's code.
    here = {f: own for f, own in catalog.folders.items() if not os.path.isabs(f)}
    if len(here) < len(catalog.folders):
        catalog = Catalog(here, catalog.origins, catalog)
    sections = _instructions(catalog)
    repository = store.repository
    history.documents = sorted({section.path for section in sections})
    entries = [*catalog.each_folder(_live_digest), _live_digest(sections)]
    confirmed = decided.read(store).drift if sections else []
    state = digest(
        repr((entries, confirmed, _code_state(repository, history))).encode(errors="replace")
    )
    remembered = partial(_remembered, repository, catalog, state)
    in_code = remembered(
        "drift", lambda: _in_code(repository, catalog, history, set(confirmed), pause)
    )
    in_code += in_documents.outdated_copies(store, catalog)
    drifted = (found for found in in_code if found.kind in DRIFT)
    drift_notes.write(
        repository,
        {
            e.digest: (found.message, found.kind == FindingKind.MOVED)
            for found in drifted
            for e in found.entries
        },
    )
    yield from in_code
    if only_code:
        return
    pause()
    yield from housekeeping.dead_globs(catalog, history.tree)
    yield from in_documents.dead_globs(store, catalog, history.whole_tree)
    pause()
    # Its branch's review judges a copy, and a drafted rule is meant to repeat its source.
    own = [entry for entry in catalog.live if not (entry.borrowed or entry.drafted_words)]
    yield from remembered(
        "disagreements",
        lambda: conflicts.unsettled(store, conflicts.in_meaning(own, history.tree, pause)),
    )
    yield from remembered("fragments", lambda: in_documents.in_pieces(store, catalog, history.tree))
    yield from housekeeping.in_synced_files(store, history.whole_tree)
    yield from housekeeping.lost_approvals(store, catalog)


def cause(repository: Repository, finding: Finding) -> list[str]:
    """Return lines that show the commit behind a finding, and its diff of the finding's paths."""
    if not finding.commit:
        return []
    shape = ("-p", "-M", "--irreversible-delete", "--", *git.literal(finding.paths[:50]))
    if finding.is_committed:
        only = ("--no-walk", "--sparse", "--diff-merges=first-parent", finding.commit)
        commits = diffs.by_commit(
            repository, "--abbrev", *only, *shape, header="%h  %as  %s  (%an)"
        )
    else:
        commits = {"Not committed yet": diffs.between(repository, "HEAD", *shape)}
    lines = []
    for header, changes in commits.items():
        lines.append(header)
        for change in changes:
            path = f"{change.old} → {change.new}" if change.how == Changed.MOVED else change.path
            lines += [f"{change.how.name.lower()} {path}", *change.lines()]
    return lines[:400]


def _in_code(
    repository: Repository,
    catalog: Catalog,
    history: FileHistory,
    confirmed: set[str],
    pause: Callable[[], object],
) -> list[Finding]:
    pause()
    watched = [*catalog.live, *_instructions(catalog)]
    ages = set()
    for entry in watched:
        pause()
        ages.add(history.baseline(entry))
    history.load(max(ages, default=1))
    drifted: list[Finding] = []
    with closing(git.Objects(repository)) as objects, closing(history.ignored):
        if history.commits:
            drifted += Drift(repository, history, objects, confirmed).find(watched, pause)
        found = list(moves.find(repository, history, objects, catalog.live))
    deleted = {
        e.file for finding in found if finding.kind == FindingKind.DELETED for e in finding.entries
    }
    found += [finding for finding in drifted if finding.entries[0].file not in deleted]
    if history.is_partial or history.is_shallow:
        limit = "a shallow clone lacks older history"
        if history.is_partial:
            limit = "this clone lacks some old files"
        found.append(
            Finding(FindingKind.CANNOT_TELL, f"{limit}, so some moves and drift cannot be seen")
        )
    return found


def _instructions(catalog: Catalog) -> list[Entry]:
    """Return the sections that agents are sent. A decision record may well speak of what was."""
    return [section for section in catalog.sections if not section.is_on_request]


def _live_digest(entries: Sequence[Entry]) -> str:
    live = [(entry.file, entry.digest) for entry in entries if entry.status == Status.LIVE]
    return digest(repr(live).encode(errors="replace"))


def _code_state(repository: Repository, history: FileHistory) -> object:
    changes = [change for change in history.uncommitted if not change.new.startswith(layout.LOG)]
    touched = (repository.locate(change.new) for change in changes if change.new)
    times = [os.lstat(path).st_mtime_ns for path in touched if os.path.lexists(path)]
    refs = git.run(
        repository, "for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"
    )
    return history.commits[:1], len(history.commits), changes, times, refs


def _remembered(
    repository: Repository,
    catalog: Catalog,
    state: str,
    name: str,
    find: Callable[[], Iterable[Finding]],
) -> list[Finding]:
    """Return the cached findings if `state` is unchanged; otherwise call `find` and cache them."""
    kept = cache.read(repository, name, state)
    if kept is not None:
        with tolerating(ValueError, TypeError, LookupError):
            return [_unpacked(catalog, packed) for packed in kept]
    found = list(find())
    cache.write(repository, name, [*map(_packed, found)], state)
    return found


def _packed(finding: Finding) -> tuple[Any, ...]:
    fixes = [
        (str(action), label, [entry.file for entry in own], [*map(tuple, places)], moved)
        for action, label, own, places, moved, *_ in finding.fixes
    ]
    files = [entry.file for entry in finding.entries]
    return str(finding.kind), finding.message, files, fixes, *finding[4:]


def _unpacked(catalog: Catalog, packed: tuple[Any, ...]) -> Finding:
    kind, message, files, packed_fixes, *rest = packed
    entries = catalog.by_file
    fixes = [
        Fix(
            FixAction(action),
            label,
            [entries[file] for file in own],
            [Place(*p) for p in places],
            moved,
        )
        for action, label, own, places, moved in packed_fixes
    ]
    return Finding(FindingKind(kind), message, [entries[file] for file in files], fixes, *rest)
