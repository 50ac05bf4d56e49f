"""Accepts or dismisses a drafted rule, and makes a rule that warns block."""

from collections.abc import Sequence

from memtui.store.curation import curate, proposals, steps
from memtui.store.entries.drafted_rule import DraftedRule
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import Verb
from memtui.store.entries.kinds import Enforcement, Status
from memtui.store.entries.naming import called, require
from memtui.store.entries.origin import STORE
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text.plain import count


def accept(store: Store, draft: DraftedRule) -> Outcome:
    """Add a drafted rule, which warns."""
    rule = draft.rule
    if draft.source.is_proposal:
        raise Refusal(f"approve {called([draft.source])} first")
    with changing(store) as change:
        if _has(change, (store.mine() if rule.is_mine else STORE).live_folder(rule.scope), rule):
            raise Refusal(f"{called([rule])} is a rule already")
        done = curate.add_in(change, draft.to_save)
    return done._replace(summary=f"{called(done.entries)} now warns{curate.as_mine(done.entries)}")


def _has(change: Change, folder: str, rule: Entry) -> bool:
    wanted = (rule.forbid, rule.place, rule.is_mine)
    return any((e.forbid, e.place, e.is_mine) == wanted for e in change.entries_in(folder))


def propose(store: Store, drafts: Sequence[DraftedRule], *, by: str) -> Outcome:
    """File drafted rules as proposals."""
    with changing(store) as change:
        for draft in change.each(drafts):
            change.entries.append(proposals.file(change, draft.to_save, by=by, verbatim=True))
        return change.finish(f"Drafted {count(len(drafts), 'rule')}", undoable=False)


def dismiss(store: Store, draft: DraftedRule) -> Outcome:
    """Keep a drafted rule as a rejected proposal, so that it is not drafted again."""
    with changing(store) as change:
        if _has(change, layout.REJECTED, draft.rule):
            raise Refusal(f"{called([draft.rule])} is dismissed already")
        proposal = proposals.file(change, draft.to_save, by="check", verbatim=True)
        steps.rewritten(change, proposal, {"rejected": change.stamp()}, layout.REJECTED)
        return change.finish(f"Dismissed the rule drafted from {called([proposal])}")


def block(store: Store, rules: Sequence[Entry]) -> Outcome:
    """Make rules that warn block."""
    require(rules, Status.LIVE)
    with changing(store) as change:
        for rule in change.each(rules):
            if not rule.forbid:
                raise Refusal(f"{called([rule])} forbids nothing that a hook can check")
            if rule.borrowed and not rule.borrowed["is_own"]:
                raise Refusal(f"{called([rule])} only warns until its branch is merged")
            if rule.enforce == Enforcement.WARN:
                fields = {"id": rule.id, "enforce": Enforcement.BLOCK, "verified": change.stamp()}
                change.entries.append(steps.rewritten(change, rule, fields))
                steps.record(change, Verb.EDITED, rule, why="it blocks now")
        if not change.entries:
            raise Refusal(f"{called(rules)} blocks already")
        return change.finish(f"{called(change.entries)} now blocks")
