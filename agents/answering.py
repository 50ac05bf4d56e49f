"""One hook call, answered from one repository's store."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from memtui.agents import enforcing
from memtui.agents.calls import Call, Reply, Touch
from memtui.agents.delivery import MARK, Agent, measure
from memtui.agents.hosts.host import Host
from memtui.store import usage
from memtui.store.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repository import ROOT, Target
from memtui.store.slices import Slice, read_slice
from memtui.store.store import Store
from memtui.store.text import visible

_MOST_FOUND, _FOUND_BYTES = 5, 2500
_RANKED = 120
_INDEXING_SECONDS = 0.6
_FIRST_WRITE = (
    f"{MARK} Not run yet: first read the rules for this path. Then try again, keeping to them.\n"
)


class Answering:
    def __init__(
        self, store: Store, host: Host, call: Call, report: Callable[[str], object]
    ) -> None:
        self._store, self._host, self._call, self._report = store, host, call, report
        self._slices: dict[Target, Slice] = {}
        self._here = self._target(call.cwd + "/") or ROOT
        self._touched = [(t, target) for t in call.touches if (target := self._touched_target(t))]

    def reply(self, room: int) -> Reply:
        call = self._call
        breaches, refusal = [], ""
        if call.moment == "before":
            refusal = enforcing.self_approval(call, self._touched)
            found = enforcing.breaches(
                call,
                self._touched,
                self._slice_at,
                self._here,
                lambda rule: self._report(f"rule {rule.id} was skipped: its pattern is too slow"),
            )
            breaches = list({breach.rule.id: breach for breach in found}.values())
        blocking = [breach for breach in breaches if breach.rule.enforce == "block"]
        reasons = [refusal] * bool(refusal) + [str(breach) for breach in blocking[:2]]
        denial = visible(f"{MARK} Blocked. " + "\n\n".join(reasons)) if reasons else ""
        searched = self._search() if call.moment == "prompt" else ([], [])
        try:
            with usage.ledger(self._store.repository) as ledger:
                who, state = self._agent(ledger)
                agent = Agent(
                    self._store, self._host, call._replace(agent=who), state, self._slice_at
                )
                for breach in breaches:
                    agent.note(
                        "denied" if breach in blocking else "warned",
                        breach.what.partition(" (")[0].partition(" `")[0],
                        [breach.rule],
                    )
                reply = (
                    Reply(denial=denial)
                    if denial
                    else self._deliver(agent, breaches, searched, room)
                )
                ledger.keep(call.session, who, self._host.name, state)
                ledger.record(agent.deliveries)
            return reply
        except (sqlite3.Error, OSError) as error:  # A rule holds whether or not it can be logged.
            self._report(f"the usage record could not be kept: {error}")
            # With no record of what was sent, every tool call would be sent all of it again.
            if denial or call.moment not in ("start", "compacted", "prompt"):
                return Reply(denial=denial)
            state = {"launched": self._here.path}
            return self._deliver(
                Agent(self._store, self._host, call, state, self._slice_at), [], searched, room
            )

    def _deliver(
        self,
        agent: Agent,
        warnings: list[enforcing.Breach],
        searched: tuple[list[Entry], list[str]],
        room: int,
    ) -> Reply:
        call, state = self._call, agent.state
        if call.moment in ("compacting", "end", "other"):
            return Reply()
        if not state.get("started") or call.moment in ("start", "prompt"):
            state["started"] = True
            agent.expect(self._here, "the working folder")
        if call.moment == "prompt":
            from memtui.agents.named_paths import in_prompt

            agent.hear(call.prompt)
            agent.expect_found(searched[0])
            state["ranked"] = searched[1] or state.get("ranked", [])
            for target in in_prompt(self._store.repository, call.prompt, call.cwd):
                will_load = "will" * (bool(self._host.reads_nested) and not target.is_folder)
                agent.expect(target, f"the prompt names {target.path}", will_load)
        written = (target for touch, target in self._touched if touch.writes)
        if call.moment == "before" and (unseen := agent.unseen_high_rules(written)):
            told = agent.tell(
                unseen,
                room - len(_FIRST_WRITE),
                "a first write, before these rules were seen",
                "denied",
            )
            if told:
                return Reply(denial=_FIRST_WRITE + told)
        for touch, target in self._touched:
            agent.expect_touched(touch, target)
        notes = [*state.pop("warnings", ()), *(f"{MARK} Warning: {w}\n" for w in warnings)]
        notes = [visible(note) for note in dict.fromkeys(notes)][:2]
        if call.moment not in self._host.speaks_at:
            state["warnings"] = notes
            return Reply()
        return Reply("".join(notes) + agent.context(room - measure("".join(notes))))

    def _agent(self, ledger: usage.Ledger) -> tuple[str, dict[str, Any]]:
        """Who is calling, and what they have been told since they last lost their context."""
        call, host = self._call, self._host
        who, state = call.agent, ledger.state(call.session, call.agent)
        if host.delegates_with:  # Nothing in its calls tells a sub-agent from its parent.
            helping = state.get("helpers", 0) if call.moment in ("before", "after") else 0
            if call.tool == host.delegates_with:
                state["helped"] = state.get("helped", 0) + (call.moment == "before")
                state["helpers"] = max(helping + (1 if call.moment == "before" else -1), 0)
            elif helping:
                who = f"sub-agent {state['helped']}"
                state = ledger.state(call.session, who)
            else:
                state["helpers"] = 0
        if call.moment in ("compacting", "compacted") or self._was_compacted(state):
            for key in ("sent", "started", "parts"):
                state.pop(key, None)
        state.setdefault("launched", self._here.path)
        return who, state

    def _was_compacted(self, state: dict[str, Any]) -> bool:
        """For a host that has no event for it: its transcript shows it."""
        mark, path = self._host.compaction_mark, self._call.transcript
        if not mark or not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(min(state.get("read", size), size))
            state["read"] = size
            return mark in file.read(size - file.tell())

    def _search(self) -> tuple[list[Entry], list[str]]:
        """The confident matches, and the ids of all that bears on the prompt, best first."""
        from memtui.store.search import words
        from memtui.store.search.searcher import Searcher

        if not words.terms(self._call.prompt):
            return [], []
        try:
            searcher = Searcher(self._store)
            if not searcher.refresh(seconds=_INDEXING_SECONDS):
                return [], []
            if searcher.has_vectors():
                searcher.use_meaning()
                searcher.fill(most=8)
            hits, bearing = searcher.search(
                self._call.prompt, limit=_MOST_FOUND * 2, near=self._here.path, depth=_RANKED
            )
        except (sqlite3.Error, Refusal) as error:
            self._report(f"search failed: {error}")
            return [], []
        best = max((hit.score for hit in hits), default=0)
        confident = [hit.entry for hit in hits if hit.is_confident and hit.score >= 0.7 * best]
        found: list[Entry] = []
        size = 0
        for entry in confident[:_MOST_FOUND]:
            size += 80 if entry.type == "skill" else len(entry.body)
            found += [entry] * (size <= _FOUND_BYTES or not found)
        return found, bearing[:_RANKED]

    def _slice_at(self, target: Target) -> Slice:
        if target not in self._slices:
            self._slices[target] = read_slice(self._store, target, count_below=False)
        return self._slices[target]

    def _touched_target(self, touch: Touch) -> Target | None:
        repository = self._store.repository
        if touch.by_shell and not (touch.writes or os.path.lexists(touch.path)):
            from memtui.agents.named_paths import tracked

            found = tracked(repository, os.path.relpath(touch.path, self._call.cwd))
            if (
                found
                or not os.path.isdir(os.path.dirname(touch.path))
                or os.path.dirname(touch.path) == self._call.cwd.rstrip("/")
            ):
                return Target(found[0], False) if found else None
        target = self._target(touch.path)
        # What a tool writes is a file, though its name may have no suffix.
        return (
            target._replace(is_folder=os.path.isdir(touch.path))
            if target and touch.writes
            else target
        )

    def _target(self, path: str) -> Target | None:
        with suppress(Refusal):
            return self._store.repository.target(path)
        return None
