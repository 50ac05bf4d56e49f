"""Finds used entries whose branch has gone, and entries that their code's owners do not own."""

from collections.abc import Iterator

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction
from memtui.store.repo import branches, git, layout
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.team import code_owners
from memtui.store.text.plain import count


def unmerged(store: Store, catalog: Catalog) -> Iterator[Finding]:
    """Yield a finding for each copy that no branch offers any more, or whose edit was left over."""
    copies: dict[str, Entry] = {}
    for entry in catalog.entries:
        if not ((tie := entry.borrowed) and entry.is_in_force):
            continue
        if not tie["settled_by"]:
            if entry.status == Status.LIVE or tie["id"] not in copies:
                copies[tie["id"]] = entry
        elif tie["is_edited"]:
            how = f"memtui share {entry.id}" if tie["is_own"] else f"memtui edit {tie['id']}"
            message = f"{tie['branch']} was settled without your edit; to pass it on: {how}"
            fixes = [Fix(FixAction.STOP_USING, "keep it as a personal entry", [entry])]
            yield Finding(FindingKind.UNMERGED, message, [entry], fixes)
    if not copies:
        return
    from memtui.store.team.receiving import offers

    fetched = branches.fetched(store.repository)
    offered = {offers.tie_of(offer) for offer in offers.every(store, catalog, fetched)}
    offered |= {(proposal.id, proposal.version, False) for proposal in catalog.inbox}
    names = {branch.name for branch in fetched}
    for copy in copies.values():
        assert copy.borrowed
        branch = copy.borrowed["branch"]
        if offers.copied(copy) not in offered:
            gone = "is gone, and the default branch does not have it as it is"
            fate = "no longer offers it as it is" if branch in names else gone
            fixes = [Fix(FixAction.STOP_USING, "stop using it", [copy])]
            message = f"it is used from the branch {branch}, which {fate}"
            message += f"; to stop using it: memtui dismiss {copy.id}"
            yield Finding(FindingKind.UNMERGED, message, [copy], fixes)
        elif rival := copy.borrowed["rival"]:
            message = f"{copy.borrowed['onto']} has “{rival}” in its place; if that is what became "
            message += f"of {branch}, `memtui fetch` ends this copy"
            fixes = [Fix(FixAction.STOP_USING, "stop using it", [copy])]
            yield Finding(FindingKind.UNMERGED, message, [copy], fixes)


def overtaken(store: Store, catalog: Catalog) -> Iterator[Finding]:
    """Yield a finding for each copy that the team's change has ended, while its branch is there."""
    copies = {e.borrowed["id"]: (e, e.borrowed) for e in catalog.overtaken if e.borrowed}
    for id, (copy, tie) in copies.items():
        if git.commit_named(store.repository, f"refs/remotes/{tie['branch']}"):
            message = (
                f"your agents no longer get your copy from {tie['branch']}: {tie['onto']} changed "
                f"the same text in {tie['settled_by'][:8]}, and lacks that branch's version. "
                f"Resolve that on the branch, or let it go: memtui dismiss {id}"
            )
            fixes = [Fix(FixAction.STOP_USING, "let it go", [copy])]
            yield Finding(FindingKind.UNMERGED, message, [catalog.by_id.get(id, copy)], fixes)


def set_aside(store: Store, catalog: Catalog) -> Iterator[Finding]:
    """Yield a finding for each copy that gives way to a change that only this branch has."""
    for copy in catalog.set_aside:
        tie = copy.borrowed
        assert tie
        section = catalog.by_id.get(tie["id"], copy)
        branch = git.commit_named(store.repository, f"refs/remotes/{tie['branch']}")
        has_it = section is not copy and section.body == copy.body
        if branch and not (
            has_it or git.ask(store.repository, "merge-base", branch, "HEAD") == branch
        ):
            message = (
                f"your agents do not get your copy from {tie['branch']} here: this branch has a "
                f"change to the section that {tie['onto']} lacks. If that is in other lines, the "
                f"copy returns once {tie['onto']} has it. To let it go: memtui dismiss {tie['id']}"
            )
            fixes = [Fix(FixAction.STOP_USING, "let it go", [copy])]
            yield Finding(FindingKind.UNMERGED, message, [section], fixes)


def unowned(store: Store, catalog: Catalog) -> Iterator[Finding]:
    owners = code_owners.read(store.repository) if store.exists else None
    if owners and (lines := owners.mirrored(_scopes(catalog))[0]):
        message = (
            f"{owners.path} lacks {count(len(lines), 'line')} by which the code's owners "
            "would review its memory"
        )
        fixes = [Fix(FixAction.MIRROR_OWNERS, "add them")]
        yield Finding(FindingKind.OWNERS, message, (), fixes, lines, paths=[owners.path])


def mirror_owners(store: Store) -> Outcome:
    from memtui.store.storage.change import changing  # A repeated check needs no parser.

    with changing(store) as change:
        if not (owners := code_owners.read(store.repository)):
            return change.finish("Nothing changed")
        lines, data = owners.mirrored(_scopes(Catalog.read(store)))
        change.put(owners.path, data)
        return change.finish(f"Added {count(len(lines), 'line')} to {owners.path}")


def _scopes(catalog: Catalog) -> set[str]:
    return {entry.scope for entry in catalog.live if entry.file.startswith(layout.SCOPES)}
