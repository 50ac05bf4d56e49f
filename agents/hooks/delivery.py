"""Chooses what to tell one agent now: what is due, has not been sent, and fits in a reply."""

import json
import os
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from memtui.agents.calls.call import Call, Touch
from memtui.agents.hooks import already_loaded
from memtui.agents.hosts.host import Host
from memtui.store.entries.entry import Entry, in_reading_order
from memtui.store.entries.kinds import EntryType, Priority, Status
from memtui.store.formats.host_text import Said
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices import slice_text
from memtui.store.slices.select import Slice
from memtui.store.slices.tasks import NamedTasks
from memtui.store.storage.store import Store
from memtui.store.storage.usage import Delivery, DeliveryOutcome

SIGNATURE = "[memtui]"
REPLY_BYTES = 9_750
"""With the host's own wrapping, under the 10,000 that every host lets through."""
_OPENING = f"{SIGNATURE} Team memory, approved by people:\n"
_MORE = "\n(More follows with the next reply.)"
_MOST_WAITING = 40
_LONGEST_WHOLE = REPLY_BYTES - 1500


def measure(text: str) -> int:
    """Return the text's size in bytes once it is escaped as JSON."""
    return len(json.dumps(text, ensure_ascii=False).encode()) - 2


class Found(NamedTuple):
    """The results of searching the store for a prompt."""

    confident: Sequence[Entry] = ()
    bearing: Sequence[str] = ()
    """The ids of all that it bears on, best first."""


