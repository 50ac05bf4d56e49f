"""Takes what an agent without a clone proposes or logs to the remote, and keeps none of it."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.curation import curate, proposals
from memtui.store.entries import entry_file
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import require
from memtui.store.entries.origin import STORE
from memtui.store.errors import BranchTaken, Refusal
from memtui.store.repo import commit_style, git, layout
from memtui.store.storage.change import Change, changing
from memtui.store.storage.store import Store
from memtui.store.team import publishing
from memtui.store.team.serving.following import REMOTE, ServedCheckout
from memtui.store.text import json_lines
from memtui.store.text.plain import visible
from memtui.store.text.secrets import Redactor
from memtui.store.text.similarity import wording

_MOST_TRIES = 10


class Parcel(NamedTuple):
    """The files for one commit, and what to tell their author."""

    by: str
    branch: str
    does: str
    """The words of the commit's subject."""
    files: publishing.Files
    notes: list[str]


def proposal(store: Store, draft: Draft, affects: Sequence[Entry], by: str) -> tuple[Entry, Parcel]:
    """Redact and check a proposal, writing nothing. For a repeat, the parcel has no files."""
    require(affects, Status.LIVE)
    with changing(store, writes=False) as change:
        change.redactor, change.branch = Redactor(personal=True), ""
        entry, repeat = proposals.file_once(change, draft, affects, by=by, shared=True)
        if repeat:
            return entry, Parcel(by, "", "", {}, [repeat.note])
        text = entry_file.rewrite(change.text(entry), {"id": _id_for(change, entry)})
        entry = change.write(layout.SHARED, text)
        branch, files = publishing.PREFIX + entry.id, {entry.file: change.data(entry)}
        return entry, Parcel(
            by, branch, f"propose {visible(entry.headline)}", files, _notes(change)
        )


def send_proposal(checkout: ServedCheckout, parent: str, parcel: Parcel) -> str:
    """Push a proposal to its branch, and say where it is."""
    try:
        _push(checkout, parent, parcel, replacing="")
    except BranchTaken:
        return f"Not filed again: the branch {parcel.branch} has the same proposal."
    return f"It was pushed to the branch {parcel.branch}."


def event(store: Store, text: str, type: str, scope: str, by: str) -> Parcel:
    """Redact and check a line for the log, writing nothing."""
    with changing(store, writes=False) as change:
        curate.note(change, text, type, scope, by=by)
        day = f"{change.now:%Y-%m-%d}"
        file = f"{layout.LOG}/{day}-{secrets.token_hex(4)}.jsonl"
        files = {file: json_lines.write(change.events).encode()}
        branch = f"{publishing.PREFIX}log-{by}-{day}"
        return Parcel(by, branch, f"add a line from {by} to the log", files, _notes(change))


def send_event(checkout: ServedCheckout, parent: str, parcel: Parcel) -> str:
    """Add a commit to its author's branch of the day, which other servers add to as well."""
    for _ in range(_MOST_TRIES):
        tip = checkout.fetch_branch(parcel.branch)
        try:
            _push(checkout, tip or parent, parcel, replacing=tip)
        except BranchTaken:
            continue
        return f"It was pushed to the branch {parcel.branch}."
    raise Refusal(f"others keep pushing to {parcel.branch}")


def _id_for(change: Change, proposal: Entry) -> str:
    """An id from what it says. Equal proposals then meet at one branch, whoever pushes them."""
    said = (
        *map(wording, (proposal.body, proposal.title, proposal.why)),
        *(proposal.scope, proposal.match, str(proposal.type), str(proposal.action)),
        sorted((proposal.based_on or {}).items()),
    )
    folders = (layout.SHARED, layout.DECLINED, *STORE.folders_of(proposal.scope))
    taken = {entry.id for folder in folders for entry in change.entries_in(folder)}
    id = entry_file.derived_id(repr(said))
    while id in taken:  # It was proposed before, and has since been edited or archived.
        id = entry_file.derived_id(id)
    return id


def _notes(change: Change) -> list[str]:
    return [*filter(None, [change.redactor.report()])]


def _push(checkout: ServedCheckout, parent: str, parcel: Parcel, *, replacing: str) -> None:
    repository = checkout.repository
    roles = ["AUTHOR"] if git.ask(repository, "config", "user.email") else ["AUTHOR", "COMMITTER"]
    who = {"NAME": parcel.by, "EMAIL": f"{parcel.by}@memtui.invalid"}
    env = {f"GIT_{role}_{key}": value for role in roles for key, value in who.items()}
    subject = commit_style.of(repository, parent).subject(parcel.does)
    commit = publishing.commit(repository, parent, parcel.files, subject, env)
    publishing.push(repository, REMOTE, commit, parcel.branch, replacing)
