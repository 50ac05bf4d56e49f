"""Housekeeping: what is unreadable, leaks, has expired, overflows, lies unused or was lost."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from memtui.store import budgets, git, layout, sync, usage
from memtui.store.catalog import Catalog
from memtui.store.entry import Entry, day
from memtui.store.errors import Refusal
from memtui.store.health.findings import Finding, Fix
from memtui.store.index import MAX_FILE_BYTES
from memtui.store.places import Place
from memtui.store.redact import Redactor
from memtui.store.repository import Target
from memtui.store.store import Store, today
from memtui.store.text import count, decode, read_bytes
from memtui.store.tree import Tree

UNUSED_DAYS = 90


def in_files(store: Store, catalog: Catalog, pause: Callable[[], object]) -> Iterator[Finding]:
    for entry in (*catalog.entries, *catalog.entries_in(layout.SHARED)):
        pause()
        if entry.problem:
            yield Finding(
                "unreadable",
                f"{entry.file}: {entry.problem}",
                [entry],
                [Fix("edit", "mend it", [entry])],
            )
            continue
        redactor = Redactor()
        with suppress(OSError, Refusal):
            redactor.text(decode(read_bytes(store.repository.locate(entry.file), MAX_FILE_BYTES)))
        if redactor.removed:
            note = "If it was ever pushed, change the secret: git history keeps it."
            message = f"it holds a secret: {', '.join(dict.fromkeys(redactor.removed))}"
            # The entry's own words would print the secret.
            hidden = entry._replace(title="", headline=layout.name_of(entry.file), body="", why="")
            yield Finding(
                "secret", message, [hidden], [Fix("redact", "redact it", [entry])], [note]
            )


def in_entries(store: Store, catalog: Catalog) -> Iterator[Finding]:
    now = today()
    for entry in catalog.live:
        if entry.is_stale(now):
            fixes = [Fix("confirm", "still true", [entry]), Fix("archive", "archive", [entry])]
            yield Finding("stale", f"due for review since {entry.stale_after}", [entry], fixes)
    for scope, over in budgets.overflows(store, catalog).items():
        message = (
            f"{Place(scope)} holds {over.held} facts and lessons, for a budget of {over.budget}"
        )
        yield Finding(
            "over budget",
            message,
            over.picked,
            [Fix("rotate", "rotate", over.picked, [Place(scope)])],
        )
    uses, long_ago = usage.uses(store.repository), time.time() - UNUSED_DAYS * 86400
    # Only a clone whose agents were at work all that time can tell.
    if uses and uses.get("", usage.Use(0, time.time())).last < long_ago < max(
        use.last for use in uses.values()
    ):
        since = time.strftime("%Y-%m-%d", time.gmtime(long_ago))
        unused = [
            e
            for e in catalog.live
            if day(e.verified) < since
            and not e.forbid
            and uses.get(e.id, usage.Use(0, 0)).last < long_ago
        ]
        scopes: dict[str, list[Entry]] = {}
        for entry in unused:
            scopes.setdefault(entry.scope, []).append(entry)
        for scope, own in scopes.items():
            message = (
                f"no agent here has needed {count(len(own), 'entry')} of {Place(scope)} "
                f"in {UNUSED_DAYS} days"
            )
            yield Finding(
                "unused",
                message,
                own,
                [Fix("confirm", "still true", own), Fix("archive", "archive", own)],
            )


def dead_globs(catalog: Catalog, tree: Tree) -> Iterator[Finding]:
    reaches_any = cache(tree.reaches_any)
    for entry in catalog.live:
        place = entry.place
        if (
            entry.match
            and not place.anchors()
            and tree.has(Target(entry.scope, True))
            and not reaches_any(place)
        ):
            fixes = [Fix("edit", "edit the globs", [entry]), Fix("archive", "archive", [entry])]
            yield Finding(
                "no files",
                f"{', '.join(entry.match)} matches no file in {Place(entry.scope)}",
                [entry],
                fixes,
            )


def in_synced_files(store: Store, tree: Tree) -> Iterator[Finding]:
    if store.sync_targets:
        plan = sync.run(store, tree, apply=False)
        paths = sorted({*plan.files, *plan.hand_edited})
        if paths or plan.problems:
            parts = [f"{count(len(paths), 'synced file')} out of step with the store"] * bool(paths)
            if plan.problems:
                more = len(plan.problems) - 1
                parts.append(f"cannot sync {plan.problems[0]}" + f" (and {more} more)" * bool(more))
            yield Finding(
                "out of sync",
                "; ".join(parts),
                (),
                [Fix("sync", "sync")] * bool(paths),
                [*paths[:20], *plan.problems[1:]],
                paths=paths,
            )


def lost_approvals(store: Store, catalog: Catalog) -> Iterator[Finding]:
    pending = {proposal.id for proposal in catalog.inbox}
    absent = [
        copy
        for copy in catalog.entries_in(layout.APPROVED)
        if copy.action == "add"
        and not copy.problem
        and copy.id not in catalog.by_id
        and copy.id not in pending
    ]
    if not absent:
        return
    repository = store.repository
    names = git.run(
        repository, "log", "--all", "--format=", "--name-only", "--", layout.SCOPES, check=False
    )
    for root in repository.work_trees():
        names += " ".join(
            name for _, _, files in os.walk(f"{root}/{layout.SCOPES}") for name in files
        )
    kept = {name[-8:] for name in names.split(".md")}
    if lost := [copy for copy in absent if copy.id not in kept]:
        message = f"{count(len(lost), 'approval')} on no branch any more"
        fixes = [Fix("refile", "back to the Inbox", lost), Fix("forget", "let them go", lost)]
        yield Finding("lost", message, lost, fixes)