class Outbox:
    """Tracks the entries that are due to, and were sent to, one agent of one session.

    `state` is all that is remembered between its hooks.
    """

    def __init__(
        self,
        store: Store,
        host: Host,
        call: Call,
        state: dict[str, Any],
        slice_at: Callable[[RepoPath], Slice],
    ) -> None:
        self._store, self._host, self._call, self._slice_at = store, host, call, slice_at
        self.state = state
        self.deliveries: list[Delivery] = []
        self._sent: dict[str, str] = state.setdefault("sent", {})
        self._tasks = NamedTasks(state.get("tasks", ()))

    def hear(self, prompt: str, found: Found) -> None:
        """Remember the tasks that a prompt names, and the entries found for it."""
        self.state["tasks"] = list(self._tasks.hear(prompt).digests)[:2000]
        self.state["found"] = [[entry.folder, entry.id] for entry in found.confident]
        if found.bearing:
            self.state["ranked"] = found.bearing

    def expect(self, repo_path: RepoPath, why: str, loads: str = "") -> None:
        """Note that a path's slice is due. `loads`: the host `has` or `will` load its own."""
        others = [w for w in self.state.get("waiting", ()) if w[0] != repo_path.path]
        self.state["waiting"] = [[*repo_path, why, loads], *others[: _MOST_WAITING - 1]]

    def expect_touched(self, touch: Touch, repo_path: RepoPath) -> None:
        how = "read" if not touch.writes else "edit" if os.path.exists(touch.path) else "create"
        loads = how in self._host.reads.nested_after and not (touch.by_shell or repo_path.is_folder)
        self.expect(repo_path, f"touched {repo_path.path or '.'}", "has" if loads else "")

    def unseen_high_rules(self, repo_paths: Iterable[RepoPath]) -> list[Entry]:
        """Return the high-priority rules for these paths that the agent has not seen yet.

        Context sent before a tool call is read after it, which for a write is too late.
        """
        unseen = {
            entry.id: entry
            for repo_path in repo_paths
            for entry in self._slice_at(repo_path).entries
            if entry.priority == Priority.HIGH and entry.type == EntryType.RULE
            if not (self._is_sent(entry) or entry.is_offered(self._tasks))
        }
        return [entry for entry in unseen.values() if entry not in self._loaded_at_start]

    def tell(self, entries: Sequence[Entry], room: int, why: str, outcome: DeliveryOutcome) -> str:
        """Return the text of as many of these entries as fit in `room`, and record them as sent."""
        kept = slice_text.choose(entries, room, self._text, measure)
        self._mark_sent(kept)
        self.note(outcome, why, kept)
        return slice_text.listed(_in_slice_order(kept), self._text)

    def context(self, room: int) -> str:
        """Return the text of the due entries that fit in `room`, and record them as sent."""
        due = self._due()
        ranked = self.state.get("ranked", [])
        relevance = {id: len(ranked) - at for at, id in enumerate(ranked)}
        ordered = sorted((e for e, _ in due.values()), key=lambda e: slice_text.worth(e, relevance))
        room -= measure(_OPENING + _MORE)
        kept = slice_text.choose(ordered, room, self._text, measure)
        text = slice_text.listed(_in_slice_order(kept), self._text)
        waiting = next((entry for entry in ordered if entry not in kept), None)
        if waiting and room > 2000 and measure(self._text(waiting)) > _LONGEST_WHOLE:
            text += self._next_part(waiting, room - measure(text), kept)
        self._mark_sent(kept)
        given: dict[str, list[Entry]] = {}
        for entry in kept:
            given.setdefault(due.pop(entry.id)[1], []).append(entry)
        for why, entries in given.items():
            self.note(DeliveryOutcome.GIVEN, why, entries)
        held = [entry for entry in ordered if entry.id in due]
        self.note(DeliveryOutcome.HELD_BACK, "no room in this reply; they go with the next", held)
        if not held:
            self.state["waiting"], self.state["found"] = [], []
        if not text:
            return ""
        return _OPENING + text + (_MORE if held else "")

    def note(self, outcome: DeliveryOutcome, why: str, entries: Sequence[Entry]) -> None:
        if entries:
            call, ids = self._call, " ".join(entry.id for entry in entries)
            about = (self._host.name, call.session, call.agent, call.stage)
            self.deliveries.append(Delivery(time.time(), *about, outcome, why, ids))

    @cached_property
    def _loaded_at_start(self) -> Said:
        return already_loaded.at_start(self._host, self._store.repository, self.state["launched"])

    def _due(self) -> dict[str, tuple[Entry, str]]:
        """Return the entries to send, by id, each with the reason.

        What the host loads by itself is left out, and recorded as sent.
        """
        due: dict[str, tuple[Entry, str]] = {}
        for folder, id in self.state.get("found", ()):
            for entry in self._store.entries_in(folder):
                if entry.id == id and entry.status == Status.LIVE and not self._is_sent(entry):
                    due[id] = (entry, "it answers the prompt")
        loaded: list[Entry] = []
        for path, is_folder, why, loads in self.state.get("waiting", ()):
            repo_path = RepoPath(path, is_folder)
            new = self._unsent_at(repo_path)
            if new and loads:
                said = already_loaded.on_touch(
                    self._host, self._store.repository, self.state["launched"], repo_path.folder
                )
                has = {entry.id: entry for entry in new if entry in said}
                new = [entry for entry in new if entry.id not in has]
                if loads == "has":
                    loaded += has.values()
            for entry in new:
                due.setdefault(entry.id, (entry, why))
        loaded += [entry for entry, _ in due.values() if entry in self._loaded_at_start]
        for entry in loaded:
            due.pop(entry.id, None)
        self._mark_sent(loaded)
        self.note(DeliveryOutcome.LEFT_OUT, "the host loads them from its own files", loaded)
        return due

    def _unsent_at(self, repo_path: RepoPath) -> list[Entry]:
        entries = self._slice_at(repo_path).entries
        if repo_path.is_folder:  # A narrowed entry goes only to a file that it matches.
            entries = [e for e in entries if not e.match or repo_path in e.place.anchors()]
        return [e for e in entries if e.id not in self._sent or not self._is_sent(e)]

    def _next_part(self, entry: Entry, room: int, kept: list[Entry]) -> str:
        """Return the next part of an entry too long for one reply; the last adds it to `kept`."""
        done = self.state.setdefault("parts", {}).get(entry.id, 0)
        whole = slice_text.listed([entry], self._text)
        part = whole[done : done + max(room - 100, 0)]
        while measure(part) > max(room - 100, 0):
            part = part[: len(part) * 4 // 5]
        if done + len(part) < len(whole):
            part = part[: part.rfind("\n") + 1 or part.rfind(" ") + 1 or None]
        if len(part) < 200 and done + len(part) < len(whole):
            return ""
        self.state["parts"][entry.id] = done + len(part)
        if done + len(part) >= len(whole):
            del self.state["parts"][entry.id]
            kept.append(entry)
        return f"\n({entry.id}, continued)\n{part}" if done else part

    def _text(self, entry: Entry) -> str:
        return slice_text.item(entry, entry.is_offered(self._tasks))

    def _version(self, entry: Entry) -> str:
        """Return the tag that records which version of an entry was sent.

        It changes if the entry is edited, or is now due in full after being offered by name.
        """
        return entry.digest[:6] + ("?" if entry.is_offered(self._tasks) else "")

    def _mark_sent(self, entries: Sequence[Entry]) -> None:
        self._sent |= {entry.id: self._version(entry) for entry in entries}

    def _is_sent(self, entry: Entry) -> bool:
        return self._sent.get(entry.id) == self._version(entry)


def _in_slice_order(entries: Sequence[Entry]) -> list[Entry]:
    scopes: dict[str, list[Entry]] = {}
    for entry in entries:
        scopes.setdefault(entry.scope, []).append(entry)
    return [entry for scope in sorted(scopes) for entry in in_reading_order(scopes[scope])]
