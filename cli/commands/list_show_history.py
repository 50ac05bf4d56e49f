"""Commands that only look: list, show and history."""

import os

import click

from memtui.cli import completion, printing
from memtui.cli.opening import entries_named, store_at
from memtui.store.entries.entry import Entry
from memtui.store.entries.json_record import record
from memtui.store.slices.select import at_or_below
from memtui.store.storage.catalog import Catalog


@click.command("list")
@click.argument("path", required=False, type=click.Path())
@click.option(
    "--status",
    type=click.Choice(["live", "archived", "proposed", "rejected", "set-aside", "withheld"]),
    default="live",
    help="Default: live.",
)
@printing.json_option
def list_entries(path: str | None, status: str, as_json: bool) -> None:
    """List the entries at or below PATH (default: all)."""
    store, repo_path = store_at(path)
    catalog = Catalog.read(store)
    entries = [
        _with_target_type(catalog, entry) for entry in at_or_below(catalog, repo_path, status)
    ]
    if as_json and status == "proposed":
        from memtui.store.curation import triage_score

        def judged(proposal: Entry) -> dict[str, object]:
            verdict = triage_score.judge(
                proposal, catalog, lambda at: os.path.exists(store.repository.locate(at.path))
            )
            scores = {score.name: score._asdict() for score in verdict.scores}
            return {
                "score": verdict.total,
                "gate": scores,
                "flags": triage_score.flags_of(proposal),
            }

        printing.array(record(store.repository, entry) | judged(entry) for entry in entries)
    elif as_json:
        printing.array(record(store.repository, entry) for entry in entries)
    else:
        printing.table(entries)
    if path and not entries and not os.path.exists(path):
        printing.message(f"{path} is not there, and has no entries.")
    if status != "withheld":
        printing.withheld(at_or_below(catalog, repo_path, "withheld"))


@click.command()
@click.argument("id", shell_complete=completion.ids())
@printing.json_option
def show(id: str, as_json: bool) -> None:
    """Print one entry or proposal."""
    store, catalog, (entry,) = entries_named([id])
    entry = _with_target_type(catalog, entry)
    if as_json:
        printing.array([record(store.repository, entry)])
    else:
        from memtui.store.curation.describing import describe

        printing.result(describe(store.repository, catalog, entry))


@click.command()
@click.argument("id", shell_complete=completion.ids())
@printing.json_option
def history(id: str, as_json: bool) -> None:
    """Print an entry's versions, newest first, and their commits."""
    from memtui.store.curation import describing, entry_history

    store, catalog, (entry,) = entries_named([id])
    past = entry_history.read(store, catalog, entry)
    if as_json:
        printing.array(
            record(store.repository, version)
            | {
                "held": past.held(version),
                "events": [e.model_dump(exclude_defaults=True) for e in past.events_of(version)],
                "commits": [commit._asdict() for commit in past.commits_of(version)],
            }
            for version in past.versions
        )
    else:
        printing.result(describing.describe_history(past))


def _with_target_type(catalog: Catalog, entry: Entry) -> Entry:
    """A proposal to move or archive an entry has no type of its own."""
    if entry.action != "add" and entry.target in catalog.by_id:
        return entry._replace(type=catalog.by_id[entry.target].type)
    return entry
