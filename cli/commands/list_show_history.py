"""Commands that only look: list, show and history."""

import os

import click

from memtui.cli import completion, printing
from memtui.cli.opening import memory_at, memory_here
from memtui.store.entries.entry import Entry
from memtui.store.entries.json_record import record
from memtui.store.entries.kinds import SHARED, Action, Status
from memtui.store.entries.origin import MINE, STORE
from memtui.store.errors import Refusal
from memtui.store.storage.catalog import Catalog

_UNLISTED = (Status.APPROVED, Status.UNREVIEWED)


@click.command("list")
@click.argument("path", required=False, type=click.Path())
@click.option(
    "--status",
    type=click.Choice([*(str(s) for s in Status if s not in _UNLISTED), SHARED]),
    default="live",
    help="Default: live. `shared` is what fetched branches offer.",
)
@click.option("--idle", is_flag=True, help="With --status shared, also that of idle branches.")
@printing.origin_option
@printing.json_option
def list_entries(path: str | None, status: str, idle: bool, origin: str, as_json: bool) -> None:
    """List the store's entries at or below PATH (default: the root)."""
    memory, repo_path = memory_at(path)
    memory = memory.pinned()
    if status == SHARED:
        from memtui.cli.commands.fetch_use_dismiss import offer_record, print_offers

        offers = memory.team.offers(repo_path)
        if as_json:
            printing.array(offer_record(memory, offer) for offer in offers)
        else:
            print_offers(offers, with_idle=idle)
        return
    catalog = memory.catalog()
    entries = [
        _with_target_type(catalog, entry) for entry in memory.entries(repo_path, status, origin)
    ]
    if as_json and status == Status.PROPOSED:
        from memtui.store.curation import triage_score

        def judged(proposal: Entry) -> dict[str, object]:
            verdict = triage_score.judge(
                proposal, catalog, lambda at: os.path.exists(memory.repository.locate(at.path))
            )
            scores = {score.name: score._asdict() for score in verdict.scores}
            return {
                "score": verdict.total,
                "gate": scores,
                "flags": triage_score.flags_of(proposal),
            }

        printing.array(record(memory.repository, entry) | judged(entry) for entry in entries)
    elif as_json:
        printing.array(record(memory.repository, entry) for entry in entries)
    else:
        printing.table(entries)
    if (
        not (entries or as_json)
        and origin == STORE.name
        and status == Status.LIVE
        and catalog.sections
    ):
        printing.message("The store has none. For the sections of your own files: --origin files")
    elif path and not entries and not os.path.exists(path):
        printing.message(f"{path} is not there, and has no entries.")
    own = [e for e in memory.entries(repo_path, status, MINE.name) if not e.is_proposal]
    if own and origin == STORE.name and not as_json:
        printing.message(f"And {len(own):,} of mine: --origin mine")
    if status != Status.WITHHELD:
        printing.withheld(memory.entries(repo_path, Status.WITHHELD, origin))


@click.command()
@click.argument("id", shell_complete=completion.ids())
@click.option("--shared", is_flag=True, help="Show the change to it that a branch offers.")
@printing.json_option
def show(id: str, shared: bool, as_json: bool) -> None:
    """Print one entry or proposal, or what a fetched branch offers."""
    memory = memory_here().pinned(id)
    catalog = memory.catalog()
    try:
        if shared:
            raise Refusal(f"no fetched branch offers {id}")
        entry = _with_target_type(catalog, memory.get(id))
    except Refusal:
        if not _show_offer(id, as_json):
            raise
        return
    if as_json:
        from memtui.store.storage import said_again

        times = len(said_again.of(memory.repository, entry.id))
        printing.array(
            [record(memory.repository, entry) | ({"said_again": times} if times else {})]
        )
    else:
        from memtui.store.curation.describing import describe

        printing.result(describe(memory.repository, catalog, entry))


@click.command()
@click.argument("id", shell_complete=completion.ids())
@printing.json_option
def history(id: str, as_json: bool) -> None:
    """Print an entry's versions, newest first, and their commits."""
    from memtui.store.curation import describing

    memory = memory_here()
    past = memory.history(id)
    if as_json:
        printing.array(
            record(memory.repository, version)
            | {
                "held": past.held(version),
                "events": [e.model_dump(exclude_defaults=True) for e in past.events_of(version)],
                "commits": [commit._asdict() for commit in past.commits_of(version)],
            }
            for version in past.versions
        )
    else:
        printing.result(describing.describe_history(past))


def _show_offer(name: str, as_json: bool) -> bool:
    from memtui.cli.commands.fetch_use_dismiss import describe, offer_record

    memory = memory_here().pinned()
    if (offer := memory.team.find(name)) and as_json:
        printing.array([offer_record(memory, offer)])
    elif offer:
        printing.result(describe(memory, offer))
    return bool(offer)


def _with_target_type(catalog: Catalog, entry: Entry) -> Entry:
    """Return the entry, with its target's type if it is a proposal to move or archive one."""
    if entry.action != Action.ADD and entry.target in catalog.by_id:
        return entry._replace(type=catalog.by_id[entry.target].type)
    return entry
