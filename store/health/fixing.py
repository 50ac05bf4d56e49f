"""Applies a finding's fix as one step that can be undone, or files it as a proposal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from memtui.store.adopt import fragments
from memtui.store.curation import curate, deferring, enforcing, proposals, steps
from memtui.store.curation.in_place import document
from memtui.store.curation.steps import record, rewritten
from memtui.store.entries import entry_file, kept_secrets, wording
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import DRAFTED_FROM, Entry
from memtui.store.entries.events import Verb
from memtui.store.entries.evidence import is_import
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import called
from memtui.store.formats.discovery import discover
from memtui.store.health import confirming, in_team, merging, section_secrets, unknown_keys
from memtui.store.health.code.path_fix import respelled
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.sync import syncing
from memtui.store.team.receiving import using
from memtui.store.text.secrets import without_sure


def apply(store: Store, fix: Fix, reason: str = "") -> Outcome:
    if fix.action == FixAction.ARCHIVE:
        return curate.archive(store, fix.entries, reason)
    if fix.draft:
        settle = enforcing.accept if fix.action == FixAction.ACCEPT_RULE else enforcing.dismiss
        return settle(store, fix.draft)
    return ACTIONS[fix.action](store, fix)


def propose(store: Store, findings: Iterable[Finding]) -> list[Entry]:
    """File proposals for the fixes that follow from the evidence, and return the new ones.

    Fixes that are a matter of judgement are left out.
    """
    findings = list(findings)
    certain = [
        f
        for f in findings
        if not any(entry.in_file for entry in f.entries)
        and f.kind
        in (FindingKind.MOVED, FindingKind.DELETED, FindingKind.DUPLICATE, FindingKind.DRIFT)
    ]
    filed = []
    with changing(store) as change:
        for draft, affects in _drafts(certain):
            if any(old.is_from_source for old in affects):
                continue
            entry, repeat = proposals.file_once(change, draft, affects, by="check", verbatim=True)
            if repeat is None:
                filed.append(entry)
        change.finish("", undoable=False)
    drafted = [finding.draft for finding in findings if finding.draft]
    return filed + enforcing.propose(store, drafted, by="check").entries


def _drafts(findings: Sequence[Finding]) -> Iterator[tuple[Draft, Sequence[Entry]]]:
    """Yield drafts for each finding's first fix, with the entries that they would change."""
    fixes = [finding.fixes[0] for finding in findings]
    # Only one proposal for an entry can be approved, so its new wording carries its move.
    moved = {
        entry.id: place
        for fix in fixes
        if fix.action == FixAction.RESCOPE
        for entry, place in zip(fix.entries, fix.places, strict=True)
    }
    reworded = {fix.entries[0].id for fix in fixes if fix.action == FixAction.REWORD}
    for finding, fix in zip(findings, fixes, strict=True):
        if fix.action in (FixAction.RESCOPE, FixAction.ARCHIVE):
            sources = [{"resource": finding.commit}] if finding.is_committed else []
            reasons: dict[str, object] = {"why": finding.message, "sources": sources}
            places = fix.places or [entry.place for entry in fix.entries]
            for entry, place in zip(fix.entries, places, strict=True):
                about = {"action": fix.action, "type": entry.type, "title": entry.headline}
                if fix.action == FixAction.ARCHIVE or entry.id not in reworded:
                    yield Draft("", about | reasons, place), [entry]
        elif fix.action in (FixAction.MERGE, FixAction.REWORD):
            if not fix.places and fix.entries[0].id in moved:
                fix = fix._replace(places=[moved[fix.entries[0].id]])
            yield _successor(fix), fix.entries


def _successor(fix: Fix) -> Draft:
    body, fields = merging.merged([respelled(entry, fix.moves) for entry in fix.entries])
    return Draft(body, fields, fix.places[0] if fix.places else fix.entries[0].place)


def _reword(store: Store, fix: Fix) -> Outcome:
    entry = fix.entries[0]
    document.require_accepted(entry)
    draft = Draft(respelled(entry, fix.moves).body) if entry.in_file else _successor(fix)
    return curate.edit(store, entry, draft)


def _detach(store: Store, fix: Fix) -> Outcome:
    """Let imports and drafted rules stand by themselves, whatever their sources come to say."""
    with changing(store) as change:
        for entry in change.each(fix.entries):
            cited = (s for s in entry.sources if not s.get("resource", "").startswith(DRAFTED_FROM))
            sources = [source for source in cited if not is_import(source)]
            fields = {"id": entry.id, "sources": sources, "verified": change.stamp()}
            change.entries.append(rewritten(change, entry, fields))
        return change.finish(f"Kept {called(fix.entries)}")


def _rejoin(store: Store, fix: Fix) -> Outcome:
    tree, files = Tree(git.files(store.repository)), {entry.file for entry in fix.entries}
    originals = discover(store.repository, tree.files)
    found = fragments.find(Catalog.read(store), store.repository, tree, originals)
    return fragments.replace(store, [f for f in found if files & {e.file for e in f.entries}])


