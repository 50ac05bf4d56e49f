"""Holds what arrived against what a case expects, and says why each miss is one."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from memtui.agents.calls import milestone_calls, reading
from memtui.agents.calls.call import CommandLine
from memtui.agents.evals import wording
from memtui.agents.evals.rehearsal import DEFAULT_HOST, Arrival, Rehearsal, text_of
from memtui.store.api import Memory
from memtui.store.entries import milestones
from memtui.store.entries.cases import Case
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.slices.select import Audience
from memtui.store.text.plain import count, shorten

_SHORTEST_PREFIX = 3


class Miss(NamedTuple):
    key: str
    """`expect`, `avoid` or `max_bytes`."""
    item: str
    why: str


class Verdict(NamedTuple):
    number: int
    case: Case
    arrivals: list[Arrival]
    misses: list[Miss]
    notes: list[Miss]
    """What passes, but may not test what its author meant."""
    is_skipped: bool = False
    """It has only a `check`, and no agent runs."""

    @property
    def size(self) -> int:
        return sum(arrival.size for arrival in self.arrivals)

    @property
    def ids(self) -> list[str]:
        return sorted(arrival.entry.id for arrival in self.arrivals if not arrival.is_named)


def of(
    memory: Memory, names: Sequence[str] = (), host: str = "", *, with_agent: bool = False
) -> list[Verdict]:
    """Judge the cases with these names or numbers, or all. `host` is for those that name none."""
    cases = dict(enumerate(memory.cases(), 1))
    if not cases:
        raise Refusal(
            f"there is no case in {layout.EVALS}; add a [[case]] with a `prompt` or a `path`, and "
            "the ids or text to `expect`"
        )
    chosen = set() if names else set(cases)
    for name in names:
        if not (meant := {n for n, case in cases.items() if name in (str(n), case.name)}):
            raise Refusal(f"no case has the name or number {name}")
        chosen |= meant
    examiner, verdicts = _Examiner(memory), []
    for number in sorted(chosen):
        case = cases[number]._replace(host=cases[number].host or host or DEFAULT_HOST)
        try:
            verdict = examiner.verdict(number, case)
        except Refusal as refusal:
            raise Refusal(f"{layout.EVALS}, case {number}: {refusal}") from None
        has_test = case.expect or case.avoid or case.max_bytes is not None
        verdicts.append(verdict._replace(is_skipped=not (has_test or with_agent)))
    return verdicts


class _Examiner:
    def __init__(self, memory: Memory) -> None:
        self._rehearsal = Rehearsal(memory)
        self._catalog = self._rehearsal.catalog

    def verdict(self, number: int, case: Case) -> Verdict:
        arrivals = self._rehearsal.play(case)
        found = Verdict(number, case, list(arrivals.values()), [], [])
        for key, items in (("expect", case.expect), ("avoid", case.avoid)):
            for item in items:
                try:
                    self._weigh(found, arrivals, key, item)
                except Refusal as refusal:
                    found.misses.append(Miss(key, item, str(refusal)))
        if case.max_bytes is not None and found.size > case.max_bytes:
            largest = sorted(found.arrivals, key=lambda a: (-a.size, a.entry.id))[:3]
            listed = ", ".join(f"{_called(a.entry)} ({a.size:,})" for a in largest)
            why = f"{found.size:,} bytes arrived; the largest: {listed}"
            found.misses.append(Miss("max_bytes", str(case.max_bytes), why))
        return found

    def _weigh(self, found: Verdict, arrivals: dict[str, Arrival], key: str, item: str) -> None:
        meant, is_text = self._meant(item)
        arrived = [
            arrival
            for entry in meant
            if (arrival := arrivals.get(entry.id)) and not arrival.is_named
            if not is_text or wording.is_in(item, arrival.text)
        ]
        if key == "expect" and not arrived:
            whys = [f"{_called(e)} {self._why_not(found.case, e, arrivals)}" for e in meant[:3]]
            found.misses.append(Miss(key, item, "; ".join(whys) or self._unknown(item)))
        elif key == "avoid" and arrived:
            whys = [f"{_called(a.entry)} arrived, as {a.why}" for a in arrived[:3]]
            found.misses.append(Miss(key, item, "; ".join(whys)))
        elif key == "avoid" and not meant:
            found.notes.append(Miss(key, item, self._unknown(item)))
        elif key == "avoid" and not is_text and self._catalog.lineage.successors(meant[0].id):
            why = f"{_called(meant[0])} {self._why_not(found.case, meant[0], arrivals)}"
            found.notes.append(Miss(key, item, why))

    def _meant(self, item: str) -> tuple[list[Entry], bool]:
        """Return the entries that an item means, and whether it is their text.

        A prefix comes last, so that a word is not taken for the start of an id.
        """
        if entry := self._by_id.get(item.lower()):
            return [entry], False
        if holding := [entry for entry, text in self._texts if wording.is_in(item, text)]:
            return holding, True
        begun = {e.id: e for id, e in self._by_id.items() if id.startswith(item.lower())}
        if len(item) < _SHORTEST_PREFIX:
            return [], True
        if len(begun) > 1:
            raise Refusal(
                f"it could be any of {', '.join(sorted(begun)[:10])}; give more of the id"
            )
        return list(begun.values()), False

    def _unknown(self, item: str) -> str:
        """Say that nothing matches, or that a file which cannot be read may."""
        withheld = [entry for entry in self._by_id.values() if entry.status == Status.WITHHELD]
        named = [entry for entry in withheld if entry.path.endswith(f"-{item.lower()}.md")]
        listed = "; ".join(f"{e.path} is withheld: {e.problem}" for e in (named or withheld)[:3])
        if named:
            return listed
        rest = f", unless it is in {count(len(withheld), 'file')} that cannot be read: {listed}"
        return "no entry has this id or this text" + rest * bool(withheld)

    def _why_not(self, case: Case, entry: Entry, arrivals: dict[str, Arrival]) -> str:
        if entry.status == Status.WITHHELD:
            return f"is withheld, as {entry.path} cannot be read: {entry.problem}"
        if entry.is_proposal:
            return "is a proposal, which nobody has approved"
        if entry.status == Status.ARCHIVED:
            newer = (self._by_id.get(id) for id in self._catalog.lineage.successors(entry.id))
            live = [_called(e) for e in newer if e and e.status == Status.LIVE]
            return f"is superseded; name {' or '.join(live)} instead" if live else "is archived"
        arrival = arrivals.get(entry.id)
        if arrival and arrival.is_excerpt:
            return "arrived only as an excerpt for the prompt, without these words"
        if arrival and entry.is_on_request:
            return "was only offered by name: it is read on request"
        if arrival:
            tasks = f"it has `when: {', '.join(entry.when)}`"
            return f"was only offered by name: {tasks}, and {self._not_reached(case, entry)}"
        return "did not arrive: " + next(self._bars(case, entry))

    def _not_reached(self, case: Case, entry: Entry) -> str:
        """Say why the case does not come to the entry's task."""
        if not (wanted := milestones.among(entry.when)):
            return "the prompt does not name that" if case.prompt else "the case has no prompt"
        if not case.command:
            return "the case has no `command`, nor a prompt that names that"
        runs = reading.read(CommandLine(case.command, self._rehearsal.memory.repository.root)).runs
        alike = [found for run in runs if (found := milestone_calls.resemblance(run))]
        if own := [found for found in alike if found.milestone in wanted]:
            if all(found.idle for found in own):
                return f"a command with `{own[0].idle[0]}` does not count"
            return "the command is denied by a rule, or runs outside the entry's scope"
        if alike:
            return f"the command is for {milestones.in_words({f.milestone for f in alike}, 'and')}"
        return (
            f"the command is none that hooks know for {milestones.in_words(wanted)}; they do not "
            "see what a script, `make` or an alias runs"
        )

    def _bars(self, case: Case, entry: Entry) -> Iterator[str]:
        """Yield what keeps a live entry from the case's agent, the most telling first."""
        memory, place = self._rehearsal.memory, self._rehearsal.place(case)
        audience = Audience.of(case.host)
        if reason := audience.bar(entry):
            yield reason + f", and the case's host is {case.host}" * reason.startswith("it is only")
        found = memory.context(place, audience=audience)
        yield from (reason for other, reason in found.aside if other.id == entry.id)
        if entry.in_file and entry.is_on_request:
            yield "it is read on request"
        reach = f"the case's path is {place.path}" if place.path else "the case has no path"
        search = ", and the prompt's words do not find it" if case.prompt else ""
        yield f"its scope is {entry.place}, {reach}{search}"

    @cached_property
    def _by_id(self) -> dict[str, Entry]:
        catalog = self._catalog
        inner = {id: s for s in catalog.sections if s.in_file for id in s.in_file.other_ids}
        return {e.id: e for e in (*catalog.inbox, *catalog.entries)} | inner | catalog.by_id

    @cached_property
    def _texts(self) -> list[tuple[Entry, str]]:
        entries = sorted(
            self._catalog.by_id.values(), key=lambda e: (e.status != Status.LIVE, e.id)
        )
        return [(entry, text_of(entry)) for entry in entries]


def _called(entry: Entry) -> str:
    """Its id and opening words. Agents run `eval` too, so unapproved words are left out."""
    if entry.is_proposal or entry.status == Status.WITHHELD or entry.is_uncommitted:
        return entry.id
    return f"{entry.id} “{shorten(entry.label, 50)}”"
