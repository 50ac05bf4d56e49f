"""Every finding, cheapest first, so that a screen can show them as they come."""

import marshal
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from importlib.metadata import version
from typing import Any

from memtui.store import git, layout, marks
from memtui.store.catalog import Catalog
from memtui.store.entry import digest
from memtui.store.health import disagreement, moves, upkeep
from memtui.store.health.drift import Drift
from memtui.store.health.findings import DRIFT, Finding, Fix
from memtui.store.health.timeline import UNCOMMITTED, Timeline
from memtui.store.places import Place
from memtui.store.repository import Repository
from memtui.store.store import Store


def findings(
    store: Store, catalog: Catalog, pause: Callable[[], object] = lambda: None
) -> Iterator[Finding]:
    """`pause` is called between small pieces of work."""
    if not catalog.folders:
        return
    yield from disagreement.in_lineage(catalog)
    yield from upkeep.in_entries(store, catalog)
    yield from upkeep.in_files(store, catalog, pause)
    pause()
    repository, timeline = store.repository, Timeline(store.repository)
    state = (
        version("memtui"),
        [(e.file, e.digest) for e in catalog.live],
        _code_state(repository, timeline),
    )
    in_code = _remembered(
        repository, catalog, "drift", state, lambda: _in_code(repository, catalog, timeline, pause)
    )
    reasons = {
        e.digest: found.message for found in in_code if found.kind in DRIFT for e in found.entries
    }
    marks.write(store.repository, reasons)
    yield from in_code
    yield from upkeep.dead_globs(catalog, timeline.tree)
    yield from _remembered(
        repository,
        catalog,
        "meaning",
        state,
        lambda: disagreement.in_meaning(catalog.live, timeline.tree, pause),
    )
    yield from upkeep.in_synced_files(store, timeline.tree)
    yield from upkeep.lost_approvals(store, catalog)


def cause(repository: Repository, finding: Finding) -> list[str]:
    """The commit behind a finding, and its diff of the paths in question."""
    if not finding.commit:
        return []
    paths = [f":(literal){path}" for path in finding.paths[:50]]
    shape = (
        "-M",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--irreversible-delete",
        "--",
        *paths,
    )
    if finding.commit == UNCOMMITTED:
        text = "Not committed yet\n" + git.run(repository, "diff", "HEAD", *shape, check=False)
    else:
        about = ("--no-show-signature", "--format=%h  %as  %s  (%an)", "--diff-merges=first-parent")
        text = git.run(repository, "show", *about, finding.commit, *shape, check=False)
    noise = ("diff --git", "index ", "--- ", "similarity")
    return [line for line in text[:100_000].split("\n") if not line.startswith(noise)][:400]


def _in_code(
    repository: Repository, catalog: Catalog, timeline: Timeline, pause: Callable[[], object]
) -> list[Finding]:
    found: list[Finding] = []
    pause()
    ages = [timeline.baseline(entry) for entry in catalog.live]
    timeline.load(max(ages, default=1))
    with closing(git.Objects(repository)) as objects:
        drifted = (
            list(Drift(repository, timeline, objects).find(catalog.live, pause))
            if timeline.commits
            else []
        )
        found += moves.find(repository, timeline, objects, catalog.live)
    deleted = {
        entry.file for finding in found if finding.kind == "deleted" for entry in finding.entries
    }
    found += [finding for finding in drifted if finding.entries[0].file not in deleted]
    if timeline.is_partial or timeline.is_shallow:
        limit = (
            "a partial clone lacks old files"
            if timeline.is_partial
            else "a shallow clone lacks older history"
        )
        found.append(Finding("cannot tell", f"{limit}, so some moves and drift cannot be seen"))
    return found


def _code_state(repository: Repository, timeline: Timeline) -> object:
    changes = [change for change in timeline.uncommitted if not change[2].startswith(layout.LOG)]
    touched = (repository.locate(new) for _, _, new, _ in changes if new)
    times = [os.lstat(path).st_mtime_ns for path in touched if os.path.lexists(path)]
    refs = git.run(
        repository, "for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"
    )
    return timeline.commits[:1], len(timeline.commits), changes, times, refs


def _remembered(
    repository: Repository,
    catalog: Catalog,
    name: str,
    state: object,
    find: Callable[[], Iterable[Finding]],
) -> list[Finding]:
    """The dear checks are not run again while nothing that they looked at has changed."""
    key = digest(repr(state).encode(errors="replace"))
    path = os.path.join(repository.git_dir, "memtui", f"{name}.cache")
    with suppress(OSError, ValueError, EOFError, TypeError, LookupError), open(path, "rb") as file:
        known, kept = marshal.loads(file.read())
        if known == key:
            return [_unpacked(catalog, packed) for packed in kept]
    found = list(find())
    with suppress(OSError), open(path, "wb") as file:
        file.write(marshal.dumps((key, [*map(_packed, found)])))
    return found


def _packed(finding: Finding) -> tuple[Any, ...]:
    fixes = [
        (action, label, [entry.file for entry in own], [*map(tuple, places)], swap)
        for action, label, own, places, swap in finding.fixes
    ]
    return (
        finding.kind,
        finding.message,
        [entry.file for entry in finding.entries],
        fixes,
        *finding[4:],
    )


def _unpacked(catalog: Catalog, packed: tuple[Any, ...]) -> Finding:
    kind, message, files, fixes, *rest = packed
    entries = catalog.by_file
    return Finding(
        kind,
        message,
        [entries[file] for file in files],
        [
            Fix(action, label, [entries[f] for f in own], [Place(*p) for p in places], swap)
            for action, label, own, places, swap in fixes
        ],
        *rest,
    )
