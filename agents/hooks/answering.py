"""Answers one hook call from one repository's store."""

import _sqlite3 as sqlite3
import os
from collections.abc import Callable
from typing import Any

from memtui.agents.calls.call import Call, Reply, Stage
from memtui.agents.hooks.delivery import SIGNATURE, Found, Outbox, measure
from memtui.agents.hooks.enforcing import Breach
from memtui.agents.hooks.judging import Judgement
from memtui.agents.hosts.host import Host
from memtui.store import debug
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices.select import Slice, read_slice
from memtui.store.storage import usage
from memtui.store.storage.store import Store
from memtui.store.storage.usage import DeliveryOutcome
from memtui.store.text.plain import visible

_FIRST_WRITE = f"{SIGNATURE} Not run yet: first read the rules for this path. "
"Then try again, keeping to them.\n"


class Answering:
    def __init__(
        self, store: Store, host: Host, call: Call, report: Callable[[str], object]
    ) -> None:
        self._store, self._host, self._call, self._report = store, host, call, report
        self._slices: dict[RepoPath, Slice] = {}
        self._judgement = Judgement(store, call, self._slice_at, report)
        self._here = self._judgement.here

    def reply(self, room: int) -> Reply:
        call = self._call
        denial, breaches = self._judgement.verdict() if call.stage == Stage.BEFORE else ("", [])
        found = Found()
        if call.stage == Stage.PROMPT:
            from memtui.agents.hooks import prompt_search

            found = prompt_search.find(self._store, call.prompt, self._here.path, self._report)
        try:
            with usage.ledger(self._store.repository) as ledger:
                who, state = self._agent(ledger)
                outbox = Outbox(
                    self._store, self._host, call._replace(agent=who), state, self._slice_at
                )
                for breach in breaches:
                    outbox.note(
                        DeliveryOutcome.DENIED if breach.blocks else DeliveryOutcome.WARNED,
                        breach.deed,
                        [breach.rule],
                    )
                reply = Reply(denial=denial)
                if not denial:
                    reply = self._deliver(outbox, breaches, found, room)
                ledger.keep(call.session, who, self._host.name, state)
                ledger.record(outbox.deliveries)
            return reply
        except (sqlite3.Error, OSError) as error:  # A rule holds whether or not it can be logged.
            debug.note("The usage record failed", error)
            self._report(f"the usage record could not be kept: {error}")
            # With no record of what was sent, every tool call would be sent all of it again.
            if denial or call.stage not in (Stage.START, Stage.COMPACTED, Stage.PROMPT):
                return Reply(denial=denial)
            state = {"launched": self._here.path}
            outbox = Outbox(self._store, self._host, call, state, self._slice_at)
            return self._deliver(outbox, [], found, room)

    def _deliver(self, outbox: Outbox, warnings: list[Breach], found: Found, room: int) -> Reply:
        call, state = self._call, outbox.state
        if call.stage in (Stage.COMPACTING, Stage.END, Stage.OTHER):
            return Reply()
        if not state.get("started") or call.stage in (Stage.START, Stage.PROMPT):
            state["started"] = True
            outbox.expect(self._here, "the working folder")
        if call.stage == Stage.PROMPT:
            self._hear(outbox, found)
        written = (repo_path for touch, repo_path in self._judgement.touched if touch.writes)
        if call.stage == Stage.BEFORE and (unseen := outbox.unseen_high_rules(written)):
            why = "a first write, before these rules were seen"
            if told := outbox.tell(unseen, room - len(_FIRST_WRITE), why, DeliveryOutcome.DENIED):
                return Reply(denial=_FIRST_WRITE + told)
        for touch, repo_path in self._judgement.touched:
            outbox.expect_touched(touch, repo_path)
        notes = [*state.pop("warnings", ()), *(f"{SIGNATURE} Warning: {w}\n" for w in warnings)]
        notes = [visible(note) for note in dict.fromkeys(notes)][:2]
        if call.stage not in self._host.speaks_at:
            state["warnings"] = notes
            return Reply()
        return Reply("".join(notes) + outbox.context(room - measure("".join(notes))))

    def _hear(self, outbox: Outbox, found: Found) -> None:
        from memtui.agents.calls.named_paths import in_prompt

        outbox.hear(self._call.prompt, found)
        for repo_path in in_prompt(self._store.repository, self._call.prompt, self._call.cwd):
            will_load = self._host.reads.nested_after and not repo_path.is_folder
            outbox.expect(
                repo_path, f"the prompt names {repo_path.path}", "will" if will_load else ""
            )

    def _agent(self, ledger: usage.Ledger) -> tuple[str, dict[str, Any]]:
        """Return the calling agent's id and state: what it was sent since its last compaction."""
        call, host = self._call, self._host
        who, state = call.agent, ledger.state(call.session, call.agent)
        if host.delegates_with:  # Nothing in its calls tells a sub-agent from its parent.
            helping = state.get("helpers", 0) if call.stage in (Stage.BEFORE, Stage.AFTER) else 0
            if call.tool == host.delegates_with:
                state["helped"] = state.get("helped", 0) + (call.stage == Stage.BEFORE)
                state["helpers"] = max(helping + (1 if call.stage == Stage.BEFORE else -1), 0)
            elif helping:
                who = f"sub-agent {state['helped']}"
                state = ledger.state(call.session, who)
            else:
                state["helpers"] = 0
        if call.stage in (Stage.COMPACTING, Stage.COMPACTED) or self._was_compacted(state):
            for key in ("sent", "started", "parts"):
                state.pop(key, None)
        state.setdefault("launched", self._here.path)
        return who, state

    def _was_compacted(self, state: dict[str, Any]) -> bool:
        """Whether the transcript shows a new compaction, for a host that has no event for one."""
        mark, path = self._host.compaction_mark, self._call.transcript
        if not mark or not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(min(state.get("read", size), size))
            state["read"] = size
            return mark in file.read(size - file.tell())

    def _slice_at(self, repo_path: RepoPath) -> Slice:
        if repo_path not in self._slices:
            self._slices[repo_path] = read_slice(self._store, repo_path, count_below=False)
        return self._slices[repo_path]