def _separate(store: Store, fix: Fix) -> Outcome:
    """Fix a repeated id: delete the copies that say the same, and give the others new ids."""
    kept, *others = fix.entries
    with changing(store) as change:
        for copy in others:
            is_same = copy._replace(scope=kept.scope, match=kept.match).meaning == kept.meaning
            if is_same and not kept.in_file:
                change.data(copy)
                change.put(copy.file, None)
            else:
                is_rival = copy.scope == kept.scope and not kept.in_file
                is_retired = is_rival or layout.is_archive(kept.folder)
                origin = store.origin_at(copy.folder)
                folder = origin.archive_folder(copy.scope) if is_retired else ""
                rewritten(change, copy, {"id": entry_file.new_id()}, folder)
        record(change, Verb.EDITED, kept, why="a merge had left several copies")
        owner = kept.path.removeprefix(f"{layout.SCOPES}/")
        return change.finish(f"Only {owner} has the id {kept.id} now")


def _uncycle(store: Store, fix: Fix) -> Outcome:
    newest, *others = fix.entries
    with changing(store) as change:
        for entry in others:
            if newest.id in entry.supersedes:
                rest = [id for id in entry.supersedes if id != newest.id]
                entry = rewritten(change, entry, {"supersedes": rest})
            if entry.status == Status.LIVE:
                steps.supersede(change, entry, newest)
        return change.finish(f"Kept {called([newest])}, and ended the cycle")


def _redact(store: Store, fix: Fix) -> Outcome:
    return _rewrite_secret(store, fix.entries[0], _without_secrets, "Redacted")


def _keep_secret(store: Store, fix: Fix) -> Outcome:
    if fix.entries[0].in_file:
        return section_secrets.keep(store, fix.entries[0])
    keep = partial(kept_secrets.keeping, but=[])
    return _rewrite_secret(store, fix.entries[0], keep, "Kept the secret in")


def _rewrite_secret(store: Store, entry: Entry, rewrite: Callable[[str], str], did: str) -> Outcome:
    with changing(store) as change:
        text = rewrite(entry_file.rewrite(change.text(entry), {"id": entry.id}))
        change.put(entry.file, None)
        mended = change.write(entry.folder, text, name=pathname.name_of(entry.file))
        if mended.headline != entry.headline:  # The file's name quotes the secret too.
            mended = steps.renamed(change, mended)
        change.entries.append(mended)
        return change.finish(f"{did} {entry.id}")


def _without_secrets(text: str) -> str:
    """Redact values before the file's own text, so that a stand-in cannot break the YAML."""
    return without_sure(wording.of_file(text, without_sure))


def _correct_keys(store: Store, fix: Fix) -> Outcome:
    with changing(store) as change:
        old = fix.entries[0]
        entry = rewritten(change, old, unknown_keys.corrections(change.text(old)))
        change.entries.append(entry)
        record(change, Verb.EDITED, entry, why="its keys were misspelt")
        return change.finish(f"Corrected the keys of {called([entry])}")


def _move_to(folder: str, verb: str) -> Callable[[Store, Fix], Outcome]:
    def move(store: Store, fix: Fix) -> Outcome:
        with changing(store) as change:
            change.entries += [change.move(entry, folder) for entry in change.each(fix.entries)]
            return change.finish(f"{verb} {called(fix.entries)}")

    return move


ACTIONS: dict[FixAction, Callable[[Store, Fix], Outcome]] = {
    FixAction.RESCOPE: lambda store, fix: curate.move_each(
        store, list(zip(fix.entries, fix.places, strict=True)), "Rescoped"
    ),
    FixAction.CONFIRM: lambda store, fix: confirming.still_true(store, fix.entries),
    FixAction.MERGE: lambda store, fix: curate.add(store, _successor(fix), fix.entries),
    FixAction.REWORD: _reword,
    FixAction.DETACH: _detach,
    FixAction.REJOIN: _rejoin,
    FixAction.SEPARATE: _separate,
    FixAction.UNCYCLE: _uncycle,
    FixAction.REDACT: _redact,
    FixAction.KEEP_SECRET: _keep_secret,
    FixAction.CORRECT_KEYS: _correct_keys,
    FixAction.SET_WHEN: lambda store, fix: deferring.defer(
        store, [part for part in fix.parts if not part.doubt]
    ),
    FixAction.KEEP_SENDING: lambda store, fix: deferring.keep_sending(store, fix.entries),
    FixAction.REFILE: _move_to(layout.INBOX, "Proposed again"),
    FixAction.FORGET: _move_to(layout.REJECTED, "Let go of"),
    FixAction.STOP_USING: lambda store, fix: using.dismiss(store, (), fix.entries),
    FixAction.MIRROR_OWNERS: lambda store, fix: in_team.mirror_owners(store),
    FixAction.SYNC: lambda store, fix: (
        syncing.run(store, Tree(git.files(store.repository))).outcome
    ),
}
