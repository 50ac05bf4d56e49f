"""Plays a case through the hooks' own code, and tells what reached the agent. Nothing is kept."""

import os
import time
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from memtui.agents import hosts
from memtui.agents.calls import tools
from memtui.agents.calls.call import Call, Reply, Stage, Touch
from memtui.agents.hooks import already_loaded, prompt_search
from memtui.agents.hooks.already_loaded import LoadedFile
from memtui.agents.hooks.answering import Answering, send_and_record
from memtui.agents.hooks.delivery import ANSWERS, EXCERPT_BYTES, Outbox
from memtui.agents.hooks.host_knowledge import HostKnowledge
from memtui.agents.hooks.occasion import Occasion
from memtui.agents.hooks.recall import Recall
from memtui.store.api import Memory
from memtui.store.entries.cases import Case
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.store.search.hit_excerpts import excerpt_for
from memtui.store.search.searcher import Searcher
from memtui.store.slices import slice_text
from memtui.store.slices.select import SliceReader
from memtui.store.storage.delivered import Delivery, DeliveryOutcome
from memtui.store.storage.ledger import Ledger

DEFAULT_HOST = "claude"


class Arrival(NamedTuple):
    """An entry in the agent's context, as far as it is there: whole, in part, or only by name."""

    entry: Entry
    why: str
    is_named: bool = False
    is_excerpt: bool = False
    is_by_hook: bool = False

    @property
    def text(self) -> str:
        return text_of(self.entry, is_named=self.is_named)

    @property
    def size(self) -> int:
        return slice_text.size(self.text)


def text_of(entry: Entry, *, is_named: bool = False) -> str:
    """The entry as an agent reads it, less the warnings that depend on the day and the clone."""
    in_file = entry.in_file and entry.in_file._replace(is_uncommitted=False)
    return slice_text.item(entry._replace(drift="", stale_after="", in_file=in_file), is_named)


class _Unrecorded(Recall):
    """Remembers one session in memory."""

    deliveries: tuple[Delivery, ...] = ()

    def keep(self, agent: str, state: dict[str, Any], deliveries: Sequence[Any] = ()) -> bool:
        self.deliveries += tuple(deliveries)
        return super().keep(agent, state)

    def of_session(self) -> list[dict[str, Any]]:
        return [self.state("")]

    def _try(self, work: Callable[[Ledger], None]) -> bool:
        return True


class Rehearsal:
    """Plays cases on one memory. The same files give the same result on any machine."""

    def __init__(self, memory: Memory) -> None:
        self.memory, self._store = memory.pinned(), memory.store
        self.catalog = self.memory.catalog()
        self._held_by = cache(self._holdings)

    def place(self, case: Case) -> RepoPath:
        """Return the case's path, and refuse a case that cannot be played."""
        if case.host and case.host not in hosts.NAMES:
            raise Refusal(f"`{case.host}` is no host; they are {', '.join(hosts.NAMES)}")
        if os.path.isabs(case.path):
            raise Refusal(f"write `path` from the repository's root, not as {case.path}")
        return self.memory.resolve(case.path) if case.path else ROOT

    def play(self, case: Case) -> dict[str, Arrival]:
        """Return what has reached the agent, by id, once nothing more is due."""
        repository, place = self._store.repository, self.place(case)
        host = hosts.by_name(case.host or DEFAULT_HOST)
        recall = _Unrecorded(repository, "eval", host.name, _fail)
        start = Call(Stage.START, "eval", "", repository.root)

        def hook(call: Call) -> Reply:
            replies: list[Reply] = []
            about = (self._store, host, call, Occasion("", {}, time.time()), _fail)
            answering = Answering(*about, recall=recall, search=self._search, asks_git=False)
            send_and_record([answering], replies.append)
            return replies[0]

        def use(tool: str, touches: Sequence[Touch], command: str = "") -> None:
            call = start._replace(stage=Stage.BEFORE, tool=tool, touches=touches, command=command)
            denials = {""}  # A call that is held for what the agent must read first is tried again.
            while (denial := hook(call).denial) not in denials:
                denials.add(denial)
            if not denial:
                hook(call._replace(stage=Stage.AFTER))

        hook(start)
        if case.prompt:
            hook(start._replace(stage=Stage.PROMPT, prompt=case.prompt))
        if case.path:
            on_disk = repository.locate(place.path) + "/" * place.is_folder
            use(next(iter(host.reads.nested_after), "Read"), [Touch(on_disk)])
        if case.command:
            use("Bash", *tools.touches("Bash", case.command, repository.root))
        while hook(start._replace(stage=Stage.AFTER)).context:
            pass
        files = already_loaded.at_start(host, repository, "")
        if host.reads.nested_after and os.path.isfile(repository.locate(place.path)):
            files += already_loaded.on_touch(host, repository, "", place.path, (), 0)
        outbox = Outbox(SliceReader(self._store), host, start, recall.state(""))
        arrivals = dict(self._held_by(tuple(files)))
        for arrival in self._sent(case, outbox, recall.deliveries):
            if arrival.entry.id not in arrivals or arrivals[arrival.entry.id].is_named:
                arrivals[arrival.entry.id] = arrival
        return arrivals

    def nearest(self, prompt: str, most: int) -> list[Entry]:
        return [hit.entry for hit in self._searcher.search(prompt, limit=most).hits]

    def _sent(self, case: Case, outbox: Outbox, deliveries: Sequence[Delivery]) -> list[Arrival]:
        told = (DeliveryOutcome.GIVEN, DeliveryOutcome.DENIED)
        whys = {id: d.why for d in deliveries if d.outcome in told for id in d.ids.split()}
        arrivals = []
        for id, version in outbox.sent.items():
            if version and (entry := self.catalog.by_id.get(id)):
                arrival = Arrival(entry, f"a hook sends it: {whys[id]}", is_by_hook=True)
                if version.endswith("?") and (outbox.is_offered(entry) or whys[id] != ANSWERS):
                    arrival = arrival._replace(is_named=True)
                elif version.endswith("?"):
                    excerpt = excerpt_for(entry, case.prompt, EXCERPT_BYTES)
                    arrival = arrival._replace(entry=excerpt, is_excerpt=True)
                arrivals.append(arrival)
        return arrivals

    def _holdings(self, files: tuple[LoadedFile, ...]) -> dict[str, Arrival]:
        """What these files hold. A host reads all of a file, whomever hooks would send it to."""
        if not files:
            return {}
        known = HostKnowledge(self._store.repository, files)
        return {
            entry.id: Arrival(entry, "the host loads it from its own files", not is_whole)
            for entry in (*self.catalog.sections, *self.catalog.live)
            if (is_whole := known.has(entry, is_offered=False))
            or (entry.may_be_offered and known.has(entry, is_offered=True))
        }

    def _search(self, prompt: str, near: str) -> prompt_search.Found:
        return prompt_search.among(self._searcher, prompt, near)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher.from_files_alone(self._store)


def _fail(fault: str) -> None:
    """A hook would carry on after a fault, but then the result would not be one to trust."""
    raise Refusal(fault)
