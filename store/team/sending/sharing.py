"""Carries out a share. The push comes first, so that until it has worked nothing here changes."""

from memtui.store.entries.naming import called
from memtui.store.errors import BranchTaken, Refusal, explain
from memtui.store.repo import git
from memtui.store.storage import transaction
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.team import publishing
from memtui.store.team.sending import clearing, pull_requests
from memtui.store.team.sending.share_plan import SAFE, Shared, SharePlan


def share(store: Store, plan: SharePlan, message: str = "") -> Shared:
    repository, base, name = store.repository, plan.base, called([plan.entry])
    if clearing.seen(store, plan.subject, plan.entry) != plan.seen:
        raise Refusal(f"{name} has changed since it was shown; look at it again")
    files = {path: after for path, (_, after) in plan.edits.items()}
    commit = publishing.commit(repository, base.commit, files, message or plan.message)
    # Before the push, so that a share that is killed still knows the branch for its own.
    with transaction.locked(repository):
        transaction.apply(repository, transaction.Plan({}, {clearing.PUSHED: f"{commit}\n"}))
    try:
        said = publishing.push(repository, base.remote, commit, plan.branch, plan.replacing)
    except BranchTaken as taken:
        raise BranchTaken(f"{taken} meanwhile; {name} stays here") from None
    except Refusal as refusal:
        raise Refusal(f"{refusal}\n{SAFE}") from None
    # A clone of a single branch does not note by itself what it has pushed.
    git.run(repository, "update-ref", f"refs/remotes/{base.remote}/{plan.branch}", commit)
    link = pull_requests.opener(repository, base, plan.branch, said)
    try:
        outcome = clearing.clear(store, plan, commit)
    except (Refusal, OSError) as error:
        note = f"It could not be taken out of this work tree: {explain(error)}."
        outcome = Outcome(f"Shared {name} as {base.remote}/{plan.branch}", [], [note], set(), False)
    return Shared(plan.branch, link, outcome)
