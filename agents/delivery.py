"""What to tell one agent now: what is due, has not been sent, and fits in a reply."""

import json
import os
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from memtui.agents import already_loaded
from memtui.agents.calls import Call, Touch
from memtui.agents.hosts.host import Host
from memtui.store import slice_text
from memtui.store.entry import Entry
from memtui.store.repository import Target
from memtui.store.search.tasks import Named
from memtui.store.slices import Slice, in_reading_order
from memtui.store.store import Store
from memtui.store.usage import Delivery

MARK = "[memtui]"
REPLY_BYTES = 9_750
"""With the host's own wrapping, under the 10,000 that every host lets through."""
_OPENING = f"{MARK} Team memory, approved by people:\n"
_MORE = "\n(More follows with the next reply.)"
_MOST_WAITING = 40


def measure(text: str) -> int:
    """As it will be on the wire, escapes and all."""
    return len(json.dumps(text, ensure_ascii=False).encode()) - 2


class Agent:
    """One agent of one session. `state` is all that is remembered between its hooks."""

    def __init__(
        self,
        store: Store,
        host: Host,
        call: Call,
        state: dict[str, Any],
        slice_at: Callable[[Target], Slice],
    ) -> None:
        self._store, self._host, self._call, self._slice_at = store, host, call, slice_at
        self.state = state
        self.deliveries: list[Delivery] = []
        self._sent: dict[str, str] = state.setdefault("sent", {})
        self._tasks = Named(state.get("tasks", ()))
        self._due: dict[str, tuple[Entry, str]] = {}

    def hear(self, prompt: str) -> None:
        self.state["tasks"] = list(self._tasks.hear(prompt).digests)[:2000]

    def expect(self, target: Target, why: str, loads: str = "") -> None:
        """Note that a path's slice is due. `loads`: the host `has` or `will` load its own."""
        waiting = self.state.setdefault("waiting", [])
        waiting[:] = [[*target, why, loads], *(w for w in waiting if w[0] != target.path)][
            :_MOST_WAITING
        ]

    def expect_touched(self, touch: Touch, target: Target) -> None:
        how = "read" if not touch.writes else "edit" if os.path.exists(touch.path) else "create"
        loads = how in self._host.reads_nested and not (touch.by_shell or target.is_folder)
        self.expect(target, f"touched {target.path or '.'}", "has" * loads)

    def expect_found(self, entries: Sequence[Entry]) -> None:
        self.state["found"] = [[entry.folder, entry.id] for entry in entries]

    def unseen_high_rules(self, targets: Iterable[Target]) -> list[Entry]:
        """Context sent before a tool call is read after it, which for a write is too late."""
        high = (
            e
            for t in targets
            for e in self._slice_at(t).entries
            if e.priority == "high" and e.type == "rule"
        )
        unseen = {e.id: e for e in high if not self._is_sent(e) and not self._is_offered(e)}
        said = (
            already_loaded.at_start(self._host, self._store.repository, self.state["launched"])
            if unseen
            else ()
        )
        return [entry for entry in unseen.values() if entry not in said]

    def tell(self, entries: Sequence[Entry], room: int, why: str, outcome: str = "given") -> str:
        """As many of these as fit, whatever else is due."""
        kept = slice_text.choose(entries, room, self._text, measure)
        self._sent |= {entry.id: self._version(entry) for entry in kept}
        self.note(outcome, why, kept)
        return slice_text.listed(_in_slice_order(kept), self._text)

    def context(self, room: int) -> str:
        self._gather()
        ranked = self.state.get("ranked", [])
        relevance = {id: len(ranked) - at for at, id in enumerate(ranked)}
        ordered = sorted(
            (e for e, _ in self._due.values()), key=lambda e: slice_text.worth(e, relevance)
        )
        room -= measure(_OPENING + _MORE)
        kept = slice_text.choose(ordered, room, self._text, measure)
        text = slice_text.listed(_in_slice_order(kept), self._text)
        for entry in ordered if room > 2000 else ():
            if measure(self._text(entry)) > REPLY_BYTES - 1500 and entry not in kept:
                text += self._next_part(entry, room - measure(text), kept)
                break
        self._sent |= {entry.id: self._version(entry) for entry in kept}
        held = [entry for entry in ordered if not self._is_sent(entry)]
        for why in dict.fromkeys(why for _, why in self._due.values()):
            self.note("given", why, [entry for entry in kept if self._due[entry.id][1] == why])
        self.note("held back", "no room in this reply; they go with the next", held)
        if not held:
            self.state["waiting"], self.state["found"] = [], []
        return _OPENING + text + _MORE * bool(held) if text else ""

    def note(self, outcome: str, why: str, entries: Sequence[Entry]) -> None:
        if entries:
            call, ids = self._call, " ".join(entry.id for entry in entries)
            about = (self._host.name, call.session, call.agent, call.moment)
            self.deliveries.append(Delivery(time.time(), *about, outcome, why, ids))

    def _gather(self) -> None:
        for folder, id in self.state.get("found", ()):
            for entry in self._store.entries_in(folder):
                if entry.id == id and entry.status == "live" and not self._is_sent(entry):
                    self._due[id] = (entry, "it answers the prompt")
        repository, loaded = self._store.repository, []
        for path, is_folder, why, loads in self.state.get("waiting", ()):
            target = Target(path, is_folder)
            # A narrowed entry goes only to a file that it matches.
            new = [
                entry
                for entry in self._slice_at(target).entries
                if not (is_folder and entry.match and target not in entry.place.anchors())
                and not self._is_sent(entry)
            ]
            if new and loads:
                said = already_loaded.on_touch(
                    self._host, repository, self.state["launched"], target.folder
                )
                loaded += [entry for entry in new if loads == "has" and entry in said]
                new = [entry for entry in new if entry not in said]
            for entry in new:
                self._due.setdefault(entry.id, (entry, why))
        if self._due:
            said = already_loaded.at_start(self._host, repository, self.state["launched"])
            loaded += [entry for entry, _ in self._due.values() if entry in said]
        for entry in loaded:
            self._due.pop(entry.id, None)
            self._sent[entry.id] = self._version(entry)
        self.note("left out", "the host loads them from its own files", loaded)

    def _next_part(self, entry: Entry, room: int, kept: list[Entry]) -> str:
        """An entry too long for any reply goes in parts."""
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
        return f"\n({entry.id}, continued)\n" * bool(done) + part

    def _is_offered(self, entry: Entry) -> bool:
        return (
            Slice(Target("", True), [], [], [], tasks=self._tasks).is_offered(entry)
            if entry.when or entry.type == "skill"
            else False
        )

    def _text(self, entry: Entry) -> str:
        return slice_text.item(entry, self._is_offered(entry))

    def _version(self, entry: Entry) -> str:
        """An entry is sent again if it was edited, or if only its name has gone so far."""
        return entry.digest[:6] + "?" * self._is_offered(entry)

    def _is_sent(self, entry: Entry) -> bool:
        return self._sent.get(entry.id) == self._version(entry)


def _in_slice_order(entries: Sequence[Entry]) -> list[Entry]:
    scopes: dict[str, list[Entry]] = {}
    for entry in entries:
        scopes.setdefault(entry.scope, []).append(entry)
    return [entry for scope in sorted(scopes) for entry in in_reading_order(scopes[scope])]
