"""Says when each action applies to the chosen entries. A key is offered, or refused, by this."""

from collections.abc import Callable, Sequence

from memtui.store.entries import overrides
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Action, Status
from memtui.store.entries.naming import called, require
from memtui.store.errors import Refusal

Chosen = Sequence[Entry]


def only(chosen: Chosen) -> Entry:
    """Return the one chosen entry, refusing if there are several."""
    if len(chosen) > 1:
        raise Refusal(f"that takes one entry at a time, and {len(chosen)} are selected")
    return chosen[0]


def _ours(chosen: Chosen) -> None:
    for entry in chosen:
        if entry.is_from_source:
            raise Refusal(overrides.read_only(entry))


def _live(chosen: Chosen) -> None:
    require(chosen, Status.LIVE)


def _pending(chosen: Chosen) -> None:
    require(chosen, Status.PROPOSED)


def _adds(chosen: Chosen) -> None:
    for entry in chosen:
        if entry.action != Action.ADD:
            raise Refusal(f"{called([entry])} only asks to {entry.action} an entry")


def _approvable(chosen: Chosen) -> None:
    """Of several rows, the proposals are approved and the rest are left."""
    is_waiting = any(entry.is_proposal and not entry.problem for entry in chosen)
    if not (is_waiting or all(entry.is_uncommitted for entry in chosen)):
        _pending(chosen)


def _rejectable(chosen: Chosen) -> None:
    _pending([entry for entry in chosen if not entry.is_proposal])


def _editable(chosen: Chosen) -> None:
    if (entry := only(chosen)).problem and entry.in_file:
        raise Refusal(f"{entry.path} cannot be read: {entry.problem}")


def _replaceable(chosen: Chosen) -> None:
    if chosen[0].is_proposal:
        _pending([only(chosen)])
        _adds(chosen)
    else:
        _live(chosen)


def _archivable(chosen: Chosen) -> None:
    if not all(entry.status == Status.PROPOSED for entry in chosen):
        _live(chosen)


def _movable(chosen: Chosen) -> None:
    require(chosen, Status.LIVE, Status.PROPOSED)
    for entry in chosen:
        if entry.is_uncommitted:
            raise Refusal(f"{called([entry])} has uncommitted changes; a accepts them")


def _warning(chosen: Chosen) -> None:
    if not any(entry.only_warns for entry in chosen):
        why = "blocks already" if chosen[0].forbid else "forbids nothing that a hook can check"
        raise Refusal(f"{called(chosen[:1])} {why}")


def _for_team(chosen: Chosen) -> None:
    if all(entry.is_proposal for entry in chosen):
        _approvable(chosen)
        return
    _live(chosen)
    if theirs := [entry for entry in chosen if not entry.is_mine]:
        raise Refusal(f"{called(theirs[:1])} is the team's already")


def _for_me(chosen: Chosen) -> None:
    if all(entry.is_proposal for entry in chosen):
        _approvable(chosen)
    else:
        _live(chosen)


def _shareable(chosen: Chosen) -> None:
    require(chosen, Status.LIVE, Status.ARCHIVED, Status.PROPOSED, Status.SET_ASIDE)
    if mine := [entry for entry in chosen if entry.is_mine and entry.is_proposal]:
        raise Refusal(f"{called(mine[:1])} is a personal proposal; approve it, then share it")


def _reshapable(chosen: Chosen) -> None:
    from memtui.store.curation import reshaping

    reshaping.require_reshapable(chosen)


def _cuttable(chosen: Chosen) -> None:
    from memtui.store.curation import cutting

    cutting.possible(only(chosen))


def _mergeable(chosen: Chosen) -> None:
    from memtui.store.curation import merging

    if len(chosen) < 2:
        raise Refusal("mark the rows to merge first, with space")
    merging.require_mergeable(chosen)


NEEDS: dict[str, Sequence[Callable[[Chosen], object]]] = {
    "approve": [_approvable],
    "approve_quoted": [_approvable],
    "approve_under": [_pending, _adds],
    "reject": [_rejectable],
    "reject_with_reason": [_rejectable],
    "edit": [_editable, _ours],
    "edit_file": [only, _ours],
    "supersede": [_replaceable],
    "archive": [_archivable, _ours],
    "restore": [lambda chosen: require(chosen, Status.ARCHIVED), _ours],
    "rescope": [_movable, _ours],
    "confirm": [_live, _ours],
    "block": [_live, _ours, _warning],
    "for_team": [_for_team],
    "for_me": [_for_me, _ours],
    "share": [_shareable, _ours],
    "cut": [_cuttable, _ours],
    "merge": [_mergeable, _ours],
    "set_keys": [_reshapable, _ours],
    "follow_link": [],
}
"""Each action on entries, and the checks that refuse those that it does not apply to."""


def require_for(action: str, chosen: Callable[[], Chosen]) -> None:
    """If the action is one on entries, refuse unless it applies to those that `chosen` gives."""
    if action in NEEDS:
        entries = chosen()
        for check in NEEDS[action]:
            check(entries)
