"""The Log tab's rows and details: events, and agents' sessions."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.console import RenderableType
from rich.text import Text

from memtui.agents.distilling import likely
from memtui.agents.distilling.likely import Likely
from memtui.store.api import Memory
from memtui.store.entries.entry import signer
from memtui.store.entries.events import Verb
from memtui.store.entries.naming import listed
from memtui.store.entries.schema import Event
from memtui.store.repo import pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage import sessions, usage
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.sessions import MomentKind
from memtui.store.text.plain import count, fold
from memtui.store.text.titles import unmarked
from memtui.tui.views import prose
from memtui.tui.views.prose import GAP
from memtui.tui.views.rows import justified, line, said

_COLOURS = {
    "decision": "type.decision",
    "pitfall": "type.lesson",
    "completion": "success",
    "fact-archive": "type.fact",
    "curation": "primary",
    "session": "accent",
    "note": "accent",
    "denied": "error",
    "warned": "warning",
    "given": "success",
    "person": "key",
}
_MOST_NAMED = 40
_LEAD_IN = 160
"""How much of the moment before is shown, so that the one that is wanted stays in sight."""


class LogRow(NamedTuple):
    at: str
    type: str
    summary: str
    aside: str
    about: Event | usage.Session | sessions.Note
    words: str
    """What a filter looks in."""
    entry: str = ""
    """The headline of the entry that an event is about."""
    marks: Mapping[int, Likely] = {}
    """A session's likely moments, by their numbers."""


def rows(memory: Memory) -> tuple[list[LogRow], list[str]]:
    """Return the Log's rows, newest first, and the problems with lines that could not be read."""
    events, problems = memory.events()
    by_id = memory.catalog().by_id
    found = [
        LogRow(
            e.at or e.date,
            e.type,
            e.summary,
            e.scope,
            e,
            f"{e.by} {e.id}",
            listed(by_id[e.id]) if e.id in by_id else "",
        )
        for e in events
    ]
    for session in usage.sessions(memory.repository):
        summary = f"{session.host} was given {count(session.given, 'entry')}"
        if session.denied:
            summary += f", and denied {count(session.denied, 'time')}"
        at = sessions.in_utc(session.at)
        found.append(LogRow(at, "session", summary, "", session, session.id))
    for note in sessions.notes(memory.repository):
        moments = list(sessions.moments(memory.repository, note))
        said_in_it = (moment.text for moment in moments if moment.kind == MomentKind.PERSON)
        words = " ".join(
            [note.id, *(text for _, lines in note.parts() for text in lines), *said_in_it]
        )
        goal, marks = note.goal or "(no prompt)", likely.marks(moments)
        found.append(LogRow(note.started, "note", goal, note.host, note, words, marks=marks))
    return sorted(found, key=lambda row: row.at)[::-1], problems


def key(row: LogRow) -> str:
    if isinstance(row.about, Event):
        return f"{row.at} {row.about.id} {row.summary}"
    return row.about.id or "?"


def draw(row: LogRow, width: int) -> Text:
    kind = line(row.type, _COLOURS.get(row.type, "muted"))
    kind.truncate(12, overflow="ellipsis", pad=True)
    left = Text.assemble(" ", said(f"{row.at[:10]:12}", "muted"), kind, " ")
    if isinstance(row.about, Event) and row.about.did == Verb.RESCOPED:
        return left.append(_rescope(row.about, row.entry, width - left.cell_len))
    left.append(line(unmarked(row.summary[:400])))
    marks = line(f"◆ {len(row.marks)}" * bool(row.marks), "warning")
    aside = line(row.aside if width > 90 else "", "muted")
    return justified(left, Text(" ").join(filter(None, (marks, aside))), width)


def _rescope(event: Event, entry: str, width: int) -> Text:
    """Render a rescope as `old → new` and then the entry's name, which is cut first."""
    old, new = event.was, event.now
    room = width - len(" → ") - 1
    if len(old + new) > room:
        shared = set(pathname.ancestors(pathname.parent(old))) & set(
            pathname.ancestors(pathname.parent(new))
        )
        if nearest := max(shared, key=len):
            old, new = (f"…{path.removeprefix(nearest)}" for path in (old, new))
        old = _cut_in_the_middle(old, max(room // 2, room - len(new)))
        new = _cut_in_the_middle(new, room - len(old))
    return Text.assemble(line(f"{old} → {new}"), "  ", line(entry and f"“{entry}”", "muted"))


def _cut_in_the_middle(path: str, width: int) -> str:
    if len(path) <= width or width < 3:
        return path
    head = width // 3
    return f"{path[:head]}…{path[head + 1 - width :]}"


def event_view(catalog: Catalog, event: Event) -> list[RenderableType]:
    entry = catalog.by_id.get(event.id)
    facts = [
        ("When", event.at[:19].replace("T", " ") + " UTC" if event.at else event.date),
        ("By", signer({"by": event.by})),
        ("Scope", event.scope),
        ("Entry", f"{entry.headline} ({entry.id}, {entry.status})" if entry else event.id),
    ]
    return [said(event.summary), GAP, *prose.labelled(fact for fact in facts if fact[1])]


def session_view(
    repository: Repository, catalog: Catalog, session: usage.Session
) -> list[RenderableType]:
    blocks: list[RenderableType] = []
    for delivery in usage.deliveries(repository, session.id):
        ids = delivery.ids.split()
        when = time.strftime("%H:%M:%S", time.localtime(delivery.at))
        who = f" (sub-agent {delivery.agent[:12]})" if delivery.agent else ""
        label = f"{delivery.outcome} {len(ids)}" if ids else delivery.outcome
        outcome = (label, _COLOURS.get(delivery.outcome, "muted"))
        blocks.append(
            Text.assemble((f"{when}  ", "muted"), outcome, said(f": {delivery.why}{who}"))
        )
        for id in ids[:_MOST_NAMED]:
            name = (
                listed(catalog.by_id[id])
                if id in catalog.by_id
                else f"An entry that is gone ({id})"
            )
            blocks.append(prose.indented(line(name, "muted"), 10))
    return blocks


def note_view(
    note: sessions.Note,
    moments: Sequence[sessions.Moment],
    marks: Mapping[int, Likely],
    start: int | None,
) -> list[RenderableType]:
    """Render a session note and its moments; with `start`, only the moments from just before it."""
    blocks: list[RenderableType] = []
    if start is None:
        parts = ((f"{label:13}", "\n".join(lines)) for label, lines in note.parts())
        blocks += [*prose.labelled(parts), GAP]
    first = max((start or 0) - 1, 0)
    for number, moment in enumerate(moments[first:], first):
        label, style = str(moment.kind), "" if moment.kind == MomentKind.PERSON else "muted"
        if number == start:
            label, style = f"▶ {label}", "bold"
        elif number in marks:
            label = f"◆ {label}"
        text = said("\n".join(moment.text.splitlines()), style)
        if start is not None and number < start and len(moment.text) > _LEAD_IN:
            text = said(f"…{fold(moment.text)[-_LEAD_IN:]}", style)
        if moment.failure:
            text.append(said(f"\n{moment.failure}", "error"))
        blocks.append(
            prose.Labelled(said(f"{label:13} ", _COLOURS.get(moment.kind, "muted")), text)
        )
    return blocks
