"""Finds the failures that several sessions met, and that more than one cured in the same way."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memtui.agents.distilling import cures
from memtui.agents.distilling.cures import Cure, code
from memtui.agents.distilling.statements import Quote, Statement
from memtui.store.entries.kinds import EntryType
from memtui.store.repo.repository import Repository
from memtui.store.storage import sessions
from memtui.store.storage.sessions import Moment, MomentKind
from memtui.store.text.plain import digest

_FEWEST_SESSIONS, _FEWEST_CURED = 3, 2
_MOST_QUOTED = 5


class _Failure(NamedTuple):
    session: str
    number: int
    moments: list[Moment]
    """The failed command, and those that follow it closely."""


def failures(repository: Repository) -> list[Statement]:
    """Return a lesson for each such failure, the most frequent first."""
    groups: dict[str, list[_Failure]] = defaultdict(list)
    for note in sessions.notes(repository):
        moments = list(sessions.moments(repository, note))
        if not any(moment.kind == MomentKind.PERSON for moment in moments):
            continue  # A sub-agent's transcript is no further session.
        for number, moment in enumerate(moments):
            if moment.failure:
                following = moments[number : number + cures.MOST_MOMENTS]
                groups[cures.kind_of(moment.failure)].append(_Failure(note.id, number, following))
    by_count = sorted(groups.items(), key=lambda item: -len({f.session for f in item[1]}))
    return [lesson for kind, group in by_count for lesson in _lesson(kind, group)]


def _lesson(kind: str, group: list[_Failure]) -> Iterator[Statement]:
    seen_in = {failure.session for failure in group}
    if len(seen_in) < _FEWEST_SESSIONS:
        return
    cured = [(failure, cure) for failure in group for cure in cures.after(failure.moments, 0)]
    # A word cured nothing if the command usually fails with it.
    typed = Counter(word for failure in group for word in cures.words_in(failure.moments[0].text))
    usual = {word for word, times in typed.items() if times * 2 > len(group)}
    ways: dict[tuple[str, str], dict[str, tuple[_Failure, Cure]]] = defaultdict(dict)
    for failure, cure in sorted(cured, key=lambda pair: len(pair[1].worked.text)):
        added = [word for word in cure.added if word not in usual]
        is_unwrapped = not cure.added and cure.failed.name.split()[0] in cure.removed
        for change in [step.name for step in cure.steps] or added + [""] * is_unwrapped:
            ways[cure.failed.name, change].setdefault(failure.session, (failure, cure))
    agreeing = list(max(ways.values(), key=len, default={}).values())
    if len(agreeing) < max(_FEWEST_CURED, len(seen_in) / 3):
        return
    quotes = [Quote(f.session, f.number, f.moments[0].failure) for f, _ in agreeing[:_MOST_QUOTED]]
    why = f"It failed like this in {len(seen_in)} sessions, and this cured it in {len(agreeing)}."
    text = _advice([cure for _, cure in agreeing])
    name = digest(kind.encode(errors="replace"))
    yield Statement(
        text, EntryType.LESSON, quotes, why, _path([c for _, c in agreeing]), failure=name
    )


def _advice(agreeing: list[Cure]) -> str:
    """Say what the cures have in common, with the shortest as the example."""
    first = agreeing[0]
    failing = f"If {code(first.failed.name)} fails with {code(first.error)}"
    if first.steps:
        shared = set.intersection(*({step.name for step in cure.steps} for cure in agreeing))
        steps = [step for step in first.steps if step.name in shared] or first.steps
        return f"{failing}, run {cures.in_turn(steps)} and try again."
    added = [word for word in first.added if all(word in cure.added for cure in agreeing)]
    removed = [word for word in first.removed if all(word in cure.removed for cure in agreeing)]
    change = f"add {code(' '.join(added))}"
    if not added:
        change = f"leave out {code(' '.join(removed))}"
    elif removed:
        change = f"write {code(' '.join(added))} in place of {code(' '.join(removed))}"
    return f"{failing}, {change}, as in {code(first.worked.text)}."


def _path(agreeing: list[Cure]) -> str:
    """Return the one path that every failed command named, or "" if there is no such path."""
    named = [
        {posixpath.normpath(word.removesuffix("...")) for word in cure.failed.words if "/" in word}
        for cure in agreeing
    ]
    shared = set.intersection(*named)
    return shared.pop() if len(shared) == 1 else ""
