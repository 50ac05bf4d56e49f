"""Decides which due entries are only named, so that no backlog fills every later reply."""

from collections.abc import Callable, Collection, Iterable, Sequence

from memtui.agents.hooks.delivery import MOST_FOR_A_PLACE, TOUCHED, Outbox, measure
from memtui.store.entries.entry import Entry
from memtui.store.repo.pathname import RepoPath
from memtui.store.storage.delivered import DeliveryOutcome
from memtui.store.text.plain import count, shorten

_MOST_NAMES = 3
_LATER = "did not fit, and will come when you"


def set_aside(
    outbox: Outbox, due: dict[str, tuple[Entry, str]], room: int, text_of: Callable[[Entry], str]
) -> None:
    """Take out of `due`, and name, what is past its place's limit, or for a path swept or left."""
    found = {row[1] for row in outbox.state.get("found", ())}

    def at(repo_path: RepoPath, spared: Collection[str]) -> list[Entry]:
        return [e for e in outbox.lacking_at(repo_path) if e.id in due and e.id not in spared]

    def fit(entries: Iterable[Entry]) -> bool:
        return sum(measure(text_of(entry)) for entry in entries) <= room

    for repo_path in reversed(outbox.waiting):
        if over := [entry for entry in at(repo_path, found) if outbox.is_past_limit(entry)]:
            why = f"their folder has sent its {MOST_FOR_A_PLACE // 1000} KB"
            _name(outbox, [repo_path], over, "unsent", f"will not be sent: {why}")
            outbox.note(DeliveryOutcome.HELD_BACK, f"only named: {why}", over)
            for entry in over:
                del due[entry.id]
    brought = {path: at(path, ()) for path in outbox.touching}
    if len(brought) > 1 and not fit({e.id: e for own in brought.values() for e in own}.values()):
        for entry in _swept(outbox, brought, found):
            del due[entry.id]
    left = [
        repo_path
        for repo_path, why in outbox.waiting.items()
        if outbox.touching and why.startswith(TOUCHED) and repo_path not in outbox.touching
    ]
    if not left or fit(entry for entry, _ in due.values()):
        return
    here = (path for path in outbox.waiting if path not in left)
    wanted = found | {entry.id for path in here for entry in outbox.lacking_at(path)}
    for repo_path in left:
        rest = at(repo_path, wanted)
        _name(outbox, [repo_path], rest, "named", f"{_LATER} go back to it")
        outbox.note(DeliveryOutcome.HELD_BACK, "only named: the agent has left their path", rest)
        del outbox.waiting[repo_path]
        for entry in rest:
            del due[entry.id]


def _swept(outbox: Outbox, brought: dict[RepoPath, list[Entry]], found: set[str]) -> list[Entry]:
    """Name and return what only some of a call's paths bring, if it only reads or lists them.

    They are not due again until a later call or a prompt comes to a path that they reach.
    """
    asked = (path for path, why in outbox.waiting.items() if not why.startswith(TOUCHED))
    wanted = found | {e.id for path in (*outbox.writing, *asked) for e in outbox.lacking_at(path)}
    wanted |= set.intersection(*({entry.id for entry in own} for own in brought.values()))
    paths = [path for path, own in brought.items() if any(e.id not in wanted for e in own)]
    rest = list({e.id: e for path in paths for e in brought[path] if e.id not in wanted}.values())
    outbox.state["swept"] = sorted({*outbox.state.get("swept", ()), *(e.id for e in rest)})
    _name(outbox, paths, rest, "named", f"{_LATER} work there")
    outbox.note(DeliveryOutcome.HELD_BACK, "only named: the call read many places", rest)
    return rest


def _name(
    outbox: Outbox, repo_paths: Sequence[RepoPath], entries: Sequence[Entry], key: str, fate: str
) -> None:
    """Tell of those that the state's `key` does not have yet, in one line."""
    named = outbox.state.setdefault(key, {})
    if new := [entry for entry in entries if named.get(entry.id) != outbox.version(entry)]:
        named |= {entry.id: outbox.version(entry) for entry in new}
        import shlex

        names = [f"{shorten(entry.headline, 40)} ({entry.id})" for entry in new]
        paths = [repo_path.path or "." for repo_path in repo_paths]
        outbox.say(
            f"{count(len(new), 'entry')} for {_first_of(paths, ', ')} {fate}. Find one with "
            f"`memtui search`, or all with `memtui slice "
            f"{'PATH' if paths[1:] else shlex.quote(paths[0])}`: {_first_of(names, '; ')}"
        )


def _first_of(names: list[str], between: str) -> str:
    return between.join(names[:_MOST_NAMES] + ["…"] * (len(names) > _MOST_NAMES))
