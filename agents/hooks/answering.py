"""Answers one hook call from one repository's store.

A reply is drafted with no lock held, settled under the lock, and recorded only once it is written.
So parallel hooks do not repeat each other, and one that is cut short has marked nothing as sent.
"""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, partial

from memtui.agents.calls.call import Call, Reply, Stage
from memtui.agents.hooks.delivery import REPLY_BYTES, Outbox, measure
from memtui.agents.hooks.judging import Judgement
from memtui.agents.hooks.occasion import Occasion, is_newly_marked, is_proposing, overcome
from memtui.agents.hooks.recall import Recall, State
from memtui.agents.hosts.host import Host
from memtui.store.entries.entry import Entry
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices.select import Audience, SliceReader
from memtui.store.storage.store import Store

_MAY_DROP_OPENING = ("cursor",)
"""Hosts that do not wait for their hook at the start, and can lose its reply."""


def send_and_record(answers: Sequence["Answering"], send: Callable[[Reply], None]) -> None:
    """Send one reply for all the stores, and record as sent only what was in it."""
    try:
        if denying := next((answer for answer in answers if answer.denial), None):
            send(Reply(denial=denying.denial))
            denying.draft(0)
            denying.settle(0)
            denying.keep()
            return
        for step in (Answering.draft, Answering.settle):
            reply, heard = Reply(), answers
            for answer in answers:
                part = step(answer, REPLY_BYTES - measure(reply.context))
                if part.denial and step is Answering.settle:
                    reply, heard = part, [answer]
                    break
                reply = Reply(reply.context + part.context, notice=reply.notice or part.notice)
        send(reply)
        for answer in heard:
            answer.keep()
    finally:
        for answer in answers:
            answer.close()


