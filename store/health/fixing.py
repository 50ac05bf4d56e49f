"""Applies a finding's fix as one step that can be undone, or files it as a proposal."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from memtui.store.curation import curate, proposals
from memtui.store.curation.curate import called, record, rewritten
from memtui.store.entries import entry_file
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.health import merging, unknown_keys
from memtui.store.health.code.path_fix import respelled
from memtui.store.health.finding import Finding, Fix
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.storage.change import Outcome, changing
from memtui.store.storage.store import Store
from memtui.store.sync import syncing


def apply(store: Store, fix: Fix, reason: str = "") -> Outcome:
    if fix.action == "archive":
        return curate.archive(store, fix.entries, reason)
    return ACTIONS[fix.action](store, fix)


def propose(store: Store, findings: Iterable[Finding]) -> list[Entry]:
    """For fixes that follow from the evidence. Those that are a matter of judgement are left."""
    certain = [f for f in findings if f.kind in ("moved", "deleted", "duplicate", "drift")]
    filed = []
    with changing(store) as change:
        for draft, affects in _drafts(certain):
            entry, repeat = proposals.file_once(change, draft, affects, by="check")
            if repeat is None:
                filed.append(entry)
        change.finish("", undoable=False)
    return filed


def _drafts(findings: Sequence[Finding]) -> Iterator[tuple[Draft, Sequence[Entry]]]:
    """Each finding's first fix as proposals, with the entries that they would change."""
    fixes = [finding.fixes[0] for finding in findings]
    # Only one proposal for an entry can be approved, so its new wording carries its move.
    moved = {
        entry.id: place
        for fix in fixes
        if fix.action == "rescope"
        for entry, place in zip(fix.entries, fix.places, strict=True)
    }
    reworded = {fix.entries[0].id for fix in fixes if fix.action == "reword"}
    for finding, fix in zip(findings, fixes, strict=True):
        if fix.action in ("rescope", "archive"):
            sources = [{"resource": finding.commit}] if len(finding.commit) > 20 else []
            reasons: dict[str, object] = {"why": finding.message, "sources": sources}
            places = fix.places or [entry.place for entry in fix.entries]
            for entry, place in zip(fix.entries, places, strict=True):
                about = {"action": fix.action, "type": entry.type, "title": entry.headline}
                if fix.action == "archive" or entry.id not in reworded:
                    yield Draft("", about | reasons, place), [entry]
        elif fix.action in ("merge", "reword"):
            if not fix.places and fix.entries[0].id in moved:
                fix = fix._replace(places=[moved[fix.entries[0].id]])
            yield _successor(fix), fix.entries


def _successor(fix: Fix) -> Draft:
    body, fields = merging.merged([respelled(entry, fix.moves) for entry in fix.entries])
    return Draft(body, fields, fix.places[0] if fix.places else fix.entries[0].place)


def _separate(store: Store, fix: Fix) -> Outcome:
    """Copies that say the same go. One that says something else gets an id of its own."""
    kept, *others = fix.entries
    with changing(store) as change:
        for copy in others:
            if copy._replace(scope=kept.scope, match=kept.match).meaning == kept.meaning:
                change.data(copy)
                change.put(copy.file, None)
            else:
                is_retired = copy.scope == kept.scope or layout.is_archive(kept.folder)
                folder = layout.archive_folder(copy.scope) if is_retired else ""
                rewritten(change, copy, {"id": entry_file.new_id()}, folder)
        summary = f"Gave the id {kept.id} to {pathname.below(kept.file, layout.SCOPES)}"
        record(change, summary, kept)
        return change.finish(summary)


def _uncycle(store: Store, fix: Fix) -> Outcome:
    newest, *others = fix.entries
    with changing(store) as change:
        for entry in others:
            if newest.id in entry.supersedes:
                rest = [id for id in entry.supersedes if id != newest.id]
                entry = rewritten(change, entry, {"supersedes": rest})
            if entry.status == "live":
                curate.supersede(change, entry, newest)
        return change.finish(f"Kept {called([newest])}, and ended the cycle")


def _redact(store: Store, fix: Fix) -> Outcome:
    with changing(store) as change:
        for entry in fix.entries:
            change.entries.append(rewritten(change, entry, {"id": entry.id}))
        return change.finish(f"Redacted {called(change.entries)}")


def _correct_keys(store: Store, fix: Fix) -> Outcome:
    with changing(store) as change:
        old = fix.entries[0]
        entry = rewritten(change, old, unknown_keys.corrections(change.text(old)))
        change.entries.append(entry)
        summary = f"Corrected the keys of {called([entry])}"
        record(change, summary, entry)
        return change.finish(summary)


def _move_to(folder: str, verb: str) -> Callable[[Store, Fix], Outcome]:
    def move(store: Store, fix: Fix) -> Outcome:
        with changing(store) as change:
            change.entries += [change.move(entry, folder) for entry in change.each(fix.entries)]
            return change.finish(f"{verb} {called(fix.entries)}")

    return move


ACTIONS: dict[str, Callable[[Store, Fix], Outcome]] = {
    "rescope": lambda store, fix: curate.move_each(
        store, list(zip(fix.entries, fix.places, strict=True)), "Rescoped"
    ),
    "confirm": lambda store, fix: curate.confirm(store, fix.entries),
    "merge": lambda store, fix: curate.add(store, _successor(fix), fix.entries),
    "reword": lambda store, fix: curate.edit(store, fix.entries[0], _successor(fix)),
    "separate": _separate,
    "uncycle": _uncycle,
    "redact": _redact,
    "correct keys": _correct_keys,
    "refile": _move_to(layout.INBOX, "Proposed again"),
    "forget": _move_to(layout.REJECTED, "Let go of"),
    "sync": lambda store, fix: syncing.run(store, Tree(git.files(store.repository))).outcome,
}
