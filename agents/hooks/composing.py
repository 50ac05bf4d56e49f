"""Writes a reply: the due entries that fit, less those that the host has loaded by itself."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from memtui.agents.calls.call import Stage
from memtui.agents.hooks import already_loaded, backlog, withdrawals
from memtui.agents.hooks.already_loaded import LoadedFile
from memtui.agents.hooks.delivery import (
    ANSWERS,
    EXCERPT_BYTES,
    REPLY_BYTES,
    SIGNATURE,
    Outbox,
    measure,
)
from memtui.store.entries.entry import Entry, in_reading_order
from memtui.store.entries.kinds import Priority, Status
from memtui.store.light import TYPE_CHECKING
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices import slice_text
from memtui.store.storage.delivered import DeliveryOutcome
from memtui.store.text.plain import visible

if TYPE_CHECKING:
    from memtui.agents.hooks.host_knowledge import HostKnowledge

_OPENING = f"{SIGNATURE} Team memory, approved by people:\n"
_OPENING_WITH_MINE = f"{SIGNATURE} Team memory, and this person's own where it is marked as mine:\n"
_MORE = "\n(More follows with the next reply.)"
_FIRST_WRITE = (
    f"{SIGNATURE} Not run yet: first read the rules for this path. "
    "Then try again, keeping to them.\n"
)
_BEFORE = (
    f"{SIGNATURE} Not run yet, nor any part of it. This is no refusal: first read what the team "
    "asks of {}. Then run it again, changed if need be; it will go through.\n"
)
_TOO_LONG = "\nThese did not fit. Read them first too:\n"
_LONGEST_WHOLE = REPLY_BYTES - 1500


class Composer:
    """`loading` are the files for which this call makes the host load instructions of its own."""

    def __init__(self, outbox: Outbox, loading: Collection[RepoPath] = ()) -> None:
        self._outbox, self._state, self._loading = outbox, outbox.state, loading
        self._repository = outbox.reader.store.repository

    def note_start(self, here: RepoPath) -> None:
        """Record what the host's opening files hold, before anyone can change them."""
        if known := self._at_start:
            self._without(known, self._outbox.reader.slice_at(here).entries)

    def first_write(self, unseen: Sequence[Entry]) -> tuple[str, list[Entry]]:
        """Return the denial that tells high-priority rules, and those that it tells in full."""
        unseen = self._without(self._at_start, unseen)
        room = REPLY_BYTES - measure(_FIRST_WRITE)
        text_of: Callable[[Entry], str] = self._text
        whole = told = slice_text.choose(unseen, room, text_of, measure)
        if not told:  # They are too long for any reply, so the agent must fetch them.
            text_of, unseen = _by_name, [entry._replace(body="") for entry in unseen]
            told = slice_text.choose(unseen, room, text_of, measure)
        self._outbox.mark_told(told)
        self._note_hold("a first write", whole, [] if whole else told)
        text = slice_text.listed(_in_slice_order(told), text_of)
        return text and _FIRST_WRITE + text, whole

    def before(self, doing: str, unseen: Sequence[Entry]) -> tuple[str, list[Entry]]:
        """Return the one denial that tells a milestone's entries, and those told in full."""
        unseen = self._without(self._at_start, unseen)
        ordered = sorted(unseen, key=lambda entry: slice_text.worth(entry, {}))
        opening = _BEFORE.format(doing)
        room = REPLY_BYTES - measure(opening + _TOO_LONG)
        for_names = min(sum(measure(_by_name(entry)) for entry in ordered), room // 3)
        whole = slice_text.choose(ordered, room - for_names, self._text, measure)
        text = slice_text.listed(_in_slice_order(whole), self._text)
        rest = [entry for entry in ordered if entry not in whole]
        named = slice_text.choose(rest, room - measure(text), _by_name, measure)
        text += _TOO_LONG + "".join(map(_by_name, named)) if named else ""
        self._outbox.mark_told(unseen)
        self._note_hold(doing, whole, rest)
        return text and opening + text, whole

    def _note_hold(self, doing: str, whole: Sequence[Entry], rest: Sequence[Entry]) -> None:
        """Record a hold as a delivery. No rule was broken, so it must not count as a denial."""
        self._outbox.note(DeliveryOutcome.GIVEN, f"before {doing}, which was held once", whole)
        self._outbox.note(DeliveryOutcome.HELD_BACK, f"too long to send before {doing}", rest)

    def context(self, room: int) -> str:
        """Return the notes and due entries that fit in `room`, and record them as sent."""
        outbox, due = self._outbox, self._due()
        backlog.set_aside(outbox, due, room - measure(_OPENING_WITH_MINE + _MORE), self._text)
        notes = ""
        while outbox.notes:
            note = visible(outbox.notes[0])[: REPLY_BYTES // 3]
            while measure(note) > _LONGEST_WHOLE:
                note = note[: len(note) // 2]
            if measure(notes + note + _MORE) > room:
                break
            notes += note
            del outbox.notes[0]
        ranked = self._state.get("ranked", [])
        relevance = {id: len(ranked) - at for at, id in enumerate(ranked)}
        cut = self._excerpts([entry for entry, why in due.values() if why == ANSWERS])
        shown = (cut.get(id, entry) for id, (entry, _) in due.items())
        ordered = sorted(shown, key=lambda e: slice_text.worth(e, relevance))
        if here := {entry.id for path in outbox.touching for entry in outbox.due_at(path)}:
            ordered.sort(key=lambda e: e.priority != Priority.HIGH and e.id not in here)
        opening = _OPENING_WITH_MINE if any(entry.is_mine for entry in ordered) else _OPENING
        # New text waits for the line that withdraws the old, or that would seem to mean the new.
        room = 0 if outbox.notes else room - measure(notes + opening + _MORE)
        kept = slice_text.choose(ordered, room, self._text, measure)
        text = slice_text.listed(_in_slice_order(kept), self._text)
        kept_ids = {entry.id for entry in kept}
        for entry in kept:
            outbox.count_pushed(entry, self._text(entry))
        waiting = next((entry for entry in ordered if entry.id not in kept_ids), None)
        if waiting and room > 2000 and measure(self._text(waiting)) > _LONGEST_WHOLE:
            text += self._next_part(waiting, room - measure(text), kept)
        outbox.mark_sent([entry for entry in kept if entry.id not in cut])
        outbox.mark_excerpted([due[entry.id][0] for entry in kept if entry.id in cut])
        given: dict[str, list[Entry]] = {}
        for entry in kept:
            given.setdefault(due.pop(entry.id)[1], []).append(entry)
        for why, entries in given.items():
            outbox.note(DeliveryOutcome.GIVEN, why, entries)
        held = [entry for entry in ordered if entry.id in due]
        outbox.note(DeliveryOutcome.HELD_BACK, "no room in this reply; they go with the next", held)
        self._state["found"] = [row for row in self._state.get("found", ()) if row[1] in due]
        for repo_path in list(outbox.waiting):
            if not any(entry.id in due for entry in outbox.lacking_at(repo_path)):
                del outbox.waiting[repo_path]
        text = notes + (text and opening + text)
        return text and text + (_MORE if held or outbox.notes else "")

    def _excerpts(self, answers: Sequence[Entry]) -> dict[str, Entry]:
        """By id, excerpts of the large guides that only the prompt calls for, if not yet sent."""
        outbox = self._outbox
        large = [e for e in answers if len(e.body) > EXCERPT_BYTES and not outbox.sent.get(e.id)]
        if not (large and outbox.call.prompt):
            return {}
        from memtui.store.search.hit_excerpts import excerpt_for

        due_whole = {entry.id for path in outbox.waiting for entry in outbox.lacking_at(path)}
        return {
            entry.id: cut
            for entry in large
            if entry.id not in due_whole and not outbox.is_offered(entry)
            if (cut := excerpt_for(entry, outbox.call.prompt, EXCERPT_BYTES)) != entry
        }

    def _due(self) -> dict[str, tuple[Entry, str]]:
        """Return the entries to send, by id, each with the reason. The newest path's come first."""
        outbox = self._outbox
        due: dict[str, tuple[Entry, str]] = {}
        for folder, id, *why in self._state.get("found", ()):
            for entry in outbox.reader.entries_in(folder):
                is_due = entry.id == id and entry.status == Status.LIVE and not outbox.has(entry)
                if is_due and not outbox.reader.audience.bar(entry):
                    due[id] = (entry, "".join(why))
        for repo_path, why in reversed(outbox.waiting.items()):
            nested = self._on_touch(repo_path)
            self._withdraw_archived(repo_path, nested)
            # Before the tool, the host has loaded nothing yet: a person may still refuse the call.
            is_loaded = outbox.call.stage == Stage.AFTER
            for entry in self._without(nested, outbox.lacking_at(repo_path), is_loaded=is_loaded):
                due.setdefault(entry.id, (entry, why))
        if not due:
            return due
        lacking = self._without(self._at_start, [entry for entry, _ in due.values()])
        return {entry.id: due[entry.id] for entry in lacking if not outbox.has(entry)}

    def _without(
        self, known: "HostKnowledge | None", entries: Sequence[Entry], *, is_loaded: bool = True
    ) -> list[Entry]:
        """Return the entries that the host's files do not hold, and record the others."""
        if not known:
            return list(entries)
        outbox = self._outbox
        lacking: list[Entry] = []
        loaded: list[Entry] = []
        for entry in entries:
            # Once a hook has spoken of an entry, the file's word on it is no longer the last.
            if entry.id in outbox.sent:
                lacking.append(entry)
            elif known.has(entry, is_offered=outbox.is_offered(entry)):
                loaded.append(entry)
            else:
                lacking.append(entry)
                if known.has_only_another_version(entry):
                    outbox.withdraw(entry.id, withdrawals.REWORDED.format(entry.headline, entry.id))
        outbox.withdrawals.watch(loaded)
        if is_loaded:
            new = [entry for entry in loaded if not outbox.has(entry)]
            outbox.left |= {entry.id: outbox.version(entry) for entry in new}
            # A file may spell out an entry whose task has not come up yet.
            spelled = (e for e in new if e.when and known.has(e, is_offered=False))
            outbox.left |= {entry.id: entry.digest[:6] for entry in spelled}
            outbox.note(DeliveryOutcome.LEFT_OUT, "the host loads them from its own files", new)
        return lacking

    def _withdraw_archived(self, repo_path: RepoPath, nested: "HostKnowledge | None") -> None:
        """Tell the agent of archived entries that its host's files still hold, once for a scope."""
        outbox, checked = self._outbox, self._state.setdefault("checked", [])
        found = outbox.reader.slice_at(repo_path)
        archived = [entry for entry in found.archived if nested or entry.scope not in checked]
        checked += sorted({entry.scope for entry in archived} - {*checked})
        for entry in archived:
            is_known = any(k and k.has_any_version(entry) for k in (nested, self._at_start))
            is_told = entry.id in outbox.sent
            if is_known and not is_told and not withdrawals.is_still_said(entry, found):
                outbox.withdraw(entry.id, withdrawals.retirement(entry.id, entry.headline, found))

    @cached_property
    def _at_start(self) -> "HostKnowledge | None":
        return self._knowledge([*map(LoadedFile._make, self._state.get("loaded", ()))])

    def _on_touch(self, repo_path: RepoPath) -> "HostKnowledge | None":
        host, repository, state = self._outbox.host, self._repository, self._state
        if not (
            repo_path in self._loading and "since" in state and state["root"] == repository.root
        ):
            return None
        began = (state["launched"], repo_path.path, state["displaced"], state["since"])
        return self._knowledge(already_loaded.on_touch(host, repository, *began))

    def _knowledge(self, files: Sequence[LoadedFile]) -> "HostKnowledge | None":
        if not files:
            return None
        from memtui.agents.hooks.host_knowledge import HostKnowledge

        return HostKnowledge(self._repository, files)

    def _next_part(self, entry: Entry, room: int, kept: list[Entry]) -> str:
        """Return the next part of an entry too long for one reply; the last adds it to `kept`."""
        parts, key = self._state.setdefault("parts", {}), f"{entry.id} {entry.digest}"
        done = parts.get(key, 0)
        whole = slice_text.listed([entry], self._text)
        part = whole[done : done + max(room - 100, 0)]
        while measure(part) > max(room - 100, 0):
            part = part[: len(part) * 4 // 5]
        if done + len(part) < len(whole):
            part = part[: part.rfind("\n", 200) + 1 or part.rfind(" ", 200) + 1 or None]
        if len(part) < 200 and done + len(part) < len(whole):
            return ""
        parts[key] = done + len(part)
        self._outbox.count_pushed(entry, part)
        if done + len(part) >= len(whole):
            del parts[key]
            kept.append(entry)
        return f"\n({entry.id}, continued)\n{part}" if done else part

    def _text(self, entry: Entry) -> str:
        return _item(entry, self._outbox.is_offered(entry))


def _by_name(entry: Entry) -> str:
    return _item(entry, offered=True)


def _item(entry: Entry, offered: bool) -> str:
    """Render an entry for its own host, which need not hear that it is for that host."""
    return slice_text.item(entry._replace(agents=()) if entry.agents else entry, offered)


def _in_slice_order(entries: Sequence[Entry]) -> list[Entry]:
    scopes: dict[str, list[Entry]] = {}
    for entry in entries:
        scopes.setdefault(entry.scope, []).append(entry)
    return [entry for scope in sorted(scopes) for entry in in_reading_order(scopes[scope])]
