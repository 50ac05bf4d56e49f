"""Finds the entries that an agent must read before its commit, pull request or release."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from memtui.agents.hooks.delivery import Outbox
from memtui.agents.hooks.judging import Judgement
from memtui.agents.hooks.recall import State
from memtui.store.entries import milestones
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.milestones import Milestone
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath

_MOST_FOLDERS = 25
"""Looking through more scopes than this takes longer than asking git."""


def arrive(
    outbox: Outbox, judgement: Judgement, session: Sequence[State], began: float, *, asks_git: bool
) -> tuple[str, list[Entry]]:
    """Make the call's entries due. Return what it does, in words, and those not yet seen.

    `session` has the states of all its agents, since one may commit what another has edited.
    """
    touched = [
        *(RepoPath(*row) for state in session for row in state.get("touched", {}).values()),
        *(repo_path for _, repo_path in judgement.touched),
    ]
    # The command is parsed only if its being what it seems would change something.
    supposed = outbox.copy()
    supposed.reach(possible := judgement.possible_milestones)
    if asks_git and Milestone.COMMIT in possible:
        touched += _in_the_commit(supposed, judgement, began)
    entries = _for(possible, supposed, [judgement.start, *touched])
    if not (supposed.unseen(entries, began) and (made := judgement.milestones())):
        return "", []
    reached = {milestone for milestone, _ in made}
    outbox.reach(reached)
    doing = milestones.in_words(reached, "and")
    entries = _for(reached, outbox, [*(folder for _, folder in made), *touched])
    unseen = outbox.unseen(entries, began)
    outbox.expect_entries(unseen, f"it is for {doing}")  # For what no hold can tell.
    return doing, unseen


def _in_the_commit(outbox: Outbox, judgement: Judgement, began: float) -> list[RepoPath]:
    """Return a file of the commit for each scoped entry that waits for one."""
    store = outbox.reader.store

    def waiting(entries: Iterable[Entry]) -> list[Entry]:
        scoped = (e for e in entries if e.when and (e.scope or e.match))
        own = (e for e in scoped if Milestone.COMMIT in milestones.among(e.when))
        return outbox.unseen((e for e in own if e.status == Status.LIVE), began)

    folders = (own for origin in store.origins for _, own in store.walk(origin.live_folder("")))
    may_wait = any(n >= _MOST_FOLDERS or waiting(own) for n, own in enumerate(folders))
    files = judgement.committed() if may_wait else []
    scopes = {scope for file in files for scope in pathname.ancestors(file.folder)}
    near = (origin.live_folder(scope) for scope in sorted(scopes) for origin in store.origins)
    places = {entry.place for folder in near for entry in waiting(outbox.reader.entries_in(folder))}
    store.parse_cache.save()
    return [file for place in places for file in islice(filter(place.reaches, files), 1)]


def _for(reached: Collection[str], outbox: Outbox, repo_paths: Iterable[RepoPath]) -> list[Entry]:
    return [
        entry
        for repo_path in dict.fromkeys(repo_paths)
        for entry in outbox.due_at(repo_path)
        if entry.when and not milestones.among(entry.when).isdisjoint(reached)
    ]
