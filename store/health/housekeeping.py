"""Finds what is unreadable, leaks a secret, is stale, over budget, unused, unsynced or lost."""

import functools
import os
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from memtui.store.curation import rotation
from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry, day
from memtui.store.entries.kinds import Action, Status
from memtui.store.errors import GitError, Refusal
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction, confirm_or_archive
from memtui.store.repo import diffs, git, layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.storage import cache, usage
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.parse_cache import MAX_FILE_BYTES
from memtui.store.storage.store import Store
from memtui.store.text.plain import count, decode, digest, fold, read_bytes, today

if TYPE_CHECKING:
    from memtui.store.text.secrets import Secret

UNUSED_DAYS = 90
IF_PUSHED = "If it was ever pushed, change the secret: git history keeps it."
KEEP_SECRET = "keep it, as it is no secret"


def in_files(store: Store, catalog: Catalog, pause: Callable[[], object]) -> Iterator[Finding]:
    """Yield findings for files in conflict or unreadable, or with a secret or a misspelt key.

    A file without a secret is read only once: its digest and its misspelt keys are cached.
    """
    was_scanned = cache.read(store.repository, "scanned") or {}
    scanned = {}
    unmerged: list[str] = []
    with tolerating(GitError):
        unmerged = git.unmerged(store.repository, layout.SCOPES, layout.SHARED, layout.DECLINED)
    entries = [*catalog.entries, *catalog.entries_in(layout.SHARED)]
    entries += [e for e in catalog.entries_in(layout.DECLINED) if e.problem or e.file in unmerged]
    yield from _merge_conflicts([entry for entry in entries if entry.file in unmerged])
    for entry in entries:
        pause()
        if entry.file in unmerged:
            continue
        if entry.problem:
            fix = Fix(FixAction.EDIT, "mend it", [entry])
            yield Finding(FindingKind.UNREADABLE, f"{entry.file}: {entry.problem}", [entry], [fix])
            continue
        if entry.digest in was_scanned:
            scanned[entry.digest] = was_scanned[entry.digest]
        else:
            with tolerating(OSError, Refusal):
                data = read_bytes(store.repository.locate(entry.file), MAX_FILE_BYTES)
                text = decode(data)
                if found := secret_in(entry, text):
                    yield found
                else:
                    # Not the entry's digest: the file may have changed since.
                    scanned[digest(data)] = _misspellings_in(text)
        if entry.status != Status.ARCHIVED:
            for key, meant in scanned.get(entry.digest, ()):
                yield _misspelt(entry, key, meant)
    if scanned != was_scanned:
        cache.write(store.repository, "scanned", scanned)


def _merge_conflicts(unmerged: list[Entry]) -> Iterator[Finding]:
    """Yield a finding for each entry. If the sides moved it apart, it has two files of one name."""
    by_name: dict[str, list[Entry]] = {}
    for entry in unmerged:
        by_name.setdefault(pathname.name_of(entry.file), []).append(entry)
    for own in by_name.values():
        files = [entry.file for entry in own]
        message = f"{files[0]}: both sides changed it. Keep one side's lines"
        if files[1:]:
            message = (
                f"one side put it in {files[0]}, and the other in {files[1]}. "
                "Delete one file, keep the other with its own side's lines"
            )
        fixes = [] if files[1:] else [Fix(FixAction.EDIT, "mend it", own)]
        way_out = f", then run `git add {layout.MEMORY}`"
        yield Finding(FindingKind.MERGE_CONFLICT, message + way_out, (), fixes, paths=files)


def _misspellings_in(text: str) -> tuple[tuple[str, str], ...]:
    from memtui.store.health import unknown_keys  # A repeated check needs no parser.

    return tuple(unknown_keys.in_text(text))  # Most are empty, and empty tuples take no room.


def _misspelt(entry: Entry, key: str, meant: str) -> Finding:
    message = f"did you mean `{meant}`? The key `{key}` has no effect"
    return Finding(
        FindingKind.UNKNOWN_KEY,
        message,
        [entry],
        [Fix(FixAction.CORRECT_KEYS, "correct it", [entry])],
    )


def secret_in(entry: Entry, text: str) -> Finding | None:
    from memtui.store.entries import kept_secrets  # A repeated check needs no parser.

    if not (secrets := kept_secrets.unkept(text)):
        return None
    # The entry's own words would print the secret.
    hidden = entry._replace(title="", headline=pathname.name_of(entry.file), body="", why="")
    fixes = [
        Fix(FixAction.REDACT, "redact it", [entry]),
        Fix(FixAction.KEEP_SECRET, KEEP_SECRET, [entry]),
    ]
    found = Finding(FindingKind.SECRET, holding(secrets), [hidden], fixes, [IF_PUSHED])
    return found._replace(paths=[entry.file], line=secrets[0].line)


def holding(secrets: Sequence["Secret"]) -> str:
    """Return a finding's message, with the kinds that say more than "secret"."""
    kinds = ", ".join(dict.fromkeys(s.kind for s in secrets if s.kind != "secret"))
    return f"it holds a secret: {kinds}" if kinds else "it holds a secret"


