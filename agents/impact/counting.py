"""Counts each entry's days from the hooks' record and the captured sessions, nothing twice."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cache
from typing import Any, NamedTuple

from memtui.agents.hooks.delivery import ANSWERS, EXCERPT_BYTES
from memtui.agents.impact import captured, content, former_rules, relevance
from memtui.agents.impact.back_then import GONE, BackThen, spelled
from memtui.agents.impact.captured import Doings
from memtui.agents.impact.former_rules import FormerRule
from memtui.agents.impact.loading import HostLoads
from memtui.agents.impact.past import Past
from memtui.agents.impact.results import Offence
from memtui.agents.impact.tally import Column, Counted, Gap, Seen
from memtui.agents.transcripts.sources import name_of
from memtui.store.entries.drafted_rule import DraftedRule, is_exact
from memtui.store.entries.entry import Entry
from memtui.store.formats.host_files import READS
from memtui.store.repo import git, pathname
from memtui.store.storage import said_again, sessions, usage
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.delivered import Delivery, DeliveryOutcome
from memtui.store.storage.store import Store
from memtui.store.text.plain import tokens

_DEEDS = ("The command", "Changing ", "What is added")
"""How the hooks' record begins its reason for a sure breach. Any other denial tells the entry."""
_ONE_CALL_SECONDS = 0.01
_REPLAYED = (Gap.NONE, Gap.COPY, Gap.HELPER)


class _RuleMatch(NamedTuple):
    """One rule's match of a call."""

    rule: Entry
    stood: bool
    is_former: bool = False


def count(
    store: Store,
    catalog: Catalog,
    entries: Sequence[Entry],
    drafts: Sequence[DraftedRule],
    pause: Callable[[], object],
) -> Counted:
    repository = store.repository
    rules = [*(entry for entry in entries if entry.forbid), *(draft.rule for draft in drafts)]
    record = usage.every_delivery(repository)
    starts = [*(n.started for n in sessions.notes(repository)), *(_time(d.at) for d in record[:1])]
    if not starts:
        return Counted()
    with closing(git.Objects(repository)) as objects:
        past = Past(repository, objects, min(starts))
        then = BackThen(past, entries, catalog)
        former = former_rules.find(repository, catalog, past, then, pause)
        doings, is_slow = captured.read(store, [*rules, *(one.rule for one in former)], pause)
        counting = _Counting(past, then, entries, rules, former, relevance.Subjects(repository))
        counting.take(doings, record, pause)
        past.save()
    began = {one.id: one.started for one in doings}
    for said in said_again.every(repository):
        if said.session in began:
            counting.add(said.entry, said.at or began[said.session], Column.SAID_AGAIN)
    owners = {draft.rule.id: draft.source.id for draft in drafts}
    on_content = [owners.get(r.id, r.id) for r in rules if (r.forbid or {}).get("content")]
    return counting.tally()._replace(
        is_slow=is_slow, on_content=on_content, lacking=len(past.lacking)
    )