class Answering:
    def __init__(
        self,
        store: Store,
        host: Host,
        call: Call,
        occasion: Occasion,
        report: Callable[[str], object],
        earlier: Sequence["Answering"] = (),
        *,
        is_home: bool = False,
        recall: Recall | None = None,
        search: Callable[[str, str], tuple[Sequence[Entry], Sequence[str]]] | None = None,
        asks_git: bool = True,
    ) -> None:
        """Of a call's repositories, only the one that `is_home` speaks of proposing.

        `eval` brings a `recall` and a `search` that do not depend on the clone, and does not ask
        git what is staged.
        """
        self._is_home, self._search, self._asks_git = is_home, search, asks_git
        self._clone: str = store.repository.common_dir
        self._beside: list[Answering] = [other for other in earlier if other._clone == self._clone]
        self._store, self._host, self._call = store, host, call
        self._occasion, self._report = occasion, report
        self._reader = SliceReader(store, Audience(host.reads_as, is_agent=True))
        self._judgement = Judgement(store, call, self._reader.slice_at, report)
        beside = self._beside[0]._recall if self._beside else None
        self._recall: Recall = recall or Recall(
            store.repository, call.session, host.name, report, beside
        )
        self._here = self._judgement.here
        self._may_stop = call.stage == Stage.BEFORE
        self._stopped_for: Sequence[Entry] = ()
        self._outbox: Outbox | None = None
        self._reply, self._room, self._is_locked = Reply(), 0, False
        self.denial, self._breaches = (
            self._judgement.verdict() if call.stage == Stage.BEFORE else ("", [])
        )
        """Why a rule forbids the call. It depends on no record, so that it always holds."""

    def draft(self, room: int) -> Reply:
        """Return the reply, as things stood when the agent's state was read."""
        if self._outbox is None and self._call.stage in (Stage.COMPACTING, Stage.COMPACTED):
            # Whatever happens next, what was sent before the compaction must be forgotten.
            self._recall.lock()
            outbox = self._opened()
            self._recall.keep(outbox.call.agent, outbox.finished())
        self._outbox = outbox = self._opened()
        self._room = room
        self._reply = Reply(denial=self.denial) if self.denial else self._delivered(outbox, room)
        # A call that is only held comes again, and is warned of then.
        if self.denial or (self._breaches and not self._reply.denial):
            from memtui.store.storage.delivered import DeliveryOutcome

            if self._judgement.overstep:
                outbox.record(DeliveryOutcome.DENIED, self._judgement.overstep)
            for breach in self._breaches:
                outcome = DeliveryOutcome.DENIED if breach.blocks else DeliveryOutcome.WARNED
                outbox.note(outcome, breach.record, [breach.rule])
        return self._reply

    def settle(self, room: int) -> Reply:
        """Return the reply to write. If it changes anything, other hooks wait until `keep`."""
        if room != self._room:
            self.draft(room)
        assert self._outbox
        agent = self._outbox.call.agent
        if not self._outbox.deliveries and self._recall.is_saved(agent, self._outbox.finished()):
            return self._reply
        self._is_locked = True
        if self._recall.lock():
            self.draft(room)
        # A call that is held with no record of it would be held for ever.
        stops = self._reply.denial and not self.denial
        if stops and not self._recall.keep(self._outbox.call.agent, self._outbox.finished()):
            self._may_stop = False
            self.draft(room)
        return self._reply

    def keep(self) -> None:
        """Record the settled reply as sent."""
        if self._is_locked and (outbox := self._outbox):
            if self._stopped_for:
                self._recall.lock()
                state = self._recall.state(outbox.call.agent)
                outbox = Outbox(self._reader, self._host, outbox.call, state)
                outbox.mark_sent(self._stopped_for)
            self._recall.keep(outbox.call.agent, outbox.finished(), self._outbox.deliveries)

    def close(self) -> None:
        self._recall.release()

    def _delivered(self, outbox: Outbox, room: int) -> Reply:
        call, state, touched = self._call, outbox.state, self._judgement.touched
        if call.stage in (Stage.COMPACTING, Stage.END, Stage.OTHER):
            return Reply()
        for repo_path in (*outbox.waiting, *(repo_path for _, repo_path in touched)):
            self._reader.slice_at(repo_path)  # So that an edit in place there is noticed now.
        is_opening = call.stage in (Stage.START, Stage.COMPACTED, Stage.PROMPT)
        outbox.look_for_withdrawals(is_thorough=is_opening)
        if is_opening and state.get("loaded"):
            from memtui.agents.hooks.composing import Composer

            Composer(outbox).note_start(self._here)
            given = state["given"]
            state.setdefault("opening", {id: given[id] for id in outbox.left if id in given})
        self._stopped_for = ()
        written = (repo_path for touch, repo_path in touched if touch.writes and self._may_stop)
        if unseen := outbox.unseen_high_rules(written, self._occasion.began):
            from memtui.agents.hooks.composing import Composer

            denial, self._stopped_for = Composer(outbox).first_write(unseen)
            if denial:
                return Reply(denial=denial)
        outbox.elsewhere += [other._outbox.state for other in self._beside if other._outbox]
        if call.stage == Stage.BEFORE and (denial := self._hold_for_milestones(outbox)):
            return Reply(denial=denial)
        self._expect(outbox, is_opening)
        notice = self._invite(outbox, is_opening)
        is_heard = self._occasion.is_heard and call.stage in self._host.speaks_at
        if not is_heard or outbox.has_nothing_to_send():
            return Reply(notice=notice)
        from memtui.agents.hooks.composing import Composer

        if call.stage == Stage.START and self._host.name in _MAY_DROP_OPENING:
            return Reply(Composer(outbox.copy()).context(room))
        return Reply(Composer(outbox, self._loading()).context(room), notice=notice)

    def _hold_for_milestones(self, outbox: Outbox) -> str:
        """Return the denial that holds a commit or the like, until its entries have been read."""
        if not self._judgement.possible_milestones:
            return ""
        from memtui.agents.hooks import milestone_entries

        states, began = self._recall.of_session(), self._occasion.began
        doing, unseen = milestone_entries.arrive(
            outbox, self._judgement, states, began, asks_git=self._asks_git
        )
        if not (unseen and self._may_stop):
            return ""
        from memtui.agents.hooks.composing import Composer

        denial, self._stopped_for = Composer(outbox).before(doing, unseen)
        return denial

    def _invite(self, outbox: Outbox, is_opening: bool) -> str:
        """Queue what the main agent is to hear about proposing. Return a notice for the person."""
        call = outbox.call
        if not self._is_home or call.agent or self._occasion.has_parent:
            return ""
        known = outbox.state.setdefault("proposing", {})
        cured = overcome(call, known)
        is_refused = is_newly_marked(call, self._host.refusal_marks, known)
        if not (is_opening or cured or is_refused or is_proposing(call)):
            return ""
        from memtui.agents.hooks.inviting import Invitation

        return Invitation(outbox, self._occasion).make(cured, is_refused=is_refused)

    def _expect(self, outbox: Outbox, is_opening: bool) -> None:
        if is_opening or not outbox.state.get("started"):
            outbox.state["started"] = True
            outbox.expect(self._here, "the working folder")
        if self._call.stage == Stage.PROMPT:
            answers, bearing, named = self._heard
            outbox.hear(self._call.prompt, answers, bearing)
            for repo_path in named:
                outbox.expect(repo_path, f"the prompt names {repo_path.path}")
        for touch, repo_path in self._judgement.touched:
            writes = touch.writes or repo_path in self._judgement.seems_to_write
            outbox.touch(repo_path, writes=writes)
        for breach in self._breaches:
            outbox.say(f"Warning: {breach}")

    @cached_property
    def _heard(self) -> tuple[Sequence[Entry], Sequence[str], list[RepoPath]]:
        """The entries that answer the prompt, the ids that it bears on, and the paths it names."""
        from memtui.agents.calls.named_paths import in_prompt
        from memtui.agents.hooks import prompt_search

        call = self._call
        search = self._search or partial(prompt_search.find, self._store, report=self._report)
        found = search(call.prompt, self._here.path)
        return *found, in_prompt(self._store.repository, call.prompt, call.cwd)

    def _loading(self) -> list[RepoPath]:
        """Return the touched files for which the host loads nested instructions and rules."""
        if self._occasion.has_failed or self._call.tool not in self._host.reads.nested_after:
            return []
        return [path for touch, path in self._judgement.touched if os.path.isfile(touch.path)]

    def _opened(self) -> Outbox:
        """Return the calling agent's outbox, with what it was sent since its last compaction."""
        call, host = self._call, self._host
        who, state = self._agent()
        if call.stage == Stage.START and not who:  # A session can be resumed in another folder.
            state["launched"] = self._here.path
        state.setdefault("launched", self._here.path)
        if self._was_compacted(state):
            call = call._replace(stage=Stage.COMPACTING)
        is_start = host.reads.may_prompt_first and not who and "started" not in state
        rereads = call.stage == Stage.PROMPT and (is_start or host.reads.rereads_for_each_prompt)
        if rereads or call.stage in (Stage.START, Stage.COMPACTING, Stage.COMPACTED):
            from memtui.agents.hooks import beginnings

            parent, resumes = self._recall.state(""), self._occasion.resumes
            beginnings.note(state, parent, host, call, self._store.repository, resumes=resumes)
        outbox = Outbox(self._reader, host, self._call._replace(agent=who), state)
        outbox.elsewhere = self._recall.elsewhere(who, state)
        return outbox

    def _agent(self) -> tuple[str, State]:
        call, host = self._call, self._host
        who, state = call.agent, self._recall.state(call.agent)
        if host.delegates_with:  # Nothing in its calls tells a sub-agent from its parent.
            helping = state.get("helpers", 0) if call.stage in (Stage.BEFORE, Stage.AFTER) else 0
            if call.tool == host.delegates_with:
                state["helped"] = state.get("helped", 0) + (call.stage == Stage.BEFORE)
                state["helpers"] = max(helping + (1 if call.stage == Stage.BEFORE else -1), 0)
                state.pop("since", None)  # A nested file goes only to whichever comes to it first.
            elif helping:
                who = f"sub-agent {state['helped']}"
                state = self._recall.state(who)
            else:
                state["helpers"] = 0
        return who, state

    def _was_compacted(self, state: State) -> bool:
        """Whether the transcript shows a new compaction, for a host that has no event for one."""
        mark, path = self._host.compaction_mark, self._call.transcript
        if not mark or not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(min(state.get("read", size), size))
            state["read"] = size
            return mark in file.read(size - file.tell())
