"""The log: events that are appended and searched, but never reviewed or pushed to an agent."""

import os
import re
from typing import NamedTuple

from memtui.store.entries import events
from memtui.store.entries.events import Verb
from memtui.store.entries.naming import called, in_words
from memtui.store.entries.origin import folders_of
from memtui.store.entries.schema import Event, validated
from memtui.store.errors import Refusal, explain
from memtui.store.repo import layout
from memtui.store.storage.store import Store
from memtui.store.text import json_lines
from memtui.store.text.plain import decode, read_bytes

MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_SUMMARY = 20_000


class EventLog(NamedTuple):
    """The log as read: its events, and a message for each file or line that could not be read."""

    events: list[Event]
    """The events, oldest first."""
    problems: list[str]


def read(
    store: Store, containing: tuple[str, ...] = (), *, raw: bool = False, mine: bool | None = None
) -> EventLog:
    """Read the log's events, each once. With `containing`, only those that mention such an id.

    A line names an entry by its id. Unless `raw`, the summary has the entry's words in its place.
    `mine` chooses just the personal log, or just the team's.
    """
    names = [] if mine else _team_files(store)
    if mine is not False and store.my_origins:
        names += [layout.MY_LOG] * os.path.isfile(store.repository.locate(layout.MY_LOG))
    once: dict[str, Event] = {}
    problems = []
    for name in names:
        try:
            text = decode(read_bytes(store.repository.locate(name), MAX_FILE_BYTES))
        except (Refusal, OSError) as error:
            problems.append(f"{name}: {explain(error)}")
            continue
        if containing:
            text = "\n".join(filter(re.compile("|".join(containing)).search, text.split("\n")))
        for line, record in json_lines.records(text):
            try:
                if isinstance(record, str):
                    raise Refusal(record)
                once.setdefault(repr(sorted(record.items())), validated(Event, record))
            except Refusal as refusal:
                problems.append(f"{name}, line {line}: {refusal}")
    found = sorted(once.values(), key=lambda event: (event.date, event.at))
    return EventLog(found if raw else _with_names(store, found), problems)


def _team_files(store: Store) -> list[str]:
    folder = store.repository.locate(layout.LOG)
    if os.path.islink(folder) or not os.path.isdir(folder):
        return []
    return sorted(
        f"{layout.LOG}/{file.name}"
        for file in os.scandir(folder)
        if file.name.lower().endswith(".jsonl") and file.is_file(follow_symlinks=False)
    )


def _with_names(store: Store, found: list[Event]) -> list[Event]:
    """Put entries' words into the summaries. Only the scopes that the lines name are read."""
    verbs = {str(verb): verb for verb in Verb}
    scopes = {event.scope for event in found if event.id and event.did in verbs}
    inside = (scope for scope in scopes if ".." not in scope.split("/"))
    folders = map(store.entries_in, folders_of(store.origins, inside))
    by_id = {entry.id: entry for entries in folders for entry in entries}
    store.parse_cache.save()

    def named(event: Event) -> Event:
        if event.did not in verbs or not (entry := by_id.get(event.id)):
            return event
        if event.did == Verb.ROTATED:
            return event.model_copy(update={"summary": in_words(entry)})
        successor = event.successor
        if successor in by_id:
            successor = f"{called([by_id[successor]])} ({successor})"
        about = {"successor": successor, "was": event.was, "now": event.now, "why": event.why}
        name = called([entry]) + " (mine)" * entry.is_mine
        return event.model_copy(update={"summary": events.summary(verbs[event.did], name, **about)})

    return [*map(named, found)]