def in_entries(store: Store, catalog: Catalog) -> Iterator[Finding]:
    """Yield findings for stale entries, scopes over their fact budget, and unused entries."""
    now = today()
    for entry in catalog.live:
        if entry.is_stale(now):
            message = f"due for review since {entry.stale_after}"
            yield Finding(FindingKind.STALE, message, [entry], confirm_or_archive([entry]))
    for scope, over in rotation.overflows(store, catalog).items():
        place = Place(scope)
        message = f"{place} holds {over.held} facts and lessons, for a budget of {over.budget}"
        fix = Fix(FixAction.ROTATE, "rotate", over.picked, [place])
        yield Finding(FindingKind.OVER_BUDGET, message, over.picked, [fix])
    yield from _unused(store, catalog)


def _unused(store: Store, catalog: Catalog) -> Iterator[Finding]:
    last_used = {id: use.last for id, use in usage.uses(store.repository).items()}
    long_ago = time.time() - UNUSED_DAYS * 86400
    # Only a clone whose agents were at work all that time can tell.
    if "" not in last_used or not last_used[""] < long_ago < max(last_used.values()):
        return
    since = time.strftime("%Y-%m-%d", time.gmtime(long_ago))
    scopes: dict[str, list[Entry]] = {}
    for entry in catalog.live:
        is_idle = day(entry.verified) < since and last_used.get(entry.id, 0) < long_ago
        if is_idle and not (entry.forbid or entry.is_everywhere):
            scopes.setdefault(entry.scope, []).append(entry)
    for scope, own in scopes.items():
        which = f"{count(len(own), 'entry')} of {Place(scope)}"
        message = f"no agent here has needed {which} in {UNUSED_DAYS} days"
        yield Finding(FindingKind.UNUSED, message, own, confirm_or_archive(own))


def dead_globs(catalog: Catalog, tree: Tree) -> Iterator[Finding]:
    reaches_any = functools.cache(tree.reaches_any)
    for entry in catalog.live:
        # A drafted rule may guard files that git ignores.
        if not entry.match or entry.place.anchors() or entry.drafted_words:
            continue
        if tree.has(RepoPath(entry.scope, True)) and not reaches_any(entry.place):
            message = f"{', '.join(entry.match)} matches no file in {Place(entry.scope)}"
            fixes = [
                Fix(FixAction.EDIT, "edit the globs", [entry]),
                Fix(FixAction.ARCHIVE, "archive", [entry]),
            ]
            yield Finding(FindingKind.NO_FILES, message, [entry], fixes)


def in_synced_files(store: Store, tree: Tree) -> Iterator[Finding]:
    if not store.sync_targets:
        return
    from memtui.store.sync import syncing

    plan = syncing.run(store, tree, apply=False)
    paths = sorted({*plan.files, *plan.hand_edited})
    parts, fixes = [], []
    if paths:
        parts.append(f"{count(len(paths), 'synced file')} out of step with the store")
        fixes.append(Fix(FixAction.SYNC, "sync"))
    if plan.problems:
        more = f" (and {len(plan.problems) - 1} more)" if len(plan.problems) > 1 else ""
        parts.append(f"cannot sync {plan.problems[0]}{more}")
    if parts:
        evidence = [*paths[:20], *plan.problems[1:]]
        yield Finding(FindingKind.OUT_OF_SYNC, "; ".join(parts), (), fixes, evidence, paths=paths)


def lost_approvals(store: Store, catalog: Catalog) -> Iterator[Finding]:
    """Yield a finding for approved entries that are in no commit or work tree any more."""
    pending = {proposal.id for proposal in catalog.inbox}
    absent = [
        copy
        for copy in catalog.entries_in(layout.APPROVED)
        if copy.action == Action.ADD
        and not (copy.problem or copy.is_mine)
        and copy.id not in catalog.by_id
        and copy.id not in pending
    ]
    if not absent:
        return
    repository = store.repository
    commits = diffs.by_commit(repository, "--all", "--no-renames", "--", layout.SCOPES)
    names = {change.name for changes in commits.values() for change in changes}
    for root in repository.work_trees():
        names.update(name for _, _, files in os.walk(f"{root}/{layout.SCOPES}") for name in files)
    # An approval's file is named for its id, whatever words come before it or number after it.
    kept = {word for name in names for word in name.removesuffix(".md").split("-")}
    absent = [copy for copy in absent if not kept.issuperset(copy.id.split("-"))]
    if lost := _in_no_document(store, catalog, absent):
        message = f"{count(len(lost), 'approval')} on no branch any more"
        fixes = [
            Fix(FixAction.REFILE, "back to the Inbox", lost),
            Fix(FixAction.FORGET, "let them go", lost),
        ]
        yield Finding(FindingKind.LOST, message, lost, fixes)


def _in_no_document(store: Store, catalog: Catalog, approvals: list[Entry]) -> list[Entry]:
    """Leave out those that went into a section, where they have only their words to be known by."""
    said = "\0".join(
        fold(e.body) for e in (*catalog.sections, *catalog.live) if e.in_file or e.borrowed
    )
    left = [copy for copy in approvals if _words(copy) not in said]
    if not (left and catalog.sections_of):
        return left
    paths = git.literal(sorted(catalog.sections_of))
    log = ("log", "--all", "--full-history", "-p", "-U0", "--format=", "--output-indicator-new= ")
    added = fold(git.run(store.repository, *log, "--", *paths))
    return [copy for copy in left if _words(copy) not in added]


def _words(approval: Entry) -> str:
    """Return its text below an opening heading, for which the section's own may stand."""
    first, _, rest = approval.body.partition("\n")
    return fold(rest if rest and first.startswith("#") else approval.body)
