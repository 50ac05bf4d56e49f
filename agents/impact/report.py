"""Words the counts for `memtui report` and the app, and writes the Markdown for the team."""

from collections.abc import Iterator, Sequence

from memtui.agents.impact.results import Counts, EntryImpact, Impact, Remedy
from memtui.store.entries.entry import Entry
from memtui.store.storage.ledger import KEPT_DAYS
from memtui.store.text.markdown import escaped
from memtui.store.text.plain import count, visible

_COLUMNS = {
    "tokens": "Tokens",
    "delivered": "Delivered",
    "denied": "Denied",
    "broken": "Broken",
    "matched": "Matched",
    "would_have_caught": "Earlier",
    "said_again": "Said again",
}
_REMEDIES = {Remedy.ENFORCE: "Enforce", Remedy.REWORD: "Reword", Remedy.NARROW: "Narrow or archive"}
_NOTHING = (
    "No session is on record{}. `memtui capture` reads your agents' past sessions, "
    "and `memtui install` adds the hooks that record new ones."
)


def _reach(impact: Impact, day: str) -> Iterator[str]:
    """Yield what the counts rest on, and how far back each record goes."""
    if not impact.sessions:
        yield _NOTHING.format(day and f" since {day}")
        return
    for name, (sessions, first, last) in (
        ("Captured", impact.captured),
        ("Seen by hooks", impact.hooked),
    ):
        span = f"{count(sessions, 'session')}, {first} to {last}" if sessions else "no session"
        yield f"{name}: {span}." + f" That record is kept for {KEPT_DAYS} days." * bool(
            sessions and "hooks" in name
        )
    yield "Tokens are an estimate from bytes, counted once for each delivery."
    if impact.counts.matched:
        yield "Matched: calls that may be allowed, as a pattern cannot check all of a rule's words."
    if impact.counts.would_have_caught:
        yield "Earlier: calls that a rule matches, made before its words stood for that host."


def columns_of(impact: Impact) -> dict[str, str]:
    rare = ("matched", "would_have_caught")
    return {k: name for k, name in _COLUMNS.items() if k not in rare or getattr(impact.counts, k)}


def cells(counts: object, columns: Sequence[str]) -> list[str]:
    return [f"{getattr(counts, key):,}" for key in columns]


def cells_of(one: EntryImpact, columns: Sequence[str]) -> list[str]:
    """Return an entry's cells, with a dash where reading on request would have to be counted."""
    unknown = ("tokens", "delivered") if is_uncounted(one.entry, one.counts) else ()
    own = zip(columns, cells(one.counts, columns), strict=True)
    return ["-" if key in unknown else cell for key, cell in own]


def is_uncounted(entry: Entry, counts: Counts) -> bool:
    return entry.is_on_request and not counts.delivered


def carried(replaced: Sequence[str]) -> str:
    """Say whose counts are among an entry's own."""
    return f"with the counts of {', '.join(replaced)}, which it replaced" * bool(replaced)


def advice_in(impact: Impact) -> list[tuple[str, EntryImpact, str]]:
    return [
        (verb, one, advice.reason)
        for remedy, verb in _REMEDIES.items()
        for one in impact.entries
        for advice in one.advice
        if advice.remedy == remedy
    ]


def notes_on(impact: Impact, day: str) -> list[str]:
    """Return what the counts since a day rest on, and what they leave out."""
    return [*_reach(impact, day), *impact.notes]


def as_markdown(impact: Impact, path: str, day: str) -> str:
    """Return the report for the team. It quotes no session."""
    return visible("\n".join(_markdown(impact, path, notes_on(impact, day)))) + "\n"


def _markdown(impact: Impact, path: str, notes: Sequence[str]) -> Iterator[str]:
    columns = columns_of(impact)

    def table(name: str, rows: Sequence[tuple[str, object]]) -> Iterator[str]:
        yield f"| {name} | {' | '.join(columns.values())} |\n|---|{'--:|' * len(columns)}"
        yield from (f"| {label} | {' | '.join(cells(c, [*columns]))} |" for label, c in rows)

    yield f"# Memory in agents' sessions{path and f': {escaped(path)}'}\n"
    yield from (f"- {note}" for note in notes)
    if advice := advice_in(impact):
        yield "\n## To consider\n"
        yield from (f"- **{verb}** {_named(one)}. {why}" for verb, one, why in advice)
    yield "\n## Entries\n"
    counted = [(_named(one), one.counts) for one in impact.entries if one.days]
    yield from table("Entry", [*counted, ("**In all**", impact.counts)])
    if idle := len(impact.entries) - len(counted):
        yield f"\nNothing was counted for {count(idle, 'other entry')}."
    yield "\n## Paths\n"
    paths = [(escaped(f or "."), own) for f, (own, _) in impact.paths.items() if any(own)]
    yield from table("Folder's own entries", paths)


def _named(one: EntryImpact) -> str:
    entry = one.entry
    place = str(entry.place) if entry.scope or entry.match else ""
    where = ", ".join(filter(None, (entry.origin_label, entry.path if entry.in_file else place)))
    name = ", ".join(
        filter(None, (entry.headline + (where and f" [{where}]"), carried(one.carried_from)))
    )
    return f"`{entry.id}` {escaped(name)}"
