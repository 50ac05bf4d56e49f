"""Tracks what is due to one agent. Most calls have nothing to send, and load only this much."""

import json
import time
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from memtui.agents.calls.call import Call
from memtui.agents.hooks.recall import State
from memtui.agents.hooks.withdrawals import Withdrawals
from memtui.agents.hosts.host import Host
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType, Priority
from memtui.store.light import TYPE_CHECKING
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.slices.select import SliceReader

if TYPE_CHECKING:
    from memtui.store.slices.tasks import NamedTasks
    from memtui.store.storage.delivered import Delivery, DeliveryOutcome

SIGNATURE = "[memtui]"
REPLY_BYTES = 9_750
"""With the host's own wrapping, under the 10,000 that every host lets through."""
ANSWERS = "it answers the prompt"
TOUCHED = "touched "
MOST_FOR_A_PLACE = 60_000
"""How many bytes the entries of one folder and globs may send an agent, before they are named."""
EXCERPT_BYTES = 1200
_MOST_TASK_WORDS = 2000


def measure(text: str) -> int:
    """Return the text's size in bytes once it is escaped as JSON."""
    return len(json.dumps(text, ensure_ascii=False).encode()) - 2


class Outbox:
    """The entries that are due to one agent of one session, and those that it has.

    `state` is all that is remembered between its hooks.
    """

    def __init__(self, reader: SliceReader, host: Host, call: Call, state: State) -> None:
        self.reader, self.host, self.call, self.state = reader, host, call, state
        self.deliveries: list[Delivery] = []
        self.elsewhere: list[State] = []
        """The agent's states in the clone's other work trees."""
        self.withdrawals = Withdrawals(reader, state)
        self.sent: dict[str, str] = state.setdefault("sent", {})
        """By id, the version that a hook sent."""
        self.left: dict[str, str] = state.setdefault("left", {})
        """By id, the version that the host loaded by itself."""
        self.high: dict[str, list[str | float]] = state.setdefault("high", {})
        """By id, the version that was told of an entry for which a call may be held, and when."""
        self.notes: list[str] = state.setdefault("warnings", [])
        """Lines for the agent, which go before any entry."""
        self.waiting = {RepoPath(*row[:2]): row[2] for row in state.pop("waiting", ())}
        """The paths whose slices are due, each with the reason."""
        self.touching: list[RepoPath] = []
        """The paths of this very call."""
        self.writing: list[RepoPath] = []
        """Those of them that it writes to."""

    def finished(self) -> State:
        """Return the state to remember."""
        self.state["waiting"] = [[*repo_path, why] for repo_path, why in self.waiting.items()]
        return dict(sorted(self.state.items()))

    def copy(self) -> "Outbox":
        """Return an outbox for a reply that may not arrive, so that it changes nothing here."""
        copy = Outbox(self.reader, self.host, self.call, json.loads(json.dumps(self.finished())))
        copy.deliveries = self.deliveries
        return copy

    def hear(self, prompt: str, answers: Sequence[Entry], bearing: Sequence[str]) -> None:
        """Remember the tasks that a prompt names, and the entries found for it."""
        self.state["tasks"] = list(self._tasks.hear(prompt).digests)[:_MOST_TASK_WORDS]
        self.expect_entries(answers, ANSWERS)
        if bearing:
            self.state["ranked"] = bearing

    def expect(self, repo_path: RepoPath, why: str) -> None:
        """Note that a path's slice is due."""
        self.waiting[repo_path] = why
        found = self.reader.slice_at(repo_path)
        if swept := self.state.get("swept"):
            self.state["swept"] = sorted({*swept} - {e.id for e in self.due_at(repo_path)})
        if found.on_request > self.state.get("counted", 0):
            from memtui.store.slices import slice_text

            self.state["counted"] = found.on_request
            self.say(slice_text.on_request(found))
        for entry in found.withheld:
            if entry.is_from_source and entry.origin not in self.state.get("withheld", ()):
                self.state["withheld"] = [*self.state.get("withheld", ()), entry.origin]
                self.say(
                    f"Entries of the source {entry.origin} are withheld, and their rules are not "
                    "enforced. Tell the person; `memtui check` says why."
                )

    def touch(self, repo_path: RepoPath, *, writes: bool) -> None:
        """Note that a path's slice is due, and keep one path in the place of each task's entry."""
        self.expect(repo_path, TOUCHED + (repo_path.path or "."))
        self.touching.append(repo_path)
        self.writing += [repo_path] * writes
        if any(entry.when for entry in self.reader.slice_at(repo_path).entries):
            for entry in self.due_at(repo_path):
                if entry.when and (entry.scope or entry.match):
                    self.state.setdefault("touched", {}).setdefault(str(entry.place), [*repo_path])

    def reach(self, milestones: Iterable[str]) -> None:
        """Remember that the agent has come to these, so that their entries are due in full."""
        self.state["milestones"] = sorted({*self.state.get("milestones", ()), *milestones})
        self.__dict__.pop("_tasks", None)

    def expect_entries(self, entries: Iterable[Entry], why: str) -> None:
        found = self.state.setdefault("found", [])
        found += [[e.folder, e.id, why] for e in entries if not self.reader.audience.bar(e)]

    def look_for_withdrawals(self, *, is_thorough: bool) -> None:
        if self.withdrawals.has_news(is_thorough=is_thorough):
            from memtui.agents.hooks.whereabouts import Whereabouts

            whereabouts = Whereabouts(self.reader)
            lines, newer = self.withdrawals.take(whereabouts.news)
            self.withdrawals.forget(whereabouts.renamed)
            self.withdrawals.watch(whereabouts.moved)
            for id, line in lines.items():
                self.withdraw(id, line)
            self.expect_entries(newer, "it replaces what the agent was given")

    def withdraw(self, id: str, line: str) -> None:
        """Tell the agent that an entry no longer applies. If it comes back, it must be sent."""
        self.sent[id] = ""
        self.left.pop(id, None)
        self.high.pop(id, None)
        self.say(line)

    def say(self, line: str) -> None:
        if (note := f"{SIGNATURE} {line}\n") not in self.notes:
            self.notes.append(note)

    def has_nothing_to_send(self) -> bool:
        """Whether the agent has all that is due. If so, nothing waits any longer."""
        if self.notes or self.state.get("found") or any(map(self.lacking_at, self.waiting)):
            return False
        checked = self.state.get("checked", ())
        archived = (e for path in self.waiting for e in self.reader.slice_at(path).archived)
        if "since" in self.state and any(entry.scope not in checked for entry in archived):
            return False
        self.waiting.clear()
        return True

    def lacking_at(self, repo_path: RepoPath) -> list[Entry]:
        due = (e for e in self.due_at(repo_path) if not (self.has(e) or _is_hosts_own_skill(e)))
        unsent, swept = self.state.get("unsent", {}), {*self.state.get("swept", ())}
        due = (entry for entry in due if entry.id not in swept)
        return [e for e in due if e.id not in unsent or unsent[e.id] != self.version(e)]

    def is_past_limit(self, entry: Entry) -> bool:
        """Whether its place has sent all that it may. High priority and `when` have no limit.

        An entry that is being sent in parts is finished, since half of it could mislead.
        """
        pushed: int = self.state.get("pushed", {}).get(str(entry.place), 0)
        is_begun = f"{entry.id} {entry.digest}" in self.state.get("parts", ())
        is_spared = is_begun or entry.when or entry.priority == Priority.HIGH
        return pushed >= MOST_FOR_A_PLACE and not is_spared

    def count_pushed(self, entry: Entry, text: str) -> None:
        pushed, place = self.state.setdefault("pushed", {}), str(entry.place)
        pushed[place] = pushed.get(place, 0) + measure(text)

    def due_at(self, repo_path: RepoPath) -> list[Entry]:
        entries = self.reader.slice_at(repo_path).entries
        if repo_path.is_folder:  # A narrowed entry goes only to a file that it matches.
            anchors = cache(Place.anchors)  # Many entries share their globs.
            entries = [e for e in entries if not e.match or repo_path in anchors(e.place)]
            entries = [entry for entry in entries if not self._is_hosts_own_rule(entry)]
        return entries

    def _is_hosts_own_rule(self, entry: Entry) -> bool:
        """Whether it is in a rule file, which this host loads by the time it reads a file."""
        spans = entry.in_file.spans if entry.in_file else ()
        folders = self.host.reads.rule_folders
        return any(f"/{folder}/" in f"/{path}" for path, _, _ in spans for folder in folders)

    def unseen_high_rules(self, repo_paths: Iterable[RepoPath], began: float) -> list[Entry]:
        """Return the high-priority rules for these paths that were not told before `began`."""
        entries = (entry for path in repo_paths for entry in self.reader.slice_at(path).entries)
        return self.unseen(filter(_is_high_rule, entries), began)

    def unseen(self, entries: Iterable[Entry], began: float) -> list[Entry]:
        """Return those that are due in full, and were not told before `began`.

        Context sent before a tool call is read after it, too late for a write or a commit.
        """
        unseen = {}
        for entry in entries:
            if not self.is_offered(entry):
                version, told = self.high.get(entry.id, ("", 0))
                is_told = version == self.version(entry)
                if float(told) > began if is_told else not self.has(entry):
                    unseen[entry.id] = entry
        return list(unseen.values())

    def has(self, entry: Entry) -> bool:
        id, whole = entry.id, entry.digest[:6]
        own = self.sent.get(id) or self.left.get(id)
        if own == whole:
            return True
        version = self.version(entry)
        is_told_here = id in self.sent or id in self.left
        if own == version or not self.elsewhere or (is_told_here and own != whole + "?"):
            return own == version
        has = any((s["sent"].get(id) or s["left"].get(id)) == version for s in self.elsewhere)
        if has and id not in self.state["given"]:
            self.withdrawals.watch([entry])
        return has

    def version(self, entry: Entry) -> str:
        """Return the tag that records which version of an entry an agent has.

        It changes if the entry is edited, or is now due in full after being offered by name.
        """
        return entry.digest[:6] + "?" if self.is_offered(entry) else entry.digest[:6]

    def is_offered(self, entry: Entry) -> bool:
        may_be_due = entry.when and (self.state.get("tasks") or self.state.get("milestones"))
        return entry.is_offered(self._tasks if may_be_due else ())

    def mark_told(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            may_hold = entry.when or _is_high_rule(entry)
            if may_hold and self.high.get(entry.id, [""])[0] != self.version(entry):
                self.high[entry.id] = [self.version(entry), time.time()]

    def mark_excerpted(self, entries: Sequence[Entry]) -> None:
        """Record them as if only named: they can be withdrawn, and are still due in full."""
        self.sent |= {entry.id: entry.digest[:6] + "?" for entry in entries}
        self.withdrawals.watch(entries)

    def mark_sent(self, entries: Sequence[Entry]) -> None:
        self.sent |= {entry.id: self.version(entry) for entry in entries}
        self.mark_told(entries)
        self.withdrawals.watch(entries)

    def note(self, outcome: "DeliveryOutcome", why: str, entries: Sequence[Entry]) -> None:
        if entries:
            self.record(outcome, why, " ".join(entry.id for entry in entries))

    def record(self, outcome: "DeliveryOutcome", why: str, ids: str = "") -> None:
        from memtui.store.storage.delivered import Delivery

        about = (self.host.name, self.call.session, self.call.agent, self.call.stage)
        self.deliveries.append(Delivery(time.time(), *about, outcome, why, ids))

    @cached_property
    def _tasks(self) -> "NamedTasks":
        from memtui.store.slices.tasks import NamedTasks

        return NamedTasks(self.state.get("tasks", ()), self.state.get("milestones", ()))


def _is_high_rule(entry: Entry) -> bool:
    return entry.priority == Priority.HIGH and entry.type == EntryType.RULE


def _is_hosts_own_skill(entry: Entry) -> bool:
    """Whether it is a skill in the team's own files, which hosts find and offer by themselves."""
    return entry.type is EntryType.SKILL and entry.in_file is not None
