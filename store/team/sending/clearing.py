"""Takes what has been pushed out of the work tree, and keeps it as the person's own meanwhile."""

import json
import os
from collections.abc import Sequence

from memtui.store.curation import proposals
from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import called
from memtui.store.errors import GitError
from memtui.store.formats import audience
from memtui.store.repo import git, layout, pathname
from memtui.store.storage import log_files, scaffold, transaction
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.team import borrowing
from memtui.store.team.sending.outgoing import Comparison, Subject
from memtui.store.team.sending.share_plan import SharePlan
from memtui.store.team.sending.snapshots import AtCommit, OnDisk, Overlaid

PUSHED = f"{layout.PRIVATE}/pushed"
"""Lists each commit that this clone has tried to push, so that it knows its own branches."""
SHARES = f"{layout.PRIVATE}/shares"
"""Holds the last share of each id."""


def seen(store: Store, subject: Subject, entry: Entry) -> object:
    """Return a value that changes whenever what the work tree has of the subject does."""
    comparison, here = Comparison(store, subject), OnDisk(store.repository, subject.files)
    own = None if entry.in_file else transaction.current(store.repository, entry.file)
    sections = [e.digest for e in comparison.all(here, subject.documents) if e.in_file]
    return own, comparison.stored(here), sections


def clear(store: Store, plan: SharePlan, commit: str) -> Outcome:
    """Put the subject back as HEAD has it, in one step that can be undone."""
    repository, subject, entry = store.repository, plan.subject, plan.entry
    branch = f"{plan.base.remote}/{plan.branch}"
    onto = f"{plan.base.remote}/{plan.base.branch}"
    loan = borrowing.Loan(branch, onto, plan.base.commit, is_own=True)
    summary = f"Shared {called([entry])} as {branch}"
    with changing(store) as change:
        if seen(store, subject, entry) != plan.seen:
            change.notes.append("It has changed here meanwhile, so it stays; share it again.")
            return change.finish(summary)
        head, here = (
            AtCommit(repository, git.head(repository)),
            OnDisk(store.repository, subject.files),
        )
        comparison = Comparison(store, subject)
        if entry.is_proposal and entry.folder != layout.DECLINED and entry.file not in head.stored:
            proposals.set_aside(change, entry, f"shared as {branch}")
            change.notes.append("It is set aside here, and reaches no agent until it is approved.")
        elif entry.is_mine:
            _tie(change, plan, loan)
        elif files := comparison.carried([here], head, here):
            files = {path: _spaced_as(head.data(path), data) for path, data in files.items()}
            for path, data in files.items():
                change.put(path, data)
            now, then = (comparison.all(side, files) for side in (here, Overlaid(here, files)))
            _resync(change, head, now, then)
            _borrow(change, loan, now, then, subject)
        if not entry.is_mine:
            _clear_store(change, comparison, head)
        for path in plan.set_up:
            change.put(scaffold.SHARED, b"")
            if change.content(path) == scaffold.FILES[path].encode():
                change.put(path, None)
        if change.edits:
            record = json.dumps([commit, plan.base.commit, subject]).encode()
            for id in subject.ids:
                change.put(f"{SHARES}/{id}", record)
            change.notes.append(
                f"Undo only brings it back here. To withdraw it: "
                f"git push {plan.base.remote} --delete {plan.branch}"
            )
        log_files.close(repository)  # Undo needs the log's files as this leaves them.
        states = _states(change, [path for path in change.edits if not layout.is_private(path)])
        change.followers = ()  # Every block is in step already.
        outcome = change.finish(summary, keeps_folders=False)
        for folder in {pathname.parent(p) for p, (_, new) in change.edits.items() if new is None}:
            if folder.startswith(layout.MEMORY):
                with tolerating(OSError):
                    os.removedirs(repository.locate(folder))
        _unstage(change, states, outcome.notes)
        return outcome


def _spaced_as(committed: bytes | None, data: bytes | None) -> bytes | None:
    """Return HEAD's file if only blank lines tell the two apart, which would stop the next pull."""
    if not (committed and data):
        return data
    if b"\r\n" in data and b"\r\n" not in committed:  # Git may change line ends on checkout.
        committed = committed.replace(b"\n", b"\r\n")
    ours, theirs = ([*filter(bytes.strip, own.splitlines())] for own in (data, committed))
    return committed if ours == theirs else data


def _tie(change: Change, plan: SharePlan, loan: borrowing.Loan) -> None:
    """Tie a personal entry to its branch. One that is for every repository stays as it is."""
    entry = plan.entry
    if entry.borrowed:
        borrowing.renew(change, loan, entry, _version_pushed(change, plan))
    elif not entry.is_everywhere:
        data = change.data(entry)
        change.put(entry.file, None)
        own = entry._replace(id=plan.subject.id)
        change.entries.append(borrowing.borrow(change, loan, own, data))


