"""Approves proposals: into the store, into my own entries, or into a team's own file."""

from collections.abc import Sequence
from typing import Any

from memtui.store.curation import typed_text
from memtui.store.curation.curate import as_mine, origin_for, supersede_in_file
from memtui.store.curation.proposals import in_git
from memtui.store.curation.readiness import has_private_quotes, obstacle, without_session_quotes
from memtui.store.curation.steps import record, relocate, retire, rewritten, supersede
from memtui.store.entries import entry_file, kept_secrets, keys
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import EventType, Verb
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.keys import Role
from memtui.store.entries.kinds import Action, Status
from memtui.store.entries.naming import called, require, require_whole
from memtui.store.entries.origin import MINE, Origin
from memtui.store.errors import HoldsSecret, Refusal, TargetChanged
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text.plain import count, fold

# Past this many approvals at once, the log gets a line for each scope and not for each entry.
_MOST_LOGGED = 20


def approve(
    store: Store,
    catalog: Catalog,
    proposals: Sequence[Entry],
    *,
    draft: Draft | None = None,
    repo_paths: Sequence[RepoPath] = (),
    replaces: Sequence[Entry] = (),
    with_quotes: bool = False,
    anyway: bool = False,
    under: Entry | None = None,
    mine: bool | None = None,
    everywhere: bool = False,
) -> Outcome:
    """Approve proposals, perhaps edited, moved to `repo_paths`, or as replacing live entries.

    `anyway` is for a person who has seen that a target changed. With `under`, their words are added
    to that section of the team's own file, and not to the store. `mine` overrules whom each is for.
    """
    require(proposals, Status.PROPOSED, Status.REJECTED, Status.SET_ASIDE)
    require_whole(replaces)
    for proposal in proposals:
        if not anyway and (reason := obstacle(catalog, proposal)):
            raise TargetChanged(f"{called([proposal])} was not applied: {reason}")
    with changing(store) as change:
        added, reworded = [], []
        is_plain = not (repo_paths or replaces) and (draft or Draft()).is_empty
        committed = in_git(store, proposals) if is_plain else set()
        if mine is False:
            change.my_ids -= {proposal.id for proposal in proposals}
        for proposal in change.each(proposals):
            text = change.text(proposal)
            affects = [catalog.by_id[id] for id in proposal.affects if id in catalog.by_id]
            origin = origin_for(
                store,
                [old for old in (*affects, *replaces) if old.status == Status.LIVE],
                mine=proposal.is_mine if mine is None else mine,
                everywhere=everywhere,
            )
            if origin.is_mine and under:
                raise Refusal(f"{called([proposal])} is mine, and {under.path} is the team's")
            if origin.is_mine == proposal.is_mine:
                kept = change.move(proposal, layout.APPROVED)
            else:
                whose = {"id": proposal.id, "origin": origin.is_mine and MINE.name}
                kept = rewritten(change, proposal, whose, layout.APPROVED)
            edits = (draft or Draft()).changes_to(proposal)
            edits = typed_text.without_private_spans(change, edits)
            if not edits.is_empty and proposal.action == Action.ADD:
                text = edits.applied_to(text, id=proposal.id)
                proposal = entry_file.parse(proposal.file, text)
                # In a section, Health finds an approval by its words.
                change.put(
                    kept.file, entry_file.rewrite(change.text(kept), {}, proposal.body).encode()
                )
            if proposal.action == Action.ADD:
                text = _checked(change, proposal, text, keep=edits.keep_secret)
            place = edits.place or _place(store, proposal)
            place = place.moved_to(repo_paths) if repo_paths else place
            if under:
                under = _place_under(change, proposal, under)
                change.entries[:] = [under]
            elif not replaces and (
                section := _reword_section(change, catalog, proposal, text, place, edits)
            ):
                reworded.append(section.path)
            elif proposal.action == Action.ADD:
                stamp = change.stamp()
                if proposal.file in committed and not origin.is_mine:
                    # Whoever approves it writes the same bytes, which merge. The log says who.
                    stamp = {"by": "review", "at": (proposal.generated or {}).get("at", "")}
                    stamp = {key: value for key, value in stamp.items() if value}
                added.append(
                    _admit(
                        change, catalog, proposal, text, origin, place, replaces, with_quotes, stamp
                    )
                )
            else:
                change.entries.append(_act(change, catalog, proposal, place))
        _record_approvals(change, added)
        summary = f"Approved {called(proposals if len(proposals) > 1 else added or proposals)}"
        if under:
            summary += f", under {called([under])} in {under.path}"
        elif reworded:
            summary += f", rewording {', '.join(dict.fromkeys(reworded))}"
        elif repo_paths:
            summary += f" for {Place.of(repo_paths)}"
        summary += as_mine(added, of=len(proposals))
        superseded = (catalog.by_id.get(id) for entry in added for id in entry.supersedes)
        if retired := [old for old in superseded if old and old.status == Status.LIVE]:
            summary += f", replacing {called(retired)}"
        return change.finish(summary)


def _checked(change: Change, proposal: Entry, text: str, *, keep: bool) -> str:
    """Refuse a proposal with a sure secret, unless git has that secret already."""
    if not kept_secrets.unkept(text):
        return text
    repository, committed = change.repository, ""
    if (original := imported_from(proposal)) and original in git.tracked(repository):
        committed = git.run(repository, "cat-file", "blob", f":0:{original}")
    try:
        return typed_text.checked(text, committed, keep=keep)
    except HoldsSecret as refusal:
        raise HoldsSecret(f"{proposal.id} was not approved: {refusal}") from None


def _place(store: Store, proposal: Entry) -> Place:
    """Return the proposal's place, with its scope resolved against the repository.

    A proposal written by hand may give a file, or another spelling, as its scope.
    """
    repo_path = store.repository.resolve(f"./{proposal.scope}/", store.repository.root)
    return Place.of([repo_path], proposal.match)


