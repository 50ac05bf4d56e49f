"""Files and rejects proposals. Anyone may file one; only a person settles it."""

from collections.abc import Sequence
from typing import Any

from memtui.store.curation import repeats, typed_text
from memtui.store.curation.readiness import against_a_source, without_session_quotes
from memtui.store.curation.steps import rewritten
from memtui.store.entries import entry_file, kept_secrets
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry, signer
from memtui.store.entries.kinds import Action, Status
from memtui.store.entries.naming import called, require, require_whole
from memtui.store.errors import Refusal
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.place import Place
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text.plain import fold
from memtui.store.text.secrets import Redactor
from memtui.store.text.similarity import same


def propose(
    store: Store, draft: Draft, affects: Sequence[Entry] = (), *, by: str = "", shared: bool = False
) -> Outcome:
    """File a proposal. `affects` is what it would supersede, or the target of its action."""
    require(affects, Status.LIVE)
    with changing(store) as change:
        change.redactor = Redactor(personal=True)
        proposal, repeat = file_once(change, draft, affects, by=by, shared=shared)
        if repeat:
            change.notes.append(repeat.note)
        if proposal.supersedes and proposal.status == Status.PROPOSED:
            proposal = _without_first_try(change, proposal)
        change.entries.append(proposal)
        return change.finish(f"Proposed {called([proposal])}", undoable=False)


def _without_first_try(change: Change, proposal: Entry) -> Entry:
    """Set aside what the same author proposed in the same words, before naming what it replaces."""
    for first in change.entries_in(layout.INBOX):
        is_own = signer(first.generated) == signer(proposal.generated)
        is_plain = not (first.affects or first.problem)
        if (
            is_own
            and is_plain
            and first.branch == proposal.branch
            and same(first.body, proposal.body)
        ):
            set_aside(change, first, f"its author proposed it again as {proposal.id}")
            change.notes.append(f"It takes the place of proposal {first.id}.")
            proposal = repeats.strengthen(change, proposal, first.sources)
    return proposal


def file_once(
    change: Change,
    draft: Draft,
    affects: Sequence[Entry],
    *,
    by: str,
    shared: bool = False,
    verbatim: bool = False,
    earlier: repeats.Earlier | None = None,
) -> tuple[Entry, repeats.Repeat | None]:
    """File a proposal unless it repeats something. Return it, and the `Repeat` if any.

    For a repeat of an entry or proposal, that one is returned instead. A pending, private one gains
    the new evidence. Whoever files many passes the same `earlier` each time.
    """
    require_whole(affects)
    earlier = earlier or repeats.Earlier(change)
    proposal = file(change, draft, affects, by=by, shared=shared, verbatim=verbatim)
    data = change.data(proposal)
    change.put(proposal.file, None)
    if reason := against_a_source(proposal, affects):
        raise Refusal(reason)
    repeat = earlier.find(proposal)
    is_shared = proposal.folder == layout.SHARED
    is_private = repeat and (repeat.entry.folder == layout.INBOX or repeat.entry.is_mine)
    if repeat is None or repeat.status == Status.SET_ASIDE or (is_shared and is_private):
        change.put(proposal.file, data)
        earlier.add(proposal)
        return proposal, None
    if repeat.status == Status.PROPOSED and (repeat.entry.is_mine or not proposal.is_mine):
        earlier.add(proposal := repeats.strengthen(change, repeat.entry, proposal.sources))
        return proposal, repeat
    return repeat.entry, repeat


def file(
    change: Change,
    draft: Draft,
    affects: Sequence[Entry] = (),
    *,
    by: str,
    shared: bool = False,
    verbatim: bool = False,
) -> Entry:
    """Write a proposal to the Inbox, or the shared folder, without checking for repeats.

    It is redacted, unless it is `verbatim`: words that the repository has already. A personal one
    goes to the Inbox even if `shared`. So does one that would change a personal entry.
    """
    mine = draft.mine or draft.everywhere or any(entry.is_mine for entry in affects)
    shared = shared and not mine
    draft = draft if verbatim else draft.filtered(change.redactor.text)
    place = draft.place or (affects[0].place if affects else Place())
    fixed: dict[str, Any] = {
        "id": draft.fields.get("id") or entry_file.new_id(),
        "scope": place.scope or ".",
        "branch": change.branch,
        "based_on": {entry.id: entry.meaning for entry in affects},
    }
    if mine:
        fixed["origin"] = change.store.mine().name
    if draft.text is None:
        fixed["generated"] = {**change.stamp(by), **draft.fields.get("generated", {})}
    if affects and draft.fields.get("action", Action.ADD) == Action.ADD:
        replaced = [*draft.fields.get("supersedes", ()), *(entry.id for entry in affects)]
        fixed["supersedes"] = list(dict.fromkeys(replaced))
    elif affects:
        fixed["target"] = affects[0].id
    if shared:
        fixed["sources"] = without_session_quotes(draft.fields.get("sources", ()))
    text = draft._replace(place=place).applied_to(**fixed)
    if not verbatim and draft.fields.get("forbid"):  # Redacting a pattern would change the rule.
        typed_text.checked(text)
    return change.write(layout.SHARED if shared else layout.INBOX, text)


def reject(
    store: Store, proposals: Sequence[Entry], why: str = "", *, keep_secret: bool = False
) -> Outcome:
    """Reject proposals. They are kept, in git if it has them, so that none is filed again."""
    readable = [proposal for proposal in proposals if not _is_unreadable(proposal)]
    require(readable, Status.PROPOSED, Status.SET_ASIDE)
    with changing(store) as change:
        why = typed_text.for_the_log(change, why, keep=keep_secret)
        committed = in_git(store, readable)
        for proposal in change.each(proposals):
            if _is_unreadable(proposal):
                name = pathname.name_of(proposal.file)
                change.put(f"{layout.REJECTED}/{proposal.digest}-{name}", change.data(proposal))
                change.put(proposal.file, None)
            else:
                stamp = change.stamp()
                if why.strip():
                    stamp["why"] = fold(why)
                fields = {"id": proposal.id, "rejected": stamp}
                is_kept = proposal.file in committed and not kept_secrets.unkept(
                    change.text(proposal)
                )
                folder = layout.DECLINED if is_kept else layout.REJECTED
                change.entries.append(rewritten(change, proposal, fields, folder))
        _stop_using(change, {proposal.id for proposal in readable})
        return change.finish(f"Rejected {called(proposals)}")


def _stop_using(change: Change, ids: set[str]) -> None:
    """Delete the copies by which these proposals were used, unless the person has edited them."""
    mine = change.store.walk(layout.MINE) if change.store.my_origins else ()
    for copy in (entry for _, own in mine for entry in own):
        if copy.borrowed and copy.borrowed["proposal"] in ids and not copy.borrowed["is_edited"]:
            change.put(copy.file, None)


def set_aside(change: Change, proposal: Entry, reason: str) -> None:
    """Move a proposal out of the Inbox to `set-aside/`, where it can still be seen and approved."""
    stamp = change.stamp("memtui") | {"why": reason}
    change.entries[:] = [entry for entry in change.entries if entry.id != proposal.id]
    rewritten(change, proposal, {"rejected": stamp}, layout.SET_ASIDE)


def in_git(store: Store, proposals: Sequence[Entry]) -> set[str]:
    """Return the files of the proposals that are committed."""
    files = [proposal.file for proposal in proposals if proposal.folder == layout.SHARED]
    return set(git.committed(store.repository, files))


def _is_unreadable(proposal: Entry) -> bool:
    return proposal.status == Status.WITHHELD and proposal.is_proposal