def _version_pushed(change: Change, plan: SharePlan) -> str:
    """Return the version that the branch now has of a copy's entry."""
    tie = plan.entry.borrowed or {}
    files = {path: after for path, (_, after) in plan.edits.items()}
    pushed = Overlaid(AtCommit(change.repository, None), files)
    entries = Comparison(change.store, plan.subject).all(pushed, files)
    live = (e.version for e in entries if e.id == tie["id"] and e.status == Status.LIVE)
    return next(live, str(tie["version"]))


def _borrow(
    change: Change,
    loan: borrowing.Loan,
    now: Sequence[Entry],
    then: Sequence[Entry],
    subject: Subject,
) -> None:
    """Keep the entries as they are `now`, in place of those that the work tree goes back to."""
    new, old = ([e for e in side if e.status == Status.LIVE] for side in (now, then))
    same = {*map(_said, new)} & {*map(_said, old)}
    new, old = ([entry for entry in side if _said(entry) not in same] for side in (new, old))
    # Equal sections of several files are one entry, under the id that it was shared by.
    new.sort(key=lambda entry: entry.id == subject.id)
    overridden = _overridden(change.store, now, then) if new else []
    old += overridden
    change.notes += [
        f"{called([rule])} of {rule.origin} is still enforced, until this is merged."
        for rule in overridden
        if rule.forbid
    ]
    equal: dict[object, list[Entry]] = {}
    for entry in new:
        equal.setdefault((entry.body, entry.scope) if entry.in_file else entry.id, []).append(entry)
    for *others, entry in equal.values():
        if others:
            entry = entry._replace(agents=audience.union(e.agents for e in (*others, entry)))
        data = None if entry.in_file else change.edits[entry.file][0]
        change.entries.append(borrowing.borrow(change, loan, entry, data, old))
    for target in [] if new else old:
        borrowing.borrow_retirement(change, loan, target)
    if new or old:
        change.notes.append("It has left this work tree, and holds as mine until it is merged.")


def _said(entry: Entry) -> object:
    """Return what tells two versions apart. A section's lead-in is another section's words."""
    return entry.id, (entry.title, entry.body, entry.place) if entry.in_file else entry.version


def _overridden(store: Store, now: Sequence[Entry], then: Sequence[Entry]) -> list[Entry]:
    """Return the sources' entries that apply again once the work tree has gone back."""
    after, before = ({id for entry in side for id in entry.supersedes} for side in (now, then))
    copied = (e for source in store.sources for _, own in store.walk(source.root) for e in own)
    return [entry for entry in copied if entry.id in after - before and not entry.problem]


def _resync(change: Change, head: AtCommit, now: Sequence[Entry], then: Sequence[Entry]) -> None:
    """Bring the synced files back too, even one that went with its last entry."""
    if not change.store.sync_targets:
        return
    from memtui.store.sync import syncing

    change.entries += then  # Or one that returns to a block would seem deleted there by hand.
    scopes = {entry.scope for entry in (*now, *then)}
    syncing.refresh_scopes(change, scopes, None, may_create=bool(then))
    change.entries.clear()
    for path, (before, _) in list(change.edits.items()):
        if before is None and not layout.is_private(path) and head.data(path) is None:
            del change.edits[path]


def _clear_store(change: Change, comparison: Comparison, head: AtCommit) -> None:
    """Remove the subject's uncommitted lines of the log, and files that were only there for it."""
    here = OnDisk(change.repository, ())
    for path, lines in comparison.log_lines(here, head.stored).items():
        if lines:
            going = b"\n".join(lines).decode(errors="replace")
            change.put(path, log_files.without(change.content(path) or b"", going))
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", layout.MEMORY)
    new = {*git.run(change.repository, *listing).split("\0")[:-1]} - head.stored.keys()
    for keep in (path for path in new if pathname.name_of(path) == layout.KEEP):
        inside = [path for path in head.stored if path.startswith(keep.removesuffix(layout.KEEP))]
        if not inside or any(change.content(path) is not None for path in inside):
            change.put(keep, None)
    left = {path: data for path in new if (data := change.content(path)) is not None}
    if not head.stored and all(scaffold.FILES.get(p, "").encode() == d for p, d in left.items()):
        for path in left:
            change.put(path, None)


def _states(change: Change, paths: Sequence[str]) -> dict[str, str]:
    """Return git's two letters for each of these files that has something staged."""
    states = git.status(change.repository, "-uno", "--", *git.literal(paths)) if paths else {}
    return {path: state for path, state in states.items() if state[0] != " " or state[1] == "A"}


def _unstage(change: Change, states: dict[str, str], notes: list[str]) -> None:
    """Let git's index follow, or the next commit on this branch would carry it after all."""
    # In other files, the person may have chosen which lines to stage.
    whole = [p for p, state in states.items() if state[1] == " " or p.startswith(layout.MEMORY)]
    try:
        if whole:
            git.run(change.repository, "update-index", "--add", "--remove", "--", *whole)
    except GitError:
        whole = []
    if left := sorted(states.keys() - set(whole)):
        notes.append(f"What you had staged of {', '.join(left)} is still staged.")
