"""The `memtui report` command, which prints what each entry cost and what came of it."""

import os
from collections.abc import Iterator
from typing import Any

import click

from memtui.agents.impact import measuring
from memtui.agents.impact.report import (
    advice_in,
    as_markdown,
    carried,
    cells,
    cells_of,
    columns_of,
    notes_on,
)
from memtui.agents.impact.results import EntryImpact, Impact
from memtui.cli import printing
from memtui.cli.opening import memory_at
from memtui.store.errors import Refusal
from memtui.store.slices.select import hangs_within


@click.command()
@click.argument("path", type=click.Path(), required=False)
@click.option(
    "--since",
    metavar="WHEN",
    default="",
    help="A date, or days, as in 30d. Default: all on record.",
)
@click.option("--with-mine", is_flag=True, help="Count my personal entries too.")
@click.option("--markdown", is_flag=True, help="Print Markdown for the team. It quotes no session.")
@printing.json_option
def report(path: str | None, since: str, with_mine: bool, markdown: bool, as_json: bool) -> None:
    """Count how often each entry was in an agent's context, its tokens, and how often it denied,
    was broken or was said again. With PATH, the entries that reach it or hang below it."""
    if markdown and as_json:
        raise click.UsageError("choose --markdown or --json")
    memory, repo_path = memory_at(path)
    impact = measuring.measure(memory, repo_path, since=since, mine=with_mine)
    is_there = os.path.lexists(memory.repository.locate(repo_path.path))
    as_folder = repo_path._replace(is_folder=True)
    if not (is_there or any(hangs_within(one.entry, as_folder) for one in impact.entries)):
        raise Refusal(f"{repo_path.path} does not exist, and no entry hangs on it")
    notes = notes_on(impact, day := measuring.first_day(since))
    if as_json:
        printing.array(map(_record, impact.entries))
    elif impact.sessions and markdown:
        printing.result(as_markdown(impact, repo_path.path, day), newline=False)
        return
    elif impact.sessions and impact.entries:
        printing.result("\n".join(_table(impact)))
    elif impact.sessions:
        notes.append("There is no entry here to count.")
    for note in notes:
        printing.message(note)


def _record(one: EntryImpact) -> dict[str, Any]:
    entry, counts = one.entry, one.counts
    return {
        "id": entry.id,
        "origin": entry.origin,
        "scope": entry.scope,
        "file": entry.path,
        "title": entry.label,
        "delivered": counts.delivered,
        **counts._asdict(),
        "on_request": entry.is_on_request,
        "carried_from": list(one.carried_from),
        "watched": one.watched,
        "relevant": one.relevant,
        "advice": [advice._asdict() for advice in one.advice],
        "days": {
            day: {key: n for key, n in own._asdict().items() if n} for day, own in one.days.items()
        },
    }


def _table(impact: Impact) -> Iterator[str]:
    columns = columns_of(impact)
    rows = [
        ("Id", [*columns.values()], "Entry"),
        *((o.entry.id, cells_of(o, [*columns]), _label(o)) for o in impact.entries),
        ("", cells(impact.counts, [*columns]), "In all"),
    ]
    widths = [max(map(len, column)) for column in zip(*(row[1] for row in rows), strict=True)]
    for id, own, label in rows:
        yield "  ".join([f"{id:8}", *map(str.rjust, own, widths), label])
    if advice := advice_in(impact):
        yield ""
        yield from (f"{verb} {one.entry.id}, {_label(one)}. {why}" for verb, one, why in advice)


def _label(one: EntryImpact) -> str:
    entry = one.entry
    is_placed = not entry.in_file and (entry.scope or entry.match)
    label = printing.label(entry) + (f" [{entry.place}]" if is_placed else "")
    return ", ".join(filter(None, (label, carried(one.carried_from))))
