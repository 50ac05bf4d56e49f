"""The `memtui search` command."""

import click

from memtui.cli import printing
from memtui.cli.opening import memory_at
from memtui.store.entries.json_record import record


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--scope", type=click.Path(), help="Only what this path inherits, or has below it.")
@click.option("--limit", type=click.IntRange(1, 1000), default=10, help="Default: 10.")
@click.option("--archived", is_flag=True, help="Also archived entries, marked.")
@click.option("--log", is_flag=True, help="Also the log, marked as unreviewed.")
@click.option("--why", is_flag=True, help="Show what each signal added.")
@printing.json_option
def search(
    words: tuple[str, ...],
    scope: str | None,
    limit: int,
    archived: bool,
    log: bool,
    why: bool,
    as_json: bool,
) -> None:
    """Print the entries that answer QUERY, best first, or nothing if none does."""
    memory, repo_path = memory_at(scope)
    hits = memory.hits(" ".join(words), scope=repo_path, limit=limit, archived=archived, log=log)
    if as_json:
        printing.array(
            record(memory.repository, hit.entry)
            | {"score": round(hit.score, 4)}
            | ({"signals": hit.signals} if why else {})
            for hit in hits
        )
    elif why:
        for hit in hits:
            printing.table([hit.entry], marked=True)
            printing.result(f"{'':10}{hit.score:.2f}: {hit.why()}")
    else:
        printing.table([hit.entry for hit in hits], marked=True)
    if not hits:
        printing.message("Nothing is recorded about that.")
