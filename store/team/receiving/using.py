"""What a person does with the team's branches: fetch them, and use or dismiss what they offer."""

import time
from collections.abc import Sequence
from contextlib import closing

from memtui.store.curation.steps import record
from memtui.store.debug import tolerating
from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import Verb
from memtui.store.entries.naming import called
from memtui.store.errors import GitError, Refusal
from memtui.store.repo import branches, git, layout, unattended
from memtui.store.repo.repository import Repository
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.team import borrowing, publishing
from memtui.store.team.receiving import offers
from memtui.store.team.receiving.offer import IDLE_DAYS, Offer
from memtui.store.text.plain import decode


def fetch(repository: Repository) -> None:
    """Fetch every remote, and forget the branches that it has deleted."""
    remotes = publishing.remotes_of(repository)
    # A clone of a single branch gets what is shared too.
    shared = f"{publishing.PREFIX}*"
    specs = (f"remote.{r}.fetch=+refs/heads/{shared}:refs/remotes/{r}/{shared}" for r in remotes)
    settings = [word for spec in specs for word in ("-c", spec)]
    options = ("--quiet", "--prune", "--no-prune-tags", "--no-tags", "--no-recurse-submodules")
    answer = unattended.call(repository, *settings, "fetch", "--all", *options, "--no-auto-gc")
    if answer.status:
        raise GitError(f"could not fetch: {answer.remarks.removeprefix('fatal: ')}")
    with tolerating(Refusal):  # This records which branch is the default, if the remote has one.
        publishing.base(repository, fetch=False)


def use(store: Store, chosen: Sequence[Offer]) -> Outcome:
    """Copy what is offered into `mine`, until the team has settled it."""
    if len({offers.effect(offer)[0].id for offer in chosen}) < len(chosen):
        raise Refusal("two of those are versions of one entry; use only one of them")
    repository = store.repository
    onto, tip = branches.default(repository)
    is_merged = tip and any(offer.is_merged for offer in chosen)
    fork = (is_merged and git.ask(repository, "merge-base", "HEAD", tip)) or tip
    with changing(store) as change, closing(git.Objects(store.repository)) as objects:
        for offer in change.each(chosen):
            entry, retires = offers.effect(offer)
            loan = borrowing.Loan(
                offer.branches[0],
                onto,
                fork if offer.is_merged else tip,
                proposal=offer.entry.id if offer.entry.is_proposal else "",
            )
            if retires:
                copy = borrowing.borrow_retirement(change, loan, entry)
            else:
                data = _data(change, objects, offer, entry)
                copy = borrowing.borrow(change, loan, entry, data, offer.over)
            change.entries.append(copy)
            record(change, Verb.ADDED, copy, why="used from a branch")
        for old in (old for offer in chosen for old in offer.over):
            if old.forbid:
                change.notes.append(f"{called([old])} is still enforced.")
            elif old.in_file:
                change.notes.append(f"A host that loads {old.path} itself still reads it.")
        change.notes = list(dict.fromkeys(change.notes))
        until = "they are" if chosen[1:] else "it is"
        return change.finish(f"Using {_called(chosen)} as mine, until {until} merged")


def into_inbox(store: Store, chosen: Sequence[Offer]) -> None:
    """Copy offered proposals into this person's Inbox, where they can be settled."""
    with changing(store) as change, closing(git.Objects(store.repository)) as objects:
        for offer in chosen:
            entry = offer.entry
            if not entry.is_proposal:
                raise Refusal(
                    f"{called([entry])} is no proposal, but a change on {offer.branches[0]}: "
                    f"merge that branch, or run `memtui use {entry.id}`, or dismiss it"
                )
            data = _data(change, objects, offer, entry)
            change.put(f"{layout.INBOX}/{entry_file.file_name(entry)}", data)
        change.finish("", undoable=False)


def dismiss(store: Store, chosen: Sequence[Offer], copies: Sequence[Entry] = ()) -> Outcome:
    """Keep offers out of the list until they say something else, and stop using these copies."""
    with changing(store) as change:
        names = offers.dismissed(change.content(layout.DISMISSED)) | {o.name for o in chosen}
        if chosen:
            change.put(layout.DISMISSED, "".join(f"{name}\n" for name in sorted(names)).encode())
        ids = {copy.borrowed["id"] for copy in copies if copy.borrowed}
        own = borrowing.copies(store)
        borrowing.give_back(change, (c for c in own if c.borrowed and c.borrowed["id"] in ids))
        if copies:
            return change.finish(f"Stopped using {called(copies)}")
        return change.finish(f"Dismissed {_called(chosen)}")


def tidy(store: Store, catalog: Catalog) -> None:
    """Delete the copies that have ended on every local branch that is not idle."""
    ended: dict[str, list[Entry]] = {}
    for copy in (entry for own in catalog.folders.values() for entry in own):
        if (
            (tie := copy.borrowed)
            and tie["has_ended"]
            and not (tie["is_edited"] or tie["is_overtaken"])
        ):
            ended.setdefault(tie["settled_by"], []).append(copy)
    idle_before = time.time() - IDLE_DAYS * 86400
    for commit, copies in ended.items():
        lacking = (f"--no-contains={commit}", "--format=%(committerdate:unix)", "refs/heads")
        with tolerating(Refusal, GitError, OSError):
            times = git.run(store.repository, "for-each-ref", *lacking).split()
            if all(int(at) < idle_before for at in times):
                with changing(store) as change:
                    borrowing.give_back(change, filter(change.data, copies))
                    change.finish("", undoable=False)


def _data(change: Change, objects: git.Objects, offer: Offer, entry: Entry) -> bytes | None:
    if entry.in_file:
        return None
    if entry.id != offer.entry.id:  # A proposal to move it.
        text = decode(change.data(offer.over[0]))
        return entry_file.rewrite(text, {"match": entry.match}).encode()
    if (data := objects.data(offer.blob)) is None:
        raise Refusal(f"this clone no longer has {called([entry])}; fetch again")
    return data


def _called(chosen: Sequence[Offer]) -> str:
    if len(chosen) > 1:
        return f"{len(chosen):,} offers"
    entry, retires = offers.effect(chosen[0])
    return f"{'the retirement of ' * retires}{called([entry])}"