def _time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class _Counting:
    def __init__(
        self,
        past: Past,
        then: BackThen,
        entries: Sequence[Entry],
        rules: Sequence[Entry],
        former: Sequence[FormerRule],
        subjects: relevance.Subjects,
    ) -> None:
        self._past, self._entries, self._subjects = past, entries, subjects
        self._then, self._loads = then, HostLoads(past)
        self._rules: dict[str, list[Entry]] = {}
        for rule in rules:
            self._rules.setdefault(captured.check_of(rule), []).append(rule)
        self._former: dict[str, list[FormerRule]] = defaultdict(list)
        for old in former:
            self._former[captured.check_of(old.rule)].append(old)
        self._by_rule = {rule.id: rule for rule in rules}
        self._holders = cache(self._find_holders)
        self._days: dict[str, dict[str, list[int]]] = defaultdict(dict)
        self._offences: dict[str, list[Any]] = defaultdict(list)
        self._sessions: list[Seen] = []
        self._helped: dict[str, str] = {}
        """The last day on which a sub-agent touched each path."""

    def tally(self) -> Counted:
        about = [id for id in self._days if id and self._subjects.has_one(self._then.by_id[id])]
        newest_first = {
            id: sorted(own, key=lambda one: (one[3], one[2]), reverse=True)
            for id, own in self._offences.items()
        }
        helped: dict[str, str] = {}
        for day in sorted({*self._helped.values()}):
            touched = relevance.Touched([p for p, last in self._helped.items() if last == day])
            own = (id for id in about if self._subjects.is_touched(self._then.by_id[id], touched))
            helped |= dict.fromkeys(own, day)
        seen = [*map(tuple, self._sessions)]
        return Counted(dict(self._days), newest_first, about, seen, helped=helped)

    def add(self, id: str, at: str, column: Column, amount: int = 1) -> None:
        days = self._days[entry.id if (entry := self._then.by_id.get(id)) else GONE]
        (days.get(day := at[:10] or self._day(at)) or days.setdefault(day, [0] * len(Column)))[
            column
        ] += amount

    def take(
        self, doings: Sequence[Doings], record: Iterable[Delivery], pause: Callable[[], object]
    ) -> None:
        hooked: dict[tuple[str, str], list[Delivery]] = defaultdict(list)
        for row in record:
            hooked[row.host, row.session].append(row)
        names = {
            name_of(host, session + agent): (host, session)
            for (host, session), rows in hooked.items()
            for agent in {"", *(row.agent for row in rows)}
        }
        hooked_days = {(row.host, _time(row.at)[:10]) for rows in hooked.values() for row in rows}
        together: dict[object, list[Doings]] = defaultdict(list)
        for one in doings:
            together[names.get(one.name, one.id)].append(one)
        for key in (*hooked, *(key for key in together if key not in hooked)):
            pause()
            rows = hooked.get(key, []) if isinstance(key, tuple) else []
            had = self._by_record(rows)
            calls = _calls(rows)
            for one in together[key]:
                may_be_hooked = not one.name and (one.host, one.ended[:10]) in hooked_days
                gap = self._gap(one, may_be_hooked)
                self._by_replay(one, had, gap)
                self._by_matches(one, calls)
                seen = Seen(
                    self._day(one.started), self._day(one.ended), gap=gap.value, cut=one.cut
                )
                guess = self._guess(one) if gap in _REPLAYED else Gap.NONE
                self._sessions.append(seen._replace(lacks_text=one.lacks_text, guess=guess.value))
            for id, at, deed, ran in calls:
                if ran and (entry := self._then.by_id.get(id)):
                    is_former = not (entry.id == id and entry.forbid)
                    owner = entry if is_former else self._credited(entry, rows[0].host)
                    hit = _RuleMatch(entry, True, is_former)
                    self._offend(owner.id, Offence("", "", 0, at, deed), [hit])
            if rows:
                days = (_time(rows[0].at)[:10], _time(rows[-1].at)[:10])
                self._sessions.append(Seen(*days, by_hook=True, is_repeat=bool(together[key])))

    def _day(self, at: str) -> str:
        """Return a time's day. What has no time goes with the files that stand in for it."""
        return (at or min(self._past.nearest(at), _time(time.time())))[:10]

    def _guess(self, one: Doings) -> Gap:
        if one.started < self._past.begins:
            return Gap.HISTORY
        return Gap.NONE if one.has_time else Gap.TIME

    def _gap(self, one: Doings, may_be_hooked: bool) -> Gap:
        if one.host not in READS:
            return Gap.HOST
        if may_be_hooked:
            return Gap.NAME
        if one.is_helper and (READS[one.host].bare_agents or not READS[one.host].briefs_sub_agents):
            return Gap.HELPER
        return Gap.NONE if one.has_copy else Gap.COPY

    def _by_record(self, rows: Sequence[Delivery]) -> dict[str, Entry]:
        """Count what hooks gave, saw loaded and denied. Return the entries that were in context."""
        had, loaded = {}, set()
        for row in rows:
            at, whole = _time(row.at), set[str]()
            for id in row.ids.split():
                if row.outcome == DeliveryOutcome.DENIED and row.why.startswith(_DEEDS):
                    self.add(id, at, Column.DENIED)
                    continue
                is_told = row.outcome in (DeliveryOutcome.GIVEN, DeliveryOutcome.DENIED)
                entry = self._then.by_id.get(id)
                if not entry or not (is_told or row.outcome == DeliveryOutcome.LEFT_OUT):
                    continue
                if entry.in_file and id in (entry.id, *entry.in_file.other_ids):
                    if entry.id in whole:  # Sections that were sent apart are one today.
                        continue
                    whole.add(entry.id)
                if not is_told:
                    # A resume records again what is still the one copy in the agent's context.
                    if (row.agent, entry.id) in loaded and row.stage != "compacted":
                        continue
                    loaded.add((row.agent, entry.id))
                had[entry.id] = entry
                by_name = entry.is_on_request or bool(entry.when and row.stage == "start")
                size = self._then.size(id, at, by_name=by_name)
                if entry.in_file and not is_told:
                    size = self._then.held(entry.path, at).get(entry.id) or size
                elif row.why == ANSWERS and entry.type == "guide":
                    size = min(size, EXCERPT_BYTES)
                self.add(id, at, Column.BY_HOOK if is_told else Column.BY_HOST)
                self.add(id, at, Column.TOKENS, tokens(size))
        return had

    def _by_replay(self, one: Doings, had: dict[str, Entry], gap: Gap) -> None:
        """Count what the host loaded, less what the hooks' record has of the same session."""
        loaded: set[str] = set()
        # Of a section and its import, the record names one.
        bodies = {entry.body for entry in had.values() if entry.sources}
        files = self._loads.of(one, with_opening=gap != Gap.HELPER) if gap in _REPLAYED else ()
        for path, taken, at in files:
            for id, size in self._then.held(path, self._past.nearest(at), taken).items():
                if id in had or (id and bodies and self._then.by_id[id].body in bodies):
                    continue
                self.add(id, at, Column.TOKENS, tokens(size))
                if id not in loaded:
                    loaded.add(id)
                    self.add(id, at, Column.BY_HOST)
        if one.has_copy and not one.is_helper:
            touched = relevance.Touched([*one.opened, *one.named])
            for id in (loaded | had.keys()) - {GONE}:
                self.add(id, one.started, Column.WATCHED)
                self.add(id, one.started, Column.JUDGED, bool(one.opened))
                if self._subjects.is_touched(self._then.by_id[id], touched):
                    self.add(id, one.started, Column.RELEVANT)
        elif one.is_helper:
            for path in (*one.opened, *one.named):
                self._helped[path] = max(self._helped.get(path, ""), self._day(one.ended))

    def _by_matches(self, one: Doings, calls: list[tuple[str, str, str, bool]]) -> None:
        """Count a session's offences. Each that a hook saw too is taken out of its `calls`."""
        times = Counter[tuple[str, int]]()
        by_call: dict[tuple[int, int], list[tuple[str, str, str, bool]]] = defaultdict(list)
        for check, moment, at, deed, ran in one.matches:
            times[check, moment] += 1  # Edits of one file in a row share their moment.
            by_call[moment, times[check, moment]].append((check, at, deed, ran))
        for (moment, _), matches in by_call.items():
            found: dict[str, tuple[Offence, list[_RuleMatch]]] = {}
            seen: dict[str, bool] = {}
            for check, at, deed, ran in matches:
                for owner, hit in self._hits(check, one.host, at):
                    id = hit.rule.id
                    # A call that a hook denied can look, in a transcript, like one that failed.
                    same = (c for c in calls if c[0] == id and _fits(c, deed, ran))
                    if id not in seen and (call := next(same, None)):
                        calls.remove(call)
                        seen[id] = call[3]
                    offence = Offence("", one.id, moment, at, deed)
                    hits = found.setdefault(owner.id, (offence, []))[1]
                    hits.append(hit._replace(stood=hit.stood or id in seen))
            for id, (offence, hits) in found.items() if all(seen.values()) else ():
                self._offend(id, offence, hits)

    def _hits(self, check: str, host: str, at: str) -> list[tuple[Entry, _RuleMatch]]:
        """Return the rules that make this check, each with the entry that has its words."""
        found = []
        for rule in self._rules.get(check, ()):
            if host in (rule.agents or [host]):
                words = rule.drafted_words or rule.body
                # An accepted rule stands by itself, whatever becomes of its sentence.
                holders = [*self._holders(rule.id, host), *[rule] * (rule.id in self._then.by_id)]
                stood = any(self._then.stood(entry, words, at) for entry in holders)
                found.append((self._credited(rule, host), _RuleMatch(rule, stood)))
        if any(hit.stood for _, hit in found):
            return found
        for rule, owner, versions, until in self._former.get(check, ()):
            is_for_host = host in (rule.agents or (owner.in_file and owner.agents) or [host])
            was_there = any(self._past.version(p, at)[0] == since for p, since in versions)
            if is_for_host and was_there and at < until:
                is_accepted = owner.id in self._by_rule
                credited = self._credited(owner, host) if is_accepted else owner
                # Another file may still have the words. Its draft is not to count the call again.
                own = (
                    p for p in found if p[0].id == credited.id or p[1].rule.id in self._then.by_id
                )
                return [*own, (credited, _RuleMatch(rule, True, is_former=True))]
        return found

    def _credited(self, rule: Entry, host: str) -> Entry:
        """Return the entry that has a rule's words, which is the rule itself if no other has."""
        source, holders = self._then.by_id.get(rule.drafted_from), self._holders(rule.id, host)
        return holders[0] if holders else source or rule

    def _find_holders(self, id: str, host: str) -> list[Entry]:
        """Return the entries that say, or said, to this host what a rule enforces."""
        rule = self._by_rule[id]
        if not rule.drafted_words:
            return []
        words = spelled(rule.drafted_words)
        longest = max(words.split(), key=len, default="")
        source = self._then.by_id.get(rule.drafted_from)
        others = (
            entry
            for entry in self._entries
            if longest in entry.body and words in spelled(entry.body) and not entry.drafted_words
            if pathname.within(rule.scope, entry.scope) and (rule.is_mine or not entry.is_mine)
        )
        return [e for e in (source, *others) if e and host in (e.agents or [host])]

    def _offend(self, id: str, call: Offence, hits: Sequence[_RuleMatch]) -> None:
        """Count a call for an entry, and for each saved rule that enforces its words."""
        standing = [hit.rule for hit in hits if hit.stood]
        rules = [*dict.fromkeys(hit.rule.id for hit in hits if not hit.is_former)]
        call = call._replace(stood=bool(standing), is_exact=any(map(is_exact, standing)))
        named = (self._then.by_id.get(hit.rule.id) for hit in hits)
        saved = [*dict.fromkeys(entry.id for entry in named if entry and entry.id != id)]
        own = call._replace(rule="".join(rules[:1]), also=rules[1:], is_echo=bool(saved))
        self._offences[id].append(tuple(own))
        for rule in saved:
            self._offences[rule].append(tuple(call._replace(rule=rule * (rule in rules))))
        for counted in saved or [id]:
            self.add(counted, call.at, Column[call.column.upper()])


def _calls(rows: Sequence[Delivery]) -> list[tuple[str, str, str, bool]]:
    """Return each rule that a hook saw broken, with the time, the deed, and whether it ran."""
    denials = [row for row in rows if row.outcome == DeliveryOutcome.DENIED]
    return [
        (id, _time(row.at), row.why, all(abs(d.at - row.at) > _ONE_CALL_SECONDS for d in denials))
        for row in rows
        if row.outcome in (DeliveryOutcome.DENIED, DeliveryOutcome.WARNED)
        if row.why.startswith(_DEEDS)
        for id in row.ids.split()
    ]


def _fits(call: tuple[str, str, str, bool], deed: str, surely_ran: bool) -> bool:
    """Whether a call in the hooks' record can be this deed of a transcript's."""
    _, _, recorded, ran = call
    if content.is_deed(deed):
        is_same = content.is_recorded_as(deed, recorded)
    elif deed.startswith("Changing "):
        is_same = recorded == deed
    else:
        is_same = not recorded.startswith("What")
    return is_same and (ran or not surely_ran)