def _place_under(change: Change, proposal: Entry, section: Entry) -> Entry:
    from memtui.store.curation.in_place import editing
    from memtui.store.text import sections

    if not section.in_file:
        raise Refusal(f"{called([section])} is no section of one of the team's files")
    if proposal.affects or proposal.forbid or proposal.when or proposal.match:
        raise Refusal(f"{called([proposal])} is more than words, so only the store can hold it")
    if not pathname.within(proposal.scope, section.scope) and proposal.scope:
        raise Refusal(f"{called([proposal])} is for {proposal.scope}, which {section.path} is not")
    if proposal.scope not in ("", section.scope):
        reach = f"it now applies to {section.place}"
        change.notes.append(f"{called([proposal])} was for {proposal.scope}; {reach}.")
    # Only a paragraph can share its first or last line with other words.
    kinds = [block.kind for block in sections.blocks(proposal.body)] or ["paragraph"]
    before, after = (" " if kinds[0] == "paragraph" else "\n\n"), "\n" * (kinds[-1] != "paragraph")
    lead = "" if proposal.body_leads else f"**{proposal.headline}**:{before}"
    ruled_out = "; ".join(proposal.ruled_out)
    reasons = (proposal.why and f"Why: {proposal.why}", ruled_out and f"Ruled out: {ruled_out}")
    words = "\n".join(filter(None, (lead + proposal.body + after, *reasons))).rstrip()
    copy = change.shared_version(section)
    if not (copy and copy.status == Status.LIVE):
        return editing.append(change, section, words)
    (copy,) = (e for e in change.entries_in(copy.folder) if e.file == copy.file)
    own = sections.less_closing_comments(copy.body)
    body = f"{own}\n{editing.following(own.splitlines(), words)}".strip()
    text = entry_file.rewrite(
        change.text(copy), {}, sections.with_closing_comments(body, copy.body)
    )
    change.write(copy.folder, text, name=pathname.name_of(copy.file), replace=True)
    if (
        note := f"It is in your shared version; to push it: memtui share {section.id}"
    ) not in change.notes:
        change.notes.append(note)
    return section


def _reword_section(
    change: Change, catalog: Catalog, proposal: Entry, text: str, place: Place, edits: Draft
) -> Entry | None:
    """Put a replacement where its section stands, if the file can hold all that it says."""
    old = catalog.by_id.get(proposal.supersedes[0]) if len(proposal.supersedes) == 1 else None
    if not (old and old.in_file) or proposal.action != Action.ADD or proposal.retired:
        return None
    if any(section.id == old.id for section in change.entries):
        raise Refusal(f"two of those proposals change {called([old])}; approve one of them")
    new = entry_file.parse(proposal.file, text)
    said = (*keys.having(Role.INHERITED), "title", "why", "ruled_out", "related", "stale_after")
    fields = {key: getattr(new, key) for key in said}
    draft = Draft(new.body, fields, place, keep_secret=edits.keep_secret)
    return supersede_in_file(change, old, draft)


def _act(change: Change, catalog: Catalog, proposal: Entry, place: Place) -> Entry:
    target = catalog.by_id.get(proposal.target)
    if target is None:
        raise Refusal(f"its target {proposal.target} is gone; reject the proposal")
    if proposal.action == Action.ARCHIVE:
        return retire(change, target, Verb.ARCHIVED, why=fold(proposal.why or proposal.body))
    require([target], Status.LIVE)
    return relocate(change, target, place)


def _admit(
    change: Change,
    catalog: Catalog,
    proposal: Entry,
    text: str,
    origin: Origin,
    place: Place,
    replaces: Sequence[Entry],
    with_quotes: bool,
    stamp: dict[str, str],
) -> Entry:
    taken = proposal.id in catalog.by_id and not catalog.by_id[proposal.id].borrowed
    fields: dict[str, Any] = dict.fromkeys((*keys.having(Role.PROPOSAL), "borrowed"))
    fields |= {"id": entry_file.new_id() if taken else proposal.id, "verified": stamp}
    if not proposal.retired:
        fields["status"] = None
    elif proposal.verified:  # It is history, and so is its approval.
        del fields["verified"]
    for event in proposal.events:
        change.log_as_it_was(event, mine=origin.is_mine)
    if place.match != proposal.match:
        fields["match"] = place.match
    supersedes = list(dict.fromkeys([*proposal.supersedes, *(old.id for old in replaces)]))
    if replaces:
        fields["supersedes"] = supersedes
    if has_private_quotes(proposal) and not with_quotes:
        fields["sources"] = without_session_quotes(proposal.sources)
    folder = (origin.archive_folder if proposal.retired else origin.live_folder)(place.scope)
    entry = change.write(folder, entry_file.rewrite(text, fields))
    change.entries.append(entry)
    for id in supersedes:
        old = catalog.by_id.get(id)
        if old and old.status == Status.LIVE:
            origin_for(change.store, [old], mine=entry.is_mine, everywhere=False)  # After an edit.
            if old.file in change.edits:
                raise Refusal(f"two of those proposals change {called([old])}; approve one of them")
            supersede(change, old, entry)
    return entry


def _record_approvals(change: Change, entries: Sequence[Entry]) -> None:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        key = entry.scope if len(entries) > _MOST_LOGGED and not entry.is_mine else entry.id
        groups.setdefault(key, []).append(entry)
    for first, *others in groups.values():
        if others:
            summary = f"Approved {count(len(others) + 1, 'proposal')}"
            change.log(EventType.CURATION, summary, scope=first.scope, did=Verb.APPROVED)
        else:
            record(change, Verb.APPROVED, first)
