"""`Memory`, with a method for each curating command."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from memtui.store.api.reading import AnyPath, ReadOnlyMemory, Ref
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository
from memtui.store.storage.store import Store

if TYPE_CHECKING:
    from memtui.store.api.agent_files import AgentFiles
    from memtui.store.api.branches import Team
    from memtui.store.api.checks import Checks
    from memtui.store.api.commits import Commits
    from memtui.store.api.sources import Sources
    from memtui.store.entries.cases import Case
    from memtui.store.entries.draft import Draft
    from memtui.store.storage.change import Change
    from memtui.store.storage.outcome import Outcome
    from memtui.store.team.sending.share_plan import Shared, SharePlan

OneOrMorePaths = AnyPath | Sequence[AnyPath]


class Memory(ReadOnlyMemory):
    """A repository's memory. Each change is one step, which happens whole or raises `Refusal`."""

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] = ".",
        *,
        tell: Callable[[str], object] | None = None,
        stays_open: bool = False,
        mine: bool = True,
    ) -> Memory:
        """The memory of the nearest repository that holds the path.

        `tell` is given messages about the search model, which is never fetched without it.
        With `stays_open`, search follows the disk and learns meanings in the background.
        Without `mine`, it has no personal entry, proposal or log line, and can make none.
        """
        store = Store(Repository.holding(os.fspath(path)), None if mine else (), [_keep_synced])
        store.check()
        return cls(store, tell=tell, stays_open=stays_open)

    def add(
        self,
        text: str | Draft,
        *,
        scope: OneOrMorePaths = (),
        match: str | Sequence[str] = (),
        supersedes: Ref | Sequence[Ref] = (),
        keep_secret: bool = False,
        mine: bool = False,
        everywhere: bool = False,
        **keys: Any,
    ) -> Outcome:
        """Add an approved entry. `keys` are those of the format, such as `type` and `why`.

        A sure secret raises `HoldsSecret`, unless `keep_secret` is set. With `mine` it is
        personal, and with `everywhere` also for every repository. So is one that supersedes such.
        """
        from memtui.store.curation import curate

        replaced = self._named(supersedes, Status.LIVE)
        draft = self._draft(text, scope, match, replaced, keys)
        draft = draft._replace(mine=draft.mine or mine, everywhere=draft.everywhere or everywhere)
        return curate.add(self.store, _keeping(draft, keep_secret), replaced)

    def propose(
        self,
        text: str | Draft,
        *,
        scope: OneOrMorePaths = (),
        match: str | Sequence[str] = (),
        supersedes: Ref | Sequence[Ref] = (),
        by: str = "",
        shared: bool = False,
        mine: bool = False,
        **keys: Any,
    ) -> Outcome:
        """File a proposal, signed `by` an agent or else by the person. Otherwise like `add`.

        With `mine`, approving it makes a personal entry.
        """
        from memtui.store.curation import proposals

        replaced = self._named(supersedes, Status.LIVE)
        draft = self._draft(text, scope, match, replaced, keys)
        draft = draft._replace(mine=draft.mine or mine)
        if shared and (draft.mine or any(entry.is_mine for entry in replaced)):
            raise Refusal("a personal proposal cannot be shared")
        return proposals.propose(self.store, draft, replaced, by=by, shared=shared)

    def edit(
        self, ref: Ref, text: str | Draft | None = None, *, keep_secret: bool = False, **keys: Any
    ) -> Outcome:
        """Change an entry's or a proposal's text, or some of its keys."""
        from memtui.store.curation import curate
        from memtui.store.entries.draft import Draft

        draft = text if isinstance(text, Draft) else Draft(text, _known(keys))
        return curate.edit(
            self.store, self.get(ref, Status.LIVE, Status.PROPOSED), _keeping(draft, keep_secret)
        )

    def approve(
        self,
        *refs: Ref,
        scope: OneOrMorePaths = (),
        supersedes: Ref | Sequence[Ref] = (),
        edits: Draft | None = None,
        with_quotes: bool = False,
        anyway: bool = False,
        under: Ref | None = None,
        keep_secret: bool = False,
        mine: bool | None = None,
        everywhere: bool = False,
    ) -> Outcome:
        """Approve proposals, perhaps for another scope, or in place of live entries.

        One whose target has changed since raises `TargetChanged`, unless `anyway` is set.
        `mine` makes them personal, or if false the team's, whomever they were proposed for.
        """
        from memtui.store.curation import approving
        from memtui.store.entries.draft import Draft

        is_plain = not (edits or supersedes or under)  # Or it can bear on any other entry.
        memory = self.pinned(*refs) if is_plain else self.pinned()
        return approving.approve(
            self.store,
            memory.catalog(),
            memory._chosen(refs, Status.PROPOSED),
            draft=_keeping(edits or Draft(), keep_secret),
            repo_paths=self._paths(scope),
            replaces=memory._named(supersedes, Status.LIVE),
            with_quotes=with_quotes,
            anyway=anyway,
            under=None if under is None else memory.get(under, Status.LIVE),
            mine=mine,
            everywhere=everywhere,
        )

    def offer(self, *refs: Ref, keep_secret: bool = False) -> Outcome:
        """Move personal entries into the team's store."""
        from memtui.store.curation import offering

        return offering.offer(self.store, self._chosen(refs, Status.LIVE), keep_secret=keep_secret)

    def withdraw(self, *refs: Ref) -> Outcome:
        """Move entries out of the team's store, to be personal ones with new ids."""
        from memtui.store.curation import offering

        return offering.withdraw(self.store, self._chosen(refs, Status.LIVE))

    def plan_share(
        self,
        *refs: Ref,
        remote: str = "",
        with_quotes: bool = False,
        keep_secret: bool = False,
        dry_run: bool = False,
    ) -> list[SharePlan]:
        """Fetch the default branch, and say what sharing each entry would push, and where.

        With `dry_run`, the last fetch will do if the remote cannot be read.
        """
        from memtui.store.team.sending.planning import Planner

        memory = self.pinned()
        entries = memory._chosen(refs, Status.LIVE, Status.PROPOSED)
        options = {"with_quotes": with_quotes, "keep_secret": keep_secret, "dry_run": dry_run}
        planner = Planner(self.store, memory.catalog(), remote, **options)
        return list({plan.branch: plan for plan in map(planner.plan, entries)}.values())

    def shared_version(self, entry: Entry) -> Entry:
        """The copy that holds this person's shared change to an entry, or else the entry."""
        from memtui.store.storage.change import Change

        copy = Change(self.store).shared_version(entry)
        return (
            self.catalog().by_file.get(copy.file, entry)
            if copy and copy.status == Status.LIVE
            else entry
        )

    def share(self, what: Ref | SharePlan, *, message: str = "") -> Shared:
        """Push an entry, its change or a proposal to a branch, and take it out of the work tree."""
        from memtui.store.team.sending import sharing

        plan = self.plan_share(what)[0] if isinstance(what, str | Entry) else what
        return sharing.share(self.store, plan, message)

    def reject(self, *refs: Ref, why: str = "", keep_secret: bool = False) -> Outcome:
        """Reject proposals. They are remembered, and not filed again."""
        from memtui.store.curation import proposals

        chosen = self._chosen(refs, Status.PROPOSED)
        return proposals.reject(self.store, chosen, why, keep_secret=keep_secret)

    def archive(self, *refs: Ref, why: str = "", keep_secret: bool = False) -> Outcome:
        """Move entries to their scope's archive."""
        from memtui.store.curation import curate

        entries = self._named(_some(refs), Status.LIVE)
        return curate.archive(self.store, entries, why, keep_secret=keep_secret)

    def restore(self, *refs: Ref) -> Outcome:
        """Bring archived entries back. A superseded one returns as a new version."""
        from memtui.store.curation import curate

        memory = self.pinned(*refs)
        return curate.restore(self.store, memory.catalog(), memory._chosen(refs, Status.ARCHIVED))

    def rescope(
        self, *refs: Ref, to: OneOrMorePaths = (), into_store: bool = False, anyway: bool = False
    ) -> Outcome:
        """Move entries or proposals to other paths.

        A section goes to the same kind of file there. If there can be none, that raises
        `NeedsStore`, and if a host would lose it, `HostLoses`.
        """
        from memtui.store.curation import curate

        entries = self._named(_some(refs), Status.LIVE, Status.PROPOSED)
        if not (paths := self._paths(to)) and not into_store:
            raise Refusal("name a path to move to; the root is `.`")
        return curate.rescope(self.store, entries, paths, into_store=into_store, anyway=anyway)

    def cut(self, ref: Ref, *, at: Sequence[int] = ()) -> Outcome:
        """Divide an entry or a proposal at its subheadings, or failing those its list items.

        `at` chooses other cuts, by their numbers in `memtui cut --list`.
        """
        from memtui.store.curation import cutting

        return cutting.cut(self.store, self.get(ref, Status.LIVE, Status.PROPOSED), at)

    def merge(self, *refs: Ref) -> Outcome:
        """Join entries, or proposals, into one that keeps their headings and words."""
        from memtui.store.curation import merging

        return merging.merge(self.store, self._chosen(refs, Status.LIVE, Status.PROPOSED))

    def set_keys(self, *refs: Ref, keep_own_tags: bool = False, **keys: Any) -> Outcome:
        """Set `type`, `tags`, `priority`, `when` or `agents` on entries and proposals.

        With `keep_own_tags`, `tags` replaces only those that all of them have.
        """
        from memtui.store.curation import setting_keys

        entries = self._chosen(refs, Status.LIVE, Status.PROPOSED)
        return setting_keys.set_keys(self.store, entries, keys, keep_own_tags=keep_own_tags)

    def confirm(self, *refs: Ref) -> Outcome:
        """Say that entries are still true."""
        from memtui.store.health import confirming

        return confirming.confirm(self.store, self._chosen(refs, Status.LIVE))

    def rotate(self, *refs: Ref) -> Outcome:
        """Archive facts to make room, with their words in the log. `overflows` picks some."""
        from memtui.store.curation import curate

        return curate.rotate(self.store, self._chosen(refs, Status.LIVE))

    def undo(self, *, skip: bool = False) -> Outcome:
        """Take back the last step. If that raises `Blocked`, `skip` drops the step instead."""
        from memtui.store.curation import undo

        return undo.undo(self.store, skip=skip)

    def redo(self, *, skip: bool = False) -> Outcome:
        """Do again what was last undone."""
        from memtui.store.curation import undo

        return undo.redo(self.store, skip=skip)

    def log(
        self,
        text: str,
        type: str = "log",
        *,
        scope: AnyPath = ".",
        by: str = "",
        keep_secret: bool = False,
    ) -> Outcome:
        """Append a line to the log. One that is signed `by` an agent is redacted."""
        from memtui.store.curation import curate

        folder = self.resolve(scope).folder
        return curate.log(self.store, text, type, folder, by=by, keep_secret=keep_secret)

    def cases(self) -> list[Case]:
        """The cases of `.memory/evals.toml`, which `memtui eval` runs."""
        from memtui.store.curation import cases

        return cases.read(self.store)

    def add_case(self, case: Case) -> Outcome:
        """Append a case to `.memory/evals.toml`, redacted."""
        from memtui.store.curation import cases

        case = case._replace(path=self.resolve(case.path).path)
        return cases.add(self.store, case, self.catalog().by_id)

    @cached_property
    def files(self) -> AgentFiles:
        """Import, split, sync and export."""
        from memtui.store.api.agent_files import AgentFiles

        return AgentFiles(self)

    @cached_property
    def health(self) -> Checks:
        """Findings and their fixes."""
        from memtui.store.api.checks import Checks

        return Checks(self)

    @cached_property
    def team(self) -> Team:
        """Fetch the team's branches, and use or dismiss what they offer."""
        from memtui.store.api.branches import Team

        return Team(self)

    @cached_property
    def git(self) -> Commits:
        """Commit the store's changes, and read it as it was at a commit."""
        from memtui.store.api.commits import Commits

        return Commits(self)

    @cached_property
    def sources(self) -> Sources:
        """Add, update and remove other repositories' entries."""
        from memtui.store.api.sources import Sources

        return Sources(self.store)

    def _chosen(self, refs: Sequence[Ref], *statuses: Status) -> list[Entry]:
        return self._found(_some(refs), *statuses)

    def _paths(self, paths: OneOrMorePaths) -> list[RepoPath]:
        if isinstance(paths, str | os.PathLike | RepoPath):
            paths = [paths]
        found = [*map(self.resolve, paths)]
        for path, _ in found:
            if "*" in path and not os.path.lexists(self.repository.locate(path)):
                raise Refusal(f"{path} is a glob; name a folder, and give the glob as `match`")
        return found

    def _draft(
        self,
        text: str | Draft,
        scope: OneOrMorePaths,
        match: str | Sequence[str],
        replaced: Sequence[Entry],
        keys: dict[str, Any],
    ) -> Draft:
        """Build a `Draft` from text, with defaults from what it replaces. A draft passes as is."""
        from memtui.store.entries.draft import Draft
        from memtui.store.formats.pointers import for_all_its_readers

        if isinstance(text, Draft):
            return text
        replaced = [for_all_its_readers(self.repository, entry) for entry in replaced]
        globs = (match,) if isinstance(match, str) else tuple(match)
        place = Place.of(paths := self._paths(scope), globs)
        if replaced and not paths:
            place = Place(replaced[0].scope, globs or replaced[0].match)
        return Draft(text, _known(keys), place).succeeding(replaced)


def _some(refs: Sequence[Ref]) -> Sequence[Ref]:
    if not refs:
        raise Refusal("name at least one entry")
    return refs


def _keeping(draft: Draft, keep_secret: bool) -> Draft:
    return draft._replace(keep_secret=True) if keep_secret else draft


def _known(given: dict[str, Any]) -> dict[str, Any]:
    from memtui.store.entries import keys

    if unknown := [key for key in given if key not in keys.ALL]:
        raise Refusal(f"an entry has no key `{unknown[0]}`")
    if "id" in given:
        raise Refusal("memtui chooses an entry's id")
    if "origin" in given:
        raise Refusal("use `mine=True` for a personal entry, and `offer` to give one to the team")
    if "scope" in given:
        raise Refusal("use `rescope` to move an entry")
    return given


def _keep_synced(change: Change) -> None:
    if change.store.sync_targets:
        from memtui.store.sync import syncing

        syncing.refresh(change)
