"""The `memtui log` command, which appends or lists events."""

import sys

import click

from memtui.cli import printing, secret_option
from memtui.cli.opening import memory_at
from memtui.store.entries.events import EventType
from memtui.store.repo import pathname
from memtui.store.text.plain import fold


@click.command()
@click.argument("text", required=False)
@click.option(
    "--type", type=click.Choice([*map(str, EventType)], case_sensitive=False), help="Default: log."
)
@click.option("--scope", type=click.Path(), help="The path that it is about.")
@printing.json_option
@secret_option.keep
def log(
    text: str | None, type: str | None, scope: str | None, as_json: bool, keep_secret: bool
) -> None:
    """Append an event to the log. Without TEXT, list the events, oldest first."""
    memory, repo_path = memory_at(scope)
    if text is not None:
        by = "" if sys.stdin.isatty() else "cli"  # Without a terminal it is most likely an agent.
        done = memory.log(
            text, type or EventType.LOG, scope=repo_path, by=by, keep_secret=keep_secret
        )
        for note in done.notes:
            printing.message(note)
        return
    found = memory.events()
    chosen = [
        event
        for event in found.events
        if type in (None, event.type) and pathname.within(event.scope, repo_path.folder)
    ]
    if as_json:
        printing.array({k: v for k, v in event.model_dump().items() if v} for event in chosen)
    elif chosen:
        printing.result("\n".join(f"{e.date:10}  {e.type:12}  {fold(e.summary)}" for e in chosen))
    for problem in found.problems:
        printing.message(f"Skipped {problem}")
