"""Finds which of a person's other open shares would conflict with a new one, in a synced file."""

from collections.abc import Iterator, Mapping

from memtui.store.repo import git, unattended
from memtui.store.repo.repository import Repository
from memtui.store.storage import transaction
from memtui.store.storage.edits import Edits
from memtui.store.team import publishing
from memtui.store.team.sending import clearing
from memtui.store.team.sending.section_changes import Clash, merged


def warnings(
    repository: Repository, remote: str, branch: str, synced: Edits, planned: Mapping[str, Edits]
) -> Iterator[str]:
    """Yield a warning for each such branch. `planned` has those that are about to be pushed."""
    others = _pushed(repository, remote, synced) | dict(planned) if synced else {}
    for other, edits in others.items():
        shared = (path for path in synced if path in edits and other != branch)
        if paths := [path for path in shared if _clashes(repository, *synced[path], *edits[path])]:
            yield (
                f"Your {other} changes the same spot in {', '.join(paths)}. Once either is merged, "
                "share the other again, or run `memtui sync` in the merge that conflicts."
            )


def _pushed(repository: Repository, remote: str, synced: Edits) -> dict[str, Edits]:
    """Return what each branch that this clone has pushed does to these files."""
    own = (transaction.current(repository, clearing.PUSHED) or b"").decode(errors="replace")
    refs = f"refs/remotes/{remote}/{publishing.PREFIX}"
    listed = git.run(repository, "for-each-ref", "--format=%(objectname) %(refname:lstrip=3)", refs)
    tips = {name: tip for tip, name in map(str.split, listed.splitlines()) if tip in own}
    if not tips:
        return {}
    names = {f"{tip}{up}:{path}" for tip in tips.values() for up in ("^", "") for path in synced}
    blobs = git.blobs_named(repository, names)
    data = unattended.blobs(repository, set(blobs.values()))
    files = {name: data[blob] for name, blob in blobs.items()}
    return {
        name: {path: (files.get(f"{tip}^:{path}"), files.get(f"{tip}:{path}")) for path in synced}
        for name, tip in tips.items()
    }


def _clashes(repository: Repository, *versions: bytes | None) -> bool:
    now, mine, before, after = (None if v is None else v.decode(errors="replace") for v in versions)
    try:
        landed = merged(repository, before, after, now)
    except Clash:  # It was merged and has changed since, or conflicts whatever is shared now.
        return False
    try:
        merged(repository, now, mine, landed)
    except Clash:
        return True
    return False
